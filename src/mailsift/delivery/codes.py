"""The fixed list of reasons. None but the mark holds "SPAM" or "YES", which rules search for."""

from collections.abc import Iterator, Mapping

from mailsift.mail.marks import SPAM_MARK

OWN_LABEL = "OWN_LABEL"
OWN_HOME = "OWN_HOME"
PROTECTED = "PROTECTED"
TOO_FEW_LESSONS = "TOO_FEW_LESSONS"
NOT_JUDGED = "NOT_JUDGED"

MEANINGS = {
    SPAM_MARK: "mailsift calls it spam",
    "WORDING_BAD": "The wording is like spam",
    "WORDING_GOOD": "The wording is like good mail",
    "HEADERS_BAD": "The headers are like spam",
    "HEADERS_GOOD": "The headers are like good mail",
    "PARTS_BAD": "The links and parts are like spam",
    "PARTS_GOOD": "The links and parts are like good mail",
    "IMAGES_BAD": "The images are like spam",
    "IMAGES_GOOD": "The images are like good mail",
    "PASSAGE_BAD": "One passage is like spam",
    "NEW_WORDING": "Much of its wording is new",
    "MISLEADING_LINK": "A link shows one site and leads to another",
    OWN_LABEL: "The recipient has labelled this very message",
    OWN_HOME: "The recipient's own home changed the verdict",
    PROTECTED: "A trusted sender or thread changed the verdict",
    TOO_FEW_LESSONS: "Too little has been learnt to call anything spam",
    NOT_JUDGED: "It could not be judged; the server's log says why",
}

# Log-odds. A header has room only for what tells.
_TELLING = 1.0


def codes_of(parts: Mapping[str, float]) -> Iterator[str]:
    """From what each member adds to a margin."""
    two_sided = {
        "WORDING": parts["text"] + parts["bayes"],
        "HEADERS": parts["headers"],
        "PARTS": parts["structure"],
        "IMAGES": parts["images"],
    }
    for name, part in two_sided.items():
        if abs(part) >= _TELLING:
            yield f"{name}_BAD" if part > 0 else f"{name}_GOOD"
    one_sided = {
        "PASSAGE_BAD": parts["passage"],
        "NEW_WORDING": parts["novelty"],
        "MISLEADING_LINK": parts["misleading_link"],
    }
    yield from (code for code, part in one_sided.items() if part >= _TELLING / 2)
