import re

from bidaku.analysis.report.methods.materials import design_and_materials
from bidaku.analysis.report.methods.procedure import procedure
from bidaku.study import load_study
from tests.support.reviews import designed

GROUPS = "{group: [control, a, b]}"
FOILS = "{kind: items, where: {type: foil}, same: set}"
ITEMS = """{rows: [{form: [pa.ti, ku.mo], list: a}, {form: [le.su, bi.do], list: b},
    {form: [fe.na, go.vi], list: control}]}"""


def test_a_list_for_each_group_is_told_once():
    learn = "{name: learn, task: listen, items: {where: {list: {by: group}}}}"
    said = procedure(designed(learn, items=ITEMS, factors=GROUPS))
    assert "All were items with list as in the participant’s group condition (e.g., /" in said
    assert "“a”" not in said


def test_a_skipped_phase_is_told_in_its_place_with_its_groups_named_once():
    learn = "{name: learn, task: listen, skip: {by: group, control: yes, otherwise: no}}"
    said = procedure(designed(learn, "{name: test, task: yes-no}", items=ITEMS, factors=GROUPS))
    assert said.count("“b”") == said.count("“learn” phase (in the conditions “a” and “b”), ") == 1
    assert said.index("“learn”") < said.index("“test”")


def test_the_size_of_each_set_and_the_rests_are_told():
    sets = "{where: {list: a}, count: 2, plus: {where: {list: b}, count: 1}}"
    rest = "{name: rest, task: page, text: Rest., every: 2}"
    said = procedure(designed(f"{{name: test, task: yes-no, items: {sets}}}", rest, items=ITEMS))
    assert re.search(
        r"2 trials of items with list “a” \(e.g., /(pa.ti|ku.mo)/\) and 1 trial of items with "
        r"list “b” \(e.g., /(le.su|bi.do)/\)",
        said,
    )
    assert "There was a rest after every 2 trials." in said


def test_instructions_are_quoted_without_their_markup_and_a_long_page_is_not():
    pages = (
        '{name: a, task: page, text: "# Hello\\n\\nSay **“pa”** & <b> <!-- note -->"}',
        f"{{name: b, task: page, text: {'word ' * 100}}}",
    )
    said = procedure(designed(*pages))
    assert "The instructions were “Hello. Say ‘pa’ & <b>”. A page of instructions came" in said


def test_a_crossed_list_is_counted_and_told_kind_by_kind():
    said = design_and_materials(load_study("linzen2014-control"))
    assert "the 192 combinations of 16 values of “pair” (attested non-identical: ʃ-dʒ, " in said
    assert "unattested identical: k-k, s-s, dʒ-dʒ, m-m;" in said


def test_an_example_is_spelt_as_it_was_shown():
    said = procedure(load_study("finite-state-grammar"))
    assert re.search("of grammatical items .e.g., “[TPVXS]+”. and ungrammatical items", said)


def test_listed_foils_and_each_groups_own_stream_are_told():
    rows = """{rows: [{form: [pa.ti, ku.mo, su.ne], type: target, set: a},
        {form: [le.su, bi.do, ga.vu], type: target, set: b}, {form: ti.ku, type: foil, set: a},
        {form: su.bi, type: foil, set: b}]}"""
    own = "where: {type: target, set: {by: set}}"
    phases = (
        f"{{name: learn, task: listen, items: {{stream: 30, {own}}}}}",
        f"{{name: test, task: choice, items: {{{own}, foils: {FOILS}}}}}",
    )
    said = procedure(designed(*phases, items=rows, factors="{set: [a, b]}"))
    assert said.count("“target” items with set as in the participant’s set condition") == 2
    assert "offered beside “foil” items, with the same “set”" in said
    assert re.search(r"The stream was about \d+ s long", said)
