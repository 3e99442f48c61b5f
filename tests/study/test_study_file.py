import contextlib
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bidaku.analysis.learner_choice import check_learner_settings
from bidaku.errors import UserError
from bidaku.study import check_study, draw_plan, load_study
from tests.support.studies import study_of

GOOD = """\
title: Test
factors:
  size: [small, large]
participants_per_cell: 2
language:
  consonants: [n, p, t]
  vowels: [o, a, i]
  words: {lengths: [2, 2, 2], unlike: none}
  slots: {by: size, small: [1, 2], large: [2, 1]}
items:
  columns: {form: "{pair:1}{vowel}.{pair:2}{vowel}"}
  rows:
    - {pair: [n-n, p-t], old: yes}
    - {pair: t-p, old: no}
  cross: {vowel: [o, a]}
phases:
  - {name: consent, task: consent, text: Hello}
  - {name: hear, task: listen, items: {sentences: 4}}
  - {name: learn, task: listen, items: {where: {old: yes}, per: pair, count: 1}}
  - {name: test, task: yes-no, key: old, items: {per: pair, count: 1, unheard: yes}}
"""


def checked(text):
    study = study_of(text, "study")
    check_learner_settings(study)
    return study, check_study(study)


def test_settings_follow_their_factor_and_yes_and_no_stay_text():
    study, materials = checked(GOOD)
    assert [cell.design.language.slots for cell in study.cells] == [(1, 2), (2, 1)]
    plan = draw_plan(study.cells[0], materials[0][0])
    assert sorted(trial.key for trial in plan.trials if trial.key) == ["no", "yes", "yes"]


def test_the_syllables_no_and_on_can_be_items():
    items = "items: {rows: [{form: [no, on, nan, nul]}]}"
    _, materials = checked(
        f"title: T\nparticipants_per_cell: 1\n{items}\nphases: [{{name: a, task: listen}}]"
    )
    assert [item["form"] for item in materials[0][0].pools["a"]] == ["no", "on", "nan", "nul"]


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("title:", "titel:", 1, "Did you mean `title`?"),
        ("title: Test\n", "", 1, "title: this setting is needed"),
        ("cell: 2", "cell: two", 4, "should be a whole number, not “two”"),
        ("cell: 2", "cell: 2\ntitle: Again", 5, "`title` is set twice"),
        ("  vowels", "\tvowels", 7, "not valid YAML"),
        ("[small, large]", "&x [small, large]\n  more: *x", 3, "aliases"),
        ("[small, large]", "[small, small]", 3, "listed twice"),
        ("[small, large]", "[\n" * 5000, 1, "nested too deeply"),
        ("title: Test", "title: {by: size, small: A, large: B}", 1, "cannot depend on a factor"),
        ("by: size", "by: sise", 9, "Did you mean `size`?"),
        (", large: [2, 1]", "", 9, "no value for “large”"),
        ("large: [2", "larg: [2", 9, "Did you mean `large`?"),
        ("large: [2, 1]", "large: [2, 2]", 9, "slots hold 4 words, but `words.lengths` lists 3"),
        (
            "[2, 2, 2]",
            "[4, 4, 4]",
            8,
            "need 12 different syllables, but the inventory makes only 9",
        ),
        ("{sentences: 4}", "{sentences: 4, length: 101}", 18, "less than or equal to 100"),
        ("[n, p, t]", "[n, p, x]", 6, "x"),
        ("[n, p, t]", "[n p t]", 6, "not one phone"),
        ("unlike: none", "unlike: english", 8, "no word list for `english`"),
        ("t-p", "t-q", 10, "q"),
        ("{pair:2}", "{pair:3}", 11, "has no part 3"),
        ("{pair: t-p, old: no}", "{pair: t-p}", 14, "only some rows have `old`"),
        ("size", "response", 3, "already has a column `response`"),
        ("task: yes-no", "task: yesno", 20, "Did you mean `yes-no`?"),
        ("task: yes-no", "task: choice", 20, "two or more different options"),
        ("key: old", "key: pair", 20, "Use only: yes, no"),
        ("name: learn", "name: hear", 19, "also named `hear`"),
        ("{old: yes}, per", "{old: yse}, per", 19, "no item has “yse”"),
        ("pair, count: 1}", "pair, count: 2}", 19, "only 1 are left"),
        ("{sentences: 4}}", "{sentences: 4}, rule: {attempts: 2}}", 18, "needs right answers"),
        ("{sentences: 4}", "{sentences: 99999}", 18, "less than or equal to 10000"),
        ("text: Hello", "text: ../secret.md", 17, "../secret.md"),
        ("phases:", "learners: {tp: {treshold: 1}}\nphases:", 16, "Did you mean `threshold`?"),
        ("phases:", "bonuses: [{amount: 1, phase: hear, top: .2}]\nphases:", 16, "right answers"),
        ("phases:", "recruitment: {mturk: {sites: ['javascript:x']}}\nphases:", 16, "address"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_named_with_its_line(old, new, line, says):
    assert old in GOOD
    with pytest.raises(UserError, match=rf"^study\.yaml:{line}: .*{re.escape(says)}"):
        checked(GOOD.replace(old, new))


def test_a_word_promised_as_unheard_cannot_occur_in_earlier_sentences():
    test = "  - {name: test, task: yes-no, items: {words: 2, unheard: yes}}\n"
    text = GOOD[: GOOD.index("  - {name: learn")] + test
    with pytest.raises(UserError, match=r"study.yaml:19: .* is heard in `hear`"):
        checked(text)


@settings(max_examples=200)
@given(
    st.sampled_from([match.span() for match in re.finditer(r"[\w-]+|\[.*?\]|\{.*?\}", GOOD)]),
    st.sampled_from(
        [
            "",
            "0",
            "-1",
            "1e9",
            "[]",
            "{}",
            "[[a]]",
            "{a: b}",
            "{by: []}",
            "{[a]: b}",
            "!!set x",
            "~",
            "'.'",
            "' '",
            "nan",
            "é",
            "|",
            "x.md",
            "{by: size}",
            "[a, {b: c}]",
            "form",
            "foil",
        ]
    ),
)
def test_no_slip_gives_anything_but_a_message(span, slip):
    with contextlib.suppress(UserError):
        study, materials = checked(GOOD[: span[0]] + slip + GOOD[span[1] :])
        assert len(materials) == len(study.cells)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = GOOD.replace("Test", "Étude").replace("Hello", "consent.md")
    (tmp_path / "study.yaml").write_text(text, encoding, newline="\r\n")
    (tmp_path / "consent.md").write_text("Voilà, c’est ça.", encoding)
    design = load_study(tmp_path).shared
    assert (design.title, design.consent.text) == ("Étude", "Voilà, c’est ça.")


@pytest.mark.parametrize("name", ["../outside.md", "link.md"])
def test_a_study_cannot_read_outside_its_folder(tmp_path, name):
    (tmp_path / "outside.md").write_text("secret")
    (folder := tmp_path / "study").mkdir()
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    (folder / "study.yaml").write_text(GOOD.replace("Hello", name))
    with pytest.raises(UserError, match="outside the study's folder"):
        load_study(folder)


def test_an_oversized_file_is_refused(tmp_path):
    (tmp_path / "big.yaml").write_text(GOOD + "#" * 300_000)
    with pytest.raises(UserError, match="over the limit"):
        load_study(tmp_path / "big.yaml")
