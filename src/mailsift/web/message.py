"""One message: its page, its frame and its attachments."""

import re
from io import BytesIO

from flask import Blueprint, Response, abort, make_response, render_template, request, send_file

from mailsift.desk.views import Reading
from mailsift.mail.display import Display
from mailsift.mail.harmless import UNSAFE
from mailsift.mail.html import read_html
from mailsift.web import frame
from mailsift.web.marking import LONGEST_TEXT, Marker
from mailsift.web.pages import desk

routes = Blueprint("message", __name__, url_prefix="/message/<id>")

_NOT_IN_A_NAME = re.compile(rf"[/\\:]|{UNSAFE.pattern}")
_LONGEST_NAME = 120


@routes.get("")
def show(id: str) -> str:
    reading = desk().read(id)
    display, message = reading.original.display, reading.found.message
    framed = frame.framed(display, message.text) if display else None
    is_framed = framed and request.args.get("as") != "text"
    text = _text(display) if display and not is_framed else message.text
    return render_template(
        "message.html",
        reading=reading,
        framed=framed,
        is_framed=is_framed,
        sandbox=frame.SANDBOX,
        text=text,
        is_cut=len(text) > LONGEST_TEXT,
        marker=_marker(reading),
        unmarked=Marker({}),
    )


@routes.get("/html")
def html(id: str) -> Response:
    original, reading = desk().original(id), desk().read(id)
    display, marker = original.display, _marker(reading)
    if display and frame.framed(display, ""):
        content = frame.cleaned(display, marker)
    else:
        content = marker.prose(reading.found.message.text)
    response = make_response(render_template("frame.html", content=content))
    response.headers["Content-Security-Policy"] = frame.POLICY
    response.headers["Referrer-Policy"] = "no-referrer"
    return response


@routes.get("/file/<int:number>")
def attachment(id: str, number: int) -> Response | tuple[str, int]:
    """Whatever it says that it is, a browser only saves it."""
    original = desk().original(id)
    if original.display is None:
        sentence = "The message cannot be fetched from the mailbox just now."
        return render_template("problem.html", sentence=sentence, cause=original.cause), 404
    if number >= len(original.display.attachments):
        abort(404)
    file = original.display.attachments[number]
    name = _NOT_IN_A_NAME.sub("_", file.name)[-_LONGEST_NAME:].strip(". ") or "attachment"
    response = send_file(BytesIO(file.data), "application/octet-stream", True, name)
    response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox allow-downloads"
    response.headers["Cache-Control"] = "no-store"
    return response


def _marker(reading: Reading) -> Marker:
    return Marker.of([*reading.spam_reasons, *reading.priority_reasons], reading.found.message)


def _text(display: Display) -> str:
    return "\n\n".join(read_html(t.content)[0] if t.is_html else t.content for t in display.texts)
