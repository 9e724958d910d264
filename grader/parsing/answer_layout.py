"""Answers that are laid out over several lines: under headings, or below their labels."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from grader.parsing.answer_lines import (
    IDENTITY,
    LETTER,
    LONGEST_LINE,
    NUMBERED,
    VALUE,
    AnswerPiece,
    answer_after,
    is_number,
    names_a_stage,
    pieces_on,
    question_number,
    spells_a_stage,
    stage_named,
)
from grader.parsing.answer_rows import ANSWER_WORD, BARE_NUMBER, Cells, pieces_in
from grader.parsing.labels import LETTERED_PART
from grader.parsing.numbers import LONGEST, read_number
from grader.parsing.points import count_of_points
from grader.parsing.qualifiers import qualifier_in
from grader.parsing.reading import Unreadable
from grader.regression.stages import built_in_stages

_HEADING = re.compile(
    r"(?P<hashes>#+ ?)?\W{0,9}(?:problem|exercise|part|task) ?#?(?P<number>\d{1,2})(?!\.?\d)"
    r"[.:)\]=* –—-]*+(?P<rest>.*)",
    re.I,
)
_QUESTION_HEADING = re.compile(r"(?:#+ ?)?(?:question|q) ?(\d{1,2})[.:)]?", re.I)
# "#4" is a question's number, and "#DIV/0!" is what a spreadsheet made of an answer.
_COMMENT = re.compile(r"(?:^| )(?:#(?![\d:]|[A-Z/0]+[!?]|N/A)|//).*")
_BULLET = re.compile(r"^(?:[•◦▪●·‣>\uf0b7] ?|[*+o] (?![=:])|[-–—](?: (?!\W{0,3}\d)|(?=[^\W\d])))")
_STEP = re.compile(r"^step ?\d{1,2}\W+(?=[^\W\d])", re.I)
_NUMBERED_BULLET = re.compile(r"^[-–—] (?=\d{1,2}(?:[.)] |\.[^\W\d]|\.\d{1,2}[:)]))")
_BOLD = re.compile(r"(?<![\w)])\*\*(\S.{0,80}?)\*\*|`")
_FIGURE = r"\d+(?:[.,]\d+)?"
# A label as a sheet prints it: an identifier, after its problem's number where there are several.
_PRINTED_LABEL = re.compile(r"(?:(?P<problem>\d{1,2})\.)?(?P<name>[^\W\d]\w*)")
# The population's slope, and what a hypothesis says of it.
_PARAMETER = re.compile(r"(?:β|beta)[ _]?[1₁]?(?: ?[≠<>≤≥!])?", re.I)
_ZERO = re.compile(r"(?:[≠<>≤≥] ?)?0\.?(?:,? (?:vs|versus|against)\b.*)?")
# With this many answers and a dash before each, the dashes are not minus signs.
_DASHES_IN_A_HABIT = 3
_WORDS_IN_A_SENTENCE = 6
_WORDS_IN_A_WRITTEN_ANSWER = 3


class _Section(NamedTuple):
    """A heading, such as "Problem 2" or a question's number, and what stands below it."""

    heading: str
    is_comment: bool
    # Rows that are still to be read, and answers that are kept as they were typed.
    contents: list[Cells | AnswerPiece]

    def pieces(self) -> Iterator[AnswerPiece]:
        for is_read, group in groupby(self.contents, lambda each: isinstance(each, AnswerPiece)):
            if is_read:
                yield from (each for each in group if isinstance(each, AnswerPiece))
            else:
                yield from pieces_in([each for each in group if not isinstance(each, AnswerPiece)])


def pairs_in_rows(rows: Sequence[Cells]) -> list[tuple[str, str]]:
    """The (label, text) pairs in the rows of an answers file, in the order written."""
    pieces: list[AnswerPiece] = []
    for section in _sections(rows):
        # A heading with a bare answer beneath it is that answer's label.
        found = _join_lines(_join_points([AnswerPiece(section.heading), *section.pieces()]))
        if section.heading and (headed := found.pop(0)).text:
            pieces.append(headed._replace(label=section.heading))
        found = _unlabel_explanations(list(map(_unlabel_hypothesis, found)))
        for piece in map(_keep_qualifier, _unlabel_sentences(found)):
            pieces.append(piece._replace(label=_label_within(section, piece.label)))
    return _settle_dashes(_unlabel_data_rows(pieces))


def _sections(rows: Sequence[Cells]) -> Iterator[_Section]:
    """The rows under each heading, less comments and bullets."""
    saved_from = _start_of_saved_answers(rows)
    section = _Section("", False, [])
    for at, row in enumerate(rows):
        cells = [_BOLD.sub(r"\1", cell).strip() for cell in row]
        filled = list(filter(None, cells))
        alone = filled[0] if len(filled) == 1 else ""
        saved = saved_from is not None
        if saved_from is not None and at < saved_from and alone.startswith("#"):
            continue  # the homework's title, even if it looks like a heading
        heading, question = _HEADING.fullmatch(alone), _QUESTION_HEADING.fullmatch(alone)
        if alone and (own := _own_answer("".join(row), saved)):
            section.contents.append(own)
        elif heading and not VALUE.match(heading["rest"]):
            yield section
            section = _Section(f"Problem {heading['number']}", bool(heading["hashes"]), [])
            # What follows the number is the problem's title, or else a first answer.
            rest = "" if section.is_comment else heading["rest"]
            first = pieces_on(rest)[0]
            assigned = "=" in rest and _PRINTED_LABEL.fullmatch(first.label)
            if names_a_stage(first.label) or NUMBERED.match(rest) or assigned:
                section.contents.append([rest])
        elif question and not section.heading.startswith("Problem"):
            yield section
            section = _Section(question[1], False, [])
        elif filled and not _COMMENT.match(filled[0]):
            cells = _undecorated(cells, indented=filled[0] != row[0].strip())
            if any(re.search(r"\w|[¼½¾]", cell) for cell in cells):
                section.contents.append(cells)
    yield section


def _start_of_saved_answers(rows: Sequence[Cells]) -> int | None:
    """Where the sheet code is in a file that we saved, which has only comments above it."""
    for at, row in enumerate(rows):
        line = "".join(row)
        if not line.startswith("#"):
            # A student's own file may open with a heading, which a later one shows it to be.
            headed = any(_is_comment_heading(later) for later in rows[at:])
            return at if at and line.startswith("sheet code") and not headed else None
    return None


def _is_comment_heading(row: Cells) -> bool:
    heading = _HEADING.fullmatch("".join(row))
    return bool(heading and (heading["hashes"] or not heading["rest"]))


def _own_answer(line: str, saved: bool) -> AnswerPiece | None:
    """A line such as `why = ...`, for a question of the author's own, as one answer.

    Its label may be any identifier, and its text may be sentences that mention other answers. In
    a file that we `saved`, every line is one answer. Elsewhere it has to look like one.
    """
    label, equals, text = (part.strip() for part in line.partition("="))
    printed = _PRINTED_LABEL.fullmatch(label) if equals else None
    if printed is None or IDENTITY.fullmatch(label):
        return None
    # An author may call a question by a word that also spells a stage, such as `correlation`.
    if spells_a_stage(printed["name"]) and not (
        saved and len(text.split()) >= _WORDS_IN_A_SENTENCE
    ):
        return None
    uncommented = _COMMENT.sub("", text).strip()
    if is_number(uncommented) or LETTER.fullmatch(uncommented):
        text = uncommented
    if not saved:
        if len(label) == 1 or NUMBERED.match(line) or ANSWER_WORD.fullmatch(label.lower()):
            return None
        first, *others = pieces_on(line)
        words = re.findall(r"[^\W\d]{2,}", first.text)
        if len(words) < _WORDS_IN_A_WRITTEN_ANSWER and (others or VALUE.match(text)):
            return None
    return AnswerPiece(label, text, verbatim=True)


def _undecorated(cells: list[str], indented: bool) -> list[str]:
    """A row less its comments, and any bullet or "Step 1" before it."""
    first, *rest = (_COMMENT.sub("", cell).strip() for cell in cells)
    first = _NUMBERED_BULLET.sub("", _STEP.sub("", _BULLET.sub("", first))).strip()
    only_a_bullet = rest and re.fullmatch(r"\W?", first) and not indented
    return rest if only_a_bullet else [first, *rest]


def _label_within(section: _Section, label: str) -> str:
    """The label with its heading before it, unless it says for itself where it belongs."""
    heading = section.heading
    if not heading or not label:
        return label
    if IDENTITY.fullmatch(label) or re.match(r"\d+\.\d|Problem", label):
        return label
    printed = _PRINTED_LABEL.fullmatch(label)
    problem = printed["problem"] if printed else None
    if problem and (section.is_comment or problem == heading.split()[-1]):
        return label
    if lettered := LETTERED_PART.match(label):
        return label if lettered["problem"] == heading.split()[-1] else f"{heading}: {label}"
    if label[0].isdigit():
        restates = label.partition(".")[0] == heading and not BARE_NUMBER.fullmatch(label)
        return label if restates else f"{heading}.{label}"
    return f"{heading}: {label}"


def _join_points(pieces: list[AnswerPiece]) -> list[AnswerPiece]:
    """Makes one answer of a drawing whose points are on lines of their own."""
    joined: list[AnswerPiece] = []
    for are_points, group in groupby(pieces, _is_only_points):
        run = list(group)
        if are_points and joined and _is_drawing(joined[-1], run):
            text = " ".join(piece.text for piece in (joined[-1], *run))
            joined[-1] = joined[-1]._replace(text=text.strip())
        else:
            joined += run
    return joined


def _is_only_points(piece: AnswerPiece) -> bool:
    return not piece.label and piece.text.startswith(("(", "[")) and count_of_points(piece.text) > 0


def _is_drawing(above: AnswerPiece, points: list[AnswerPiece]) -> bool:
    """Whether the points carry on the answer above them, which could also be an interval."""
    if not above.label or IDENTITY.fullmatch(above.label):
        return False
    if above.text and not count_of_points(above.text):
        return False
    if stage := stage_named(above.label):
        return built_in_stages()[stage].is_drawing
    return not above.text or len(points) > 1


def _join_lines(pieces: list[AnswerPiece]) -> list[AnswerPiece]:
    """Gives a label the answer on the line below it, and an answer the lines that carry it on."""
    joined: list[AnswerPiece] = []
    asked: int | None = None  # where the last question stands in `joined`
    for piece, following in pairwise([*pieces, AnswerPiece()]):
        last = joined[-1] if joined else AnswerPiece()
        if _is_value_with_stop(last, piece):
            piece = AnswerPiece(text=piece.label)
        says_answer = not piece.verbatim and ANSWER_WORD.fullmatch(piece.label.lower())
        bare = _is_lone_value(last, piece, following)
        if says_answer and piece.text and asked is not None:
            question = joined[asked]
            if re.search(r"\d", question.text):
                joined[asked] = _carried_on(question, piece)
            else:
                joined[asked] = piece._replace(label=question.label)
        elif continued := _continued(last, piece):
            joined[-1] = continued
        elif bare and last.label and not last.text:
            joined[-1] = answer_after(last.label, piece.text)
        elif bare and joined and not last.label and not _is_value(last.text):
            # The words above are its label, unless they are the answer to a label above them.
            above = joined[-2] if len(joined) > 1 else AnswerPiece()
            if above.label and not above.text and not names_a_stage(last.text):
                joined.append(piece)
            else:
                joined[-1], asked = answer_after(last.text, piece.text), len(joined) - 1
        elif bare and BARE_NUMBER.fullmatch(last.label) and _is_wording(last.text):
            joined[-1] = answer_after(f"{last.label}. {last.text}", piece.text)
        elif piece.text or (piece.label and not says_answer):
            if piece.label and not IDENTITY.fullmatch(piece.label):
                asked = len(joined)
            joined.append(piece)
    return joined


def _is_lone_value(last: AnswerPiece, piece: AnswerPiece, following: AnswerPiece) -> bool:
    """Whether the piece is an answer with no label, which the line above it could claim."""
    if piece.label:
        return False
    if IDENTITY.fullmatch(last.label):
        return not last.text or _is_value(piece.text)
    # Of two values in a row, nothing says which the label above them is for.
    return _is_value(piece.text) and bool(following.label or not _is_value(following.text))


def _continued(last: AnswerPiece, piece: AnswerPiece) -> AnswerPiece | None:
    """The two pieces as one, where the second carries on the working of the first."""
    if not piece.label and piece.text.startswith(("=", "≈")) and last.label:
        text = f"{last.text} {piece.text}" if last.text else piece.text[1:].strip()
        return last._replace(text=text)
    same_label = piece.label and piece.label == last.label and not IDENTITY.fullmatch(last.label)
    if (
        same_label
        and not (last.after_dash or piece.may_be_data)
        and _leads_to(last.text, piece.text)
    ):
        return _carried_on(last, piece)
    is_formula = re.search(r"\w ?[/*×·] ?\w", piece.label)
    if is_formula and piece.text and _is_unanswered(last):
        text = f"{piece.label} = {piece.text_with_either_sign()}"
        return AnswerPiece(last.label or last.text, text)
    return None


def _carried_on(working: AnswerPiece, result: AnswerPiece) -> AnswerPiece:
    text = f"{working.text} = {result.text_with_either_sign()}"
    return working._replace(text=text)


def _is_unanswered(piece: AnswerPiece) -> bool:
    """Whether the piece is a label that still has no answer."""
    if piece.label:
        return not piece.text
    return len(piece.text) < 30 and names_a_stage(piece.text)


def _leads_to(earlier: str, later: str) -> bool:
    """Whether the first of two lines with one label is working, as against another answer."""
    if not (earlier and later) or len(earlier) > LONGEST_LINE:
        return False
    first, second = read_number(earlier, "unit"), read_number(later, "unit")
    if isinstance(first, Unreadable):
        return re.search(r"[\w)\u0304] ?[-−+*/×·(]|√", earlier) is not None
    if isinstance(second, Unreadable) or second[0].places is None:
        return False
    return abs(first[0].value - second[0].value) <= 0.5000001 * 10.0 ** -max(second[0].places, 2)


def _unlabel_sentences(pieces: list[AnswerPiece]) -> list[AnswerPiece]:
    """Takes the label off a sentence about a stage that has a plain answer too."""

    def is_sentence(piece: AnswerPiece) -> bool:
        return len(piece.label.split()) >= _WORDS_IN_A_SENTENCE and not piece.label[0].isdigit()

    if not any(map(is_sentence, pieces)):
        return pieces
    plain = (each for each in pieces if each.text and not (is_sentence(each) or each.verbatim))
    answered = {stage_named(piece.label) for piece in plain} - {None}
    return [
        AnswerPiece(text=f"{piece.label} {piece.text}")
        if is_sentence(piece) and stage_named(piece.label) in answered
        else piece
        for piece in pieces
    ]


def _unlabel_hypothesis(piece: AnswerPiece) -> AnswerPiece:
    """Takes the label off "β1 = 0" and "we test whether the slope is 0", which estimate nothing."""
    label = piece.label
    if piece.verbatim or not _ZERO.fullmatch(piece.text) or label[:1].isdigit():
        return piece
    supposed = _PARAMETER.fullmatch(label) or not spells_a_stage(label)
    if supposed and stage_named(label) in ("slope", "r"):
        return AnswerPiece(text=f"{label}{' ' if label[-1] in '≠<>≤≥' else ' = '}{piece.text}")
    return piece


def _unlabel_explanations(pieces: list[AnswerPiece]) -> list[AnswerPiece]:
    """Takes the label off "slope: each hour adds 0.9 points", where the slope came before it."""
    first_answers: dict[str, str] = {}
    kept = []
    for piece in pieces:
        if piece.text and not piece.verbatim and (stage := stage_named(piece.label)):
            answer = first_answers.setdefault(stage, piece.text)
            if answer != piece.text and _only_explains(piece.text, answer):
                piece = AnswerPiece(text=f"{piece.label}: {piece.text}")
        kept.append(piece)
    return kept


def _keep_qualifier(piece: AnswerPiece) -> AnswerPiece:
    """The piece, with words such as "decreases by" copied from its label into its answer."""
    label = piece.label
    own_name = _PRINTED_LABEL.fullmatch(label) and not names_a_stage(label)
    if own_name or label.endswith("?") or not _is_value(piece.text):
        return piece
    words = qualifier_in(label, piece.text)
    return piece._replace(text=f"{words} {piece.text}", after_dash=False) if words else piece


def _only_explains(text: str, answer: str) -> bool:
    """Whether the text is a sentence with no number but the answer's, a unit step or x = 0."""
    figures = re.findall(_FIGURE, answer[-LONGEST:])
    if not figures or len(text.split()) < _WORDS_IN_A_SENTENCE or _is_value(text):
        return False
    return {*re.findall(_FIGURE, text)} <= {figures[-1], "0", "1"}


def _is_value(text: str) -> bool:
    return bool(VALUE.match(text) or LETTER.match(text))


def _is_wording(text: str) -> bool:
    return " " in text and not _is_value(text)


def _is_value_with_stop(last: AnswerPiece, piece: AnswerPiece) -> bool:
    """Whether "3." is the answer to the label above, as against the next question's number."""
    if piece.text or not BARE_NUMBER.fullmatch(piece.label) or last.text or not last.label:
        return False
    numbered = NUMBERED.match(f"{last.label}.")
    if numbered is None:
        return names_a_stage(last.label)
    return "." in piece.label and "." not in question_number(numbered)


def _is_labelled_answer(piece: AnswerPiece) -> bool:
    return bool(piece.text) and (names_a_stage(piece.label) or piece.label[:1].isdigit())


def _unlabel_data_rows(pieces: list[AnswerPiece]) -> list[AnswerPiece]:
    """Takes the label off a row such as "1 2", where other lines show it to be the data."""
    sure = [piece for piece in pieces if not piece.may_be_data]
    if _count_up([piece.label for piece in pieces if BARE_NUMBER.fullmatch(piece.label)]):
        # In "1.1 -2.9", "1.2 33.5" and "1.3 B", the letter is one more of the same list.
        sure = [p for p in sure if not (BARE_NUMBER.fullmatch(p.label) and LETTER.match(p.text))]
    if not any(
        _is_labelled_answer(piece) or (not piece.label and piece.text.startswith(("x", "X")))
        for piece in sure
    ):
        return pieces
    return [
        AnswerPiece(text=f"{piece.label}  {piece.text}") if piece.may_be_data else piece
        for piece in pieces
    ]


def _count_up(numbers: list[str]) -> bool:
    """Whether they run on as questions do: 1, 2, 3, or 1.1, 1.2, 2.1."""
    places = [tuple(map(int, number.split("."))) for number in numbers]
    return all(
        this in ((*last[:-1], last[-1] + 1), (last[0] + 1, 1)) and len(this) == len(last)
        for last, this in pairwise(places)
    )


def _settle_dashes(pieces: list[AnswerPiece]) -> list[tuple[str, str]]:
    """The pairs, with each loose dash read as punctuation if that is the writer's habit."""
    dashed = [piece.text for piece in pieces if piece.after_dash]
    always = not any(
        _is_labelled_answer(piece)
        for piece in pieces
        if not (piece.after_dash or piece.may_be_data)
    )
    if always and (len(dashed) >= _DASHES_IN_A_HABIT or any(text[:1] in "-−–" for text in dashed)):
        return [(piece.label, piece.text) for piece in pieces]
    return [(piece.label, piece.text_with_either_sign()) for piece in pieces]
