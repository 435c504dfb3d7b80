"""Whether a ranking finds answered mail, and the classic write-up's four exhibits."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np

from mailsift.arrays import Floats
from mailsift.evaluation import charts
from mailsift.evaluation.priority import Replay
from mailsift.evaluation.report import Exhibit, Section
from mailsift.evaluation.summaries import priority_summary
from mailsift.mail.harmless import harmless

_TOP_SENDERS = 30
_TOP_MESSAGES = 20
_LONGEST_NAME = 40
# The histograms end here: the tail is many times longer than the rest.
_SHOWN_SHARE = 0.95


def priority_section(replay: Replay, scores: Mapping[str, Floats]) -> Section:
    exhibits = [*_histograms(replay), *_senders(replay), *_gain(replay, scores), _top(replay)]
    return Section(replay.corpus.name, priority_summary(replay, scores), exhibits)


def _gain(replay: Replay, scores: Mapping[str, Floats]) -> Iterator[Exhibit]:
    curves = {name: r.gain() for name in scores if (r := replay.ranking(scores[name]))}
    if curves:
        series = {**curves, "chance": (np.arange(2.0), np.arange(2.0))}
        yield Exhibit(
            "Answered mail found against mail read",
            "Reading from the top of each ranking. Higher is better.",
            charts.lines(series, ("mail read", "answered mail found"), shares="xy"),
        )


def _senders(replay: Replay) -> Iterator[Exhibit]:
    split = replay.classic_split
    senders = Counter(filter(None, (replay.envelopes[r].sender for r in split.rows[: split.cut])))
    if not senders:
        return
    top = [
        (harmless(name)[:_LONGEST_NAME], count) for name, count in senders.most_common(_TOP_SENDERS)
    ]
    yield Exhibit("Top senders", "In the training mail.", charts.ranked_bars(top, "messages"))
    volumes = np.array([count for _, count in senders.most_common()])
    ranks = np.arange(1, len(volumes) + 1)
    series = {
        "ln(1 + n)": (ranks, np.log1p(volumes)),
        "log10(1 + n)": (ranks, np.log10(1 + volumes)),
    }
    yield Exhibit(
        "Volume under ln and log10",
        "A logarithm keeps the busiest senders from drowning the rest. The ranker uses ln.",
        charts.lines(series, ("senders, busiest first", "weight of n messages"), log="x"),
    )


def _histograms(replay: Replay) -> Iterator[Exhibit]:
    split = replay.classic_split
    top = max(float(np.quantile(split.priorities, _SHOWN_SHARE)), 1.0)
    for name, values in (("Training", split.training), ("Test", split.test)):
        note = f"The last bar holds the tail, which reaches {values.max():,.0f}."
        median = float(np.median(values))
        line = median, f"median {median:,.1f}"
        chart = charts.histogram(values, top, ("priority", "messages"), line)
        yield Exhibit(f"{name} priorities", note, chart)


def _top(replay: Replay) -> Exhibit:
    split, table = replay.classic_split, [["Subject", "Sender", "Date", "Priority"]]
    for place in np.argsort(-split.test, kind="stable")[:_TOP_MESSAGES]:
        envelope = replay.envelopes[split.rows[split.cut + place]]
        texts = envelope.subject or "(no subject)", envelope.sender, (envelope.date or "")[:10]
        table.append([*map(harmless, texts), f"{split.test[place]:,.0f}"])
    return Exhibit("Top test messages", "By the classic ranker.", table)
