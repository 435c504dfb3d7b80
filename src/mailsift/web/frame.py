"""HTML mail, cleaned for a sandboxed frame. The sandbox and the policy hold even if this fails."""

import re
from base64 import b64encode
from typing import NamedTuple
from urllib.parse import unquote

import nh3
from markupsafe import Markup
from selectolax.lexbor import LexborHTMLParser, LexborNode

from mailsift.mail.display import Attachment, Display
from mailsift.mail.html import FORMATTING_START, with_spans
from mailsift.web.marking import Marker, destination, signpost

# Links open in a tab of their own. There is no script, no form, and no origin.
SANDBOX = "allow-popups allow-popups-to-escape-sandbox"
POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; "
    f"base-uri 'none'; frame-ancestors 'self'; sandbox {SANDBOX}"
)

_TAGS = nh3.ALLOWED_TAGS - {"area", "map", "mark"} | {"font", "tfoot", "big", "section"}
_DROPPED_WHOLE = {"script", "style", "title", "template", "textarea", "select", "svg", "math"}
_ATTRIBUTES = {
    "*": {"style", "align", "valign", "bgcolor", "width", "height", "dir", "lang"},
    "a": {"href"},
    "img": {"src", "alt"},
    "font": {"color", "face", "size"},
    "ol": {"start"},
    "table": {"border", "cellpadding", "cellspacing"},
    **{cell: {"colspan", "rowspan"} for cell in ("td", "th")},
}
# None of these can lay one thing over another.
_STYLES = {
    "background", "background-color", "color", "display", "float", "clear", "vertical-align",
    "font", "font-family", "font-size", "font-style", "font-weight", "line-height", "white-space",
    "letter-spacing", "text-align", "text-decoration", "text-transform", "list-style-type",
    "width", "max-width", "min-width", "height", "table-layout", "word-break", "border-radius",
    "border-collapse", "border-spacing", "border-color", "border-style", "border-width",
    *(
        box + side
        for box in ("margin", "padding", "border")
        for side in ("", "-top", "-right", "-bottom", "-left")
    ),
}  # fmt: skip
_UNSAFE_STYLE = re.compile(r"url|image|src|\\|^\s*margin[^:]*:.*-", re.IGNORECASE | re.DOTALL)
_LINK = re.compile(r"https?://[^/\\\s]|mailto:", re.IGNORECASE)
_IMAGE_TYPE = re.compile(r"image/(?:png|jpe?g|gif|webp|bmp)")
_DATA_IMAGE = re.compile(rf"""src=(["'])(data:{_IMAGE_TYPE.pattern};base64,[\w+/=\s]*)""", re.ASCII)
_REMOTE_IMAGE = re.compile(r"""(?:src|background)\s*=\s*["']?(?:https?:)?//|url\(""", re.IGNORECASE)
_MOST_TAGS, _MOST_CHARACTERS, _MOST_REOPENED = 10_000, 600_000, 500_000
_LONGEST_ATTRIBUTE, _MOST_ATTRIBUTE_CHARACTERS = 4000, 20_000_000


class Framed(NamedTuple):
    """What the page around the frame has to know."""

    has_remote_images: bool
    height: int  # a guess, from 1 to 4: nothing may measure what a sandbox holds


def framed(display: Display, text: str) -> Framed | None:
    """None if there is no HTML, or so much that parsing it would take too long."""
    html = _DATA_IMAGE.sub("src=cid:", "".join(text.content for text in display.texts))
    has_html = any(text.is_html for text in display.texts)
    if not has_html or html.count("<") > _MOST_TAGS or len(html) > _MOST_CHARACTERS:
        return None
    lines = sum(len(line.encode()) // 90 + 1 for line in text.splitlines())
    lines += 4 * html.lower().count("<table") + 12 * html.count("cid:") + 2 * html.count("<img")
    return Framed(bool(_REMOTE_IMAGE.search(html)), 1 + sum(lines > most for most in (3, 8, 15)))


def cleaned(display: Display, marker: Marker) -> Markup:
    cleaner = _Cleaner(display)
    return Markup().join(
        _decorated(cleaner.clean(text.content), marker)
        if text.is_html
        else Markup('<div class="prose">{0}</div>').format(marker.prose(text.content))
        for text in display.texts
    )


class _Cleaner:
    """The message's own images are written into the HTML, since the frame may load nothing."""

    def __init__(self, display: Display) -> None:
        # One image may be shown many times, and the parser repeats an unclosed tag's attributes.
        self._room = _MOST_ATTRIBUTE_CHARACTERS
        self._images = {
            f"cid:{file.content_id}": _data_url(file)
            for file in display.attachments
            if file.content_id and _IMAGE_TYPE.fullmatch(file.content_type)
        }

    def clean(self, html: str) -> str:
        html = _DATA_IMAGE.sub(self._set_aside, html)
        if len(FORMATTING_START.findall(html)) * html.count("<") > _MOST_REOPENED:
            html = with_spans(html)
        return nh3.clean(
            html,
            tags=_TAGS,
            clean_content_tags=_DROPPED_WHOLE,
            attributes=_ATTRIBUTES,
            attribute_filter=self._filtered,
            set_tag_attribute_values={"a": {"target": "_blank"}},
            url_schemes={"http", "https", "mailto", "cid"},
            filter_style_properties=_STYLES,
        )

    def _set_aside(self, image: re.Match[str]) -> str:
        self._images[name := f"cid:written-in-{len(self._images)}"] = image[2]
        return f"src={image[1]}{name}"

    def _filtered(self, tag: str, name: str, given: str) -> str | None:
        value = self._images.get(unquote(given.strip()), "") if name == "src" else given
        if not value or len(value) > self._room or len(given) > _LONGEST_ATTRIBUTE:
            return None
        self._room -= len(value)
        if name == "style":
            return ";".join(rule for rule in value.split(";") if not _UNSAFE_STYLE.search(rule))
        if name == "href":  # a browser skips these characters, so the signpost must too
            value = re.sub(r"[\t\n\r]", "", value).strip()
            return value if _LINK.match(value) and destination(value) else None
        return value


def _data_url(file: Attachment) -> str:
    return f"data:{file.content_type};base64,{b64encode(file.data).decode()}"


def _decorated(clean: str, marker: Marker) -> Markup:
    """Adds only text that we escape, and elements of our own."""
    body = LexborHTMLParser(f"<body>{clean}").body
    assert body
    for image in body.css("img:not([src])"):
        if (alt := image.attributes.get("alt") or "").strip():
            image.insert_before(_node(Markup('<span class="picture">{0}</span>').format(alt)))
        image.decompose()
    for node in [node for node in body.traverse(include_text=True) if node.is_text_node]:
        if marker.finds(text := node.text_content or ""):
            node.replace_with(_node(Markup("<span>{0}</span>").format(marker.mark(text))))
    for link in body.css("a[href]"):
        link.attrs["title"] = url = link.attributes["href"] or ""
        is_shown = link.text().strip() or link.css_first("img")
        if not is_shown:
            del link.attrs["href"]
        elif post := signpost(url, "" if link.css_first("[style], img, font") else link.text()):
            link.insert_child(_node(post))
    return Markup(body.inner_html or "")


def _node(markup: Markup) -> LexborNode:
    node = LexborHTMLParser(str(markup)).css_first("span")
    assert node
    return node
