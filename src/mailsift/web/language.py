"""English and Chinese. chinese.toml is keyed by the English."""

import tomllib
from functools import cache
from importlib.resources import files

from flask import request

from mailsift.spam.wording import Reason

LANGUAGES = {"en": "English", "zh": "中文"}
COOKIE = "language"


def language() -> str:
    """The user's choice, or else the first of their browser's that we have."""
    wanted = [request.cookies.get(COOKIE, ""), *request.accept_languages.values()]
    return next((tag[:2] for tag in map(str.lower, wanted) if tag[:2] in LANGUAGES), "en")


@cache
def chinese() -> dict[str, str]:
    return tomllib.loads(files(__package__).joinpath("chinese.toml").read_text("utf-8"))


def lookup(text: str) -> str:
    return chinese().get(text, text) if language() == "zh" else text


def translate(template: str, **values: object) -> str:
    """A template such as "one|several" is chosen from by `count`."""
    forms = lookup(template).split("|")
    shown = {name: f"{v:,}" if isinstance(v, int) else v for name, v in values.items()}
    return forms[0 if values.get("count") == 1 else -1].format(**shown)


def claim(reason: str) -> str:
    """A reason, without the strength and the quotations that it carries apart."""
    if not isinstance(reason, Reason):
        head, colon, quotation = reason.partition(": ")
        return lookup(head) + (lookup(colon) + quotation if colon else "")
    values = {name: claim(v) if isinstance(v, Reason) else v for name, v in reason.values.items()}
    return translate(reason.template, **values)


def in_brief(reason: str) -> str:
    """With the words that it quotes, as one line."""
    phrases = reason.phrases[:3] if isinstance(reason, Reason) else ()
    quoted = lookup(", ").join(f"“{' '.join(phrase.split())}”" for phrase in phrases)
    return claim(reason) + (lookup(": ") + quoted if quoted else "")
