"""The commands for spiking brains."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import neuromotor
from neuromotor.cli.options import ForceOption, SetOption, assignments

_Experiment = Annotated[str, Argument(help="A bundled name, or a YAML file.")]
_Brain = Annotated[str | None, Option(metavar="MODULE", help="Which one, if it has several.")]


def brain_server(
    script: Annotated[Path, Argument(help="A Brian2 script or a NIR graph.")],
    socket: Annotated[Path | None, Option(help="A Unix socket to make, for this user.")] = None,
    port: Annotated[int | None, Option(help="Or a port, on the loopback interface.")] = None,
) -> None:
    """Run a spiking brain for experiments in other environments, until Ctrl-C."""
    neuromotor.serve_brain(script, socket, port)


def export_brain(
    experiment: _Experiment,
    out: Annotated[Path, Option(metavar="FILE.nir", help="The graph to write.")],
    brain: _Brain = None,
    set_: SetOption = None,
    force: ForceOption = False,
) -> None:
    """Write an experiment's brain as a NIR graph."""
    neuromotor.export_brain(neuromotor.load(experiment, set=assignments(set_)), out, brain, force)
    print(f"Wrote {out}")


def quantisation(experiment: _Experiment, brain: _Brain = None, set_: SetOption = None) -> None:
    """Show what Loihi's fixed-point numbers do to an experiment's brain."""
    found = neuromotor.quantisation(neuromotor.load(experiment, set=assignments(set_)), brain)
    print(f"Cores: {found.cores}\nRounding, as a share of the values (root mean square):")
    for what, error in found.errors.items():
        print(f"  {error:7.2%}  {what}")
    print("Firing under the same input, without learning:")
    for group, rates in found.firing.items():
        print(
            f"  {group}: {rates.exact:.4g} Hz as written, and {rates.rounded:.4g} Hz on Loihi. "
            f"Its neurons differ by {rates.difference:.2g} Hz."
        )
