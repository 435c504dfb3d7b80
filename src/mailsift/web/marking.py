"""Text from mail as markup: its telling words marked, and its links given away."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from urllib.parse import unquote

from markupsafe import Markup, escape

from mailsift.mail.harmless import UNSAFE
from mailsift.mail.links import host_of
from mailsift.mail.message import Message
from mailsift.spam.wording import Reason

LONGEST_TEXT = 200_000

_URL = re.compile(r"(https?://[!#-&*-;=?-Z^-~]*[\w/=#&-])", re.IGNORECASE | re.ASCII)
_LINK = Markup('<a href="{0}" target="_blank" rel="noopener noreferrer">{1}</a>')
_MARK = Markup('<mark class="{0}">{1}</mark>')
_BLANK_LINES = re.compile(r"\n\s*\n")
_SNIPPET, _LEAD_IN = 160, 24


def kind_of(reason: str) -> str:
    """The class that a reason and its words are coloured by."""
    pull = reason.pull if isinstance(reason, Reason) else None
    return "priority" if pull is None else "spam" if pull > 0 else "good"


class Marker:
    def __init__(self, kinds: Mapping[str, str], *, whole_words: bool = True) -> None:
        """`kinds` gives each phrase its class."""
        phrases = sorted((phrase for phrase in kinds if phrase.strip()), key=len, reverse=True)
        self._kinds = [kinds[phrase] for phrase in phrases]
        patterns = (f"({_pattern(phrase, whole_words)})" for phrase in phrases)
        # A look ahead, since phrases may overlap.
        self._phrases = re.compile(f"(?={'|'.join(patterns) or '(?!)'})", re.IGNORECASE)

    @classmethod
    def of(cls, reasons: Iterable[str], message: Message) -> "Marker":
        kinds: dict[str, str] = {}
        for reason in reasons:
            for phrase in reason.phrases if isinstance(reason, Reason) else ():
                for piece in _pieces(phrase, message):
                    kinds.setdefault(piece, kind_of(reason))
        return cls(kinds)

    def finds(self, text: str) -> bool:
        return bool(self._phrases.search(text))

    def mark(self, text: str) -> Markup:
        parts, end = [], 0
        for found in self._phrases.finditer(text := _shown(text)):
            start, stop = found.span(number := found.lastindex or 1)
            if stop > (start := max(start, end)):
                parts += [
                    escape(text[end:start]),
                    _MARK.format(self._kinds[number - 1], text[start:stop]),
                ]
                end = stop
        return Markup().join([*parts, text[end:]])

    def snippet(self, text: str) -> Markup:
        """Around the first phrase, if there is one."""
        found = self._phrases.search(text)
        start = max(found.start() - _LEAD_IN, 0) if found else 0
        if found and start and (gap := text.find(" ", start, found.start())) >= 0:
            start = gap  # not in the middle of a word
        return self.mark("…" * bool(start) + " ".join(text[start : start + _SNIPPET].split()))

    def prose(self, text: str) -> Markup:
        """Plain text, with its quotations set apart."""
        lines = _BLANK_LINES.sub("\n\n", text[:LONGEST_TEXT].strip()).splitlines()
        blocks = []
        for is_quoted, run in groupby(lines, lambda line: line.startswith(">")):
            block = "\n".join(line[1:].removeprefix(" ") if is_quoted else line for line in run)
            form = Markup("<blockquote>{0}</blockquote>" if is_quoted else "<p>{0}</p>")
            blocks.append(form.format(self._linked(block.strip("\n"))))
        return Markup().join(blocks)

    def _linked(self, text: str) -> Markup:
        return Markup().join(
            _LINK.format(part, self.mark(part)) + signpost(part, part) if n % 2 else self.mark(part)
            for n, part in enumerate(_URL.split(text))
        )


def destination(url: str) -> str:
    """The host as it is looked up, so that a look-alike letter shows; or else the address."""
    if url.lower().startswith("mailto:"):
        return _shown(unquote(url[len("mailto:") :].partition("?")[0]))
    host = unquote(host_of(url))
    with suppress(UnicodeError):
        return host.encode("idna").decode()
    return ascii(host).strip("'")


def signpost(url: str, text: str) -> Markup:
    """Where a link leads, unless its text is just that."""
    host, text = destination(url), text.strip().lower()
    if re.fullmatch(rf"(?:https?://)?{re.escape(host.lower())}(?::\d+)?(?:[/?#]\S*)?", text):
        return Markup()
    return Markup('<span class="leads-to">{0}</span>').format(host)


def _shown(text: str) -> str:
    return UNSAFE.sub(lambda found: found[0] if found[0] in "\n\t" else "", text)


def _pattern(phrase: str, whole_words: bool) -> str:
    edges = (phrase[0], phrase[-1] if whole_words else " ")
    start, end = (letter.isascii() and letter.isalnum() for letter in edges)
    inside = r"\s+".join(map(re.escape, phrase.split()))
    return "(?<![a-z0-9])" * start + inside + "(?![a-z0-9])" * end


def _pieces(phrase: str, message: Message) -> Iterator[str]:
    """The filter reads the subject and the text as one, so a phrase may span the two."""
    yield phrase
    for gap in re.finditer(" ", phrase):
        before, after = phrase[: gap.start()], phrase[gap.end() :]
        if message.subject.endswith(before) and message.text.startswith(after):
            yield from (piece for piece in (before, after) if len(piece) > 1)
