"""Grammars and dealt columns, as a study file has them."""

import json
import re
from collections import Counter
from dataclasses import asdict
from itertools import permutations

import pytest

from bidaku.analysis.report.methods.materials import design_and_materials
from bidaku.analysis.study_table import simulated_table
from bidaku.errors import UserError
from bidaku.study import draw_materials, draw_plan, load_study, review
from bidaku.study.export.columns import ExportColumns
from bidaku.study.export.used_columns import unused_columns
from bidaku.study.materials import Materials, possible_pictures, possible_sounds
from tests.support.media import picture, recording
from tests.support.reviews import concerns, designed
from tests.support.studies import phases_of

NOUNS = "nouns: {rows: [{form: [bi.da, ku.po, ma.ti, lo.fe]}], pictures: shapes}"
VERBS = "verbs: {rows: [{form: gu.na, gloss: sees, note: a}, {form: ve.si, gloss: hits, note: b}]}"
TABLES = f"{{{NOUNS}, {VERBS}}}"
DEALT = TABLES.replace("shapes", "shapes, deal: picture")
MARKED = "{grammar: {S: nouns verbs Marker, Marker: ka (60) | po (40)}}"
LISTEN = "{name: a, task: listen}"


def plans(study, count=10):
    cell = study.cells[0]
    stored = Materials(**json.loads(json.dumps(asdict(draw_materials(cell, 1)))))
    drawn = [draw_plan(cell, stored, person).trials for person in range(count)]
    return [[trial for trial in trials if trial.phase != "sound"] for trials in drawn]


def forms(items, phase=LISTEN, tables=TABLES):
    return sorted(t.stimulus for t in phases_of(designed(phase, items=items, tables=tables))["a"])


def test_each_participant_gets_exact_proportions_for_each_noun_and_new_test_sentences():
    study = designed(
        "{name: a, task: listen, items: {per: nouns, count: 10, reuse: yes}}",
        "{name: b, task: yes-no, items: {per: marker, count: 1, unheard: yes}}",
        items=MARKED,
        tables=TABLES,
    )
    for trials in plans(study):
        trained = [trial for trial in trials if trial.phase == "a"]
        counts = Counter((t.properties["nouns"], t.properties["marker"]) for t in trained)
        assert (
            sorted((marker, n) for (_, marker), n in counts.items())
            == [("ka", 6)] * 4 + [("po", 4)] * 4
        )
        assert not {t.stimulus for t in trained} & {t.stimulus for t in trials if t.phase == "b"}


def test_sentences_follow_a_tables_weights_and_a_weight_of_zero():
    tables = "{nouns: {rows: [{form: ba, weight: 3}, {form: ku, weight: 1}]}}"
    items = "{grammar: {S: nouns Marker, Marker: mi (1) | su (0)}}"
    phase = "{name: a, task: listen, items: {sentences: 8}}"
    assert Counter(forms(items, phase, tables)) == {"ba mi": 6, "ku mi": 2}


def test_roles_name_the_columns_that_a_meaning_is_made_from():
    items = """{grammar: {S: Agent Patient verbs | Patient Agent verbs | Agent verbs, Agent: nouns,
      Patient: NP, NP: nouns -mu}, different: [agent, patient_nouns],
      columns: {scene: "{agent_picture} + {patient_nouns_picture}", gloss: "it {verbs_gloss}"}}"""
    study = designed(LISTEN, items=items, tables=TABLES)
    rows = [trial.properties | {"form": trial.stimulus} for trial in phases_of(study)["a"]]
    pictures = {row["agent"]: row["agent_picture"] for row in rows}
    assert len(rows) == 2 * 4 * 3 * 2 + 4 * 2
    for row in rows:
        words = [row[symbol.lower()] for symbol in row["s"].split()]
        nouns = filter(None, [row["agent"], row["patient"].removesuffix(".mu")])
        assert row["form"] == " ".join(words)
        assert row["scene"] == " + ".join(map(pictures.get, nouns))
    assert unused_columns(study) == {"verbs_note"}


def test_a_graph_makes_strings_of_letters_with_their_paths():
    items = "{grammar: {0: T 1, 1: P 1 | S}, length: [3, 4], spaces: no}"
    study = designed("{name: a, task: listen, play: none, show: form}", items=items)
    made = {t.stimulus: t.properties["path"] for t in phases_of(study)["a"]}
    assert made == {"T.P.S": "0-1-1", "T.P.P.S": "0-1-1-1"}


def test_a_rule_that_only_another_condition_uses_is_left_out():
    items = "{grammar: {S: {by: order, one: VO, two: OV}, VO: ba ku, OV: ku ba}}"
    study = designed(LISTEN, items=items, factors="{order: [one, two]}")
    assert [phases_of(study, cell)["a"][0].stimulus for cell in (0, 1)] == ["ba ku", "ku ba"]


def test_a_few_are_drawn_from_a_language_too_large_to_list():
    items = "{grammar: {S: ba S (3) | ku S (1) | nothing (1)}, length: 24, count: 50}"
    made = forms(items)
    assert len(set(made)) == 50
    assert {len(each.split()) for each in made} == {24}
    assert " ".join(made).count("ba") / 1200 == pytest.approx(0.75, abs=0.05)


def test_recorded_words_and_their_violations_are_joined():
    tables = "{x: {rows: [{form: ba, sound: ba.wav}]}, y: {rows: [{form: ku, sound: ku.wav}]}}"
    phase = "{name: a, task: choice, items: {foils: {kind: violations, edits: swap}}}"
    assets = {"ba.wav": recording(), "ku.wav": recording()}
    study = designed(phase, items="{grammar: {S: x y}}", tables=tables, assets=assets)
    [trial] = phases_of(study)["a"]
    assert sorted(trial.sounds) == ["ba.wav + ku.wav", "ku.wav + ba.wav"]
    assert (trial.key, sorted(trial.options)) == ("ba ku", ["ba ku", "ku ba"])


def test_a_violation_is_a_trial_with_its_sentences_meaning():
    phase = """{name: a, task: yes-no, key: grammatical, show: nouns_picture,
      items: {count: 5, foils: {kind: violations, edits: [replace, delete], at: last}}}"""
    trials = phases_of(designed(phase, items=MARKED, tables=TABLES))["a"]
    good, bad = ([t for t in trials if t.key == key] for key in ("yes", "no"))
    assert sorted(t.pictures for t in good) == sorted(t.pictures for t in bad)
    assert {t.properties["edit"] for t in good} == {"none"}
    for trial in bad:
        assert trial.properties["edit_at"] == "3"
        assert trial.stimulus.split()[-1] not in ("ka", "po")
        assert len(trial.stimulus.split()) == 3 - (trial.properties["edit"] == "delete")


def test_sentences_from_slots_have_violations():
    language = "{words: {forms: [ba, bi, ku, ko]}, slots: [2, 2]}"
    phase = "{name: a, task: choice, items: {sentences: 4, foils: violations}}"
    for trial in phases_of(designed(phase, language=language))["a"]:
        [foil] = set(trial.options) - {trial.key}
        assert [word[0] for word in foil.split()] != ["b", "k"]


def test_a_violation_never_sounds_like_a_sentence():
    items = "{grammar: {S: ba ku | ku.ba}}"
    foils = "{kind: violations, edits: swap}"
    phase = f"{{name: a, task: choice, items: {{where: {{length: 2}}, foils: {foils}}}}}"
    with pytest.raises(UserError, match="“ba ku” has no violations"):
        forms(items, phase)


@pytest.mark.parametrize(
    ("second", "more", "line", "said"),
    [
        ("X: ba X", "", 7, "never ends"),
        ("X: S | ba", "", 6, "without adding a word"),
        ("X: ba X | ba", "", 7, "no longest sentence"),
        ("X: ba X | ba", "length: 101", 8, "less than or equal to 100"),
        ("X: ba ba", "length: [3, 4]", 8, "its shortest has 2"),
        ("X: ba X | ku X | di", "length: [1, 30]", 5, "over 10,000 sentences"),
        ("X: Markr, Marker: ba", "", 7, "no sentence uses this rule"),
        ("X: ba, Top: S ku", "", 7, "put it first"),
        ("X: ba (2) | ku", "", 7, "only some"),
        ("X: ba (0)", "", 7, "all its weights are 0"),
        ("X: ba (ku)", "", 7, "cannot be read"),
        ("X: ba | | ku", "", 7, "is empty"),
        ("X: ba | ba", "", 7, "listed twice"),
        ("X: ba =ku", "", 7, "there is none"),
        ("X: noun", "", 7, "Did you mean `nouns`"),
        ("X: 2, 2: ba 3", "", 7, "`3` is named like a rule"),
        ("X: items", "", 7, "made from itself"),
        ("X: ba a.wav", "", 5, "has no `sound`"),
        ("X: ba Form, Form: ba | ku", "", 5, "column `form`"),
        ("X: nouns nouns", "different: [nouns, nouns2]", 8, "Did you mean `nouns_2`"),
        ("X: ba | ku", "count: 3", 8, "only 2"),
    ],
)
def test_a_faulty_grammar_is_named_with_its_line(second, more, line, said):
    items = f"{{grammar: {{\n  S: X,\n  {second}}},\n  {more}}}"
    with pytest.raises(UserError, match=rf"design.yaml:{line}: .*{said}"):
        forms(items)


@pytest.mark.parametrize(
    ("items", "settings", "said"),
    [
        (MARKED, "count: 17", "only 16 exist"),
        (MARKED, "count: 15", "1 more with `marker` “ka”"),
        (MARKED, "sentences: 3, length: 2", "Give its table the `length`"),
        ("{grammar: {S: X X, X: ba | ku}}", "foils: violations", "no violations"),
        ("{rows: [{form: ba ku}]}", "foils: violations", "only a grammar"),
        ('{grammar: {S: ba ku}, columns: {form: "{form} di"}}', "foils: violations", "was changed"),
    ],
)
def test_a_draw_that_the_grammar_cannot_give_is_refused(items, settings, said):
    with pytest.raises(UserError, match=rf"design.yaml:10: .*{said}"):
        forms(items, f"{{name: a, task: yes-no, items: {{{settings}}}}}")


def test_a_deal_is_each_participants_own_and_holds_in_every_phase_and_foil():
    study = designed(
        "{name: a, task: listen, show: meaning, items: {sentences: 20}}",
        "{name: b, task: choice, items: {from: nouns, foils: {of: picture}}}",
        items=MARKED[:-1] + ', columns: {meaning: "{nouns_picture}"}}',
        tables=DEALT,
    )
    mappings = set()
    for trials in plans(study, 30):
        pairs = {(t.properties["nouns"], *t.pictures) for t in trials if t.phase == "a"}
        tested = [trial for trial in trials if trial.phase == "b"]
        assert pairs == {(t.sounds[0], t.key) for t in tested}
        assert {x for t in tested for x in t.options if x != t.key} == {x for _, x in pairs}
        mappings.add(frozenset(pairs))
    assert len(mappings) > 12
    assert not concerns(study)


def test_all_that_a_deal_can_give_is_made_at_launch():
    items = """{rows: [{form: [ba, bi], use: taught}, {form: [ku, ko], use: new}], pictures: shapes,
      deal: [form, picture]}"""
    study = designed(
        "{name: a, task: listen, show: picture, items: {where: {use: taught}}}", items=items
    )
    cell, trials = study.cells[0], [trial for plan in plans(study) for trial in plan]
    materials = draw_materials(cell, 1)
    sounds = {sound for phase, _, sound in possible_sounds(cell, materials) if phase == "a"}
    assert sounds == {trial.sounds[0] for trial in trials} == {"ba", "bi", "ku", "ko"}
    assert {x for _, x in possible_pictures(cell, materials)} == {t.pictures[0] for t in trials}


def missing_media(study):
    cell = study.cells[0]
    materials = draw_materials(cell, 1)
    made = {sound for _, _, sound in possible_sounds(cell, materials)}
    made |= {name for _, name in possible_pictures(cell, materials)}
    return {x for trials in plans(study, 30) for t in trials for x in t.sounds + t.pictures} - made


@pytest.mark.parametrize("dealt", ["gloss", "form"])
def test_sentences_and_files_that_join_several_dealt_rows_are_made_for_every_deal(dealt):
    nouns = "{form: ba, gloss: x}, {form: ku, gloss: y}, {form: mi, gloss: z}"
    verbs = "{form: gu, gloss: u}, {form: ve, gloss: v}"
    names = [f"{a}{verb}{b}.png" for a, b in permutations("xyz", 2) for verb in "uv"]
    study = designed(
        "{name: a, task: listen, show: event, items: {sentences: 2}}",
        tables=f"{{n: {{rows: [{nouns}], deal: {dealt}}}, v: {{rows: [{verbs}], deal: {dealt}}}}}",
        items="""{grammar: {S: Agent v Patient -ka, Agent: n, Patient: n},
          different: [agent, patient],
          columns: {event: "{agent_gloss}{v_gloss}{patient_gloss}.png"}}""",
        assets=dict.fromkeys(names, picture()),
    )
    pairs = {(t.sounds, t.pictures) for trials in plans(study) for t in trials}
    assert len(pairs) > 2
    assert not missing_media(study)


def test_a_file_named_by_a_dealt_and_a_fixed_column_is_made_for_every_deal():
    items = """{rows: [{form: ba, thing: x, size: s}, {form: ku, thing: y, size: l}], deal: thing,
      columns: {view: "{thing}{size}.png"}}"""
    files = dict.fromkeys(["xs.png", "xl.png", "ys.png", "yl.png"], picture())
    phase = "{name: a, task: listen, show: view}"
    assert not missing_media(designed(phase, items=items, assets=files))


def test_too_many_deals_of_spoken_sentences_are_refused_but_not_of_written_ones():
    items = "{shape: CV.CV, sounds: {C: [p, t, k], V: [a, i, u]}, count: 20, deal: form}"
    phase = "{name: a, task: listen, show: form, items: {sentences: 2, length: 4}}"
    assert forms(items, phase.replace("show", "play: none, show"))
    with pytest.raises(UserError, match=r"design.yaml:\d+: .*over 10,000 ways"):
        forms(items, phase)


def test_dealt_phrases_are_refused_in_sentences_that_would_not_follow_the_deal():
    items = "{rows: [{form: [la bi, le ku]}], deal: form}"
    with pytest.raises(UserError, match=r"design.yaml:\d+: .*has several parts"):
        forms(items, "{name: a, task: listen, items: {sentences: 2, length: 2}}")


def test_a_missing_column_is_set_beside_only_those_that_the_study_has():
    with pytest.raises(UserError, match=r"Choose from: form\.$"):
        forms("{rows: [{form: [ba, ku]}], deal: form}", "{name: a, task: listen, show: gloss}")


def test_a_template_can_use_the_picture_that_its_own_table_deals():
    items = """{rows: [{form: [ba, bi, ku]}], pictures: shapes, deal: picture,
      columns: {many: "2 * {picture}"}}"""
    study = designed("{name: a, task: listen, show: [picture, many]}", items=items)
    trials = [trial for trials in plans(study) for trial in trials]
    assert all(len(set(trial.pictures)) == 1 for trial in trials)
    assert len({(trial.sounds, trial.pictures) for trial in trials}) > 3


@pytest.mark.parametrize(
    ("dealt", "settings", "said"),
    [
        ("kind", "where: {kind: a}", "needs `kind` to be the same"),
        ("form", "foils: non-words", "needs `form` to be the same"),
        ("form", "stream: 4", "put together from dealt columns"),
        ("knid", "", "Did you mean `kind`"),
    ],
)
def test_a_setting_that_a_deal_would_falsify_is_refused(dealt, settings, said):
    items = f"{{rows: [{{form: ba.di, kind: a}}, {{form: ku.po, kind: b}}], deal: {dealt}}}"
    with pytest.raises(UserError, match=rf"design.yaml:\d+: .*{said}"):
        forms(items, f"{{name: a, task: yes-no, items: {{{settings}}}}}")


@pytest.mark.parametrize(
    ("training", "items", "is_unused"),
    [
        ("items", MARKED, True),
        ("copy", MARKED, True),
        ("{sentences: 20}", MARKED, False),
        ("{stream: 20}", MARKED, False),
        ("{from: copy, count: 10}", MARKED, False),
        ("items", MARKED.replace("{grammar", "{count: 10, grammar"), False),
        ("items", MARKED.replace("40", "60"), False),
    ],
)
def test_the_check_warns_of_weights_that_no_phase_draws_by(training, items, is_unused):
    study = designed(
        f"{{name: a, task: listen, items: {training}}}",
        "{name: b, task: yes-no, items: items}",
        items=items,
        tables=f"{{{NOUNS}, {VERBS}, copy: {{from: items}}}}",
    )
    said = [str(each) for each in review(study).warnings if each.name == "unused-weights"]
    assert ["`marker`" in each for each in said] == [True] * is_unused


def test_the_check_the_codebook_and_the_methods_say_what_the_grammar_did():
    study = designed(
        "{name: a, task: listen, items: {sentences: 20}}",
        "{name: b, task: yes-no, key: grammatical, items: {count: 5, foils: violations}}",
        items=MARKED,
        tables=DEALT,
    )
    notes = [each.figures for each in review(study).findings if each.name == "proportions"]
    assert notes == [["`marker`: ka 12, po 8"], ["`marker`: ka 3, po 2"]]
    meanings = ExportColumns.of([study]).trials
    assert "ka (60) | po (40)" in meanings["marker"]
    assert "violation" in meanings["edit"]
    methods = design_and_materials(study)
    assert "Marker → ka (60) | po (40)" in methods
    assert "“picture” were assigned anew for each participant" in methods


def test_rebers_grammar_has_43_strings_and_a_learner_finds_its_violations():
    study = load_study("finite-state-grammar")
    assert len(draw_materials(study.cells[0], 1).pools["memorise"]) == 43
    frame = simulated_table(study, 4).frame
    assert frame[frame["phase"] == "test"]["correct"].mean() > 0.65


def test_frank2010_has_each_conditions_words_sentences_and_lexicon():
    for cell in load_study("frank2010").cells:
        varied, level = re.fullmatch(r"(\D+)(\d+)", cell.label).groups()
        expected = {"length": 4, "tokens": 600, "types": 6, varied: int(level)}
        sentences = [item["form"].split() for item in draw_materials(cell, 1).pools["training"]]
        words = Counter(word for sentence in sentences for word in sentence)
        assert set(map(len, sentences)) == {expected["length"]}
        assert (words.total(), len(words)) == (expected["tokens"], expected["types"])


def test_the_methods_tell_a_difference_between_cells_with_its_own_table():
    tables = TABLES.replace("shapes", "shapes, count: {by: size}")
    study = designed(LISTEN, items=MARKED, tables=tables, factors="{size: [2, 4]}")
    assert "of 2 or 4 was drawn (when “size” was 2 and 4, resp" in design_and_materials(study)
