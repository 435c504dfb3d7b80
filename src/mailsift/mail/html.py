"""The text and links that an HTML part shows."""

import re
from itertools import islice

from mailsift.mail.hiding import remove_hidden_text

# Parsing is quadratic in the depth of nesting. The text that we keep ends long before this.
_MAX_TAGS = 20_000
_SHORT_PAGE = 40_000  # characters, too few to slow the parser
_TAG_START = re.compile("<")
_MAX_LINKS = 200
_LONGEST_LINK_TEXT = 10_000
# Such a tag holds an inlined image, or thousands of attributes, which take quadratic time too.
_HUGE_TAG = re.compile(r"<([a-z]\w{0,20}+)[^<>]{8000,}+>", re.IGNORECASE)
# The parser reopens every unclosed one of these in each later block. It leaves a span alone.
_FORMATTING = r"(?ai:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])"
FORMATTING_START, _FORMATTING_END = re.compile(f"<{_FORMATTING}"), re.compile(f"</{_FORMATTING}")
_BLOCK_EDGE = re.compile(
    r"<(?=/?(?:p|div|br|hr|tr|td|th|li|dt|dd|h[1-6]|table|ul|ol|blockquote|pre|center|section"
    r"|article|header|footer|address|option)[\s/>])",
    re.IGNORECASE | re.ASCII,
)


def with_spans(html: str) -> str:
    """In place of the formatting tags."""
    return _FORMATTING_END.sub("</span", FORMATTING_START.sub("<span", html))


def read_html(html: str) -> tuple[str, list[tuple[str, str]], int]:
    """The text, a block to a line; each link's target and text; and how much text is hidden."""
    from selectolax.lexbor import LexborHTMLParser  # late: much mail is plain text

    if len(html) > _SHORT_PAGE:
        if html.count("<") > _MAX_TAGS:
            html = html[: next(islice(_TAG_START.finditer(html), _MAX_TAGS, None)).start()]
        html = _HUGE_TAG.sub(r"<\1>", html)
    html = with_spans(html)
    # Only blocks break the text: an inline tag may stand inside a word.
    tree = LexborHTMLParser(_BLOCK_EDGE.sub("\n<", html.replace("\n", " ").replace("\r", " ")))
    hidden = remove_hidden_text(tree)
    tree.strip_tags(["script", "style", "title", "template"])
    links = [
        (
            " ".join((link.attrs["href"] or "").split()),
            " ".join(link.text()[:_LONGEST_LINK_TEXT].split()),
        )
        for link in tree.css("a[href]")[:_MAX_LINKS]
    ]
    lines = filter(None, map(str.split, (tree.body.text() if tree.body else "").split("\n")))
    return "\n".join(map(" ".join, lines)), links, hidden
