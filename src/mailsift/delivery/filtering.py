"""One message in, and the same message with its stamp out."""

from pathlib import Path

from mailsift.delivery.judge import Judge
from mailsift.delivery.knowledge import judging_knowledge, newest_state, no_model
from mailsift.delivery.stamping import stamped
from mailsift.delivery.stamps import DEFAULT_MOST_POINTS, Stamp
from mailsift.learning.rows import rows_of
from mailsift.learning.verdicts import Verdict, spam_lacks
from mailsift.mail.message import Message
from mailsift.mail.parse import parse
from mailsift.mail.wrappers import unwrapped
from mailsift.priority.method import DEFAULT_PRIORITY_METHOD, priority_method
from mailsift.reporting import Reporter


def filtered(
    raw: bytes,
    home: Path,
    reporter: Reporter,
    *,
    priority: bool = False,
    trial: bool = False,
    max_score: float = DEFAULT_MOST_POINTS,
) -> bytes:
    names, spam = judging_knowledge(home)
    message = unwrapped(parse(raw), raw) if trial else parse(raw)
    [stamp] = Judge(names, spam, max_score).stamps([(message, None)])
    for lack in spam_lacks(spam)[:1]:
        reporter.notice(lack)
    return stamped(raw, _with_priority(stamp, message, home) if priority else stamp, is_trial=trial)


def _with_priority(stamp: Stamp, message: Message, home: Path) -> Stamp:
    if (model := newest_state(home, DEFAULT_PRIORITY_METHOD)) is None:
        raise no_model(home)
    ranker = priority_method(DEFAULT_PRIORITY_METHOD).ranker(model)
    [priority] = ranker.rank(rows_of(model, [message.id]), lambda _: message).priorities.tolist()
    is_important = stamp.verdict == Verdict.HAM and priority > model["threshold"]
    return stamp._replace(priority=priority, is_important=is_important)
