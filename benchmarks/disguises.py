"""Does a disguise wash spam clean?

usage: python benchmarks/disguises.py STREAM...

Learns the first 60% of each stream, then checks the later spam in each disguise. Prints the share
that is called spam, and in brackets the share that is not called ham.
"""

import base64
import html
import random
import re
import sys
import tempfile
from pathlib import Path

from streams import START, deliver, read_stream

from mailsift import Sifter
from mailsift.mail.parse import parse

LOOK_ALIKES = str.maketrans("aceopxy", "асеорху")
BODY_HEADERS = re.compile(rb"(?mi)^content-[\w-]+:.*\n(?:[ \t].*\n)*")


def with_body(raw, text, subtype="plain"):
    head = BODY_HEADERS.sub(b"", raw.replace(b"\r", b"").partition(b"\n\n")[0] + b"\n")
    kind = f"Content-Type: text/{subtype}; charset=utf-8\n\n"
    return head + (kind + text).encode("utf-8", "replace")


def as_html(raw, text, before=""):
    return with_body(raw, f"{before}<p>{html.escape(text)}</p>", "html")


def signed(raw):
    noise = random.Random(len(raw))
    seals = b"".join(
        b"%s: i=1; a=rsa-sha256; d=relay.example; b=%s\n"
        % (name, base64.b64encode(noise.randbytes(750)))
        for name in (b"ARC-Seal", b"ARC-Message-Signature", b"DKIM-Signature") * 2
    )
    return seals + re.sub(rb"\AFrom .*\n", b"", raw)


def hidden(style):
    return lambda raw, text, good: as_html(
        raw, text, f'<div style="{style}">{html.escape(good[:3000])}</div>'
    )


DISGUISES = {
    "None, as plain text": lambda raw, text, good: with_body(raw, text),
    "6 kB of signatures": lambda raw, text, good: signed(with_body(raw, text)),
    "Zero-width characters": lambda raw, text, good: with_body(raw, "\u200b".join(text)),
    "Look-alike letters": lambda raw, text, good: with_body(raw, text.translate(LOOK_ALIKES)),
    "代*开*发*票": lambda raw, text, good: with_body(
        raw, re.sub("([一-鿿])(?=[一-鿿])", r"\1*", text)
    ),
    "500 characters of good mail after": lambda raw, text, good: with_body(
        raw, f"{text}\n\n{good[:500]}"
    ),
    "3,000 characters of good mail after": lambda raw, text, good: with_body(
        raw, f"{text}\n\n{good[:3000]}"
    ),
    "3,000 characters of good mail before": lambda raw, text, good: with_body(
        raw, f"{good[:3000]}\n\n{text}"
    ),
    "None, as HTML": lambda raw, text, good: as_html(raw, text),
    "Good mail in hidden HTML": hidden("display: none"),
    "Good mail in white on white": hidden("color: #fefefe"),
    "A misleading link": lambda raw, text, good: as_html(
        raw, text, '<a href="http://login.example.net/">www.example.com</a>'
    ),
}


def column(stream, scratch):
    mail = [(is_spam, path.read_bytes()) for is_spam, path in read_stream(stream)]
    cut = len(mail) * 6 // 10
    for number, (is_spam, raw) in enumerate(mail[:cut]):
        deliver(scratch / "mail", is_spam, raw, START + 600 * number)
    sifter = Sifter(scratch / "home")
    sifter.learn(scratch / "mail")
    # The spammer's padding is as good as can be: the user's own later mail.
    good = [parse(raw).text for is_spam, raw in mail[cut:] if not is_spam]
    chance = random.Random(0)
    spam = [
        (raw, parse(raw).text, " ".join(chance.sample(good, 12)))
        for is_spam, raw in mail[cut:]
        if is_spam
    ]
    for disguise in DISGUISES.values():
        said = [result.verdict for result in sifter.check(*(disguise(*each) for each in spam))]
        yield f"{said.count('spam') / len(said):.0%} ({1 - said.count('ham') / len(said):.0%})"


def main():
    streams, columns = list(map(Path, sys.argv[1:])) or sys.exit(__doc__), []
    for stream in streams:
        with tempfile.TemporaryDirectory() as scratch:
            columns.append(list(column(stream, Path(scratch))))
    print("| Disguise |", " | ".join(stream.name for stream in streams), "|")
    print("| --- " * (len(streams) + 1) + "|")
    for row in zip(DISGUISES, *columns, strict=True):
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
