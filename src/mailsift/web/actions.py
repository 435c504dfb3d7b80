"""All that changes anything. Each is a POST, and leads back to the page that it came from."""

import re

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response

from mailsift.desk.views import Correction
from mailsift.web import language
from mailsift.web.pages import desk

routes = Blueprint("actions", __name__)


@routes.post("/correct")
def correct() -> Response:
    """A row's spam button names its own messages: a thread has other people's mail too."""
    lesson = request.form.get("lesson", "")
    ids = request.form.getlist(f"{lesson}-id") or request.form.getlist("id")
    return _back(desk().correct(ids, lesson).number if ids else "none-chosen")


@routes.post("/undo")
def undo() -> Response:
    undone = desk().undo(_number("number"))
    return _back(undone.number if undone else "nothing-to-undo")


@routes.post("/undo-run")
def undo_run() -> Response:
    undone = desk().undo_run(_number("run") or abort(400))
    return _back(undone.number if undone else "run-undone")


@routes.post("/language")
def choose_language() -> Response:
    if (chosen := request.form.get("language", "")) not in language.LANGUAGES:
        abort(400)
    response = _back(None)
    response.set_cookie(language.COOKIE, chosen, path=request.script_root, samesite="Lax")
    return response


def last_correction() -> Correction | None:
    """The one that led back to this page."""
    return desk().correction(request.args.get("done", 0, int))


def _number(name: str) -> int | None:
    given = request.form.get(name)
    if given is not None and not re.fullmatch(r"[0-9]{1,9}", given):
        abort(400)
    return int(given) if given else None


def _back(done: int | str | None) -> Response:
    url = request.form.get("back", "")
    if not re.fullmatch(rf"{re.escape(request.script_root)}/[!-~]*", url):
        url = url_for("pages.inbox")
    return redirect(f"{url}{'&' if '?' in url else '?'}done={done}" if done else url, 303)
