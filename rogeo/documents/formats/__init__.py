"""One renderer for each output format."""

from importlib import import_module

from rogeo.documents.document import Document
from rogeo.errors import RogeoError, listing

FORMATS = ("text", "markdown", "csv", "latex", "html")


def render(document: Document, output_format: str) -> str:
    if output_format not in FORMATS:
        raise RogeoError(f"no format {output_format!r}; choose from {listing(FORMATS)}")
    return import_module(f"{__name__}.{output_format}").render(document)
