"""Documents as Typst source: calls to the functions of print.typ, with all text in strings."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile, zip_longest

from grader.rendering.document import (
    Beside,
    Block,
    DataTable,
    Document,
    Heading,
    Output,
    Paragraph,
    Plot,
    Question,
    Text,
    Working,
)
from grader.rendering.formats.markup import one_line
from grader.rendering.key_table import KeyTable
from grader.rendering.maths.notations import TYPST, typst_string
from grader.rendering.wording import Wording

LAYOUT = "print.typ"
# The template for each layout of a document.
LAYOUTS = {"full": LAYOUT, "compact": "compact.typ"}
_PAPERS = {"a4": "a4", "letter": "us-letter"}


def document_source(wording: Wording, document: Document, code: str, paper: str) -> str:
    numbered = _with_slots(wording.text("print.page", page="\0page\0", pages="\0pages\0"))
    setup = (
        f"{_page_setup(wording, document.title, paper)}, details: {_pairs(document.details)}, "
        f"footer: {_string(wording.text('sheet.code') + ' ' + code)}, "
        f"numbered: (page, pages) => {numbered}"
    )
    return _source("pages", setup, _calls(wording, document.blocks), LAYOUTS[document.layout])


def key_source(wording: Wording, title: str, table: KeyTable, paper: str, first_page: int) -> str:
    numbered = _with_slots(wording.text("print.page_alone", page="\0page\0"))
    setup = (
        f"{_page_setup(wording, wording.text('key_table.title', title=title), paper)}, "
        f"note: {_string(wording.text('key_table.ranges'))}, first-page: {first_page}, "
        f"numbered: page => {numbered}"
    )
    cells = _array(
        _array((_string(main), _lines(small))) for row in table.rows for main, small in row
    )
    return _source("key-pages", setup, [f"key-table({_array(map(_content, table.head))}, {cells})"])


def text_source(text: str) -> str:
    """The text alone, to find out whether it prints."""
    return f"#{_string(text)}"


def _source(pages: str, setup: str, calls: Iterable[str], layout: str = LAYOUT) -> str:
    body = "".join(f"#layout.{call}\n" for call in calls)
    return f'#import "{layout}" as layout\n#show: layout.{pages}.with({setup})\n{body}'


def _page_setup(wording: Wording, title: str, paper: str) -> str:
    language = wording.text("words.language").partition("-")[0]
    return f'paper: "{_PAPERS[paper]}", lang: {_string(language)}, title: {_string(title)}'


def _calls(wording: Wording, blocks: Sequence[Block]) -> Iterator[str]:
    # A sheet's closing notes go first: at the end they could spill onto a leaf of their own.
    notes = list(takewhile(_is_note, reversed(blocks)))[::-1]
    blocks = [*notes, *blocks[: len(blocks) - len(notes)]]
    raw_data = False
    for block, following in zip_longest(blocks, blocks[1:]):
        if isinstance(block, Beside):
            raw_data = raw_data or any(isinstance(each, DataTable) for each in block.blocks)
        elif isinstance(block, Heading):
            raw_data = False
        tabulates = raw_data and isinstance(block, Question) and block.tabulated
        raw_data = raw_data and not tabulates
        yield _block(wording, block, tabulates, sticky=_is_read_for(block, following))


def _is_read_for(block: Block, following: Block | None) -> bool:
    """Whether the block holds a plot, and a choice that needs it in sight comes straight after."""
    plotted = isinstance(block, Beside) and any(isinstance(each, Plot) for each in block.blocks)
    return plotted and isinstance(following, Question) and bool(following.options)


def _is_note(block: Block) -> bool:
    return isinstance(block, Paragraph) and block.role == "note"


def _block(wording: Wording, block: Block, tabulates: bool = False, sticky: bool = False) -> str:
    """A question `tabulates` if it is the first for which the student draws up a working table."""
    match block:
        case Heading(text, level):
            return f"title-block({level}, {_content(text)})"
        case Paragraph(text, role):
            return f'paragraph("{role}", {_content(text)})'
        case DataTable(caption, head, rows, foot):
            cells = _array(_string(cell) for row in rows for cell in row)
            columns, totals = _array(map(_content, head)), _array(map(_string, foot))
            return f"figures({_content(caption)}, {columns}, {cells}, {totals})"
        case Plot(svg, description):
            return f"plot({typst_string(svg)}, {_string(description)})"
        case Output():
            lines = _array(map(typst_string, block.as_text.splitlines()))
            return f"output({_string(block.caption)}, {lines})"
        case Beside(blocks):
            calls = [f"layout.{_block(wording, each)}" for each in blocks]
            return "beside" + _array([*calls, "sticky: true"] if sticky else calls)
        case Question(number, _, stage, prompt, units, options):
            # Within the prompt, so that an instructor's own print.typ shows the points too.
            worth = block.points.replace(" ", "\N{NO-BREAK SPACE}")
            prompt = (*prompt, f" [{worth}]") if worth else prompt
            # No stage has these names: they ask for lines for sentences, or for no room to work.
            stage = "(written)" if block.written else "(copied)" if block.copied else stage
            answer = _string(wording.text("print.answer"))
            if block.grid:
                grid = typst_string(block.grid.svg), _string(block.grid.description)
                return "grid-question" + _array((_string(number), _content(prompt), *grid))
            if block.pictures:
                plots = _array(
                    _array((typst_string(each.svg), _string(each.description)))
                    for each in block.pictures
                )
                return "picture-question" + _array(
                    (_string(number), _content(prompt), plots, answer)
                )
            asked = (_string(number), _string(stage), _content(prompt), _string(units))
            choices = _array(map(_content, options))
            return "question" + _array((*asked, choices, answer, str(tabulates).lower()))
        case Working(title, chain, after):
            links = _array(f"$display({TYPST.show(link)})$" for link in chain)
            return f"working({_content(title)}, {links}, {_content(after)})"
        case _:
            raise NotImplementedError(f"a {block.kind} block is never printed")


def _content(text: Text) -> str:
    parts = (f"#{_string(p)};" if isinstance(p, str) else f"${TYPST.show(p)}$" for p in text if p)
    return f"[{''.join(parts)}]"


def _string(text: str) -> str:
    return typst_string(one_line(text))


def _lines(text: str) -> str:
    return typst_string("\n".join(map(one_line, text.split("\n"))))


def _with_slots(text: str) -> str:
    """An expression for text in which NULs enclose the names of Typst variables."""
    return " + ".join(part if at % 2 else _string(part) for at, part in enumerate(text.split("\0")))


def _pairs(pairs: Iterable[Sequence[str]]) -> str:
    return _array(_array(map(_string, pair)) for pair in pairs)


def _array(items: Iterable[str]) -> str:
    return "(" + "".join([f"{item}, " for item in items]) + ")"
