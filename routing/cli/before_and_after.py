"""--before-and-after, which compares an analysis on the usual roads and on the changed ones."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from routing.cli.options import NetworkOptions, RoadChangeOptions
from routing.errors import InputError
from routing.support.progress import notice

if TYPE_CHECKING:
    from routing.cli.analysis import OutputOptions
    from routing.cli.table_jobs.analysis_outputs import AnalysisOutput
    from routing.cli.table_jobs.common import JobSetup
    from routing.router import Router

_ROAD_KEYWORDS = ("avoid", "close", "slow")


@dataclass(frozen=True)
class StudyOptions:
    """Whether to give the differences that the changes make, in place of the usual answer."""

    before_and_after: Annotated[
        bool,
        Option(
            "--before-and-after",
            help="Compare with the roads as they are without --close, --avoid, --slow, --add, "
            "--speeds, --speed-limits, --slow-by-hour and --costs.",
        ),
    ] = False
    tolerance: Annotated[
        float | None,
        Option(metavar="NUMBER", help="For --before-and-after: what still counts as no change."),
    ] = None

    def applied_to(
        self,
        setup: "JobSetup",
        data: NetworkOptions,
        changes: RoadChangeOptions,
        column: str | None = None,
        has_new_places: bool = False,
    ) -> "JobSetup":
        """The setup of a job that asks its question twice, if that is wanted.

        A job that `has_new_places` can compare those with the old ones, without any other change.
        """
        if not self.before_and_after:
            if self.tolerance is not None:
                raise InputError("--tolerance goes with --before-and-after.")
            return setup
        changes_roads = bool(data.change_files or changes.avoid or changes.close or changes.slow)
        if not (changes_roads or has_new_places):
            raise InputError(
                "--before-and-after needs a change.",
                "Give one with --close, --avoid, --slow, --add, --speeds, --speed-limits "
                "or --costs.",
            )
        load_unchanged = cache(data.load_unchanged)

        def compare(question: Callable[..., Any], after: Any, keywords: dict[str, Any]) -> Any:
            from routing.services.before_and_after.service import before_and_after

            sides = after, None
            if changes_roads:
                common = {name: keywords[name] for name in keywords if name not in _ROAD_KEYWORDS}
                sides = question(load_unchanged(), **common), after
            return before_and_after(*sides, column, tolerance=self.tolerance)

        def load_changed() -> "Router":
            return data.load(load_unchanged)

        return replace(setup, load_router=cache(load_changed), compare=compare)

    @staticmethod
    def write(answer: "AnalysisOutput", outputs: "OutputOptions") -> None:
        """Print what a comparison has found, and write each output."""
        from routing.services.reporting import without_nan

        study = answer.result
        for message in (*study.notices, *study.findings):
            notice(message)
        tables = {"summary": study.summary, "totals": study.totals}
        outputs.write(
            answer,
            study.map,
            changes=study.changes,
            findings=study.findings,
            tolerance=study.tolerance,
            **{name: without_nan(table.to_dict("index")) for name, table in tables.items()},
        )
