"""Telling an instructor which mistakes an exercise's data cannot expose."""

from grader.generation.generator import Generator


def screening_notes(generator: Generator) -> list[str]:
    name, waived = generator.request.name, sorted(generator.waived)
    hidden = [f"{c.mistake} at {c.stage}" if c.stage else c.mistake for c in waived if not c.other]
    alike = [f"{c.mistake} and {c.other} at {c.stage}" for c in waived if c.other]
    notes = []
    if hidden:
        notes.append(
            f"{name}: with these data and this precision, these mistakes can land on the right "
            f"answer, and then earn marks: {'; '.join(hidden)}."
        )
    if alike:
        notes.append(f"{name}: these mistakes can give the same number: {'; '.join(alike)}.")
    return notes
