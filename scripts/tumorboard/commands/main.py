"""Reads the command line. Each command's libraries are imported only when it runs."""

import argparse
import os
import sys
from pathlib import Path

from tumorboard.errors import InputError
from tumorboard.loading import load


def parser() -> argparse.ArgumentParser:
    """The commands and their flags."""
    top = argparse.ArgumentParser(prog="tumorboard")
    commands = top.add_subparsers(dest="command", required=True)

    run = commands.add_parser(
        "run", allow_abbrev=False, help="run the workflow; other flags go to Snakemake"
    )
    run.add_argument("--configfile", "--configfiles", nargs="+", help="your configuration")
    run.add_argument("--paper", help="bagging, eusboost, fusion, rfe or stacking")
    commands.add_parser("where", help="print the folder of the workflow's own files")

    init = commands.add_parser(
        "init", help="write a configuration for a table or a folder of images"
    )
    init.add_argument("data", type=Path, help="a table, a sheet with a 'path' column, or a folder")
    init.add_argument("--label", help="the column with the diagnosis")
    init.add_argument("--positive", nargs="+", help="the label, or labels, of the positive class")
    init.add_argument("--negative", nargs="+", help="those of the negative class")
    init.add_argument("--patient", help="the column that identifies the patient")
    init.add_argument(
        "--patient-pattern", help="a regular expression for the patient in a file name"
    )
    init.add_argument("--ignore", nargs="+", help="columns not to learn from")
    init.add_argument("--categorical", nargs="+", help="columns of numbers that are categories")
    init.add_argument("--exclude", nargs="+", help="patterns of image files to leave out")
    init.add_argument("--columns", nargs="+", help="the column names, if there is no header")
    init.add_argument("--apply-to", type=Path, help="new data to predict with the winner")
    init.add_argument(
        "--output", type=Path, default=Path("tumorboard.yaml"), help="never overwritten"
    )

    predict = commands.add_parser("predict", help="apply a saved model to new data")
    predict.add_argument("model", type=Path, help="the folder results/<study>/model")
    predict.add_argument(
        "files", type=Path, nargs="+", help="tables; or images, folders and sheets"
    )
    predict.add_argument("--patient", help="the patient column, if not named as in training")
    predict.add_argument("--columns", nargs="+", help="the column names, if there is no header")
    predict.add_argument("--output", type=Path, help="a CSV file; by default, standard output")

    for command in (init, predict):
        command.add_argument("--sheet", help="which sheet of a workbook")
        command.add_argument(
            "--decimal", choices=[".", ","], help="where a table leaves it in doubt"
        )
    return top


def main() -> None:
    """Run one command, and end with the cause if its input is bad."""
    known, others = parser().parse_known_args()
    flags = {name: value for name, value in vars(known).items() if value is not None}
    command = flags.pop("command")
    if command == "run":
        flags["flags"] = others
    elif others:
        parser().error(f"unrecognized arguments: {' '.join(others)}")
    try:
        load(f"tumorboard.commands.{command}:{command}")(**flags)
    except BrokenPipeError:
        # The reader, such as `head`, has had enough.
        os._exit(0)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
