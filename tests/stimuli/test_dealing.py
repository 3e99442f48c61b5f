"""What goes along with a column that is dealt to each participant."""

from random import Random

import pytest

from bidaku.stimuli.dealing import other_deals
from bidaku.stimuli.items import identity
from bidaku.study import draw_materials
from tests.support.media import recording
from tests.support.studies import study_of

WORDS = {"ba": "cup", "ku": "dog", "di": "hat", "mo": "key"}
ASSETS = {f"audio/{who}{word}.wav": recording() for word in WORDS for who in ("", "a_", "b_")}


def materials_of(row, settings):
    """Draw a table with this row for each word."""
    rows = ", ".join("{" + row.format(*each) + "}" for each in WORDS.items())
    text = f"title: t\nparticipants_per_cell: 2\nitems: {{rows: [{rows}], {settings}}}\n"
    study = study_of(text + "phases: [{name: a, task: listen}]", assets=ASSETS)
    return draw_materials(study.cells[0], 1)


def deals(row, settings):
    """Return the items of several participants."""
    materials = materials_of(row, settings)
    dealt = [materials.dealt(Random(seed), {}).pools["a"] for seed in range(6)]
    assert len({str(items) for items in dealt}) > 1
    return [item for items in dealt for item in items]


@pytest.mark.parametrize(
    ("row", "settings"),
    [
        ("form: {0}, sound: {0}", "deal: form"),
        ("form: {0}, sound: {0}.wav", "deal: sound"),
        ("form: {0}", "columns: {sound: '{form}'}, deal: form"),
        ("ipa: {0}, file: {0}", "columns: {form: '{ipa}', sound: '{file}'}, deal: form"),
        ("ipa: {0}, file: {0}", "columns: {sound: '{file}', form: '{ipa}'}, deal: sound"),
        ("form: {0}, sound: {0}", "columns: {sound: 'audio/{sound}.wav'}, deal: form"),
    ],
)
def test_a_word_keeps_its_recording_however_the_two_columns_are_made(row, settings):
    for item in deals(row, settings):
        assert item["sound"].removeprefix("audio/") == f"{item['form']}.wav"


def test_a_recording_that_is_named_after_its_word_keeps_its_speaker():
    made = "columns: {name: '{who}_{form}', sound: '{name}.wav'}"
    for item in deals("form: {0}", f"cross: {{who: [a, b]}}, {made}, deal: form"):
        assert item["sound"] == f"{item['who']}_{item['form']}.wav"


def test_a_text_follows_a_column_that_is_dealt_with_one_that_is_made_later():
    settings = "columns: {ask: 'Find the {gloss}'}, pictures: shapes, deal: [picture, gloss]"
    items = deals("form: {0}, gloss: {1}", settings)
    assert all(item["ask"] == f"Find the {item['gloss']}" for item in items)
    assert len({(item["gloss"], item["picture"]) for item in items}) == len(WORDS)


def test_a_column_that_rules_make_can_be_dealt_with_its_stem():
    made = "columns: {form: {template: '{stem}.ta', rules: 't -> d'}}"
    for item in deals("stem: {0}, gloss: {1}", f"{made}, deal: [stem, form]"):
        assert item["form"] == f"{item['stem']}.da"


def test_a_launch_makes_every_sound_that_a_deal_can_give():
    materials = materials_of("stem: {0}", "columns: {form: '{stem}.ta'}, deal: stem")
    [first, *_], sounds = materials.pools["a"], {f"{word}.ta" for word in WORDS}
    assert {item["form"] for item in other_deals([first], materials.decks, sounds)} == sounds


def test_a_scene_is_known_by_all_its_pictures_in_whatever_folder():
    scenes = ["p/a.png + p/c.png", "p/b.png + p/c.png", "2 * p/c.png", "3 * p/c.png", "p/c.png"]
    assert [identity(x) for x in scenes] == [x.replace("p/", "") for x in scenes]
    assert identity("p\\q\\C.png") == "c.png"
