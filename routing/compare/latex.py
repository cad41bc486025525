"""A comparison as a table for LaTeX."""

from collections.abc import Iterable, Sequence

import pandas as pd

from routing.compare.display import formatted_rows, hub_footnotes

# These say what `display.HEADINGS` do, without the abbreviations that a terminal needs.
_HEADINGS = r"""
 & \multicolumn{3}{c}{Preprocessing} & \multicolumn{4}{c}{Query} & & \\
\cmidrule(lr){2-4} \cmidrule(lr){5-8}
 & time & space & update & median & p95 & states & speedup & Worst & Pays off \\
Algorithm & [s] & [MB] & [s] & [ms] & [ms] & settled & & excess & after \\
"""
_ESCAPES = str.maketrans(
    {character: rf"\{character}" for character in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\n": " ",
        "\r": " ",
    }
)


def latex_table(table: pd.DataFrame, caption: Iterable[str]) -> str:
    """A `table` environment for `\\input`, with the sentences of its caption."""
    sentences = " ".join([*caption, *hub_footnotes(table)])
    lines = [
        r"% This table needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{sentences.translate(_ESCAPES)}}}",
        r"\label{tab:routing-comparison}",
        r"\begin{tabular}{lrrrrrrrrr}",
        r"\toprule",
        _HEADINGS.strip("\n"),
        r"\midrule",
        *map(_line, formatted_rows(table)),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _line(cells: Sequence[str]) -> str:
    name, *figures = (cell.translate(_ESCAPES) for cell in cells)
    return " & ".join([name, *map(_typeset, figures)]) + r" \\"


def _typeset(figure: str) -> str:
    """A figure of the terminal's table, with a true dash or sign of multiplication."""
    if figure.endswith("x"):
        return figure.removesuffix("x") + r"$\times$"
    return "--" if figure == "-" else figure
