"""What every spam method offers, and the methods by name."""

from collections.abc import Iterable
from dataclasses import fields
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar, runtime_checkable

from mailsift.errors import UsageError
from mailsift.mail.message import Message

if TYPE_CHECKING:
    from mailsift.arrays import Floats, Mask, Rows, State
    from mailsift.spam.lessons import Lessons

PAPER_METHODS = ("bayes", "hazy", "hazy-literal")
DEFAULT_SPAM_METHOD = "fusion"
SPAM_METHODS = (DEFAULT_SPAM_METHOD, *PAPER_METHODS)

Features = TypeVar("Features", bound="Rows")


class Study(NamedTuple):
    """What learning has found out about each message."""

    scores: "Floats"  # from a model that had not been taught it
    is_hazy: "Mask"  # set aside, since that score disputes its label
    receipts: "Floats"  # a row that records what it changed


class SpamMethod(Protocol[Features]):
    def features(self, messages: Iterable[Message]) -> Features: ...

    def fit(self, features: Features, lessons: "Lessons") -> "State":
        """The model's "threshold" is the lowest score that may be called spam."""

    def study(self, features: Features, lessons: "Lessons") -> tuple["State", Study]:
        """Fit, and judge each message without its own label."""

    def score(self, model: "State", features: Features) -> "Floats":
        """The probability that each message is spam."""

    def explain(self, model: "State", message: Message, receipt: "Floats | None") -> list[str]:
        """What moved the score. A message that was learnt comes with its receipt."""


@runtime_checkable
class OnlineMethod(SpamMethod[Features], Protocol):
    """A method that can change a fitted model in place, and take its features in parts."""

    def joined(self, parts: Iterable[Features]) -> Features: ...

    def learn(self, model: "State", features: Features, lessons: "Lessons") -> Study: ...

    def unlearn(self, model: "State", features: Features, receipts: "Floats") -> None: ...


def spam_method(name: str, **settings: float) -> SpamMethod[Any]:
    """A method ignores the settings that it does not have."""
    if name not in SPAM_METHODS:
        raise UsageError(f"there is no spam method {name!r}: use {', '.join(SPAM_METHODS)}")
    if name == "fusion":
        from mailsift.spam.fusion.model import Fusion  # late: --help does not need NumPy

        return Fusion()
    from mailsift.spam import hazy  # late: SciPy is slow to import

    method = {"hazy": hazy.Hazy, "hazy-literal": hazy.HazyLiteral, "bayes": hazy.Bayes}[name]
    known = {field.name for field in fields(method)}
    return method(**{key: value for key, value in settings.items() if key in known})
