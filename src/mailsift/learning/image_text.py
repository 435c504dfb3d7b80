"""What the images of undecided mail say, where the `ocr` extra is installed."""

from collections.abc import Collection, Iterable, Iterator
from typing import Protocol

from mailsift.mail import ocr
from mailsift.mail.message import Message
from mailsift.mail.parse import images_in
from mailsift.reporting import Reporter
from mailsift.store.ledger import Ledger


class Mail(Protocol):
    """The messages that are being judged."""

    def message(self, id: str) -> Message: ...

    def originals(self, ids: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """Those that can still be read from their sources."""


class ImageTexts:
    def __init__(self, ledger: Ledger, reporter: Reporter) -> None:
        self._ledger, self._reporter = ledger, reporter
        self._reader = ocr.ImageReader() if ocr.is_installed() else None
        self._fresh: dict[str, str] = {}

    def of(self, ids: Iterable[str], mail: Mail) -> dict[str, str]:
        if self._reader is None:
            return {}
        places = {id: found for id in ids if (found := ocr.readable_images(mail.message(id)))}
        texts = {id: text for id in places if (text := self._known(id)) is not None}
        if not (unread := places.keys() - texts.keys()):
            return texts
        for id, raw in self._reporter.track(mail.originals(unread), "Reading images", len(unread)):
            images = images_in(raw)
            read = [self._reader.read(images[n]) for n in places[id] if n < len(images)]
            if None in read:
                self._reporter.notice(f"could not read the images of message {id[:8]}")
            else:
                texts[id] = self._fresh[id] = "\n".join(filter(None, read))
        return texts

    def _known(self, id: str) -> str | None:
        return self._fresh[id] if id in self._fresh else self._ledger.notes.image_text(id)

    def keep(self) -> None:
        """So that the next run need not read the same images again."""
        if any(map(self._ledger.messages.standing, self._fresh)):
            with self._ledger.writing():
                for id, text in self._fresh.items():
                    self._ledger.notes.keep_image_text(id, text)
        self._fresh.clear()

    def close(self) -> None:
        if self._reader is not None:
            self._reader.close()
        self.keep()
