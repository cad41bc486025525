"""Who gains and who loses, as a column, as a table and in words."""

import numpy as np
import pandas as pd

from routing.maps.legends import format_difference, format_figure
from routing.maps.nouns import Noun
from routing.services.origin_figures import Measure
from routing.support.arrays import Array

GAINS, LOSES, UNCHANGED = "gains", "loses", "unchanged"
CUT_OFF, CONNECTED, NO_ANSWER = "cut off", "connected", "no answer"
ONLY_BEFORE, ONLY_AFTER = "only before", "only after"
MORE, LESS = "more", "less"

_SUMMING_ERROR = 1e-12  # Equal totals may differ by this share if their terms differ.

_WORDS = {
    GAINS: "Better off",
    LOSES: "Worse off",
    MORE: "More",
    LESS: "Less",
    CUT_OFF: "Cut off",
    CONNECTED: "Newly connected",
    UNCHANGED: "No change",
    NO_ANSWER: "No answer before or after",
    ONLY_BEFORE: "Only in the demand before",
    ONLY_AFTER: "Only in the demand after",
}


def outcomes_of(before: Array, after: Array, tolerance: Array | float, measure: Measure) -> Array:
    """The outcome for each pair of values, where NaN stands for no answer."""
    had_none, has_none = np.isnan(before), np.isnan(after)
    gain = after - before if measure.is_more_better else before - after
    return np.select(
        [had_none & has_none, has_none, had_none, gain > tolerance, gain < -tolerance],
        [np.array(outcome, object) for outcome in (NO_ANSWER, CUT_OFF, CONNECTED, GAINS, LOSES)],
        UNCHANGED,
    )


def summary_of(
    table: pd.DataFrame, row_name: str, weights: Array | None, weight_name: str, usual: list[str]
) -> pd.DataFrame:
    """By outcome: its rows, their weight, its share of all, and their weighted mean difference.

    The `usual` outcomes are listed even if no row has them.
    """
    outcomes, differences = table["outcome"], table["difference"].to_numpy(float)
    weight = np.ones(len(table)) if weights is None else weights
    rows = {}
    for outcome in _WORDS:
        is_member = (outcomes == outcome).to_numpy(bool)
        if is_member.any() or outcome in usual:
            total = weight[is_member].sum()
            rows[outcome] = {
                row_name: int(is_member.sum()),
                **({} if weights is None else {weight_name: total}),
                "share": total / weight.sum() if total else 0.0,
                "mean_difference": weighted_mean(differences[is_member], weight[is_member]),
            }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("outcome")


def weighted_mean(values: Array, weights: Array) -> float:
    """The mean of the values that are not NaN, or NaN if those weigh nothing."""
    is_known = ~np.isnan(values)
    total = weights[is_known].sum()
    return float(values[is_known] @ weights[is_known] / total) if total else np.nan


def summary_sentence(summary: pd.DataFrame, column: str, noun: Noun, measure: Measure) -> str:
    """Such as "Worse off: 120 people (4%), by 1.5 minutes on average. No change: ..." """
    sentences = []
    for outcome, row in summary.iterrows():
        if not row[column] and outcome not in (GAINS, LOSES):
            continue
        counted = noun.one if row[column] == 1 else noun.many
        text = f"{_WORDS[outcome]}: {format_figure(row[column])} {counted}"
        if row[column]:
            text += f" ({format_figure(float(f'{100 * row.share:.3g}'))}%)"
        if row[column] and outcome in (GAINS, LOSES):
            text += f", by {_amount(abs(row['mean_difference']), measure)} on average"
        sentences.append(f"{text}.")
    return " ".join(sentences)


def _amount(value: float, measure: Measure) -> str:
    if measure.name == "duration_s" and value < measure.per_unit:
        return f"{format_figure(value)} seconds"
    return f"{format_figure(value / measure.per_unit)} {measure.unit}"


def doubtful_gain_notices(count: int, rows: str) -> list[str]:
    """For gains that come from the rules for restricted roads and trip ends, not the change."""
    if not count:
        return []
    return [
        f"{rows} whose gain is no real one: {count:,}. The change leaves their trips no way but "
        "through a private or destination-only road, which routes otherwise go round, or it moves "
        "an end of theirs to another road."
    ]


def totals_table(rows: dict[str, tuple[float, float]]) -> pd.DataFrame:
    """From the figures before and after, by name."""
    table = pd.DataFrame.from_dict(rows, "index", float, ["before", "after"]).rename_axis("total")
    is_same = np.isclose(table["after"], table["before"], rtol=_SUMMING_ERROR, atol=0)
    return table.assign(difference=(table["after"] - table["before"]).mask(is_same, 0))


def total_sentence(caption: str, total: pd.Series, unit: str = "", per_unit: float = 1) -> str:
    """Such as "Mean: 3.1 minutes before and 3.5 after (+0.4)." """
    before, after, difference = total / per_unit
    figures = " ".join(filter(None, [format_figure(before), unit, "before and"]))
    return f"{caption}: {figures} {format_figure(after)} after ({format_difference(difference)})."


def side_columns(name: str, before: Array, after: Array) -> dict[str, Array]:
    """A further figure of both sides, with its difference if it is a number."""
    columns = {f"{name}_before": before, f"{name}_after": after}
    if isinstance(before, np.ndarray) and before.dtype.kind == after.dtype.kind == "f":
        columns[f"{name}_difference"] = after - before
    return columns
