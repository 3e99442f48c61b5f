import re

import pytest

from bidaku.errors import UserError
from bidaku.study import load_study, review
from bidaku.study.export.used_columns import UsedColumns
from bidaku.study.files.source import Source, built_in_names
from bidaku.study.gallery import built_in_study
from bidaku.study.plug_ins import frozen_files, load_frozen
from bidaku.study.sharing.texts import shared_texts
from bidaku.study.translation import left_in_english
from bidaku.study.wording import LANGUAGES, Wording, built_in_catalogue
from bidaku.study.wording.catalogue import built_in_text, read_catalogue, translatable
from bidaku.tasks import TASKS
from tests.support.studies import tiny

JUDGE = "{name: judge, task: yes-no, items: {words: 2}}"
FORM = "{name: about, task: form, questions: language-background}"
OTHERS = [code for code in LANGUAGES if code != "en"]
OWN = b"""# By A. Translator
msgid ""
msgstr ""
"Last-Translator: translator@example.org\\n"

msgid "Next"
msgstr "N\xc3\xa4sta"

#, fuzzy
msgid "Yes"
msgstr "Kanske"
"""


def left(study):
    return list(left_in_english(study.shared, study.files))


def test_the_template_lists_every_usual_text():
    texts = {field.default for name, field in Wording.model_fields.items() if name != "language"}
    for task in TASKS.values():
        for field in (task.model_fields[x] for x in task.worded if x in task.model_fields):
            usual = field.default if isinstance(field.default, tuple) else [field.default]
            texts |= {each for each in usual if isinstance(each, str) and each}
        texts |= {x.settings["prompt"] for x in task.starters if "prompt" in x.settings}
    assert texts - translatable() == set()


@pytest.mark.parametrize("code", OTHERS)
def test_a_catalogue_is_whole_and_says_who_made_it(code):
    translations = built_in_catalogue(code).translations
    assert translations.keys() == translatable()
    assert "Model-made" in built_in_text(code)
    assert sum(english == own for english, own in translations.items()) <= 2
    assert translations["ltr"] == ("rtl" if code in ("ar", "he") else "ltr")
    # An instruction must name a button as the button reads.
    for button in ("Play", "Record"):
        naming = [own for x, own in translations.items() if re.search(f"[Pp]ress {button},", x)]
        assert naming
        assert all(translations[button] in each for each in naming)


def test_phrases_prompts_and_questions_follow_the_language():
    study = tiny(JUDGE, FORM, wording="{language: nl, next: Verder}")
    wording, (_, judge, form) = study.shared.wording, study.shared.phases
    assert (wording.yes, wording.next) == ("Ja", "Verder")
    assert judge.prompt == "Zou dit een woord uit de taal kunnen zijn?"
    assert form.asked[2].name == "hearing_difficulty"
    assert form.asked[2].options == ("Nee", "Ja", "Dat zeg ik liever niet")
    assert left(study) == []


def test_what_the_file_says_is_never_translated_but_is_named():
    study = tiny(
        "{name: a, task: listen, items: {words: 2}, prompt: Listen.}",
        "{name: b, task: form, questions: [{name: q, ask: 'Q?', options: [Yes, No]}]}",
        wording="{language: de}",
    )
    assert study.shared.phases[1].prompt == "Listen."
    assert study.shared.phases[2].asked[0].options == ("Yes", "No")
    assert left(study) == [("phases", 1, "prompt")]


@pytest.mark.parametrize("name", built_in_names())
def test_no_usual_prompt_of_a_built_in_study_is_left_in_english(name):
    files = dict(built_in_study(name).files)
    text = re.sub(r"(?m)^wording:.*\n(  .*\n)*", "", files[f"{name}.yaml"])
    files[f"{name}.yaml"] = text + "\nwording: {language: ja}\n"
    study = load_study(Source.frozen(name, files))
    for _, index, setting in left(study):
        value = getattr(study.shared.phases[index], setting)
        assert setting == "words" or all(each in text for each in _listed(value))


def _listed(value):
    return [value] if isinstance(value, str) else value


def test_the_sound_check_says_english_only_of_its_own_words():
    usual, own = (
        tiny(f"{{name: a, task: sound-check{words}}}", JUDGE, wording="{language: nl}")
        for words in ("", ", words: {kameel: ka.mel}")
    )
    assert "Engelse" in usual.shared.phases[1].shown_prompt
    assert left(usual) == [("phases", 1, "words")]
    assert "typ het woord" in own.shared.phases[1].shown_prompt
    assert left(own) == []


@pytest.mark.parametrize(
    ("code", "following", "direction"),
    [
        ("pt-BR", "Avançar", "ltr"),
        ("he", "הבא", "rtl"),
        ("zh-TW", "Next", "ltr"),
        ("sv", "Next", "ltr"),
        ("en-GB", "Next", "ltr"),
    ],
)
def test_a_region_has_its_languages_phrases_unless_its_script_differs(code, following, direction):
    wording = tiny(wording=f"{{language: {code}}}").shared.wording
    assert (wording.next, wording.direction) == (following, direction)


def test_an_exclusion_names_the_answer_that_participants_see():
    rule = "[{reason: Hearing, question: hearing_difficulty, answers: Yes}]"
    study = tiny(FORM, wording="{language: fr}", exclude=rule)
    with pytest.raises(UserError, match="Oui"):
        study.shared.exclude[0].require_in(study.phases)


@pytest.mark.parametrize("saved", [OWN, b"\xef\xbb\xbf" + OWN.replace(b"\n", b"\r\n")])
def test_a_studys_own_catalogue_is_used_but_for_doubtful_entries(saved):
    study = tiny(JUDGE, wording="{language: sv}", assets={"sv.po": saved})
    assert (study.shared.wording.next, study.shared.wording.yes) == ("Nästa", "Yes")
    assert left(study) == [("wording",), ("phases", 1, "prompt")]
    assert study.assets == []


def test_a_damaged_catalogue_is_refused_and_a_path_in_it_is_not_opened(tmp_path):
    (other := tmp_path / "other.po").write_bytes(OWN)
    for content in (b"Next = Verder", str(other).encode()):
        with pytest.raises(UserError, match=r"nl.po is not a gettext catalogue.*line 1"):
            tiny(wording="{language: nl}", assets={"nl.po": content})


def test_a_launch_keeps_its_catalogue():
    files = frozen_files(tiny(JUDGE, wording="{language: nl}"))
    files["nl.po"] = files["nl.po"].replace('"Volgende"', '"Door"')
    assert load_frozen(Source.frozen("tiny", files), files).shared.wording.next == "Door"


def test_a_version_that_was_launched_without_one_says_what_it_said():
    files = frozen_files(tiny(JUDGE, FORM, wording="{language: nl, yes: Jawel}"))
    del files["nl.po"]
    design = load_frozen(Source.frozen("tiny", files), files).shared
    assert (design.wording.yes, design.wording.no) == ("Jawel", "No")
    assert design.phases[1].prompt == "Could this be a word of the language?"
    assert design.phases[2] == tiny(JUDGE, FORM).shared.phases[2]


def test_a_shared_catalogue_does_not_name_its_translator():
    study = tiny(JUDGE, wording="{language: sv}", assets={"sv.po": OWN})
    shared = shared_texts(study, UsedColumns.of(study, ()))["sv.po"]
    assert "ranslator" not in shared
    assert read_catalogue(shared, "sv.po").translations == {"Next": "Nästa"}


def findings(forms, **settings):
    language = f"{{words: {{forms: [{forms}]}}}}"
    found = review(tiny(JUDGE, language=language, **settings)).findings
    return {each.name: each.message for each in found}


def test_the_real_word_check_follows_the_studys_language():
    forms = "ka.me.len, zu.fo.gi"
    assert "real-words" not in findings(forms)
    assert "ka.me.len" in findings(forms, wording="{language: nl}")["real-words"]
    assert "real-words" not in findings(forms, wording="{language: nl}", checks="{language: en}")


def test_the_check_says_when_spellings_could_not_be_the_languages_words():
    said = findings("zu.fo.gi, ne.ko", wording="{language: ja}")["word-lists"]
    assert "none is written in the script of `ja`" in said
    spelling = "{n: н, e: е, b: б, o: о, z: з, u: у}"
    assert (
        "небо"
        in findings("ne.bo, zu.zo", wording="{language: ru}", spelling=spelling)["real-words"]
    )
    assert "not by spelling" in findings("zu.fo.gi, ne.ko", wording="{language: cy}")["word-lists"]


def test_generated_words_that_are_real_can_be_generated_again():
    def found(unlike):
        language = f"{{words: {{lengths: [2, 2, 2, 2, 2], variants: 20, unlike: {unlike}}}}}"
        study = tiny(JUDGE, language=language, wording="{language: it}")
        return [each for each in review(study).findings if each.name == "real-words"]

    assert found("en")[0].fix.changes == {("language", "words", "unlike"): "it"}
    assert found("it") == []
