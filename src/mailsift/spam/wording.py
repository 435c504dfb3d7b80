"""How reasons are put."""

from collections.abc import Mapping, Sequence

_LONGEST_QUOTE = 48


class Reason(str):
    """An English sentence that knows how it was made, so that a front can put it otherwise."""

    template: str
    values: Mapping[str, str]  # a value may be a Reason too
    phrases: Sequence[str] = ()  # the message's own words, which the sentence goes on to quote
    facts: Sequence[tuple[str, str]] = ()  # or its fields, by name
    pull: float | None = None  # in log-odds, towards spam


def said(template: str, **values: str) -> Reason:
    reason = Reason(template.format(**values))
    reason.template, reason.values = template, values
    return reason


def evidence(
    claim: Reason,
    pull: float | None = None,
    phrases: Sequence[str] = (),
    facts: Sequence[tuple[str, str]] = (),
) -> Reason:
    """The claim, with its strength and what it rests on."""
    shown = [*map(quoted, phrases), *(f"{name} {quoted(value)}" for name, value in facts)]
    text = claim if pull is None else f"{claim} ({pull:+.1f})"
    reason = Reason(f"{text}: {', '.join(shown)}" if shown else text)
    reason.template, reason.values = claim.template, claim.values
    reason.phrases, reason.facts, reason.pull = phrases, facts, pull
    return reason


def likeness(log_odds: float) -> Reason:
    return said("like your spam" if log_odds > 0 else "like your good mail")


def leaning(log_odds: float) -> str:
    return evidence(likeness(log_odds), log_odds)


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…"}"'
