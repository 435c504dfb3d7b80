"""A home that any released version wrote opens whole. scripts/make_home_fixture.py made these."""

import shutil
from pathlib import Path

import pytest
from mailmaker import mail

from mailsift.store.database import FORMAT_VERSION
from mailsift.store.ledger import open_ledger

LABELS = {"taught-spam": 1, "taught-good": 1, "sent": 17, "answered": 17, "in-junk": 30, "kept": 92}


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("has_models", [True, False])
def test_an_old_home_opens_whole(sifter, home, version, has_models):
    shutil.unpack_archive(Path(__file__).with_name("homes") / f"format-{version}.zip", home)
    if not has_models:
        shutil.rmtree(home / "models")
    assert sifter.learn(mail("New")).new == 1

    status = sifter.status()
    assert {name: n for name, n in status.labels.items() if n} == LABELS | {"kept": 93, "none": 8}
    assert status.owner == ["mei@example.com", "old-address@example.com"]
    assert status.allowed == ["@example.edu", "ann@example.org"]
    assert {"other": 107} in [folder.roles for folder in status.folders]
    assert sifter.accounts() == {"work": "imaps://mei@mail.example.com:993"}
    assert [(run.number, run.moved) for run in sifter.runs()] == [(1, 4)]

    with open_ledger(home) as ledger:
        assert ledger.accounts.all()["work"].password_command == "pass show mail"
        messages = {m.subject: m for m in map(ledger.messages.read, ledger.messages.standings())}
    assert "发票" in messages["优惠代开各类发票，验证后付款"].text
    assert sifter.explain(messages["An offer on tins and gift boxes"].id).spam_score == 1
    assert sifter.explain(messages["Your March statement is ready"].id).important
    pitch = mail("Congratulations!", messages["Congratulations! Claim your $950,000 prize"].text)
    assert next(sifter.check(pitch)).spam_score > 0.9
