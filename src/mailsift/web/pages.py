"""The lists: the Inbox, a search, and the review."""

from typing import cast
from urllib.parse import urlencode

from flask import Blueprint, abort, current_app, render_template, request

from mailsift.desk.desk import Desk
from mailsift.desk.views import PAGE
from mailsift.learning.verdicts import ENOUGH_GOOD, ENOUGH_SPAM
from mailsift.results import Section
from mailsift.sources.roles import Role
from mailsift.store.search import terms_of
from mailsift.web.marking import Marker

routes = Blueprint("pages", __name__)

_IN_OVERVIEW, _GROUPS_A_PAGE, _LAST_PAGE = 15, 10, 10**6


def desk() -> Desk:
    return cast(Desk, current_app.extensions["desk"])


def here(**changes: object) -> str:
    """This page's URL, with other values in its query."""
    values = {**request.args, "done": None, **changes}
    query = urlencode({name: value for name, value in values.items() if value is not None})
    return request.script_root + request.path + (f"?{query}" if query else "")


def _page(items: int | None = None, size: int = PAGE) -> int:
    """Corrections can empty the page that the user is on."""
    last = _LAST_PAGE if items is None else (items - 1) // size + 1
    return max(min(request.args.get("page", 1, int), last), 1)


@routes.get("/")
def inbox() -> str:
    shown = {section: desk().threads(section, 0, _IN_OVERVIEW) for section in Section}
    return render_template("inbox.html", shown=shown, enough=(ENOUGH_GOOD, ENOUGH_SPAM))


@routes.get(f"/inbox/<any({', '.join(Section)}):name>")
def section(name: str) -> str:
    total = len(desk().listing.threads[Section(name)])
    page = _page(total)
    threads = desk().threads(Section(name), (page - 1) * PAGE, PAGE)
    return render_template(
        "section.html", name=name, threads=threads, page=page, has_more=page * PAGE < total
    )


@routes.get("/search")
def search() -> str:
    query, role, page = request.args.get("q", ""), request.args.get("in"), _page()
    if role and role not in list(Role):
        abort(400)
    found = desk().search(query, Role(role) if role else None, (page - 1) * PAGE, PAGE + 1)
    return render_template(
        "search.html",
        query=query,
        role=role,
        found=found[:PAGE],
        page=page,
        has_more=len(found) > PAGE,
        marker=Marker({text: "found" for _, text, _ in terms_of(query)}, whole_words=False),
    )


@routes.get("/review")
def review() -> str:
    corners, groups = desk().survey().corners, desk().hazy()
    page = _page(len(groups), _GROUPS_A_PAGE)
    return render_template(
        "review.html",
        corners=corners,
        stuck=desk().stuck(),
        groups=groups[(page - 1) * _GROUPS_A_PAGE :][:_GROUPS_A_PAGE],
        page=page,
        has_more=page * _GROUPS_A_PAGE < len(groups),
    )


@routes.get("/version")
def version() -> str:
    """The script asks for this, to learn when to fetch its page again."""
    return str(desk().version)
