"""Stamps for the mail of a site, whose users may each have a home."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from mailsift.delivery import described
from mailsift.delivery.homes import OpenHomes, home_of_user
from mailsift.delivery.judge import Judge
from mailsift.delivery.knowledge import Knowledge, SpamKnowledge, no_model
from mailsift.delivery.stamps import Stamp
from mailsift.errors import MailsiftError
from mailsift.learning.verdicts import spam_lacks
from mailsift.mail.message import Message
from mailsift.mail.parse import parse
from mailsift.reporting import Reporter


class Site:
    def __init__(
        self, home: Path, homes: Path | None, most_points: float, reporter: Reporter, is_copy: bool
    ) -> None:
        self._home, self._homes, self._most_points = home, homes, most_points
        self._reporter = reporter
        # Apart, so that many users never push the site's model out.
        self._site, self._users = OpenHomes(is_copy=is_copy), OpenHomes()
        self._last: Knowledge | None = None

    def knowledge(self) -> Knowledge | None:
        """The site's own. It warns for as long as that cannot call anything spam."""
        try:
            found = self._site.knowledge(self._home)
            if found and self._last and not found.spam:  # a copy may delete before it writes
                found = found._replace(spam=self._last.spam)
            self._last = found or self._last
            if not (found and found.spam):
                raise no_model(self._home)
        except (MailsiftError, OSError) as error:
            is_judging = self._last and self._last.spam
            outcome = "The last model stays in use" if is_judging else "Nothing is called spam"
            self._reporter.notice(f"{outcome}: {described(error)}")
        else:
            for lack in spam_lacks(found.spam):
                self._reporter.notice(lack)
        return self._last

    def stamps(self, mail: Sequence[tuple[bytes, str]]) -> list[tuple[Message, Stamp] | None]:
        """For each message and its user. None where it cannot be judged, which is reported."""
        site, stamps = self.knowledge(), {}
        owns: dict[str, Knowledge | None] = {}
        judged: dict[Knowledge, dict[int, tuple[Message, Knowledge | None]]] = defaultdict(dict)
        for place, (raw, user) in enumerate(mail):
            try:
                own = owns[user] = owns[user] if user in owns else self._own(user)
                if own and _is_ready(own.spam) and not (site and _is_ready(site.spam)):
                    alone = Knowledge((site or own).names, own.spam)
                    judged[alone][place] = parse(raw), own._replace(spam=None)
                elif site and site.spam:
                    judged[site][place] = parse(raw), own
            except (MailsiftError, OSError) as error:
                self._reporter.notice(f"A message was not judged: {described(error)}")
        for home, chosen in judged.items():
            assert home.spam
            is_shared = home is site and self._homes is not None
            judge = Judge(home.names, home.spam, self._most_points, is_shared)
            for place, stamp in zip(chosen, judge.stamps(list(chosen.values())), strict=True):
                stamps[place] = chosen[place][0], stamp
        return [stamps.get(place) for place in range(len(mail))]

    def _own(self, user: str) -> Knowledge | None:
        home = home_of_user(self._homes, user) if self._homes else None
        return self._users.knowledge(home) if home else None


def _is_ready(spam: SpamKnowledge | None) -> bool:
    return spam is not None and spam.is_ready
