"""Fuzz mailsift's own parsing. Bad input may be refused; it may not crash or hang.

    pip install -e '.[fuzz]'
    python scripts/fuzz.py message CORPUS -max_total_time=300 -timeout=10

CORPUS is a scratch folder with a few sample files; the fuzzer adds to it.
"""

import contextlib
import io
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mailsift"]):
    from mailsift.errors import NotMailError
    from mailsift.mail.parse import images_in, parse
    from mailsift.sources.discovery import find_folders
    from mailsift.sources.mbox import copies_in
    from mailsift.sources.outlook import rtf
    from mailsift.sources.roles import Role
    from mailsift.sources.splitting import chunks, split
    from mailsift.store import extracts

SCRATCH = tempfile.TemporaryDirectory(prefix="mailsift-fuzz-")


def message(data):
    with contextlib.suppress(NotMailError):
        read = parse(data)
        assert extracts.unpack(bytes.fromhex(read.id), *extracts.pack(read)) == read
        images_in(data)


def mbox(data):
    for copy in copies_in(split(chunks(io.BytesIO(data), 512)), "-", Role.OTHER, by_label=True):
        message(copy.read())


def saved_as(name):
    path = Path(SCRATCH.name, "Messages", name)

    def read_file(data):
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data)
        with contextlib.suppress(NotMailError):
            for folder in find_folders([path], lambda _: None):
                for copy in folder.copies():
                    message(copy.read())

    return read_file


TARGETS = {
    "message": message,
    "mbox": mbox,
    "rtf": lambda data: rtf.content_of(data).encode(),
    "emlx": saved_as("1.partial.emlx"),
    "msg": saved_as("a.msg"),
    "zip": saved_as("a.zip"),
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    atheris.Setup([sys.argv[0], *sys.argv[2:]], TARGETS[sys.argv[1]])
    atheris.Fuzz()
