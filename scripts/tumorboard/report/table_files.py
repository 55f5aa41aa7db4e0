"""Writes a table as CSV and as LaTeX."""

from pathlib import Path

import pandas as pd

from tumorboard.report.blocks import Table
from tumorboard.storage import write_csv

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line break these would be read as its arguments.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "×": r"$\times$",
        "−": "$-$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "\n": " ",
        "\r": " ",
    }
)


def write_table(table: Table, stem: Path) -> None:
    """Write `stem.csv` and `stem.tex`. The LaTeX needs the packages booktabs and longtable."""
    frame = pd.DataFrame(table.rows, columns=table.columns).fillna("")
    write_csv(frame, stem.with_name(f"{stem.name}.csv"))

    def line(cells: list[str]) -> str:
        return " & ".join(cell.translate(_LATEX) for cell in cells) + r" \\"

    alignment = "".join("r" if table.is_numeric(column) else "l" for column in table.columns)
    lines = [
        r"% Needs \usepackage{booktabs,longtable}",
        rf"\begin{{longtable}}{{{alignment}}}",
        rf"\caption{{{table.caption.translate(_LATEX)}}} \\",
        *[r"\toprule", line(table.columns), r"\midrule", r"\endfirsthead"],
        *[r"\toprule", line(table.columns), r"\midrule", r"\endhead"],
        *map(line, frame.to_numpy().tolist()),
        r"\bottomrule",
        r"\end{longtable}",
    ]
    stem.with_name(f"{stem.name}.tex").write_text("\n".join(lines) + "\n", encoding="utf-8")
