"""The senders that SpamAssassin's configuration welcomes."""

import re
from collections.abc import Iterable
from pathlib import Path

from mailsift.errors import UsageError
from mailsift.learning.trust import allowed_name
from mailsift.reporting import Reporter

_RULE = re.compile(r"(un)?(?:welcome|white)list_(\w+)", re.IGNORECASE)


def welcomed(files: Iterable[Path], reporter: Reporter) -> set[str]:
    """What `allow` cannot express is named, and left out."""
    found: set[str] = set()
    for file in files:
        for number, line in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1):
            setting, *patterns = line.partition("#")[0].split() or [""]
            if not (rule := _RULE.fullmatch(setting.replace("-", "_"))):
                continue
            if rule[2].lower() != "from":
                reporter.notice(f"{file}:{number}: left out {setting}, which has no equal here")
                continue
            for pattern in patterns:
                if name := _name_for(pattern):
                    (found.discard if rule[1] else found.add)(name)
                else:
                    reporter.notice(f"{file}:{number}: left out {pattern}: no address or domain")
    return found


def _name_for(pattern: str) -> str | None:
    try:
        return None if "?" in pattern else allowed_name(pattern)
    except UsageError:
        return None
