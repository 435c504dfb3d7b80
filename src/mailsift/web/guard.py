"""Who may ask, and what a browser may do with the answer."""

from dataclasses import dataclass, field
from secrets import compare_digest, token_hex, token_urlsafe

from flask import Flask, Response, redirect, request, url_for
from werkzeug import Response as BaseResponse

from mailsift.web.language import translate

HOST = "127.0.0.1"

_COOKIE = "mailsift"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    # With no-referrer, a browser would send the Origin of our own forms as null.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


@dataclass(frozen=True)
class Keys:
    """A browser sends a host's cookies to all its ports, so ours is held to a secret path."""

    port: int
    prefix: str = field(default_factory=lambda: f"/{token_hex(8)}")
    secret: str = field(default_factory=token_urlsafe)
    cookie: str = field(default_factory=token_urlsafe)

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}{self.prefix}/?secret={self.secret}"


def guard(app: Flask, keys: Keys) -> None:
    port = "" if keys.port == 80 else f":{keys.port}"

    @app.before_request
    def admit() -> BaseResponse | None:
        host = request.headers.get("Host", "").lower()
        is_ours = host in (HOST + port, "localhost" + port)
        is_ours &= request.query_string.isascii()  # as a browser sends it; Flask fails on the rest
        if not is_ours or request.headers.get("Origin") not in (None, f"http://{host}"):
            return _refusal("mailsift answers only its own page.", 403)
        if request.method == "GET" and _is_same(request.args.get("secret", ""), keys.secret):
            welcome = redirect(url_for("pages.inbox"), 303)
            # Strict would withhold it after a link from elsewhere, such as the file that opens us.
            welcome.set_cookie(
                _COOKIE, keys.cookie, path=keys.prefix, httponly=True, samesite="Lax"
            )
            return welcome
        if not any(_is_same(given, keys.cookie) for given in request.cookies.getlist(_COOKIE)):
            return _refusal("Open the URL that mailsift printed when it started.", 403)
        return None

    @app.after_request
    def restrict(response: Response) -> Response:
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response


def _is_same(given: str, secret: str) -> bool:
    return compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(sentence: str, status: int) -> Response:
    """Not a template, whose links would give the path away."""
    return Response(translate(sentence) + "\n", status, mimetype="text/plain")
