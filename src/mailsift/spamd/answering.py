"""What a worker does with requests."""

from collections.abc import Sequence
from typing import Any

from mailsift.delivery import described
from mailsift.delivery.homes import home_of_user
from mailsift.delivery.site import Site
from mailsift.delivery.stamps import Stamp
from mailsift.errors import NotMailError
from mailsift.mail.mending import normalised
from mailsift.mail.message import Message
from mailsift.reporting import Quiet, Reporter
from mailsift.spamd.protocol import Exit, RefusalError, Request, judged_reply, told_reply
from mailsift.spamd.settings import Settings
from mailsift.spamd.worker import Answers


class Answerer(Reporter):
    def __init__(self, settings: Settings) -> None:
        self._settings, self._answers = settings, Answers([], [], [])
        self._site = Site(
            settings.home, settings.homes, settings.max_score, self, settings.read_only
        )

    def notice(self, text: str) -> None:
        self._answers.notices.append(text)

    def answers(self, requests: Sequence[Request]) -> Answers:
        """A TELL comes alone. With no requests, it only looks for a new model."""
        self._answers = Answers([], [], [])
        if requests and requests[0].verb == "TELL":
            self._answers.replies.extend(map(self._told, requests))
        else:
            self._answers.replies.extend(self._judged(requests))
        return self._answers

    def _judged(self, requests: Sequence[Request]) -> list[bytes]:
        try:
            judged = self._site.stamps([(request.message, request.user) for request in requests])
            stamps = [pair[1] if pair else None for pair in judged]
            replies = list(map(judged_reply, requests, stamps))
        except Exception as error:
            if len(requests) > 1:  # so that one message spoils no other's verdict
                return [reply for request in requests for reply in self._judged([request])]
            self.notice(f"A message was not judged: {described(error)}")
            return [judged_reply(request, None) for request in requests]
        if self._settings.keeps_records:
            self._answers.records.extend(
                _record(request, *pair)
                for request, pair in zip(requests, judged, strict=True)
                if pair
            )
        return replies

    def _told(self, request: Request) -> bytes:
        try:
            return told_reply(request, is_learnt=self._learn(request))
        except RefusalError as refusal:
            self.notice(f"A TELL was refused: {refusal}")
            return refusal.reply
        except NotMailError:
            return RefusalError(Exit.DATAERR, "this is not a message").reply
        except Exception as error:
            self.notice(f"A message was not learnt: {described(error)}")
            return RefusalError(Exit.TEMPFAIL, "it could not be learnt").reply

    def _learn(self, request: Request) -> bool:
        from mailsift.sifter import Sifter  # late: only one worker ever learns

        homes = self._settings.homes
        # Not the site's home instead, where one user's label would be certain for all.
        home = home_of_user(homes, request.user) if homes else self._settings.home
        if home is None:
            raise RefusalError(Exit.NOUSER, "this user has no home")
        if request.lesson is None:
            return False
        # Without its `From ` line, so that it is not split like an mbox.
        message, is_move = normalised(request.message), request.lesson != "unlabel"
        sifter = Sifter(home, reporter=Quiet())  # what it lacks is of no concern to the site
        return sifter.learn(message, label=request.lesson, moved=is_move).labelled > 0


def _record(request: Request, message: Message, stamp: Stamp) -> dict[str, Any]:
    known = {"user": request.user, "id": message.id, "message_id": message.message_id}
    return known | {"verdict": stamp.verdict, "points": stamp.points, "codes": stamp.codes}
