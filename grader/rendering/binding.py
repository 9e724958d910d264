"""Joining PDFs into one. It costs a small part of what laying the pages out again would."""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

from pypdfium2 import PdfDocument, PdfiumError

from grader.errors import InstructorError


def bind(parts: Iterable[bytes | Path], *, double_sided: bool) -> bytes:
    """For `double_sided` printing, a blank page follows each part that would end mid-leaf."""
    with PdfDocument.new() as whole:
        for part in parts:
            try:
                with PdfDocument(part.read_bytes() if isinstance(part, Path) else part) as pages:
                    whole.import_pages(pages)
                    if double_sided and len(pages) % 2:
                        whole.new_page(*pages.get_page_size(0)).close()
            except PdfiumError as error:
                raise InstructorError(
                    f"{part!s}: this is not a readable PDF. Delete it, and it will be written again"
                ) from error
        whole.save(out := BytesIO())
    return out.getvalue()


def page_count(pdf: bytes) -> int:
    with PdfDocument(pdf) as pages:
        return len(pages)
