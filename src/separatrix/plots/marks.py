"""Axes and legends that several charts share."""

from typing import TYPE_CHECKING, Any

from separatrix.plots import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def unit_square(ax: "Axes", across: str, up: str) -> None:
    ax.set(xlim=(-0.02, 1.05), ylim=(-0.02, 1.02), xlabel=across, ylabel=up)
    ax.xaxis.set_major_formatter("{x:.0%}")
    ax.yaxis.set_major_formatter("{x:.0%}")
    ax.grid(color=style.FAINT, linewidth=0.5)


def legend_below(ax: "Axes", columns: int = 1, **options: Any) -> "Axes":
    """Put the legend under the axis label, where it can hide nothing, whatever the size of the axes."""
    ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=4.2,  # In letter heights: room for the ticks and the label.
        ncols=columns,
        frameon=False,
        fontsize=9,
        **options,
    )
    return ax
