"""A corrected key reaches everybody who has taken the study, and costs none of them."""

import pytest
from sqlalchemy import select, update

from bidaku.analysis.exclusions import Inclusion
from bidaku.analysis.report import report
from bidaku.app import studies
from bidaku.app.building import launch as launching
from bidaku.app.building.launch import launch
from bidaku.app.participants import pools
from bidaku.app.participants.phase_means import stored_means
from bidaku.app.results.basis import basis_of
from bidaku.app.results.datasets import dataset
from bidaku.app.storage.schema import variants
from tests.support.pages import on_sqlite
from tests.support.studies import exported, finish, join, open_trials, save, study_of

WRONG = "form,legal,kind\nbli.ka,yes,a\nble.ti,yes,b\nbne.ti,no,a\nlbo.pa,yes,b\nnbu.ka,no,a\n"
RIGHT = WRONG.replace("lbo.pa,yes", "lbo.pa,no")
JUDGE = "task: yes-no, key: legal"


def listed(words, judge=JUDGE):
    text = "title: Onsets\nparticipants_per_cell: 9\nitems: words.csv\n"
    text += f"phases: [{{name: test, {judge}}}]"
    return study_of(text, assets={"words.csv": words.encode()})


def knows(trial):
    return "yes" if trial.stimulus.startswith("bl") else "no"


def cells(lab, launched, stimulus, *columns):
    rows = (row for row in exported(lab, launched) if row["stimulus"] == stimulus)
    return [tuple(row[column] for column in columns) for row in rows]


def chart_basis(lab, launched):
    with lab.database.read() as connection:
        return basis_of(connection, studies.selection_of(connection, launched), "charts", {})


def test_those_before_during_and_after_it_are_all_scored_by_the_corrected_key(lab):
    first = launch(lab, listed(WRONG))
    pools.top_up(lab, first)
    finish(lab, join(lab, first), knows)
    finish(lab, join(lab, first), lambda trial: "yes")
    under_way, basis = join(lab, first), chart_basis(lab, first)

    corrected = launch(lab, listed(RIGHT))
    finish(lab, under_way, knows)
    finish(lab, join(lab, corrected), knows)

    assert (corrected.version, corrected.revision) == (1, 2)
    assert cells(lab, corrected, "lbo.pa", "response", "legal", "correct") == [
        *[("no", "no", "1"), ("yes", "no", "0")],
        *[("no", "no", "1")] * 2,
    ]
    with lab.database.read() as connection:
        for_bonuses = stored_means(connection, [corrected.version_id], "test", "correct")
    assert [mean for _, mean in sorted(for_bonuses.items())] == [1, 0.4, 1, 1]
    assert chart_basis(lab, corrected) != basis
    methods = report(dataset(lab, corrected, Inclusion())).methods
    assert (
        "after 3 people had started, the items of version 1 were corrected (revision 2): in test, "
        "legal of “lbo.pa” was “yes” and is “no”. Nobody's trials changed"
    ) in methods["Changes during data collection"]
    assert launch(lab, listed(RIGHT)).revision == 2


@on_sqlite
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (JUDGE + ", order: {max_run: {legal: 2}}",) * 2,
        ("task: yes-no", JUDGE),
        (JUDGE + ", prompt: Wrod", JUDGE + ", prompt: Word"),
        (JUDGE + ", time_limit_s: 5",) * 2,
    ],
)
def test_an_order_by_the_key_a_forgotten_key_or_a_rewording_is_no_obstacle(lab, before, after):
    first = launch(lab, listed(WRONG, before))
    for _ in range(4):
        finish(lab, join(lab, first), knows)
    seen = [row["stimulus"] for row in exported(lab, first)]

    rows = exported(lab, launch(lab, listed(RIGHT, after)))

    assert [row["stimulus"] for row in rows] == seen
    assert {(row["version"], row["correct"]) for row in rows} == {("1", "1")}


@on_sqlite
def test_a_typed_answer_gets_all_its_scores_afresh_and_a_late_one_stays_wrong(lab):
    typed = "task: typed, key: kind, time_limit_s: 9"
    first = launch(lab, listed(WRONG, typed))
    finish(lab, join(lab, first), lambda trial: "ba")
    late = join(lab, first)
    for trial in open_trials(lab, late):
        save(lab, late, trial.number, {"timed_out": True, "draft": "ba"})

    corrected = launch(lab, listed(WRONG.replace("yes,b\nnbu", "yes,ba\nnbu"), typed))

    assert cells(lab, corrected, "lbo.pa", "response", "correct", "edit_distance", "timed_out") == [
        ("ba", "1", "0", "0"),
        ("ba", "0", "", "1"),
    ]


@on_sqlite
def test_labels_can_be_corrected_and_added_where_there_is_feedback(lab):
    first = launch(lab, listed(RIGHT, judge := JUDGE + ", feedback: yes"))
    finish(lab, join(lab, first), knows)
    head, *rows = RIGHT.replace("bli.ka,yes,a", "bli.ka,yes,b").splitlines()
    more = "\n".join([f"{head},frequency", *(f"{row},{n}" for n, row in enumerate(rows, 1))])

    corrected = launch(lab, listed(more, judge))

    assert cells(lab, corrected, "bli.ka", "version", "kind", "frequency") == [("1", "b", "1")]


@on_sqlite
@pytest.mark.parametrize(
    ("words", "judge"),
    [
        (RIGHT, JUDGE + ", feedback: yes"),
        (RIGHT, JUDGE + ", rule: {at_least: {correct: 0.5}, otherwise: flag}"),
        (RIGHT, JUDGE + ", show: legal"),
        (RIGHT, JUDGE + ", items: {where: {legal: yes}}"),
        (RIGHT.replace("nbu.ka", "nbu.ki"), JUDGE),
        (RIGHT + "bla.ka,yes,a\n", JUDGE),
    ],
)
def test_whatever_changes_what_people_get_is_still_a_new_version(lab, words, judge):
    first = launch(lab, listed(WRONG, judge))
    finish(lab, join(lab, first), knows)
    stored = cells(lab, first, "lbo.pa", "legal", "correct")

    changed = launch(lab, listed(words, judge))

    assert changed.version == 2
    assert cells(lab, changed, "lbo.pa", "legal", "correct") == stored == [("yes", "0")]


@on_sqlite
def test_a_choice_whose_key_was_the_wrong_option_is_corrected_in_either_order(lab):
    rows = [f"b{v}.ta,p{v}.ta,p{v}.ta" for v in "aiueo"]
    right = "\n".join(["a,b,right", *rows])
    choice = "task: choice, options: [a, b], key: right, items: {count: 4}"
    first = launch(lab, listed(right.replace("pa.ta,pa.ta", "pa.ta,ba.ta"), choice))
    for _ in range(6):
        finish(lab, join(lab, first), lambda trial: 1 + (trial.options[1] > trial.options[0]))
    before = exported(lab, first)

    after = exported(lab, launch(lab, listed(right, choice)))

    assert {row["correct"] for row in before} == {"0", "1"}
    assert {(row["version"], row["correct"]) for row in after} == {("1", "1")}
    assert [row["stimulus"] for row in after] == [row["stimulus"] for row in before]


@on_sqlite
@pytest.mark.parametrize("rule", ["heard", "unheard"])
def test_a_label_by_which_a_later_phase_chooses_its_items_is_part_of_the_design(lab, rule):
    def study(stem):
        lists = {"words.csv": f"form,stem\nlo.lo,{stem}\n", "new.csv": "form,stem\nba,a\nbi,b\n"}
        text = f"""
            title: Stems
            participants_per_cell: 9
            items: words.csv
            phases:
              - {{name: learn, task: listen}}
              - {{name: test, task: yes-no, items: {{from: new.csv, count: 1, {rule}: stem}}}}
            """
        return study_of(text, assets={name: each.encode() for name, each in lists.items()})

    finish(lab, join(lab, launch(lab, study("a"))))
    assert launch(lab, study("b")).version == 2


@on_sqlite
def test_an_answer_that_comes_while_the_correction_is_prepared_is_scored_again(lab, monkeypatch):
    token = join(lab, launch(lab, listed(WRONG)))
    prepared = launching._prepared_rescoring

    def prepare_and_answer(*arguments):
        rescoring = prepared(*arguments)
        finish(lab, token, knows)
        return rescoring

    monkeypatch.setattr(launching, "_prepared_rescoring", prepare_and_answer)
    assert cells(lab, launch(lab, listed(RIGHT)), "lbo.pa", "correct") == [("1",)]


@on_sqlite
def test_a_version_of_the_first_release_never_starts_to_count_spaces(lab):
    words, typed = "form,said\nka.ki to,kaki to\nbi.da,bida\n", "task: typed, key: said"
    first = launch(lab, listed(words, typed))
    with lab.database.write() as connection:
        stored = connection.scalar(select(variants.c.materials))
        assert stored.pop("spaces_count")
        connection.execute(update(variants).values(materials=stored))
    finish(lab, join(lab, first), lambda trial: "ka kito")
    corrected = launch(lab, listed(words.replace("bida", "beda"), typed))
    finish(lab, join(lab, corrected), lambda trial: "ka kito")

    assert cells(lab, corrected, "ka.ki to", "version", "correct") == [("1", "1")] * 2


@on_sqlite
def test_a_new_version_can_be_asked_for_instead(lab):
    finish(lab, join(lab, launch(lab, listed(WRONG))), knows)
    assert launch(lab, listed(RIGHT), new_version=True).version == 2
