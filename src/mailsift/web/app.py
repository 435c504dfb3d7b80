"""The Flask application: its parts, its templates' helpers, and its errors."""

import os

from flask import Flask, g, render_template, request
from jinja2 import StrictUndefined
from markupsafe import Markup
from werkzeug.exceptions import HTTPException

from mailsift.desk.desk import Desk
from mailsift.desk.views import NotReadyError, UnknownMessageError
from mailsift.errors import MailsiftError, TryAgainError, UsageError
from mailsift.mail.harmless import harmless
from mailsift.store.search import query_for_sender
from mailsift.web import actions, formats, insights, language, marking, message, pages
from mailsift.web.guard import Keys, guard

_STATUSES = {UsageError: 400, TryAgainError: 503, MailsiftError: 500}
_SENTENCES = {404: "There is no such page.", 500: "Something went wrong."}


def create_app(desk: Desk, keys: Keys) -> Flask:
    app = Flask(__package__)
    app.extensions["desk"] = desk
    app.jinja_options = {
        "undefined": StrictUndefined,
        "finalize": _harmless,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.globals.update(
        _=language.translate,
        desk=desk,
        here=pages.here,
        language=language.language,
        languages=language.LANGUAGES,
        last_correction=actions.last_correction,
    )
    filters = (
        *(formats.day, formats.when, formats.moment, formats.size, formats.share),
        *(formats.initial, formats.hue, formats.reply_url, formats.gist),
        *(language.claim, language.in_brief, language.lookup),
        *(marking.kind_of, os.path.basename, query_for_sender),
    )
    for function in filters:
        app.add_template_filter(function)
    # Taken first, so that what changes while a page is made is not missed.
    app.before_request(lambda: setattr(g, "version", desk.version))
    guard(app, keys)
    for part in (pages, message, insights, actions):
        app.register_blueprint(part.routes)
    app.register_error_handler(NotReadyError, _learning)
    app.register_error_handler(MailsiftError, _failure)
    app.register_error_handler(HTTPException, _refusal)
    return app


def _harmless(value: object) -> object:
    return harmless(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _learning(error: NotReadyError) -> str | tuple[str, int]:
    return render_template("learning.html") if request.method == "GET" else _failure(error)


def _failure(error: MailsiftError) -> tuple[str, int]:
    if isinstance(error, UnknownMessageError):
        sentence = "mailsift does not know this message."
        cause = "If you had it forgotten, open it in your mail program."
        return render_template("problem.html", sentence=sentence, cause=cause), 404
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    sentence = "That could not be done."
    return render_template("problem.html", sentence=sentence, cause=str(error)), status


def _refusal(error: HTTPException) -> tuple[str, int]:
    status = error.code or 500
    sentence = _SENTENCES.get(status, "That request makes no sense.")
    return render_template("problem.html", sentence=sentence, cause=""), status
