"""Image spam, in messages that all have the same neutral header and text.

usage: python benchmarks/images.py STREAM SPAM_IMAGES GOOD_IMAGES

Checks half of the images: after learning the stream alone, and after learning the other half too.
Run it with and without the `ocr` extra.
"""

import random
import sys
import tempfile
import time
from email.message import EmailMessage
from pathlib import Path

from streams import START, deliver, read_stream

from mailsift import Sifter
from mailsift.mail.parse import parse


def carrying(image):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "sam@example.org", "me@example.com", "Picture"
    mail.set_content("Have a look at this.")
    mail.add_attachment(image.read_bytes(), "image", "jpeg", filename="picture.jpg")
    return mail.as_bytes()


def main():
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    stream = read_stream(Path(sys.argv[1]))
    spam, good = ([carrying(i) for i in sorted(Path(name).iterdir())] for name in sys.argv[2:])
    print("| Learnt | Spam: spam, unsure, ham | Good: spam, unsure, ham | Seconds a message |")
    print("| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        box, sifter = Path(scratch, "Maildir"), Sifter(Path(scratch, "home"))
        for number, (is_spam, path) in enumerate(stream):
            deliver(box, is_spam, path.read_bytes(), START + 600 * number)
        arrivals = [
            parse(path.read_bytes(), START + 600 * n).arrival for n, (_, path) in enumerate(stream)
        ]
        for learnt in ("The stream", "Also the other images"):
            sifter.learn(box)
            started = time.perf_counter()
            said = [[r.verdict for r in sifter.check(*mail[1::2])] for mail in (spam, good)]
            seconds = (time.perf_counter() - started) / sum(map(len, said))
            cells = [", ".join(str(s.count(v)) for v in ("spam", "unsure", "ham")) for s in said]
            print(f"| {learnt} |", " | ".join(cells), f"| {seconds:.3f} |", flush=True)
            times = iter(random.Random(0).sample(arrivals[len(arrivals) // 2 :], len(spam + good)))
            for is_spam, mail in ((True, spam), (False, good)):
                for raw in mail[::2]:
                    deliver(box, is_spam, raw, next(times))


if __name__ == "__main__":
    main()
