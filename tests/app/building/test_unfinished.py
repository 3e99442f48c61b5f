"""What is left over from a study's starting point."""

import pytest

from bidaku.app.building.unfinished import BLANK, PLACEHOLDER, unfinished
from bidaku.study.gallery import ENTRIES, built_in_study
from tests.support.studies import study_of, tiny

DUTCH = "{language: nl}"
JUDGE = "{name: judge, task: yes-no, prompt: Is dit een woord, items: {words: 1}}"


def paths(study, *, blocks):
    return [each.path for each in unfinished(study) if each.blocks_launch == blocks]


def test_a_blank_study_lacks_trials_a_title_and_its_texts():
    assert paths(study_of(BLANK), blocks=True) == [
        ("phases",),
        ("title",),
        ("phases", 0, "text"),
        ("phases", 1, "text"),
    ]


def test_no_built_in_study_has_anything_left_to_do():
    assert [name for name in ENTRIES if unfinished(built_in_study(name))] == []


def test_starting_text_is_found_after_a_skipped_phase_in_a_question_and_among_other_text():
    study = tiny(
        "{name: old, task: page, text: Bye, skip: yes}",
        f"{{name: ask, task: form, questions: [{{name: a, ask: {PLACEHOLDER}}}]}}",
        f"{{name: hello, task: page, text: 'Hello. {PLACEHOLDER}'}}",
    )
    assert paths(study, blocks=True) == [
        ("phases", 2, "questions", 0, "ask"),
        ("phases", 3, "text"),
    ]


def test_a_group_that_skips_every_trial_is_named():
    study = tiny(
        JUDGE.replace("}}", "}, skip: {by: group, a: no, b: yes}}"),
        "{name: p, task: page, text: Hi}",
    )
    [left] = unfinished(study)
    assert left.message.startswith("The group “b” has no trials")


def test_a_built_in_study_stays_english_until_each_of_its_texts_is_translated():
    files = dict(built_in_study("triplet-stream").files)
    text = files.pop("triplet-stream.yaml") + f"wording: {DUTCH}\n"
    texts = {name: each.encode() for name, each in files.items()}
    left = paths(study_of(text, assets=texts), blocks=False)
    own = [("title",), ("phases", 0, "text"), ("phases", 6, "prompt"), ("debrief",)]
    assert set(own) <= set(left)

    text = text.replace("Listening to a stream of syllables", "Luisteren naar lettergrepen")
    text = text.replace("Which one is more familiar?", "Welke klinkt bekender?")
    texts["consent.md"] = texts["consent.md"].replace(b"18 years", b"16 years") + b"\nUtrecht"
    left = paths(study_of(text, assets=texts), blocks=False)
    assert [path for path in own if path in left] == [("phases", 0, "text"), ("debrief",)]


@pytest.mark.parametrize(
    ("wording", "options", "is_english"),
    [
        ("{language: nl}", "[Nee, Ja]", False),
        ("{language: nl}", "[Nee, Ja, I would rather not say]", True),
        ("{language: nl, no: Nee}", "[No, Ja]", True),
        ("{language: es, no: No}", "[No, Sí]", False),
        ("{language: en-GB}", "[No, Yes]", False),
    ],
)
def test_answer_options_are_judged_by_the_studys_language(wording, options, is_english):
    form = f"{{name: ask, task: form, questions: [{{name: a, ask: Doof, options: {options}}}]}}"
    left = paths(tiny(form, wording=wording), blocks=False)
    assert (("phases", 1, "questions", 0, "options") in left) == is_english
