"""Documents as self-contained HTML."""

from grader.rendering.document import Document
from grader.rendering.kit import Kit


def html_page(kit: Kit, document: Document) -> str:
    return kit.render("document.html", document=document)
