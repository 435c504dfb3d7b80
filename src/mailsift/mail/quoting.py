"""What a message says itself, and what it quotes."""

import re

# Each starts at a line's break, which is far quicker to search for than ^.
_QUOTED_LINE = re.compile(r"\n[ \t]*+[>|].*")
_ATTRIBUTION = re.compile(
    r"(?m)\n(?:On |Am |Le |在|于).{0,200}(?:\n.{0,100})?"
    r"(?:wrote|schrieb.{0,80}|écrit|写道|寫道) ?[:：][ \t]*$"
)
# Outlook, Notes and the Chinese clients put the old message below a header, with no marks.
_OLD_MESSAGE = re.compile(
    r"(?mi)\n[ \t]*+(?:-{2,40} ?(?:original|forwarded|原始邮件|原始郵件|转发|回复的原邮件)"
    r"|begin forwarded|(?:from|to|sent by|发件人|寄件者|von) ?[:：]|-- $)"
)
_NOTES_TIME = re.compile(r"(?mi)/\d\d?/\d{2,4} \d\d?:\d\d(?::\d\d)? [ap]m[ \t]*$")
_LONGEST_NOTES_AUTHOR = 92


def new_and_quoted(text: str) -> tuple[str, str]:
    """A signature counts as quoted."""
    text = "\n" + text
    starts = [_OLD_MESSAGE.search(text)]
    quoted = _QUOTED_LINE.findall(text) if ">" in text else []
    if not quoted:  # as in HTML, where a quotation has no marks
        starts.append(_ATTRIBUTION.search(text))
    end = min([start.start() for start in starts if start] + [_notes_header(text)])
    new = _ATTRIBUTION.sub("\n", _QUOTED_LINE.sub("", text[:end])) if quoted else text[:end]
    return new.strip(), "".join(line[1:] + "\n" for line in quoted) + text[end + 1 :]


def _notes_header(text: str) -> int:
    """Where the first short line starts that ends in a date and time; else the text's end."""
    for time in _NOTES_TIME.finditer(text):
        line = text.rfind("\n", 0, time.start())
        if len(text[line : time.start()].lstrip()) <= _LONGEST_NOTES_AUTHOR:
            return line
    return len(text)
