import base64
import random

import numpy as np
import pytest
from mailmaker import GOOD_WORDS, SPAM_WORDS, good, mail, mbox, spam

from mailsift import Sifter
from mailsift.mail.parse import parse
from mailsift.spam.fusion.model import Fusion
from mailsift.spam.lessons import Lessons

PITCH = "cheap casino jackpot lottery prize winner discount pills 代开发票 优惠 中奖"
INNOCENT = " ".join(random.Random(0).choices(GOOD_WORDS.split(), k=300))
HTML = {"content_type": "text/html; charset=utf-8"}


def checked(sifter, raw, **options):
    return next(sifter.check(raw, **options))


def offer(text=PITCH, **headers):
    return mail("Offer", text, sender="seller@example.net", **headers)


def prose(seed, topic, length=60):
    """Words from a large vocabulary of that topic's own."""
    return " ".join(f"{topic}{n}" for n in random.Random(seed).choices(range(400), k=length))


def varied(seed, topic, **headers):
    sender = f"{topic}{seed % 9}@{topic}.example"
    return mail(prose(-seed, topic, 3), prose(seed, topic), **{"sender": sender, **headers})


@pytest.fixture
def large(sifter, box):
    """Large enough for a correction to be a step, and not a rebuild."""
    for seed in range(500):
        box.add(varied(seed, "work", day=seed / 10), ".Archive")
    for seed in range(100):
        box.add(varied(seed, "junk", day=seed / 2), ".Junk")
    sifter.learn(box)
    return box


@pytest.mark.parametrize(
    "disguised",
    [
        offer("\u200b".join(PITCH)),
        offer(PITCH.translate(str.maketrans("aceop", "асеор"))),
        offer("".join(chr(ord(c) + 0xFEE0) if "a" <= c <= "z" else c for c in PITCH)),
        offer(" ".join(".".join(word) if word.isascii() else word for word in PITCH.split())),
        offer(dkim_signature="v=1; b=" + base64.b64encode(bytes(5000)).decode()),
        *(
            offer(f"<div {attribute}>{INNOCENT}</div><p>{PITCH}</p>", **HTML)
            for attribute in (
                'style="display:none"',
                'style="font-size: 0px"',
                'style="color: #FFF"',
                'style="position:absolute; left:-9999px"',
                "hidden",
            )
        ),
        offer(f'<style>.a{{opacity:0}}</style><p class="a">{INNOCENT}</p>{PITCH}', **HTML),
    ],
    ids=lambda _: "",
)
def test_a_disguise_leaves_the_score_as_it_was(sifter, box, disguised):
    sifter.learn(box.fill())
    plain, result = checked(sifter, offer()), checked(sifter, disguised)
    assert plain.verdict == result.verdict == "spam"
    assert result.spam_score == pytest.approx(plain.spam_score, abs=1e-3)


def test_signs_between_chinese_characters_hide_no_word(sifter, box):
    sifter.learn(box.fill())
    spelt, shuffled = offer("代*开*发*票 优*惠 中*奖"), offer("票*发*开*代 惠*优 奖*中")
    assert checked(sifter, spelt).spam_score > checked(sifter, shuffled).spam_score > 0.5


def test_white_text_on_a_dark_ground_is_not_hidden():
    message = parse(offer('<table bgcolor="#003"><td style="color:white">Seen</table>', **HTML))
    assert (message.text, message.hidden_characters) == ("Seen", 0)


@pytest.mark.parametrize("layout", ["{spam} {padding}", "{padding} {spam}"])
def test_padding_does_not_wash_spam_clean(sifter, large, layout):
    text = layout.format(spam=prose(1, "junk", 90), padding=prose(2, "work", 500))
    result = checked(sifter, mail("Hello", text, sender="new@example.net"), explain=True)
    assert result.verdict != "ham"
    assert any(reason.startswith("One passage") and "junk" in reason for reason in result.reasons)


def test_a_link_that_shows_another_site_is_evidence(sifter, box):
    sifter.learn(box.fill())
    honest, misleading = (
        checked(
            sifter, offer(f'<a href="https://{host}/">www.example.com</a>', **HTML), explain=True
        )
        for host in ("login.example.com", "login.example.net")
    )
    assert misleading.spam_score > honest.spam_score
    assert "shows www.example.com but leads to login.example.net" in " ".join(misleading.reasons)
    assert "leads to" not in " ".join(honest.reasons)


def test_without_spam_to_learn_from_nothing_is_in_doubt(sifter, box):
    assert checked(sifter, offer()).verdict == "ham"
    sifter.learn(box.fill(spams=0))
    assert checked(sifter, offer()).verdict == "ham"


def test_a_first_message_in_another_language_is_not_spam(sifter, large):
    assert checked(sifter, mail("Hallo", prose(1, "deutsch"), sender="a@de.test")).verdict != "spam"


def test_recent_does_not_mean_spam(sifter, box):
    def received(day):
        return {"day": day, "received": f"by mx.example.com; {parse(mail(day=day)).date}"}

    for seed in range(600):
        box.add(varied(seed, "work", **received(seed - 600)), ".Archive")
    for seed in range(25):
        box.add(varied(seed, "junk", **received(seed)), ".Junk")
    sifter.learn(box)
    old, new = (checked(sifter, varied(900, "work", **received(day))) for day in (-500, 26))
    assert (new.verdict, new.spam_score) == ("ham", pytest.approx(old.spam_score, rel=0.2))
    assert checked(sifter, varied(900, "junk", **received(26))).verdict == "spam"


def test_near_duplicates_in_the_inbox_do_not_vouch_for_each_other(sifter, large):
    for copy in range(20):
        large.add(mail("Deal", f"{prose(7, 'junk')} code{copy}", sender=f"{copy}@junk.example"))
    assert {result.verdict for result in sifter.triage(large)} == {"spam"}


def test_one_newsletter_in_junk_does_not_condemn_the_rest(sifter, large):
    for issue in range(30):
        letter = mail("News", f"{prose(7, 'work')} {prose(8, 'news')} number{issue}", day=issue)
        large.add(letter, ".Junk" if issue == 29 else "")
    assert {result.verdict for result in sifter.triage(large)} == {"ham"}


def test_a_correction_changes_similar_mail_at_once_without_a_rebuild(sifter, large, monkeypatch):
    def campaign(seed):
        return mail("Hi", f"{prose(5, 'work', 15)} {prose(seed, 'x', 3)}", sender="a@odd.example")

    large.add(campaign(1))
    large.add(campaign(2))
    before, _ = sifter.triage(large)
    assert before.verdict == "ham"
    monkeypatch.delattr(Fusion, "_study")
    sifter.learn(campaign(3), label="spam")
    assert checked(sifter, campaign(4)).verdict != "ham"
    assert all(result.spam_score > 100 * before.spam_score for result in sifter.triage(large))


def test_taking_a_correction_back_restores_the_score(sifter, large):
    wrong, probe = varied(900, "junk"), varied(901, "junk")
    before = checked(sifter, probe).spam_score
    sifter.learn(wrong, label="ham")
    sifter.learn(wrong, label="unlabel")
    assert checked(sifter, probe).spam_score == pytest.approx(before, abs=1e-4)


def test_forgetting_rebuilds_the_model(sifter, large, tmp_path):
    secret = mail("Secret", "zebra quartz " * 5)
    sifter.learn(secret, label="spam")
    sifter.learn(secret, label="forget")
    fresh = Sifter(tmp_path / "fresh")
    fresh.learn(large)
    probe = mail("Secret", "zebra quartz")
    assert checked(sifter, probe).spam_score == checked(fresh, probe).spam_score


def test_much_new_spam_brings_a_new_threshold(sifter, box):
    sifter.learn(box.fill(goods=600, spams=20))
    before = sifter.status().threshold
    sifter.learn(box.fill(goods=0, spams=8))
    assert sifter.status().threshold != before


@pytest.mark.parametrize("seed", range(5))
def test_a_score_does_not_depend_on_the_mail_beside_it(seed):
    chance, method = random.Random(seed), Fusion()
    words = [*SPAM_WORDS.split(), *GOOD_WORDS.split(), "", "\u200b", "*", "a", "\n", "😀"]
    texts = [" ".join(chance.choices(words, k=chance.choice([0, 1, 9, 900]))) for _ in range(200)]
    messages = [parse(mail(text[:9].replace("\n", ""), text)) for text in texts]
    is_spam, no = np.arange(200) % 2 == 0, np.zeros(200, bool)
    model = method.fit(method.features(messages), Lessons(is_spam, np.ones(200), no, no))
    alone = [method.score(model, method.features([message]))[0] for message in messages]
    assert method.score(model, method.features(messages)) == pytest.approx(alone, abs=1e-5)


@pytest.mark.parametrize("method", ["fusion", "hazy", "hazy-literal", "bayes"])
def test_reasons_quote_what_moved_the_score(sifter, box, method):
    sifter.learn(box.fill())
    for raw, side, word in [
        (offer("jackpot zebra"), "spam", "jackpot"),
        (good(7, text="周报", subject=""), "good", "周报"),
    ]:
        reasons = checked(sifter, raw, method=method, explain=True).reasons
        assert any(f"like your {side}" in reason and word in reason for reason in reasons)


def test_a_message_is_no_reason_for_itself(sifter, box):
    stray = spam(500, text=f"{PITCH} zebra quartz")
    box.fill().add(stray)
    sifter.learn(box)
    wording = next(r for r in sifter.explain(stray).reasons if r.startswith("The wording"))
    assert "like your spam" in wording


def test_explain_takes_a_file_a_pipe_or_the_start_of_an_id(cli, box):
    path = box.fill().add(offer())
    cli("learn", box)
    [record] = cli("explain", path, "--json").records
    assert (record["verdict"], record["important"]) == ("spam", False)
    assert cli("explain", record["id"][:7].upper(), "--json").records == [record]
    assert "like your spam" in cli("explain", "-", stdin=path.read_bytes()).stdout
    assert "several ids" in cli("explain", record["id"][0], status=2).stderr
    assert "no message" in cli("explain", "0" * 30, status=1).stderr
    assert "several messages" in cli("explain", box, status=2).stderr


def overlapping(seed, is_spam, day):
    """Both classes draw on the same words, some more and some less."""
    chance, words = random.Random(f"{seed}{is_spam}"), [f"w{n}x" for n in range(400)]
    weights = [3 if (n % 2 == is_spam) else 1 for n in range(400)]
    text = " ".join(chance.choices(words, weights, k=60))
    return mail("Note", text, day=day, message_id=f"<{seed}.{is_spam}@example.org>")


def good_mail_lost(sifter):
    later = [overlapping(seed, False, 900) for seed in range(5000, 5400)]
    return sum(result.verdict == "spam" for result in sifter.check(mbox(*later)))


def test_it_does_not_matter_whether_all_spam_came_before_or_after_the_good_mail(tmp_path):
    def scores(start):
        sifter = Sifter(tmp_path / f"home{start}")
        for is_spam, name in enumerate(("inbox", "junk")):
            dated = (overlapping(n, is_spam, n + (start + 0.5) * is_spam) for n in range(300))
            (path := tmp_path / f"{start}" / f"{name}.mbox").parent.mkdir(exist_ok=True)
            path.write_bytes(mbox(*dated))
        sifter.learn(path.parent)
        later = mbox(*(overlapping(n, n % 2, 900) for n in range(1000, 1020)))
        return [result.spam_score for result in sifter.check(later)]

    assert scores(-400) == pytest.approx(scores(400))


def test_a_run_of_spam_labels_raises_the_threshold_with_the_scores_of_good_mail(sifter, box):
    for n in range(1500):
        box.add(overlapping(n, n % 3 == 0, n / 10), ".Junk" if n % 3 == 0 else "")
    sifter.learn(box)
    threshold, lost = sifter.status().threshold, good_mail_lost(sifter)
    sifter.learn(mbox(*(overlapping(n, False, 200) for n in range(2000, 2060))), label="spam")
    assert sifter.status().threshold > threshold
    assert good_mail_lost(sifter) <= lost + 4
