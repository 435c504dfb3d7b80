"""The table in docs/labels.md, row by row."""

import pytest
from mailmaker import ME, START, good, mail, mbox, spam

from mailsift import Sifter


@pytest.mark.parametrize(
    ("folder", "flags", "label"),
    [
        ("", "S", "kept"),
        (".Archive", "S", "kept"),
        (".Family", "S", "kept"),
        (".Archive", "", "unopened"),
        ("", None, "none"),
        ("", "", "none"),
        ("", "RS", "answered"),
        ("", "PS", "answered"),
        ("", "F", "flagged"),
        ("", "ST", "none"),
        (".Sent", "S", "sent"),
        (".Junk", None, "in-junk"),
        (".Junk", "ST", "in-junk"),
        (".Junk", "FS", "hazy"),
        (".Junk", "RS", "hazy"),
        (".Trash", "S", "none"),
        (".Trash", "RS", "answered"),
        (".Drafts", "S", "none"),
        (".病毒文件夹", "S", "none"),
    ],
)
def test_folder_and_flags_give_the_label(labels, box, folder, flags, label):
    box.add(mail(), folder, flags)
    assert labels(box) == {label: 1}


@pytest.mark.parametrize(
    ("journey", "label"),
    [
        (["", ".Junk"], "moved-to-junk"),
        ([".Junk", ""], "rescued"),
        ([".Junk", ".Archive"], "rescued"),
        ([".Junk", ".Family"], "kept"),
        (["", ".Junk", ".Family"], "kept"),
        (["", ".Junk", ""], "rescued"),
        ([".Junk", ".Trash", ""], "rescued"),
        ([".Junk", ".Trash"], "in-junk"),
        ([".Junk", None], "in-junk"),
        (["", ".Junk", None], "moved-to-junk"),
        (["", ".Trash"], "kept"),
        (["", None], "kept"),
    ],
)
def test_moves(labels, box, journey, label):
    path = box.add(mail(), journey[0])
    for folder in journey[1:]:
        labels(box)
        path = path.unlink() if folder is None else box.move(path, folder)
    assert labels(box) == {label: 1}


def test_a_move_by_copying_and_marking_is_a_move(labels, box):
    path = box.add(mail(), ".Junk")
    labels(box)
    box.add(path.read_bytes())
    assert labels(box) == {"hazy": 1}
    path.rename(f"{path}T")
    assert labels(box) == {"rescued": 1}


def test_a_move_of_unread_mail_on_arrival_is_a_filters(labels, box, monkeypatch):
    path = box.add(mail(), flags=None)
    monkeypatch.setattr("time.time", lambda: START.timestamp() + 5)
    labels(box)
    box.move(path, ".Junk", flags=None)
    assert labels(box) == {"in-junk": 1}


def test_unread_mail_is_weakly_good_a_week_before_the_newest_arrival(labels, box):
    box.add(mail(day=0), flags=None)
    box.add(mail(day=6), flags=None)
    box.add(mail(date="1 Jan 2999 00:00 +0000"), flags=None)
    assert labels(box) == {"none": 3}
    box.add(mail(day=8), flags=None)
    assert labels(box) == {"unopened": 1, "none": 3}


def test_mail_deleted_unopened_loses_its_label(labels, box):
    gone, trashed = (box.add(mail(), ".Archive", flags="") for _ in range(2))
    assert labels(box) == {"unopened": 2}
    gone.unlink()
    box.move(trashed, ".Trash", flags="")
    assert labels(box) == {"none": 2}


def test_a_message_is_learnt_once_however_many_folders_hold_it(labels, box):
    raw = mail()
    box.add(raw)
    box.add(raw.replace(b"\n", b"\r\n"), ".Archive")
    assert labels(box) == {"kept": 1}


def test_the_owners_address_counts_in_the_archive_and_not_in_the_inbox(labels, box):
    Sifter(me=ME).status()
    box.add(mail(sender="Me+shop@example.com"), ".All Mail")
    box.add(mail(sender=ME))
    box.add(mail(sender=ME), ".Junk")
    assert labels(box) == {"sent": 1, "kept": 1, "in-junk": 1}


def test_the_latest_act_wins(labels, box):
    path = box.add(mail())
    labels(box)
    assert labels(path, label="ham") == {"taught-good": 1}
    path = box.move(path, ".Junk")
    assert labels(box) == {"moved-to-junk": 1}
    path = box.move(path, "")
    assert labels(path, label="spam") == labels(box) == {"taught-spam": 1}
    assert labels(path, label="unlabel") == {"kept": 1}


def test_mail_taught_in_junk_can_be_rescued(labels, box):
    path = box.add(mail(), ".Junk")
    labels(box.path / ".Junk", label="spam")
    box.move(path, "")
    assert labels(box) == {"rescued": 1}


def test_unlabelling_a_saved_file_does_not_make_it_good(labels, tmp_path):
    path = tmp_path / "offer.eml"
    path.write_bytes(mail())
    assert labels(path, label="spam") == {"taught-spam": 1}
    assert labels(path, label="unlabel") == {"none": 1}


def test_a_renamed_mailbox_does_not_contradict_itself(labels, box, tmp_path):
    name = box.add(mail(), ".Junk").name
    labels(box)
    box.path = box.path.rename(tmp_path / "renamed")
    box.move(box.path / ".Junk" / "cur" / name, "")
    assert labels(box) == {"rescued": 1}


def test_a_missing_folder_keeps_its_labels(labels, box, tmp_path):
    box.add(mail(), ".Lists", flags="")
    labels(box)
    (box.path / ".Lists").rename(tmp_path / "unmounted")
    assert labels(box) == {"unopened": 1}


def test_an_mbox_is_followed_through_appending_and_compacting(sifter, labels, tmp_path):
    inbox, junk = tmp_path / "inbox.mbox", tmp_path / "junk.mbox"
    first, second, third = mail("first"), mail("second"), mail("third")
    inbox.write_bytes(mbox(first, second))
    labels(tmp_path)
    inbox.write_bytes(mbox(second, third))
    junk.write_bytes(mbox(b"Status: RO\n" + first))
    assert labels(tmp_path) == {"moved-to-junk": 1, "kept": 2}
    listed = {result.subject: result.location for result in sifter.triage(tmp_path)}
    assert listed == {"second": f"{inbox}:1", "third": f"{inbox}:2"}


def test_a_backup_does_not_hide_a_move(labels, box, tmp_path):
    path = box.add(mail())
    (tmp_path / "backup.mbox").write_bytes(mbox(path.read_bytes()))
    labels(box, tmp_path / "backup.mbox")
    box.move(path, ".Junk")
    assert labels(box) == {"moved-to-junk": 1}


def test_mail_in_the_inbox_and_in_trash_is_good(labels, box):
    box.add(box.add(mail()).read_bytes(), ".Trash")
    assert labels(box) == {"kept": 1}


def test_a_forged_owner_is_not_sent_mail_in_a_loose_file_or_a_rules_folder(labels, box):
    Sifter(me=ME).status()
    box.add(mail(sender=ME), ".Lists")
    assert labels(box, mail(sender=ME)) == {"kept": 2}


def test_a_label_from_bytes_outranks_an_earlier_move_that_was_not_seen(labels, box):
    path = box.add(raw := mail())
    labels(box)
    box.move(path, ".Junk")
    labels(raw, label="ham")
    assert labels(box) == {"taught-good": 1}


def test_a_move_out_of_a_folder_of_files_empties_it(labels, tmp_path):
    for name in ("Inbox", "Junk"):
        (tmp_path / "mail" / name).mkdir(parents=True)
    (tmp_path / "mail/Junk/1.eml").write_bytes(mail())
    labels(tmp_path / "mail")
    (tmp_path / "mail/Junk/1.eml").rename(tmp_path / "mail/Inbox/1.eml")
    assert labels(tmp_path / "mail") == {"rescued": 1}


def test_a_saved_file_that_is_deleted_no_longer_contradicts_junk(labels, box, tmp_path):
    saved = tmp_path / "saved.eml"
    saved.write_bytes(box.add(mail(), ".Junk").read_bytes())
    assert labels(box, saved) == {"hazy": 1}
    saved.unlink()
    assert labels(box) == {"in-junk": 1}


def test_one_wild_date_does_not_age_the_unread_mail(labels, box):
    for _ in range(30):
        box.add(mail(), flags=None)
    box.add(mail(day=400), flags=None)
    assert labels(box) == {"none": 31}


def test_mail_forgotten_from_an_mbox_is_still_listed(sifter, tmp_path):
    (tmp_path / "inbox.mbox").write_bytes(mbox(raw := mail(), mail()))
    sifter.learn(tmp_path / "inbox.mbox")
    sifter.learn(raw, label="forget")
    assert len(sifter.triage(tmp_path / "inbox.mbox")) == 2


@pytest.mark.parametrize(
    ("journey", "label"),
    [
        ([".Junk"], "none"),
        (["", ".Junk"], "none"),
        ([".Junk", ".Trash"], "none"),
        ([".Junk", ""], "rescued"),
        ([".Junk", "", ".Junk"], "moved-to-junk"),
    ],
)
def test_mail_that_we_called_spam_at_delivery_is_no_witness_in_junk(
    labels, site, box, journey, label
):
    path = box.add(Sifter(site).filter(spam(500)), journey[0])
    for folder in journey[1:]:
        labels(box)
        path = box.move(path, folder)
    assert labels(box) == {label: 1}


def test_other_verdicts_in_the_header_withhold_no_label(labels, site, box):
    box.add(Sifter(site).filter(good(500, x_spam_report="MAILSIFT_SPAM")), ".Junk")
    box.add(Sifter(site).filter(spam(500), trial=True), ".Junk")
    box.add(spam(501, x_spam_flag="YES"), ".Junk")
    assert labels(box) == {"in-junk": 3}


def test_a_hook_does_not_make_our_verdict_the_users_word(labels, site):
    raw = Sifter(site).filter(spam(500))
    assert labels(raw, label="spam", moved=True) == {"none": 1}
    assert labels(raw, label="ham", moved=True) == {"taught-good": 1}
    assert labels(raw, label="spam", moved=True) == {"taught-spam": 1}


def test_the_user_can_still_confirm_our_verdict(labels, site):
    assert labels(Sifter(site).filter(spam(500)), label="spam") == {"taught-spam": 1}


def test_a_late_echo_of_sort_and_undo_teaches_nothing(sifter, box):
    box.fill().add(raw := spam(500))
    box.add(good(500))
    box.add(good(501))
    assert sifter.sort(box, apply=True, everything=True).to_junk
    assert sifter.learn(raw, label="spam", moved=True).labelled == 0
    assert sifter.undo().returned
    assert sifter.learn(raw, label="ham", moved=True).labelled == 0
    assert sifter.learn(raw, label="ham").labelled == 1
