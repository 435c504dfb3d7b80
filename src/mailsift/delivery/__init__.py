"""Verdicts for mail on its way in. They come from `models/` alone: nothing is fitted or written."""

from mailsift.errors import MailsiftError


def described(error: BaseException) -> str:
    """For a log. Only the kind of a bug is named, since its text may quote the mail."""
    if isinstance(error, MailsiftError | OSError | ImportError):
        return str(error)
    place = error.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    where = f" in {place.tb_frame.f_code.co_filename}, line {place.tb_lineno}" if place else ""
    return f"a bug in mailsift: {type(error).__name__}{where}"
