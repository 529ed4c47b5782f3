"""Pictures of an ablation and of drift. What they show is worked out once, in `lines`."""

from typing import TYPE_CHECKING

from grudgelab.ablation import Ablation, Drift
from grudgelab.errors import InputError

if TYPE_CHECKING:
    from grudgelab.charts.picture import Picture

__all__ = ["ablation_figure", "drift_figure"]


def ablation_figure(ablation: Ablation, kind: str = "forest") -> "Picture":
    from grudgelab.charts.forest.figure import forest_figure
    from grudgelab.charts.forest.lines import plot_of_ablation
    from grudgelab.charts.forest.rent import rent_figure

    if kind not in ("forest", "rent"):
        raise InputError(f"kind: {kind!r} is neither forest nor rent.")
    return (forest_figure if kind == "forest" else rent_figure)(plot_of_ablation(ablation))


def drift_figure(drift: Drift) -> "Picture":
    from grudgelab.charts.forest.figure import forest_figure
    from grudgelab.charts.forest.lines import plot_of_drift

    return forest_figure(plot_of_drift(drift))
