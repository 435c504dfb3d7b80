"""Charts as inline SVG. Text stays text, so the browser's fonts draw Chinese."""

import io
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from threading import Lock
from typing import Any, Concatenate, ParamSpec

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

P = ParamSpec("P")

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_INK = "#010101"
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "mailsift",
    "text.parse_math": False,  # a $ in a name is a $
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": _INK,
    "grid.alpha": 0.1,
    "legend.frameon": False,
    # So that a page can give a chart its own ink and paper.
    "savefig.transparent": True,
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor"), _INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), _INK),
}
_MOST_TICKS = 6
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_DRAWING = Lock()  # the style is global
_PERCENT = FuncFormatter(lambda share, _: f"{share * 100:.4g}%")
_PLAIN = FuncFormatter(lambda value, _: f"{value:,.10g}")


def _chart(draw: Callable[Concatenate[Axes, P], None]) -> Callable[P, Markup]:
    @wraps(draw)
    def as_svg(*arguments: P.args, **options: P.kwargs) -> Markup:
        svg = io.StringIO()
        with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            figure = Figure(figsize=(5.2, 3.3), layout="constrained")
            axes = figure.subplots()
            axes.set_prop_cycle(color=_COLOURS)
            draw(axes, *arguments, **options)
            if axes.get_legend_handles_labels()[0]:
                figure.legend(loc="outside upper center", ncols=3)
            figure.savefig(svg, format="svg", metadata=_NO_METADATA)
        return Markup("<svg" + svg.getvalue().partition("<svg")[2].replace(_INK, "currentColor"))

    return as_svg


@_chart
def grouped_bars(
    axes: Axes, categories: Sequence[str], series: Mapping[str, Sequence[float]], *, shares: bool
) -> None:
    width = 0.84 / len(series)
    for number, (name, values) in enumerate(series.items()):
        places = np.arange(len(categories)) + (number - (len(series) - 1) / 2) * width
        texts = [f"{value * 100:.1f}" if shares else f"{value:,.0f}" for value in values]
        axes.bar_label(axes.bar(places, values, width, label=name), texts, fontsize=7.5, padding=2)
    axes.set_xticks(range(len(categories)), categories)
    axes.yaxis.set_major_formatter(_PERCENT if shares else _PLAIN)
    axes.set_ylabel("" if shares else "messages")


@_chart
def stacked_bars(
    axes: Axes, categories: Sequence[str], series: Mapping[str, Sequence[int]], label: str
) -> None:
    places, below = range(len(categories)), np.zeros(len(categories))
    for name, values in series.items():
        axes.bar(places, values, bottom=below, label=name)
        below = below + values
    step = len(categories) // _MOST_TICKS + 1
    axes.set_xticks(places[::-step], categories[::-step])
    _count_up(axes, label)


@_chart
def ranked_bars(axes: Axes, values: Sequence[tuple[str, int]], label: str) -> None:
    names, counts = zip(*values, strict=True)
    axes.bar_label(axes.barh(range(len(values)), counts), fontsize=6.5, padding=2)
    axes.set_yticks(range(len(values)), names, fontsize=6.5)
    axes.set_ylim(len(values), -1)
    axes.set_xlabel(label)


@_chart
def lines(
    axes: Axes,
    series: Mapping[str, tuple[ArrayLike, ArrayLike]],
    labels: tuple[str, str],
    *,
    shares: str = "",
    log: str = "",
    marked: bool = False,
) -> None:
    """`shares` and `log` name the axes, x or y, that are percentages and logarithmic."""
    for name, (xs, ys) in series.items():
        axes.plot(xs, ys, label=name, marker="o" if marked else "", markersize=3.5)
    if "x" in log:
        axes.set_xscale("log")
    if "y" in log:  # linear near zero, since a method may make no error
        axes.set_yscale("symlog", linthresh=0.005, linscale=0.3)
        axes.set_yticks(
            [t for t in (0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if t < axes.get_ylim()[1]]
        )
    for name, axis, label in zip("xy", (axes.xaxis, axes.yaxis), labels, strict=True):
        axis.set_major_formatter(_PERCENT if name in shares else _PLAIN)
        axis.set_minor_locator(NullLocator())
        axis.set_label_text(label)
    if marked:
        axes.set_xticks(np.asarray(next(iter(series.values()))[0]))
    axes.set_ylim(bottom=0)
    axes.grid()


@_chart
def histogram(
    axes: Axes, values: ArrayLike, top: float, labels: tuple[str, str], line: tuple[float, str]
) -> None:
    """The last bar gathers everything above `top`. `line` marks a value, and names it."""
    axes.hist(np.minimum(values, top), bins=40, range=(0, top))
    axes.axvline(line[0], color=_COLOURS[1], label=line[1])
    axes.xaxis.set_major_formatter(_PLAIN)
    axes.set_xlabel(labels[0])
    _count_up(axes, labels[1])


def _count_up(axes: Axes, label: str) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(_MOST_TICKS, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(_PLAIN)
    axes.set_ylabel(label)
    axes.grid(axis="y")
