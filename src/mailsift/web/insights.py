"""The figures, and their charts."""

from datetime import UTC, datetime

from flask import Blueprint, Response, abort, render_template

from mailsift.web.formats import month_and_day
from mailsift.web.language import translate
from mailsift.web.pages import desk

routes = Blueprint("insights", __name__, url_prefix="/insights")

# An image does not inherit the page's colours or fonts.
_STYLE = (
    "<style>svg{color:#555f6d}text{font-family:system-ui,sans-serif!important}"
    "@media(max-width:380px){text{font-size:11px!important}}"
    "@media(prefers-color-scheme:dark){svg{color:#a5aebb}}</style></svg>"
)


@routes.get("")
def show() -> str:
    return render_template("insights.html", survey=desk().survey(), moves=desk().moves())


@routes.get("/<any(priorities, spam):name>.svg")
def chart(name: str) -> Response:
    from mailsift.evaluation import charts  # late: Matplotlib is slow to import

    survey, messages = desk().survey(), translate("messages")
    if name == "priorities" and survey.priorities:
        line = survey.important_above, translate("important from here")
        svg = charts.histogram(survey.priorities, 1, (translate("priority"), messages), line)
    elif name == "spam" and survey.periods:
        starts, good, spam = zip(*survey.periods, strict=True)
        days = [month_and_day(datetime.fromtimestamp(start, UTC)) for start in starts]
        series = {translate("other mail"): good, translate("spam"): spam}
        svg = charts.stacked_bars(days, series, messages)
    else:
        abort(404)
    response = Response(str(svg).replace("</svg>", _STYLE), mimetype="image/svg+xml")
    response.headers["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'"
    response.headers["Cache-Control"] = "private, max-age=600"  # its URL changes with its figures
    return response
