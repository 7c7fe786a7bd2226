"""`fetch` and `cbp`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from rogeo.command_options import Codes, DataDir, Format, LocalSource, notify
from rogeo.experiment.data.catalogue import TWELVE_SETS, look_up


def fetch(
    codes: Codes = None,
    source: Annotated[
        Literal["auto", "openml", "bundled"],
        typer.Option(help="auto tries OpenML and falls back to the bundled copies."),
    ] = "auto",
    server: Annotated[
        str | None,
        typer.Option(help="OpenML's API.", show_default="ROGEO_OPENML_SERVER, or OpenML"),
    ] = None,
    data_dir: DataDir = Path("data"),
) -> None:
    """Download, encode and scale data sets into CSV files."""
    from rogeo.experiment.data.download import server_url
    from rogeo.experiment.data.fetch import fetch as fetch_sets

    fetched = fetch_sets(codes or TWELVE_SETS, source, server_url(server), data_dir)
    if fetched.notice:
        notify(fetched.notice)
    for code, origin in fetched.sources.items():
        print(f"{data_dir / code}.csv: {look_up(code).title}; {origin}")


def cbp(
    codes: Codes = None,
    output_format: Format = "text",
    data_dir: DataDir = Path("data"),
    source: LocalSource = "auto",
) -> None:
    """Count characteristic boundary points (Table 1)."""
    from rogeo.documents.document import Document
    from rogeo.documents.formats import render
    from rogeo.experiment.config.schema import DatasetSpec
    from rogeo.experiment.inputs import load_input
    from rogeo.experiment.report.tables.datasets import data_table

    specs = [DatasetSpec(code=code) for code in codes or TWELVE_SETS]
    inputs = [load_input(spec, Path(), data_dir, source == "bundled") for spec in specs]
    table = data_table([data.describe(must_count=True) for data in inputs])
    print(render(Document("Characteristic boundary points", [table]), output_format), end="")
