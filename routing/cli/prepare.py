"""routing prepare"""

import dataclasses
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from routing.cli.options import Json, NetworkOptions, UntimedChangeOptions, with_option_groups
from routing.cli.output import print_json, print_lines
from routing.cli.output_files import check_outputs
from routing.errors import InputError
from routing.support.progress import notice


@with_option_groups
def prepare(
    data: NetworkOptions,
    changes: UntimedChangeOptions,
    algorithms: Annotated[
        list[str] | None,
        Argument(metavar="[ch] [cch] [alt] [hub]", help="What to prepare. Default: alt and ch."),
    ] = None,
    landmarks: Annotated[
        int | None, Option(metavar="N", help="For alt: how many. Default: 16.")
    ] = None,
    strategy: Annotated[
        str | None, Option(metavar="NAME", help="For alt: avoid (the default), farthest or random.")
    ] = None,
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="Also save the network, for --network to open by itself."),
    ] = None,
    json: Json = False,
) -> None:
    """Preprocess a network, so that later routes are faster."""
    check_outputs(data, changes, [output])
    if files := [word for word in algorithms or () if Path(word).suffix]:
        raise InputError(f"To prepare {files[0]}, name it with --network.")
    names = [name.strip().lower() for name in algorithms or ("alt", "ch")]
    if "alt" not in names and (landmarks is not None or strategy is not None):
        raise InputError(
            "--landmarks and --strategy are settings of alt.", "Add it, or leave them out."
        )
    keywords = changes.keywords()
    router = data.load()
    if any(keywords.values()):
        router = router.with_changes(**keywords)
    preparations = [
        router.prepare(name, landmarks=landmarks, strategy=strategy)
        if name == "alt"
        else router.prepare(name)
        for name in names
    ]
    if output:
        router.save(output)
        notice(f"Wrote {output}.")
    if json:
        print_json([dataclasses.asdict(prepared) for prepared in preparations])
    else:
        print_lines(
            *(
                f"{prepared.name}: {prepared.time_s:.2f} s, {prepared.size_bytes / 1e6:.1f} MB"
                for prepared in preparations
            )
        )
