"""Unlike designs, built from nothing by their labels alone, have the same trials as their files."""

from dataclasses import replace

import pytest

from bidaku.app.lab import Lab
from bidaku.app.settings import Settings
from bidaku.study import load_study
from bidaku.study.files.source import Source
from tests.support.builder import copy_of
from tests.support.controls import Controls
from tests.support.design_page import add_phase, open_part, settled
from tests.support.grid import type_list
from tests.support.preloaded import PreloadedServer
from tests.support.studies import phases_of, study_of
from tests.support.visitor import log_in_as_admin, start_from_nothing

START = """\
title: Built by hand
participants_per_cell: 20
phases:
  - {name: consent, task: consent, text: Do you agree?}
  - {name: instructions, task: page, text: Listen.}
"""
LINE = "Line on the screen"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with Lab.open(
        Settings(home=tmp_path_factory.mktemp("home"), database_url=None, url=None)
    ) as lab:
        yield lab


@pytest.fixture(scope="module")
def home(lab, browser):
    """The designs share a server and a login. A script error fails them."""
    with PreloadedServer(lab.settings, "--no-demo") as server, browser.new_context() as context:
        errors = []
        context.on("weberror", lambda error: errors.append(error.error))
        yield log_in_as_admin(context.new_page(), lab, server.url), server.url
        assert not errors


@pytest.fixture
def name(request):
    return request.node.name.removeprefix("test_").replace("_", "-")[:30].strip("-")


@pytest.fixture
def page(home, name):
    page, url = home
    page.goto(url)
    start_from_nothing(page, name)
    settled(page)
    return page


@pytest.fixture
def do(page):
    return Controls(page)


@pytest.fixture
def built(lab, name):
    def study():
        copy = copy_of(lab, name)
        lists = {file: lab.media.find(stored).read_bytes() for file, stored in copy.assets.items()}
        return load_study(Source.frozen(name, copy.files, lists))

    return study


def trials(study):
    """Each group's trials by phase, wherever the pages of text come between them."""
    pages = {each.name for each in study.phases if each.role in ("consent", "instructions")}
    found = [
        (cell, name, replace(trial, number=0))
        for cell in range(len(study.cells))
        for name, each in phases_of(study, cell).items()
        for trial in each * (name not in pages)
    ]
    assert found
    return found


def add(do, offer, name=""):
    add_phase(do.page, offer)
    if name:
        do.type("Name of the phase", name)


def seed(do, number):
    open_part(do.page, "About")
    do.type("Random seed", number)


def test_a_stream_of_triplets_and_a_forced_choice(page, do, built):
    seed(do, "1996")
    open_part(page, "Words and items")
    do.tick("Generate a language")
    do.type("Versions of the language", "8")
    add(do, "Check their sound")
    add(do, "Check for headphones")
    add(do, "Hear a continuous stream")
    do.type("Words in the stream", "270")
    do.type("How often each word comes", "2, 2, 1, 1")
    add(do, "Read instructions", "test instructions")
    add(do, "Choose between two words or sentences")
    do.type(LINE, "Which one is more familiar?")
    where = do.within("Only items where")
    where.choose("Add a filter", "word_number")
    where.tick("3", "4")
    where.tick("1", on=False)
    do.choose("Wrong options (foils)", "Part-words: heard across a word boundary")
    do.tick("Part-words are as frequent as the words")
    do.type("Number of trials", "8")
    add(do, "Give their language background")
    open_part(page, "Analyses")
    do.press("Add an analysis")

    study, file = built(), load_study("triplet-stream")
    assert trials(study) == trials(file)
    assert study.shared.analyses[0].formula == file.shared.analyses[0].formula


OWN_LIST = """\
  - {name: training, task: listen, items: {where: {part: learn, list: {by: heard_list, A: a, second list: b}}}, order: {repeats: 2}}
  - {name: test, task: yes-no, key: legal, items: {where: {part: test}}, order: {max_run: {legal: 2}}}
factors: {heard_list: [A, second list]}
wording: {language: nl}
items:
  rows:
    - {form: [ba.ku, di.po], part: learn, list: a, legal: ja}
    - {form: [lu.ga, te.mi], part: learn, list: b, legal: ja}
    - {form: [ba.po, di.ku, ba.mi], part: test, list: a, legal: ja}
    - {form: [lu.mi, te.ga, te.ku], part: test, list: b, legal: nee}
"""  # noqa: E501


def test_two_groups_learn_their_own_list_and_say_yes_or_no_in_dutch(page, do, built):
    file = study_of(START + OWN_LIST)
    rows = [
        [form, *row["part"], *row["list"], *row["legal"]]
        for row in file.shared.items.rows
        for form in row["form"]
    ]
    open_part(page, "Language and phrases")
    do.choose("Language of the study", "Dutch")
    open_part(page, "Words and items")
    type_list(page, [["form", "part", "list", "legal"], *rows])
    open_part(page, "Groups")
    do.press("Add a factor")
    add(do, "Hear words or sentences one by one")
    do.type("Times that each trial comes", "2")
    where = do.within("Only items where")
    where.choose("Add a filter", "part")
    where.choose("Add a filter", "list")
    where.press("Vary by group: list")
    add(do, "Say yes or no to each item")
    where.choose("Add a filter", "part")
    where.tick("test")
    where.tick("learn", on=False)
    do.choose("Right answer", "legal")
    do.within("Max run: most in a row with the same").type("legal", "2")
    open_part(page, "Analyses")
    do.press("Add an analysis")
    do.within("Compare").tick("legal")
    open_part(page, "Groups")
    do.type("Name of the factor", "heard list")
    do.type("Level 2", "second list")

    assert trials(study := built()) == trials(file)
    assert (
        study.shared.analyses[0].formula == "correct ~ heard_list * legal + (legal | participant)"
    )


def test_names_are_learnt_across_situations_and_pictures_are_chosen(page, do, built):
    seed(do, "2007")
    open_part(page, "Groups")
    do.press("Add a factor")
    open_part(page, "Words and items")
    do.tick("Generate a language")
    do.type("Syllables in each word", ", ".join("2" * 12))
    do.type("Versions of the language", "8")
    open_part(page, "Voice")
    do.choose("Stress", "On each word's first syllable")
    do.type("Length of a consonant (ms)", "120")
    add(do, "Check their sound")
    add(do, "See pictures and hear their names")
    do.type("Times that each trial comes", "6")
    do.press("Vary by group: Items in each trial")
    do.type("A", "2")
    do.type("B", "3")
    add(do, "Read instructions")
    add(do, "Choose a picture")
    do.type(LINE, "Which object has this name?")
    do.type("Wrong options for each item", "3")
    do.choose("Listening again", "Once")
    add(do, "Give their language background")
    open_part(page, "Groups")
    do.type("Name of the factor", "objects")
    do.type("Level 1", "2")
    do.type("Level 2", "3")

    study, file = built(), load_study("cross-situational")
    assert trials(study) == trials(file)
    assert study.shared.voice == file.shared.voice


RATED = """\
  - {name: rating, task: rating, scale: 7, ends: [Bad, Good], play: [form, plural], items: {count: 3, per: back}}
items:
  shape: CV.CV
  sounds: {C: [p, t, k], V: [i, e, u, o]}
  constraints: [{agree: back, among: V}]
  columns: {plural: {template: "{form}.mu", rules: u -> i / i m _}}
"""  # noqa: E501


def test_words_with_vowel_harmony_and_their_plurals_are_rated(page, do, built):
    open_part(page, "Words and items")
    do.tick("A main list of items")
    do.choose("The items are", "Generated from a shape")
    for letter, sounds in {"C": "p, t, k", "V": "i, e, u, o"}.items():
        do.type("Add a class", letter)
        do.type(letter, sounds)
    do.press("Add a constraint")
    do.choose("Kind of constraint", "Sounds agree")
    do.type("Among", "V")
    do.type("Add a made column", "plural")
    do.choose("Add a column", "form")
    do.type("Text 2", ".mu")
    do.type("Sound rules", "u -> i / i m _")
    add(do, "Rate each item on a scale")
    do.type("Highest rating", "7")
    do.type("Low end", "Bad")
    do.type("High end", "Good")
    do.within("What is played").tick("form", "plural")
    do.type("Number of trials", "3")
    do.within("So many trials for each").tick("back")

    assert trials(built()) == trials(study_of(START + RATED))


TYPED = """\
  - name: training
    task: listen
    prompt: Look and listen.
    paced: yes
    steps: [{text: "+", ms: 500}, {show: [picture, form], play: form, ms: 2000}]
  - {name: production, task: typed, prompt: What is this called?, play: none, show: picture, key: form,
     symbols: [ʃ], feedback: yes, rule: {at_least: {correct: 0.75}, attempts: 2}}
language: {words: {forms: [ʃa.mi, ko.ʃu, le.na]}}
items: {from: language, pictures: shapes}
spelling: {k: c}
"""  # noqa: E501


def test_the_names_of_pictures_are_typed_until_most_are_right(page, do, built):
    open_part(page, "Words and items")
    do.tick("Generate a language")
    do.choose("The words are", "My own")
    do.type("Your words", "ʃa.mi, ko.ʃu, le.na")
    do.type("Add a spelling", "k")
    do.type("k", "c")
    add(do, "See pictures and hear their names")
    do.press("Add a step")
    do.type("Fixed text", "+")
    do.type("Lasts (ms)", "500")
    do.press("Add a step")
    second = do.within("Step 2")
    second.within("Shown").tick("picture", "form")
    second.within("Played").tick("form")
    second.type("Lasts (ms)", "2000")
    do.tick("Trials follow by themselves")
    add(do, "Type the name of a picture")
    do.type("Buttons for special letters", "ʃ")
    do.tick("Say whether each answer was right", "People must reach a mark to go on")
    do.within("Lowest passing mean").type("correct", "0.75")
    do.type("Attempts", "2")

    study, file = built(), study_of(START + TYPED)
    assert trials(study) == trials(file)
    assert study.shared.phases[-1].rule == file.shared.phases[-1].rule


GRAMMAR = """\
  - {name: training, task: word-by-word, items: {count: 6}}
  - {name: test, task: yes-no, key: grammatical, items: {count: 4, unheard: yes, foils: violations}}
items:
  grammar: {S: pel X rud | vot X jik, X: wa.di | ki.fe | pu.se | lo.ga | ta.mu | ne.bo}
"""


def test_a_grammars_sentences_are_followed_word_by_word_and_then_judged(page, do, built):
    open_part(page, "Words and items")
    do.tick("A main list of items")
    do.choose("The items are", "The sentences of a grammar")
    do.type("S", "pel X rud\nvot X jik")
    do.type("X", "wa.di | ki.fe | pu.se | lo.ga | ta.mu | ne.bo")
    add(do, "Follow sentences word by word")
    do.type("Number of trials", "6")
    add(do, "Say yes or no to each item")
    do.type("Number of trials", "4")
    do.within("Only what is new").tick("The item itself")

    assert trials(built()) == trials(study_of(START + GRAMMAR))


def test_a_value_that_is_not_offered_is_typed_and_the_focus_stays_while_typing(page, do, built):
    open_part(page, "Language and phrases")
    do.choose("Language of the study", "Something else…")
    page.keyboard.type("cy\n")
    settled(page)
    add(do, "Say yes or no to each item")
    do.within("Max run: most in a row with the same").field("is_word").focus()
    for digit in "12":
        page.keyboard.press(digit)
        settled(page)

    design = built().shared
    assert (design.wording.language, design.phases[-1].order.max_run) == ("cy", {"is_word": 12})
