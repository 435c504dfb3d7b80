"""A home that can judge, and what its stamps say."""

import re
from email import message_from_bytes

from mailmaker import GOOD_WORDS, ME, SPAM_WORDS, Maildir, mail

from mailsift import Sifter

FRIEND, SENT_ID = "zanzibar@example.org", "<sent@example.com>"
_OURS = re.compile(rb"X-(?:Mailsift|Spam)-\w+:.*\n(?:\t.*\n)*")


def learn_site(path):
    box = Maildir(path / "mail").fill()
    box.add(mail(sender=ME, to=FRIEND, message_id=SENT_ID), ".Sent")
    Sifter(path / "home").learn(box)
    return path / "home"


def mixed(chance, **options):
    """Anywhere from good mail to spam."""
    share = chance.random()
    words = [
        chance.choice((SPAM_WORDS if chance.random() < share else GOOD_WORDS).split())
        for _ in range(20)
    ]
    sender = chance.choice([FRIEND, "new@example.net", "colleague1@example.org"])
    return mail(words[0], " ".join(words), **{"sender": sender, **options})


def verdict_of(raw):
    return message_from_bytes(raw)["X-Mailsift-Verdict"].partition(";")[0]


def points_of(raw):
    return float(re.search(rb"score=(\S+)", raw)[1])


def unstamped(raw):
    return _OURS.sub(b"", raw)
