"""Personal evidence: who sent a message, and whether that can be believed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mailsift.errors import UsageError
from mailsift.mail.addresses import addresses, untagged
from mailsift.mail.authentication import Proof, proof_of, receiving_site, reporting_server
from mailsift.mail.links import site_of
from mailsift.mail.message import Message
from mailsift.store.names import KnownNames

# A server that writes Authentication-Results writes it on nearly all that it receives.
_USUAL_SHARE, _FEWEST_REPORTS = 0.7, 3
_DOMAIN = re.compile(r"(?:\*?@)?(?:\*?\.)?((?:[\w-]+\.)+[\w-]+)")


class Trust(NamedTuple):
    reason: str = ""
    protects: bool = False  # from a verdict of spam
    is_proven: bool = False  # by the receiving server


def own_servers(received: Iterable[Message]) -> set[str]:
    """The ids under which the user's servers report. Anyone can write the header."""
    reports: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for message in received:
        reports[receiving_site(message.headers)][reporting_server(message.headers)] += 1
    return {
        server
        for counts in reports.values()
        for server, count in counts.items()
        if server and count >= max(_FEWEST_REPORTS, _USUAL_SHARE * counts.total())
    }


def allowed_name(text: str) -> str:
    """An address without its +tag, or a domain after an @."""
    if domain := _DOMAIN.fullmatch(text.strip().lower()):
        return "@" + domain[1]
    found = addresses(text)
    if len(found) != 1 or "*" in found[0] or not text.isprintable():
        raise UsageError(f"{text!r} is neither a mail address nor a domain")
    return untagged(found[0])


def trust_in(message: Message, names: KnownNames) -> Trust:
    proof = _proof(message, names)
    if proof is not Proof.FORGED and (reason := _standing_of(untagged(message.sender), names)):
        return Trust(reason, protects=True, is_proven=proof is Proof.GENUINE)
    # This does not rest on the From, which lists often break.
    if names.any_of("sent-id", message.references):
        return Trust("It is a reply in a thread of yours", protects=True)
    return Trust("Your mail server found its From to be forged" if proof is Proof.FORGED else "")


def _proof(message: Message, names: KnownNames) -> Proof:
    if (server := reporting_server(message.headers)) is None:
        return Proof.NONE
    proof = proof_of(message.headers, message.sender)
    # No sender gains by a false report of failure, so that needs less to be believed.
    is_plausible = proof is Proof.FORGED and site_of(server) == receiving_site(message.headers)
    return proof if is_plausible or names.any_of("server", [server]) else Proof.NONE


def _standing_of(sender: str, names: KnownNames) -> str | None:
    if names.any_of("allowed", [sender, *_domains(sender)]):
        return "You allowed this sender"
    if names.any_of("correspondent", [sender]):
        return "You write to this sender"
    return "It is from your own address" if names.any_of("owner", [sender]) else None


def _domains(address: str) -> Iterator[str]:
    labels = address.rpartition("@")[2].split(".")
    return ("@" + ".".join(labels[start:]) for start in range(len(labels) - 1))
