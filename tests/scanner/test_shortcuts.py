"""Each quick way through the scanner and the index, against the plain way that it stands for."""

import random
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from metadocs.base.text import visible
from metadocs.index.privacy import cleaned
from metadocs.scanner import Scanner, borrowed, labelled, labels, scanner, structured
from metadocs.scanner.runs import Runs
from tests.support import labelled_forms, pasted_forms

VALUE = "".join(random.Random(1).choices("abcdefXYZ123456789", k=64))
# With as little punctuation as each rule allows.
PLACES = (
    "a://u:{0}@h|a://{0}@h|hooks.slack.com/services/{0}|?sig={0}|authorization:{0}"
    "|authorization={0}|authorization,{0}|bearer {0}|sid={0}|mysql -p{0}|docker login -p {0}"
    "|mongosh -p {0}|redis-cli -a {0}|sqlcmd -P {0}|ldapadd -w {0}|vault login {0}|sshpass -p {0}"
    "|x -storepass {0}|x -u a:{0}|x -u {0}: x|auth('a','{0}')|a:{0}@tcp(|sqlplus a/{0}"
    "|log in a/{0}|log in a:{0}|:5432:a:b:{0}|requirepass {0}|Private-Lines: 1 {0}"
    "|LS0tLS1CRUdJTi{0}|to-securestring {0}|x -pass pass:{0}|{0} is the password|{0} is my token"
    "|- value: {0} name: token|creds are a/{0}|creds: a:{0}"
)


def test_no_rule_is_skipped_for_text_that_it_matches():
    texts = [place.format(VALUE) for place in (*PLACES.split("|"), "echo {0} | chpasswd")]
    texts += [form.replace("§", VALUE) for form in pasted_forms.PASSWORDS + pasted_forms.KEYS]
    texts.append(f"unrar x -p{VALUE}")
    for rule in structured._RULES:
        matches = [found for text in texts if (found := re.search(rule.pattern, text))]
        assert matches, f"add an example of {rule.pattern}"
        for match in matches:
            assert not rule.needs or set(rule.needs) & set(match[0]), rule.pattern


def test_no_detector_is_skipped_for_text_that_it_matches(monkeypatch):
    digits, name = VALUE.encode().hex(), VALUE.lower()
    shapes = (
        *(f" AKC{VALUE} ", f" AP6{VALUE} ", f"A3TX{digits[:16]}", f"aws key '{VALUE[:40]}'"),
        *(f"AccountKey={(VALUE * 2)[:88]}", f"CL_KEY={digits[:64]}", f"SL_PWD={name}"),
        *(f"M{VALUE[:24]}.{VALUE[:6]}.{VALUE[:27]}", f"ghr_{VALUE}", f"glimt-{VALUE[:25]}"),
        *(f"GR1348941{VALUE[:20]}", f"IAM_PASS={VALUE[:44]}", f"SECRET_KEY={digits[:48]}"),
        *(f"{digits[:32]}-us1", f"sk-{VALUE[:20]}T3BlbkFJ{VALUE}", f"SG.{VALUE[:22]}.{VALUE}"),
        *(f"pypi-AgEIcHlwaS5vcmc{VALUE * 2}", f"xoxb-1-{name}", f"sq0csp-{VALUE}"),
        *(f"rk_live_{VALUE}", f"123456789:{VALUE}", f"AC{digits}", f"SK{digits}"),
    )

    def findings():
        return [list(borrowed.find(text, 0, len(text))) for text in shapes]

    hinted = findings()
    monkeypatch.setattr(borrowed, "_HINTS", [("", name) for name in borrowed._DETECTORS])
    assert hinted == findings()
    assert {one.kind for found in hinted for one in found} == {
        kind for kind, _ in borrowed._DETECTORS.values()
    }


@pytest.mark.parametrize("seed", range(3))
def test_what_one_pass_cleared_hides_nothing_from_the_next(seed):
    chance = random.Random(seed)
    pieces = [case.text for case in labelled_forms.cases(seed)] + labelled_forms.HARMLESS * 5
    for _ in range(100):
        text = plain = chance.choice(" ,\n").join(chance.sample(pieces, 4) * 2)
        for _ in range(scanner._PASSES):
            plain = scanner._replace(plain, Scanner().find(plain))
        assert Scanner().redact(text) == plain


def test_every_label_is_found():
    for one in labels._LABELS:
        assert [found[1] for found in labels.LINKED_LABEL.finditer(f"{one}=")] == [one]


@given(st.text("aab \0é缓😀"))
def test_runs_are_found_as_a_pattern_finds_them(text):
    expected = [found.span() for found in re.finditer("[ab]{3,}", text)]
    assert list(Runs("ab", at_least=3).spans(text)) == expected


def test_text_that_is_printable_has_nothing_to_make_visible():
    printable = "".join(filter(str.isprintable, map(chr, range(sys.maxunicode + 1))))
    assert visible(f"{printable}\n") == f"{printable}\n"
    assert cleaned("a\u200b\r\n\x1b[0mb", Scanner()) == "a\nb"


@given(st.lists(st.sampled_from([*labels._LABELS, "word", "d", "_", " ", "=", VALUE, "\udc80"])))
def test_labels_are_found_as_a_search_of_the_whole_text_finds_them(parts):
    text = "".join(parts).lower()
    plain = [(one.span(), one.lastgroup) for one in labels.LINKED_LABEL.finditer(text)]
    assert [(one.span(), one.lastgroup) for one in labelled._labels_in(text)] == plain


@pytest.mark.parametrize("form", ["session_id={}", "SESSIONID={}", "sess_={}", "sid={}"])
def test_each_name_of_a_session_cookie_has_its_hint(form):
    assert [one.kind for one in Scanner().find(form.format(VALUE))] == ["cookie"]


def test_no_secret_reaches_over_a_heading_unless_the_scanner_says_that_one_may():
    forms = pasted_forms.PASSWORDS + pasted_forms.KEYS
    texts = [form.replace("§", VALUE[:30]) for form in forms]
    texts += [place.format(VALUE) for place in PLACES.split("|")]
    texts += [case.text for case in labelled_forms.cases(1)][::5]
    texts.append(f"-----BEGIN PRIVATE {'KEY'}-----\n{VALUE}")
    plain, crossing = Scanner(), 0
    for text in texts:
        for gap in re.finditer(r"\s+", text):
            parts = f"{text[: gap.start()]}\n\n", f"## {text[gap.end() :]}\n"
            if plain.find("".join(parts)) and not any(map(plain.find, parts)):
                assert plain.may_cross_headings("".join(parts)), parts
                crossing += 1
    assert crossing
