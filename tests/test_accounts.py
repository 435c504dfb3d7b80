import logging
import re

import keyring
import pytest
from imapserver import PASSWORD
from imapuser import JUNK, TODAY, notice, password_command, question
from keyring.backend import KeyringBackend
from mailmaker import good, mail, spam

from mailsift import AccountError, Sifter, TryAgainError, UsageError
from mailsift.imap.account import Account
from mailsift.mail.parse import parse

BODY = rb"BODY\.PEEK"


class Vault(KeyringBackend):
    priority = 1
    kept = None

    def get_password(self, *_):
        return self.kept

    def set_password(self, service, name, password):
        self.kept = password

    def delete_password(self, *_):
        self.kept = None


@pytest.fixture
def add(sifter, user, tmp_path):
    def add_account(place, name=None, password=PASSWORD, **options):
        scheme, _, host = place.partition("://")
        command = password_command(tmp_path, password)
        address = f"{scheme}://{name or user.name}@{host}"
        return sifter.add_account("work", address, password_command=command, **options)

    return add_account


def fetched(proxy):
    return [uid for line in proxy.sent(BODY) for uid in line.split()[3].split(b",")]


def test_adding_shows_the_folders_and_their_roles(cli, user, dovecot_server, tmp_path):
    user.fill().client.create_folder("已删除")
    address = f"imap://{user.name}@127.0.0.1:{dovecot_server.port}"
    added = cli("account", "add", "work", address, "--password-command", password_command(tmp_path))
    for row in ("junk +30 +Rubbish", "sent +5 +Sent", "archive +115 +归档", "trash +0 +已删除"):
        assert re.search(row, added.stdout)
    assert cli("account", "list", "--json").records == [{"name": "work", "url": address}]
    cli("account", "remove", "work")
    assert "no accounts" in cli("account", "list").stderr


def test_the_secret_is_only_in_the_keyring(sifter, user, proxy, home, caplog, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", vault := Vault())
    caplog.set_level(logging.DEBUG)
    sifter.add_account(
        "work", f"imap://{user.name}@127.0.0.1:{proxy.port}", ask_password=lambda: PASSWORD
    )
    user.add(mail())
    assert sifter.learn("work").new == 1
    sent = proxy.sent(rb"^[A-Za-z0-9+/=]{30,}\r\n")[0].strip()
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    for form in (PASSWORD.encode(), sent):
        assert form not in stored + caplog.text.encode()
    sifter.remove_account("work")
    assert vault.kept is None


def test_without_a_keyring_the_other_way_is_named(cli, monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    refused = cli("account", "add", "a", "imap://me@127.0.0.1:1", stdin=b"secret\n", status=1)
    assert "--password-command" in refused.stderr


def test_an_export_holds_no_command(sifter, account, tmp_path):
    sifter.export_home(tmp_path / "backup")
    assert b"sys.stdout" not in (tmp_path / "backup").read_bytes()


@pytest.mark.parametrize("scheme", ["imaps", "imap"])
def test_a_certificate_must_be_trusted_and_be_the_hosts(add, dovecot_server, scheme, monkeypatch):
    monkeypatch.setattr(Account, "is_loopback", False)
    port = dovecot_server.tls_port if scheme == "imaps" else dovecot_server.port
    trusted = {"ca_file": str(dovecot_server.certificate)}
    for host, options in [("localhost", {}), ("127.0.0.1", trusted)]:
        with pytest.raises(AccountError, match="not trusted"):
            add(f"{scheme}://{host}:{port}", **options)
    assert add(f"{scheme}://localhost:{port}", **trusted).folders[0].name == "INBOX"


def test_no_password_goes_in_the_clear_beyond_loopback(add, proxy, monkeypatch):
    monkeypatch.setattr(Account, "is_loopback", False)
    proxy.hidden = [b"STARTTLS"]
    with pytest.raises(AccountError, match="no STARTTLS"):
        add(f"imap://127.0.0.1:{proxy.port}")
    assert not proxy.sent(rb"LOGIN|AUTHENTICATE")


@pytest.mark.parametrize(
    "address",
    ["me@example.com", "imaps://example.com", "pop://a@b", "imaps://me:hunter2@example.com"],
)
def test_a_bad_address_is_refused_without_being_repeated(address):
    with pytest.raises(UsageError) as refusal:
        Account.at("work", address)
    assert "hunter2" not in str(refusal.value)


def test_an_address_is_enough_at_a_big_provider():
    assert Account.at("a", "Mei@163.com").url == "imaps://Mei@163.com@imap.163.com:993"
    assert Account.at("a", "imaps://a%40b.example@[::1]:1").user == "a@b.example"


def test_a_refused_login_says_what_the_provider_wants(add, sifter, proxy):
    with pytest.raises(AccountError, match=r"refused.*app password"):
        add(f"imap://127.0.0.1:{proxy.port}", "made.up@gmail.com", "wrong")
    assert sifter.accounts() == {}


def test_a_token_goes_by_xoauth2(sifter, proxy, user, tmp_path):
    proxy.on_command = lambda line: line.replace(b"XOAUTH2", b"PLAIN")
    with pytest.raises(AccountError, match="refused"):
        sifter.add_account(
            "a", f"imap://me@127.0.0.1:{proxy.port}", token_command=password_command(tmp_path, "T")
        )
    assert proxy.sent(rb"AUTHENTICATE XOAUTH2")
    assert proxy.sent(rb"^dXNlcj1tZQFhdXRoPUJlYXJlciBUAQE=")  # user=me, auth=Bearer T


def test_a_provider_that_wants_id_and_hides_old_mail(add, proxy):
    def needs_id(line):
        is_early = re.match(rb"\S+ (SELECT|EXAMINE)", line) and not proxy.sent(rb"^\S+ ID ")
        return "NO Unsafe Login" if is_early else line

    proxy.on_command = needs_id
    added = add(f"imap://127.0.0.1:{proxy.port}", "made.up@163.com")
    assert added.folders[0].messages == 0
    assert "收取全部邮件" in added.advice[0]
    assert "no sent mail" in added.advice[1]


def test_an_account_is_a_source_and_is_left_unread(cli, account, user):
    message_id, before = user.add(spam(500, day=TODAY)), user.contents()
    [triaged] = cli("triage", "work", "--json").records
    assert (triaged["verdict"], triaged["location"]) == ("spam", "work:INBOX:1")
    assert len(cli("check", "work", "--json").records) == 151
    assert cli("rank", "work:inbox", "--json").records[0]["message_id"] == message_id
    assert cli("evaluate", "priority", "work", "--json").records[0]["answered"] == 5
    assert user.contents() == before


@pytest.mark.parametrize("hidden", [[], [b"CONDSTORE", b"QRESYNC"]])
def test_a_second_sync_fetches_only_what_is_new(account, user, proxy, labels, hidden):
    proxy.hidden = hidden
    message_id = user.add(good(500, day=TODAY), "INBOX", "\\Seen")
    assert "flagged" not in labels("work")
    proxy.commands.clear()
    user.client.add_flags(user.uids(message_id, "INBOX"), ["\\Flagged"])
    user.add(spam(501), JUNK)
    counts = labels("work")
    assert (counts["flagged"], counts["in-junk"], len(fetched(proxy))) == (1, 31, 1)


def test_only_the_start_of_a_large_message_is_fetched(sifter, account, user, proxy):
    raw, sizes = mail("Large", "some words here\n" * 100_000), []
    user.add(raw)
    proxy.on_reply = lambda line: sizes.extend(re.findall(rb"\{(\d+)\}\r\n", line)) or line
    assert sifter.triage("work", everything=True).results[0].id == parse(raw).id
    assert max(map(int, sizes)) == 256 * 1024


def test_a_sync_takes_the_newest_first_and_resumes(sifter, account, proxy, monkeypatch):
    monkeypatch.setattr("mailsift.learning.syncing.FIRST_MESSAGES", 20)
    proxy.on_command = lambda line: proxy.CUT if len(proxy.sent(BODY)) == 5 else line
    with pytest.raises(TryAgainError):
        sifter.learn("work")
    assert [line.split()[3][:3] for line in proxy.sent(BODY)[:3]] == [b"30,", b"5,4", b"115"]
    proxy.on_command = lambda line: line
    assert sifter.learn("work").new == 95


def test_a_folder_that_cannot_be_opened_keeps_its_mail(sifter, account, proxy, notices):
    sifter.learn("work")
    proxy.on_command = lambda line: "NO Permission denied" if JUNK.encode() in line else line
    assert sifter.learn("work").skipped == 1
    assert "skipped work:Rubbish: Permission denied" in notices
    assert {f.path: f.roles for f in sifter.status().folders}["work:Rubbish"] == {"junk": 30}


def test_a_role_can_be_named_in_an_account(sifter, account):
    assert sifter.set_role("work:Sent", "junk").spam == 5


@pytest.fixture
def gmail(account, proxy):
    """A message's size stands in for its X-GM-MSGID."""
    labelled = []

    def on_command(line):
        if b"X-GM-LABELS" in line:
            labelled.append(line.split(maxsplit=3)[3].strip())
            return "OK done"
        return line.replace(b"X-GM-MSGID", b"RFC822.SIZE")

    proxy.added, proxy.on_command = b" X-GM-EXT-1", on_command
    proxy.on_reply = lambda line: line.replace(b"RFC822.SIZE", b"X-GM-MSGID")
    return labelled


def test_gmail_gives_each_message_once_and_takes_a_label(sifter, gmail, user, proxy):
    for folder in ("INBOX", "归档"):
        user.add(raw := question(9, x_pad="x" * 900, message_id="<a@example.org>"), folder)
    user.add(notice(1))
    assert [r.id for r in sifter.sort("work", apply=True).to_mark] == [parse(raw).id]
    assert b"116" not in fetched(proxy)
    assert gmail == [b'1 +X-GM-LABELS.SILENT ("Priority")']


def test_gmails_budget_lasts_across_runs(home, gmail, proxy, notices, monkeypatch):
    monkeypatch.setattr("mailsift.imap.folder.GMAIL_DAILY_BYTES", 100)
    first, second = (Sifter(home, reporter=notices).learn("work").new for _ in range(2))
    assert (first, second, len(proxy.sent(BODY))) == (30, 0, 1)
    assert any("bandwidth is used up" in text for text in notices)


def test_overquota_means_try_again(cli, account, proxy):
    proxy.on_command = lambda line: "NO [OVERQUOTA] Too much" if b"PEEK" in line else line
    assert "asks us to wait" in cli("learn", "work", status=75).stderr
    assert len(proxy.sent(BODY)) == 1
