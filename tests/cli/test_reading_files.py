"""What the commands say of the files that they read."""

from pathlib import Path

import pytest

from bidaku.errors import UserError
from bidaku.options import SettingError
from bidaku.stimuli.file_columns import require_clear_form
from bidaku.study import check_study, load_study

STUDY = """title: Words
participants_per_cell: 2
contact: the lab
items: list.csv
phases:
  - {name: about, task: page, text: about.md}
  - {name: test, task: yes-no, show: word}
"""
WORDS = "word,group\nмолоко,a\nберёза,a\nулица,b\nяблоко,b\n"
SPOKEN = STUDY.replace(", show: word", "")


def write(words=WORDS, study=STUDY, about="Read on.", encoding="cp1251"):
    for name, text in {"mine.yaml": study, "list.csv": words, "about.md": about}.items():
        Path(name).write_text(text, encoding, "replace")


def on_one_line(text):
    return " ".join(text.split())


def test_a_guessed_encoding_is_a_warning_with_its_words_until_the_study_names_it(bidaku):
    write(about="Пожалуйста, прочитайте каждое слово.")
    printed = on_one_line(bidaku("check", "mine.yaml").stdout)
    assert "list.csv is not Unicode, and was taken to be windows-1251 (Cyrillic): молоко" in printed
    assert "about.md is not Unicode" in printed
    assert printed.count("warning A file may be misread") == 2
    assert "молоко" in bidaku("launch", "mine.yaml").stderr

    write(study=f"{STUDY}encoding: cp1251\n")
    printed = on_one_line(bidaku("check", "mine.yaml").stdout)
    assert "may be misread" not in printed
    assert "as asked: молоко" in printed


def test_the_setting_covers_the_study_file_its_markdown_and_its_lists(bidaku):
    study = STUDY.replace("Words", "Žodžiai") + "encoding: windows-1257\n"
    write("word\nąžuolas\nėglė\n", study, "Ačiū", "cp1257")
    loaded = load_study("mine.yaml")
    assert (loaded.shared.title, loaded.files["about.md"]) == ("Žodžiai", "Ačiū")
    [[materials]] = check_study(loaded.renamed("copy"))
    assert [item["word"] for item in materials.pools["test"]] == ["ąžuolas", "ėglė"]


def test_an_unknown_encoding_is_named_with_its_line(bidaku):
    write(study=f"{STUDY}encoding: russian\n")
    assert "mine.yaml:8: encoding: “russian”" in bidaku("check", "mine.yaml", fails=True).stderr


def test_the_option_lasts_for_its_own_command_only(bidaku):
    write(encoding="cp866")
    assert bidaku("items", "list.csv", "--encoding", "cp866").stdout == WORDS
    assert "cp866" not in bidaku("items", "list.csv").stderr


@pytest.mark.parametrize(
    "command", ["analyze", "compare", "fit", "glmm", "induce", "judge", "score", "segment"]
)
def test_every_command_that_reads_data_takes_an_encoding(bidaku, command):
    assert "--encoding" in bidaku(command, "--help").stdout


def test_ipa_that_excel_has_lost_is_refused_by_that_name(bidaku):
    write("form\nbəd\nʃip\n", STUDY.replace("show: word", "show: form, play: none"))
    said = bidaku("check", "mine.yaml", fails=True).stderr
    assert "list.csv has “b?d”, with “?” for a letter. Excel" in said
    write("form\nfiʃ\nba\n", SPOKEN)
    assert "in place of letters: fi?. Excel" in bidaku("check", "mine.yaml", fails=True).stderr


def test_the_columns_that_are_used_and_left_and_the_rows_set_aside_are_said(bidaku):
    words = "My words\nIPA,old,gloss,audio\nba.ku,yes,cat,a.wav\ndo.ti,no,dog,b.wav\n"
    study = SPOKEN.replace("list.csv", '{file: list.csv, columns: {form: "{IPA}"}}')
    write(words, study.replace("yes-no", "yes-no, key: old"))
    printed = on_one_line(bidaku("check", "mine.yaml").stdout)
    assert (
        "list.csv has 2 items, with the form from `ipa`. Settings also use `old`. Left as "
        "properties of the items: `gloss`, `audio`. To play or show them, give the items "
        '`columns: {sound: "{audio}"}`. list.csv:1 was set aside as a title: “My words”.'
    ) in printed
    said = bidaku("items", "list.csv").stderr
    assert "set aside as a title" in said
    assert "with no form, sound or picture" in said
    assert '`columns: {form: "{ipa}", sound: "{audio}"}`' in said


def test_a_spelling_or_a_category_named_form_is_not_spoken_in_place_of_the_ipa():
    spelt = [{"form": "ship", "ipa": "ʃip"}]
    numbers = [{"form": "sg", "ipa": "ba"}, {"form": "sg", "ipa": "ku"}]
    for items in (spelt, numbers):
        with pytest.raises(SettingError, match="also have `ipa`"):
            require_clear_form(items, ())
    require_clear_form([spelt[0] | {"sound": "ship.wav"}, {"form": "ba.ku", "ipa": "baku"}], ())


@pytest.mark.parametrize("words", ["word\nba\nku\nTotal\n", 'word\nti\n"ba\nku"\n'])
def test_a_launched_studys_list_is_still_read_where_a_new_one_would_be_refused(bidaku, words):
    write(words)
    with pytest.raises(UserError, match=r"list\.csv:\d"):
        load_study("mine.yaml").folder.table("list.csv")
    folder = load_study("mine.yaml").folder
    folder.is_launched = True
    assert folder.table("list.csv").rows
