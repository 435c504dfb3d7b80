"""Outlook's .msg and .pst."""

import io
import sys
from types import SimpleNamespace

import compressed_rtf
import PIL.Image
import pytest
from mailmaker import START, mail
from savers import EIGHT_BIT, INTEGER, UNICODE, found, outlook_message, write

from mailsift import NotMailError
from mailsift.mail.parse import parse
from mailsift.sources.files import message_in
from mailsift.sources.folder import Flags
from mailsift.sources.outlook import rtf
from mailsift.sources.outlook.properties import Tag
from mailsift.sources.presence import is_present


def read(message):
    return parse(message_in(message.to_bytes()))


def test_a_message_that_never_left_exchange():
    saved = outlook_message(
        subject="会议\r\nTo: x@example.net",
        body="Come at ten.",
        sender_name='Lee, "Ann" B',
        sender_address="/O=EXAMPLE/CN=ANN",
        sender_smtp_address="ann@example.org",
        in_reply_to="<1@example.com>",
    )
    saved.add_recipient("bob@example.org", recipient_type=2)
    message = read(saved)
    assert (message.sender_name, message.sender) == ('Lee, "Ann" B', "ann@example.org")
    assert (message.to, message.cc) == (["me@example.com"], ["bob@example.org"])
    assert (message.subject, message.text) == ("会议 To: x@example.net", "Come at ten.")
    assert (message.date, message.references) == (START.isoformat(), ["<1@example.com>"])
    assert read(saved) == message


def test_the_header_that_a_message_came_with_is_kept():
    header = (
        "Microsoft Mail Internet Headers Version 2.0\r\nReceived: by a;\r\n 2 Mar 2024 09:00 +0000"
        "\r\nFrom: bob@example.org\r\nContent-Type: multipart/mixed;\r\n boundary=old\r\n\r\n--old"
    )
    message = read(outlook_message(transport_headers=header, body="Text."))
    assert (message.sender, message.subject, message.text) == ("bob@example.org", "Hello", "Text.")
    assert message.arrival == START.timestamp() + 86_400


def test_eight_bit_text_is_read_in_the_messages_code_page():
    data = outlook_message(subject=(EIGHT_BIT, "QQQQ"), message_code_page=936).to_bytes()
    assert parse(message_in(data.replace(b"QQQQ", "会议".encode("gbk")))).subject == "会议"


def test_html_and_attachments():
    PIL.Image.new("RGB", (30, 20)).save(picture := io.BytesIO(), "PNG")
    saved = outlook_message(html="<p>Привет".encode("koi8-r"), internet_code_page=20866)
    saved.add_attachment("照片.PNG", picture.getvalue())
    saved.add_embedded_message_attachment(outlook_message(message_id="<7@example.org>", body="Old"))
    message = read(saved)
    assert (message.text, message.references) == ("Привет\n\nOld", ["<7@example.org>"])
    assert ("image/png", "照片.PNG") in message.parts
    assert [image.width for image in message.images] == [30]


def test_signed_mail_is_read_from_its_attachment():
    saved = outlook_message()
    signed = b"Content-Type: multipart/signed; boundary=s\n\n--s\n\nSigned.\n--s--\n"
    saved.add_attachment("smime.p7m", signed, mime_type="multipart/signed")
    assert read(saved).text == "Signed."


WRAPPED_HTML = (
    rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0\fswiss Arial;}{\f1\fnil\fcharset134 Song;}}"
    rb'{\*\htmltag84 <a href="https://example.net/">}\htmlrtf {\field link}\htmlrtf0 '
    rb"Caf\'e9 {\f1 \'bb\'e1}{\*\htmltag92 </a>}}"
)


def test_html_that_is_wrapped_in_rtf_gives_its_links():
    message = read(outlook_message(rtf=compressed_rtf.compress(WRAPPED_HTML), body="plain"))
    assert (message.text, message.links) == ("Café 会", [("https://example.net/", "Café 会")])


def test_rtf_alone_gives_its_text():
    rich = rb"{\rtf1{\*\generator x;}\b One\b0\par \{2\} \u20250?\uc0\u-10179\u-8704 !}"
    assert read(outlook_message(rtf=compressed_rtf.compress(rich))).text == "One\n{2} 会😀!"
    assert rtf.content_of(b"}}" + rich[:-1]) == "One\n{2} 会😀!"


def test_damaged_rtf_gives_way_to_the_plain_text():
    assert read(outlook_message(rtf=b"x" * 40, body="Plain.")).text == "Plain."
    with pytest.raises(NotMailError, match="damaged"):
        read(outlook_message(rtf=b"x" * 40))


def test_a_folder_of_msg_files(sifter, notices, tmp_path):
    done = outlook_message(subject="done", message_flags=1, last_verb=102, flag_status=2).to_bytes()
    files = {
        "Inbox/done.MSG": done,
        "Inbox/text.msg": mail("text"),
        "Inbox/letter.doc": done,
        "Junk Email/new.msg": outlook_message(subject="new", message_flags=0).to_bytes(),
    }
    assert found(root := write(tmp_path / "mail", files)) == {
        "done": ("inbox", Flags.SEEN | Flags.ANSWERED | Flags.FLAGGED),
        "text": ("inbox", Flags.NONE),
        "new": ("junk", Flags.UNREAD),
    }
    card = outlook_message(message_class="IPM.Contact").to_bytes()
    assert len(list(sifter.check(write(root, {"cut.msg": done[:700], "card.msg": card})))) == 3
    assert "card.msg: it is an Outlook contact" in notices[-2]
    assert "cut.msg: it is not a sound Outlook message" in notices[-1]


def test_without_the_extra_a_pst_says_how_to_get_it(sifter, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypff", None)
    with pytest.raises(NotMailError, match=r"a\.pst: .*\.\[pst\]"):
        sifter.learn(write(tmp_path, {"a.pst": b"!BDN"}) / "a.pst")


def test_a_damaged_pst_is_named(sifter, tmp_path):
    with pytest.raises(NotMailError, match=r"a\.pst: it is damaged"):
        sifter.learn(write(tmp_path, {"a.pst": b"!BDN" + bytes(1000)}) / "a.pst")


def pff_item(identifier, properties, **more):
    """A stand-in for the library's objects, since nothing at hand can write a .pst."""
    entries = [
        SimpleNamespace(
            entry_type=Tag[name.upper()],
            value_type=UNICODE if isinstance(value, str) else INTEGER,
            data=value.encode("utf-16-le") if isinstance(value, str) else bytes([value]),
        )
        for name, value in properties.items()
    ]
    return SimpleNamespace(
        identifier=identifier,
        number_of_record_sets=1,
        get_record_set=lambda _: SimpleNamespace(entries=entries),
        **more,
    )


def pff_folder(identifier, name, kind, messages=(), below=()):
    items = [pff_item(n, m, recipients=None, attachments=[]) for n, m in enumerate(messages)]
    return pff_item(
        identifier,
        {"display_name": name, "container_class": kind},
        number_of_sub_messages=len(items),
        get_sub_message=items.__getitem__,
        sub_folders=below,
    )


def test_a_psts_mail_folders_are_found(tmp_path, monkeypatch):
    inbox = [{"subject": "\x01\x05RE: Hi", "message_flags": 1}, {"message_class": "IPM.Task"}]
    folders = [
        pff_folder(0x42, "Posteingang", "IPF.Note", inbox),
        pff_folder(0x62, "Junk-E-Mail", "", [{"subject": "Win"}]),
        pff_folder(0x82, "Kalender", "IPF.Appointment", [{"subject": "Lunch"}]),
        pff_folder(0xA3, "A search", "IPF.Note", inbox),
    ]
    file = SimpleNamespace(open=len, root_folder=pff_folder(0x22, "", "", below=folders))
    monkeypatch.setitem(sys.modules, "pypff", SimpleNamespace(file=lambda: file))
    path = write(tmp_path, {"a.pst": b"!BDN"}) / "a.pst"
    assert found(path) == {"RE: Hi": ("inbox", Flags.SEEN), "Win": ("junk", Flags.UNREAD)}
    assert is_present(str(path / "Posteingang"))
    assert not is_present(str(path / "Gone"))
