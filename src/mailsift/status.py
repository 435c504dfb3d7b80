"""What a home knows, how well it is doing, and what it lacks."""

from mailsift.arrays import State
from mailsift.evaluation.metrics import Rate
from mailsift.learning.spam_model import SpamModel
from mailsift.learning.verdicts import spam_lacks
from mailsift.priority.method import DEFAULT_PRIORITY_METHOD
from mailsift.reporting import Reporter
from mailsift.results import Estimate, FolderStatus, Status
from mailsift.spam.lessons import Lessons
from mailsift.spam.method import DEFAULT_SPAM_METHOD
from mailsift.store.database import FORMAT_VERSION
from mailsift.store.labels import Label
from mailsift.store.ledger import Ledger
from mailsift.store.surveys import Counts


def priority_lacks(counts: Counts) -> list[str]:
    no_sent = "There is no sent mail, so mailsift cannot tell what you answer. Add a Sent folder."
    return [] if counts.sent else [no_sent]


def lacks(counts: Counts) -> list[str]:
    return [*spam_lacks(counts), *priority_lacks(counts)]


def status_of(ledger: Ledger, reporter: Reporter) -> Status:
    counts = ledger.surveys.counts()
    model = SpamModel(ledger, DEFAULT_SPAM_METHOD, reporter).state
    is_ready = not spam_lacks(counts)
    return Status(
        home=str(ledger.home),
        format_version=FORMAT_VERSION,
        owner=sorted(ledger.names.all("owner")),
        messages=counts.labels.total(),
        good=counts.good,
        spam=counts.spam,
        hazy=counts.labels[Label.HAZY] + int(model["is_hazy"].sum()),
        unlabelled=counts.labels[Label.NONE],
        labels={label.value: counts.labels[label] for label in Label},
        sent=counts.sent,
        answered=counts.answered,
        threads=ledger.surveys.threads(),
        folders=[
            FolderStatus(folder.path, ledger.places.role_counts(folder), folder.missing)
            for folder in ledger.places.folders()
        ],
        spam_method=DEFAULT_SPAM_METHOD,
        priority_method=DEFAULT_PRIORITY_METHOD,
        threshold=model["threshold"] if is_ready else None,
        estimates=estimates_of(model) if is_ready else {},
        sorted=ledger.journal.outcomes(),
        allowed=sorted(ledger.names.all("allowed")),
        lacks=lacks(counts),
    )


def estimates_of(model: State) -> dict[str, Estimate]:
    """By the model alone, on mail that it had not learnt. Hazy mail has no truth to count."""
    good, threshold = model["recent_good"], model["threshold"]
    spam = model["scores"][Lessons.of_table(model["lessons"]).is_spam & ~model["is_hazy"]]
    outcomes = {
        "good_lost": good >= threshold,
        "good_unsure": (good > 0.5) & (good < threshold),
        "spam_caught": spam >= threshold,
    }
    rates = {name: Rate(int(found.sum()), len(found)) for name, found in outcomes.items()}
    return {name: Estimate(*rate, *rate.interval) for name, rate in rates.items() if rate.total}
