"""What Authentication-Results headers (RFC 8601) say of a message's From."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import takewhile

from mailsift.mail.links import site_of

HEADER = "authentication-results"
# Microsoft's servers write the header without their id.
NAMELESS = "-"

_ASIDE = re.compile(r'\((?:\\.|[^()\\]){0,500}+\)|"(?:\\.|[^"\\]){0,500}+"')
_RESULT = re.compile(r"\s*(dmarc|dkim|spf)(?:/\d)?\s*=\s*(\w+)")
_DOMAIN = re.compile(r"\b(?:header\.(?:from|d|i)|smtp\.mailfrom)\s*=\s*(?:\S{0,200}@)?([\w.-]+)")
_BY_HOST = re.compile(r"(?:^|\s)by\s+([\w.:-]+)", re.IGNORECASE)

Headers = Sequence[tuple[str, str]]


class Proof(Enum):
    GENUINE = auto()
    FORGED = auto()
    NONE = auto()


def condensed(value: str) -> str:
    """`server; method=result domain; ...`, without what the sender could have written."""
    bare = _ASIDE.sub(" ", _ASIDE.sub(" ", value.lower()))  # comments nest
    clauses = bare.split(";")
    server = NAMELESS if "=" in clauses[0] else next(iter(clauses[0].split()), NAMELESS)
    results = [
        f"{result[1]}={result[2]} {domain[1] if (domain := _DOMAIN.search(clause)) else ''}".strip()
        for clause in clauses
        if (result := _RESULT.match(clause))
    ]
    return "; ".join([server, *sorted(results, key=lambda result: not result.startswith("dmarc"))])


def reporting_server(headers: Headers) -> str | None:
    """The id on the topmost header: that of the last server to write one."""
    return next((value.partition(";")[0] for name, value in headers if name == HEADER), None)


def receiving_site(headers: Headers) -> str:
    """The site of the last server that took the message under a name."""
    hosts = (
        by[1] for name, value in headers if name == "received" and (by := _BY_HOST.search(value))
    )
    return next((site_of(host) for host in hosts if re.search(r"\.[a-zA-Z]+$", host)), "")


def proof_of(headers: Headers, sender: str) -> Proof:
    """By the reporting server, whoever that is."""
    reports = tuple([value for name, value in headers if name == HEADER])
    return _proof(reports, sender.rpartition("@")[2]) if reports else Proof.NONE


@lru_cache(maxsize=1024)  # a sender's mail gets the same reports each time
def _proof(reports: Sequence[str], sender_domain: str) -> Proof:
    site, results = site_of(sender_domain), list(_results(reports))
    dmarc = {result for method, result, _ in results if method == "dmarc"}
    of_sender = {(method, result) for method, result, domain in results if site_of(domain) == site}
    if "fail" in dmarc:
        return Proof.FORGED
    if "pass" in dmarc or any(result == "pass" for _, result in of_sender):
        return Proof.GENUINE
    return Proof.FORGED if ("spf", "fail") in of_sender else Proof.NONE


def _results(reports: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """A server's filters may each add a header."""
    server, values = reports[0].partition(";")[0], (report.split("; ") for report in reports)
    for _, *results in takewhile(lambda clauses: clauses[0] == server, values):
        for text in results:
            outcome, _, domain = text.partition(" ")
            yield outcome.partition("=")[0], outcome.partition("=")[2], domain
