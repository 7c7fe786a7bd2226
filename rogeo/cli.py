"""The `rogeo` command, which joins the commands of the two products.

A command imports the scientific libraries only when it runs, so that ``--help`` is quick.
"""

import gc
import io
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import rogeo
from rogeo.command_options import is_closed_pipe, leave_closed_pipe, notify, with_option_groups
from rogeo.errors import RogeoError, one_line
from rogeo.experiment.commands import data, runs
from rogeo.runtime.address_space import fit_libraries_to_address_space
from rogeo.trained.commands import models

app = typer.Typer(
    help="Random optimized geometric ensembles: reproduce the paper, or try your own table.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    data.fetch,
    data.cbp,
    runs.run,
    runs.report,
    runs.check,
    runs.compare,
    models.fit,
    models.predict,
    models.score,
    models.explain,
    models.drift,
    models.info,
):
    app.command()(with_option_groups(command))


@app.callback(invoke_without_command=True)
def _without_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    if version or context.invoked_subcommand is None:
        print(f"rogeo {rogeo.__version__}" if version else context.get_help())
        raise typer.Exit
    fit_libraries_to_address_space()


def main() -> None:
    # Imports make many objects and little garbage. Searching them over and over, and once more at
    # exit, would take a quarter of a short command's time.
    gc.set_threshold(100_000)
    if sys.stderr is None:  # It was closed, and `print` would send the notes to standard output.
        sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    status = invoke(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def invoke(arguments: list[str]) -> int:
    """Run a command and return its exit status; a user's mistake becomes one line and 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = app(arguments, prog_name="rogeo", standalone_mode=False) or 0
        sys.stdout.flush()
        if status == 130:  # typer returns this status after Ctrl-C.
            raise KeyboardInterrupt
        return status
    except (KeyboardInterrupt, typer.Abort):
        notify("Stopped.")
        return 130
    except typer.TyperException as error:
        message = f"{error.format_message()} (see --help)"
    except RogeoError as error:
        message = str(error)
    except OSError as error:
        if is_closed_pipe(error):
            return leave_closed_pipe()
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except MemoryError:
        message = "out of memory; use fewer rows, or ROGE with fewer nodes"
    notify(f"error: {one_line(message)}")
    return 2
