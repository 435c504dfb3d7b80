"""Text that HTML hides from its reader."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_DECLARATION = re.compile(r"([\w-]{1,30}+)\s*+:([^;!]*+)")
_AT_RULE = re.compile(r"@[^{};]{0,300}\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}")
_RULE = re.compile(r"(?:^|(?<=\}))([^{}]*+)\{([^{}]*+)\}")
_COMMENT = re.compile(r"/\*[^*]{0,2000}\*/|<!--|-->")
_SIMPLE_SELECTOR = re.compile(r"\w{0,20}([.#][\w-]+)|(body)")
_NOTHING = re.compile(r"0*\.?0+(?:[a-z%]*)")
_TINY_FONT = re.compile(r"(?:0*\.?0+[a-z%]*|(?:[012]|[01]?\.\d+)(?:px|pt)|0?\.0\d*r?em)(?:[ /]|$)")
_OFF_SCREEN = re.compile(r"-\d{3,}")
_OFFSETS = ("left", "top", "text-indent")
_REMOVING = frozenset(("overflow", "display", "visibility", "opacity", *_OFFSETS))
_HEX = re.compile(r"#?([0-9a-f]{6}|[0-9a-f]{3})")
_RGB = re.compile(r"rgba?\(\s*(\d{1,3})[\s,]+(\d{1,3})[\s,]+(\d{1,3})[\s,/]*([\d.]*)")
_NAMED = {"white": (255, 255, 255), "black": (0, 0, 0)}
_INDISTINCT = 20  # of 255, in every channel

_LONGEST_SHEET, _LONGEST_STYLE, _MOST_CLASSES = 200_000, 2000, 20
# In the order of the values that `_restyled` takes.
_ATTRIBUTES = ("color", "text", "bgcolor", "background", "size")
_PROPERTIES = ("color", "color", "background-color", "background-image", "font-size-step")
_STYLING = frozenset((*_ATTRIBUTES, "style", "hidden", "href"))

Colour = tuple[int, ...] | None  # None where we cannot tell


class _Look(NamedTuple):
    """What an element hands down to its children."""

    is_gone: bool = False
    is_tiny: bool = False
    colour: Colour = _NAMED["black"]
    background: Colour = _NAMED["white"]
    hides: bool = False


def remove_hidden_text(tree: "LexborHTMLParser") -> int:
    """Returns how many characters were hidden."""
    if (body := tree.body) is None:
        return 0
    sheet = _style_sheet(tree)
    styling = _STYLING | {"class", "id"} if sheet else _STYLING
    hidden: list[LexborNode] = []
    look = _restyled(_Look(), (), sheet.get("body", ""))
    looks: dict[int, _Look] = {}
    for node in body.traverse():
        if looks and (parent := node.parent):
            look = looks[parent.mem_id]
        if not styling.isdisjoint(attributes := node.attributes):
            look = _restyled(look, tuple(map(attributes.get, _ATTRIBUTES)), _css(attributes, sheet))
        looks[node.mem_id] = look
        if look.hides and node.tag not in ("style", "script"):
            hidden += (child for child in node.iter(include_text=True) if child.is_text_node)
    length = sum(len(" ".join((text.text_content or "").split())) for text in hidden)
    for text in hidden:
        text.decompose()
    return length


def _style_sheet(tree: "LexborHTMLParser") -> dict[str, str]:
    """The rules for one class or id that hold on every screen."""
    if not (css := " ".join(style.text() for style in tree.tags("style"))[:_LONGEST_SHEET]):
        return {}
    css = _AT_RULE.sub("", _COMMENT.sub("", css.lower()))
    sheet: dict[str, str] = {}
    for selectors, body in _RULE.findall(css):
        for selector in selectors.split(",")[:50]:
            if simple := _SIMPLE_SELECTOR.fullmatch(selector.strip()):
                name = simple[1] or simple[2]
                sheet[name] = f"{sheet.get(name, '')[-_LONGEST_STYLE:]};{body[:_LONGEST_STYLE]}"
    return sheet


def _css(attributes: dict[str, str | None], sheet: dict[str, str]) -> str:
    """The declarations for an element, the strongest last."""
    css = "color:blue" if "href" in attributes and "color" not in attributes else ""
    if "hidden" in attributes:
        css += ";display:none"
    if sheet:
        for name in (attributes.get("class") or "").lower().split()[:_MOST_CLASSES]:
            css += sheet.get("." + name, "")
        css += sheet.get("#" + (attributes.get("id") or "").lower(), "")
    style = attributes.get("style")
    return (
        f"{css[-2 * _LONGEST_STYLE :]};{style[:_LONGEST_STYLE]}"
        if style
        else css[-2 * _LONGEST_STYLE :]
    )


@lru_cache(maxsize=1024)  # a page repeats its styles
def _restyled(look: _Look, presentation: tuple[str | None, ...], css: str) -> _Look:
    style = {
        name: value.lower()
        for name, value in zip(_PROPERTIES, presentation, strict=False)
        if value is not None
    }
    for name, value in _DECLARATION.findall(css.lower()):
        style[name] = value.strip()
    is_gone, is_tiny, colour, background, _ = look
    if size := style.get("font-size") or style.get("font"):
        is_tiny = bool(_TINY_FONT.match(size))
    elif "font-size-step" in style:
        is_tiny = False
    if style.get("color", "inherit") != "inherit":
        colour = _colour(style["color"])
    for name in ("background", "background-color", "background-image"):
        if style.get(name, "none") not in ("none", "transparent", ""):
            background = _colour(style[name]) or None
    is_gone = is_gone or (not _REMOVING.isdisjoint(style) and _is_gone(style))
    hides = is_gone or is_tiny or _is_indistinct(colour, background)
    return _Look(is_gone, is_tiny, colour, background, hides)


def _is_gone(style: dict[str, str]) -> bool:
    is_clipped = style.get("overflow") == "hidden" and any(
        _NOTHING.fullmatch(style.get(side, ""))
        for side in ("height", "max-height", "width", "max-width")
    )
    return bool(
        is_clipped
        or style.get("display") == "none"
        or style.get("visibility") == "hidden"
        or _NOTHING.fullmatch(style.get("opacity", ""))
        or any(_OFF_SCREEN.match(style.get(name, "")) for name in _OFFSETS)
    )


def _is_indistinct(colour: Colour, background: Colour) -> bool:
    if not colour or not background:
        return colour == ()
    return all(abs(a - b) < _INDISTINCT for a, b in zip(colour, background, strict=True))


def _colour(value: str) -> Colour:
    """An empty tuple is no colour at all."""
    if digits := _HEX.fullmatch(value):
        six = digits[1] if len(digits[1]) == 6 else "".join(2 * digit for digit in digits[1])
        return tuple(bytes.fromhex(six))
    if rgb := _RGB.match(value):
        return () if _NOTHING.fullmatch(rgb[4]) else tuple(map(int, rgb.groups()[:3]))
    return () if value == "transparent" else _NAMED.get(value)
