"""Reads the command line. Each command's libraries are imported only when it runs."""

import argparse
import io
import os
import sys
from pathlib import Path

from tumorboard import __version__
from tumorboard.commands.init_flags import add_flags
from tumorboard.errors import InputError
from tumorboard.loading import load


def parser() -> argparse.ArgumentParser:
    """The commands and their flags."""
    top = argparse.ArgumentParser(prog="tumorboard")
    top.add_argument("--version", action="version", version=f"tumorboard {__version__}")
    commands = top.add_subparsers(dest="command", required=True)

    run = commands.add_parser(
        "run",
        allow_abbrev=False,
        help="run the workflow; --verbose shows each job, and other flags go to Snakemake",
    )
    clean = commands.add_parser("clean", help="free the intermediates that nothing needs")
    clean.add_argument("--dry-run", action="store_true", help="only say how much that is")
    for command in (run, clean):
        command.add_argument("--configfile", "--configfiles", nargs="+", help="your configuration")
        command.add_argument("--paper", help="bagging, eusboost, fusion, rfe or stacking")
    commands.add_parser("where", help="print the folder of the workflow's own files")

    init = commands.add_parser(
        "init", help="write a configuration for a table or a folder of images"
    )
    add_flags(init)

    predict = commands.add_parser("predict", help="apply a saved model to new data")
    predict.add_argument("model", type=Path, help="the folder results/<study>/model")
    predict.add_argument(
        "files", type=Path, nargs="+", help="tables; or images, slides, embeddings, folders, sheets"
    )
    predict.add_argument("--patient", help="the patient column, if not named as in training")
    predict.add_argument("--clinical", type=Path, help="a table of the images' patients")
    predict.add_argument("--columns", nargs="+", help="the column names, if there is no header")
    predict.add_argument("--sheet", help="which sheet of a workbook")
    predict.add_argument("--decimal", choices=[".", ","], help="where a table leaves it in doubt")
    predict.add_argument("--heat-maps", type=Path, help="a folder for each slide's heat map")
    predict.add_argument("--microns-per-pixel", type=float, help="of slides that state none")
    predict.add_argument(
        "--trust", nargs="+", metavar="CLASS", help="further classes whose code the model may run"
    )
    predict.add_argument(
        "--output", type=Path, help="a CSV, TSV, xlsx or Parquet file; by default, standard output"
    )
    return top


def main() -> None:
    """Run one command, and end with the cause if its input is bad."""
    known, others = parser().parse_known_args()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal without UTF-8 must not turn a user's column name into a crash.
        sys.stdout.reconfigure(errors="backslashreplace")
    flags = {name: value for name, value in vars(known).items() if value is not None}
    command = flags.pop("command")
    if command == "run":
        flags["flags"] = others
    elif others:
        parser().error(f"unrecognized arguments: {' '.join(others)}")
    try:
        load(f"tumorboard.commands.{command}:{command}")(**flags)
        if command == "predict":
            load("tumorboard.job:end")(0)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough.
        os._exit(0)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
