"""`serve --homes`: each user's own home on top of the site's."""

import os
import random
import shutil
import uuid
from pathlib import Path

import pytest
from mailmaker import Maildir, good, mail, spam
from spamdserver import Spamd
from stamps import mixed

from mailsift import Sifter

CAMPAIGN = " ".join(f"harbour{n} meeting agenda" for n in range(30))


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(scope="module")
def server(site, homes):
    with Spamd(site, "--homes", homes, "--allow-tell") as server:
        yield server
        assert "a bug" not in server.log


@pytest.fixture
def ann(homes):
    (homes / (name := f"{uuid.uuid4().hex}@example.com")).mkdir()
    return name


def spam_for(server, raw, *users):
    return [server.ask("CHECK", raw, user=user).is_spam for user in users]


def test_a_label_is_certain_for_its_user_and_changes_nothing_for_others(server, ann):
    for kind, raw in (("spam", good(500)), ("ham", spam(500))):
        before = server.ask("REPORT", raw, user="bob")
        assert server.tell(kind, raw, user=ann).headers == {"DidSet": "local"}
        assert spam_for(server, raw, ann, ann.upper()) == [kind == "spam"] * 2
        assert server.ask("REPORT", raw, user="bob") == before


def test_a_label_in_the_sites_home_is_certain_for_nobody(trained, sifter, homes):
    sifter.learn(raw := good(500), label="spam")
    with Spamd(trained, "--homes", homes) as server:
        assert spam_for(server, raw, "bob") == [False]


def test_one_label_stops_the_rest_of_a_campaign_and_nothing_else(server, ann):
    server.tell("spam", mail("Offer", CAMPAIGN), user=ann)
    assert spam_for(server, mail("Offer", CAMPAIGN + " now"), ann, "bob") == [True, False]
    assert spam_for(server, good(500), ann) == [False]


def test_a_users_trust_protects_only_that_users_mail(server, homes, ann):
    Sifter(homes / ann).allow("seller500@example.net")
    assert spam_for(server, spam(500), ann, "bob") == [False, True]
    server.tell("ham", spam(501), user=ann)
    assert spam_for(server, spam(502, sender="seller501@example.net"), ann, "bob") == [False, True]


@pytest.mark.parametrize(("goods", "spams"), [(0, 0), (0, 2), (40, 0), (8, 3), (150, 25)])
def test_a_thin_home_never_catches_less_than_none(server, homes, ann, tmp_path, goods, spams):
    chance, box = random.Random(goods), Maildir(tmp_path / "mail")
    for folder in [".Archive"] * goods + [".Junk"] * spams:
        box.add(mixed(chance), folder)  # whose labels are mostly wrong
    Sifter(homes / ann).learn(box)
    caught = [spam_for(server, mixed(chance), ann, "bob") for _ in range(100)]
    assert [True, True] in caught
    assert [False, True] not in caught


def test_a_full_home_can_clear_what_the_site_calls_spam(server, homes, ann, tmp_path):
    box = Maildir(tmp_path / "mail")
    for seed in range(1000):
        box.add(spam(seed), ".Archive")  # she works for a lottery
    for seed in range(200):
        box.add(good(seed), ".Junk")
    Sifter(homes / ann).learn(box)
    assert spam_for(server, spam(5000), ann, "bob") == [False, True]
    assert server.ask("SYMBOLS", good(5000), user=ann).body.endswith(b"OWN_HOME")


def test_a_home_judges_alone_where_the_site_has_no_model(site, home, homes, ann):
    shutil.copytree(site, homes / ann, dirs_exist_ok=True)
    with Spamd(home, "--homes", homes) as server:
        assert spam_for(server, spam(500), ann, "bob") == [True, False]


def test_mail_is_not_judged_without_the_names_that_protect_it(server, homes, ann):
    Sifter(homes / ann).allow("example.net")
    shutil.rmtree(homes / ann / "models")
    assert server.ask("SYMBOLS", spam(500), user=ann).body == b"NOT_JUDGED"


def test_a_home_that_is_emptied_leaves_nothing_to_the_next_user_of_its_name(server, homes, ann):
    server.tell("spam", raw := good(500), user=ann)
    assert spam_for(server, raw, *[ann] * 4) == [True] * 4
    shutil.rmtree(homes / ann)
    (homes / ann).mkdir()
    assert spam_for(server, raw, *[ann] * 4) == [False] * 4
    Sifter(homes / ann).allow("example.com")
    assert spam_for(server, raw, *[ann] * 4) == [False] * 4


def test_a_name_reaches_nothing_outside_and_makes_no_home(server, homes, tmp_path):
    Sifter(outside := tmp_path / "outside").learn(raw := spam(500), label="ham")
    (homes / "link").symlink_to(outside)
    (homes / "file").touch()
    before = sorted(homes.iterdir())
    names = [outside, os.path.relpath(outside, homes), "link", "file", "new", "", ".", "..", "~"]
    for name in [*names, "a\0b", "名" * 200, None]:
        assert spam_for(server, raw, name) == [True]
        assert server.tell("spam", raw, user=name).code == 67
    assert sorted(homes.iterdir()) == before
    assert Sifter(outside).status().good == 1


def test_replies_hold_nothing_from_other_mail(server, ann):
    server.tell("spam", mail("zanzibar", CAMPAIGN, sender="zanzibar@example.net"), user=ann)
    for verb in ("REPORT", "SYMBOLS", "HEADERS"):
        reply = server.ask(verb, mail("Offer", CAMPAIGN), user=ann)
        assert reply.is_spam
        assert not any(word in reply.body for word in (b"zanzibar", b"harbour", ann.encode()))


def test_few_of_a_thousand_homes_stay_open(server, homes, ann):
    Sifter(homes / ann).learn(raw := good(500), label="spam")
    for number in range(1000):
        shutil.copytree(homes / ann, homes / f"user{number}", copy_function=os.link)
        assert spam_for(server, raw, f"user{number}") == [True]
    for worker in server.workers():
        assert Path(f"/proc/{worker}/maps").read_text().count(".npy") < 100
        assert len(os.listdir(f"/proc/{worker}/fd")) < 100
