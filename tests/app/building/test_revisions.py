"""A correction must not cost the participants."""

import pytest

from bidaku.analysis.exclusions import Inclusion
from bidaku.analysis.report import report
from bidaku.app import studies
from bidaku.app.building.launch import launch
from bidaku.app.participants import pools
from bidaku.app.participants.enrolment import TurnedAway
from bidaku.app.participants.recruiters import Identity
from bidaku.app.participants.screens import screen
from bidaku.app.results.datasets import dataset
from bidaku.app.results.history import when_declared
from bidaku.errors import UserError
from tests.support.dashboard import contents
from tests.support.pages import on_sqlite
from tests.support.studies import exported, finish, join, open_trials, run_of, tiny

LONGER = "{name: segment, task: boundaries, items: {sentences: 5}}"
ANALYSIS = "[{name: main, phase: segment, formula: correct ~ group + (1 | participant)}]"


def prompted(prompt):
    return tiny(f"{{name: segment, task: boundaries, items: {{sentences: 3}}, prompt: {prompt}}}")


def ending_of(lab, token):
    with lab.database.read() as connection:
        return screen(connection, token)["ending"]


def declared(lab, launched, *versions):
    with lab.database.read() as connection:
        return when_declared(connection, studies.selection_of(connection, launched, versions))


def test_correcting_a_typo_leaves_a_full_study_full_and_its_report_whole(lab):
    first = launch(lab, tiny(debrief="Thnak you.", participants_per_cell=1))
    early, under_way = finish(lab, join(lab, first)), join(lab, first)

    revised = launch(lab, tiny(debrief="Thank you.", participants_per_cell=1))

    assert (revised.version, revised.revision) == (1, 2)
    with pytest.raises(TurnedAway, match="full"):
        join(lab, revised)
    raised = launch(lab, tiny(debrief="Thank you.", participants_per_cell=2))
    tokens = early, finish(lab, under_way), finish(lab, join(lab, raised))
    assert ["Thank" in ending_of(lab, token)["debrief"] for token in tokens] == [False, False, True]
    assert [row["revision"] for row in exported(lab, raised, "participants.csv")] == list("112")
    assert {row["revision"] for row in exported(lab, raised)} == {"1", "2"}
    made = report(dataset(lab, raised, Inclusion()))
    assert made.sample.human == 3
    assert made.methods["Changes during data collection"].partition(", ")[2] == (
        "after 2 people had started, the wording of version 1 was revised (revision 2): in "
        "debrief, “Thnak” became “Thank”. Of those analysed, 2 had revision 1, 1 had revision 2."
    )
    back = launch(lab, tiny(debrief="Thnak you.", participants_per_cell=2))
    assert (back.version, back.revision) == (1, 3)


def test_an_option_whose_text_is_corrected_stays_one_answer(lab):
    def asking(first, second):
        question = f"{{name: ears, ask: On?, options: [{first}, {second}]}}"
        exclude = f"[{{reason: No headphones, question: ears, unless: {first}}}]"
        return launch(
            lab, tiny(f"{{name: a, task: form, questions: [{question}]}}", exclude=exclude)
        )

    for options in [("Headphnes", "Speekers"), ("Headphones", "Speakers")]:
        launched = asking(*options)
        for option in options:
            finish(lab, join(lab, launched), lambda trial, option=option: {"ears": option})

    assert [x["ears"] for x in exported(lab, launched, "participants.csv")] == [*options] * 2
    assert "Headphnes" in exported(lab, launched)[1]["response"]
    assert list(dataset(lab, launched, Inclusion()).runs["reason"]) == ["", "No headphones"] * 2


def test_plans_drawn_ahead_get_the_new_wording_and_the_same_trials(lab):
    untouched = launch(lab, prompted("Mrak").renamed("untouched"))
    first = launch(lab, prompted("Mrak"))
    pools.top_up(lab, first)
    under_way = join(lab, first)

    revised = launch(lab, prompted("Mark"))
    # The maintenance process may still hold the study as it was.
    pools.top_up(lab, first)

    assert {trial.display["prompt"] for trial in open_trials(lab, under_way)} == {"Mrak"}
    join(lab, untouched)
    for _ in range(4):
        trials, twins = (open_trials(lab, join(lab, each)) for each in (revised, untouched))
        assert {trial.display["prompt"] for trial in trials} == {"Mark"}
        assert [trial.stimulus for trial in trials] == [trial.stimulus for trial in twins]


def test_consent_to_an_earlier_wording_is_asked_for_again(lab, launched):
    revised = launch(lab, tiny(title="Another title"))
    for stale in ({"launched": launched}, {"launched": revised, "consented_to": (1, 1)}):
        with pytest.raises(TurnedAway, match="changed"):
            join(lab, **stale)


@on_sqlite
@pytest.mark.parametrize("kind", ["simulated", "preview"])
def test_a_pilot_or_a_preview_goes_on_in_the_new_wording(lab, kind):
    first = launch(lab, prompted("Mrak"))
    launch(lab, prompted("Mark"))

    token = join(lab, first, kind)

    assert run_of(lab, token).revision == 2
    assert open_trials(lab, token)[-1].display["prompt"] == "Mark"


@on_sqlite
def test_a_correction_before_anybody_came_is_not_in_the_methods(lab, launched):
    revised = launch(lab, tiny(title="Another title"))
    finish(lab, join(lab, revised))
    assert dataset(lab, revised, Inclusion()).history == ""


def test_a_draft_keeps_its_pilot_and_first_revision_when_it_is_reworded(lab):
    draft = launch(lab, prompted("Mrak"), state=None)
    finish(lab, join(lab, draft, "simulated"))
    opened = launch(lab, prompted("Mark"))
    assert (opened.state, opened.revision, len(contents(lab)["runs"])) == ("open", 1, 1)


def test_returning_to_a_design_resumes_its_version(lab, launched):
    finish(lab, join(lab, launched))
    finish(lab, join(lab, launch(lab, tiny(LONGER))))
    plans = []

    resumed = launch(lab, tiny(debrief="Bye."), approve=plans.append)

    assert (resumed.version, resumed.revision, plans[0].left_behind) == (1, 2, 1)
    assert "design of version 1, which is resumed" in str(plans[0])
    assert run_of(lab, finish(lab, join(lab, resumed))).version == 1
    assert dataset(lab, resumed, Inclusion()).table.sample.human == 2
    assert launch(lab, tiny(seed=5)).version == 3


@on_sqlite
def test_a_new_version_can_be_chosen_for_a_change_of_wording(lab, launched):
    assert launch(lab, tiny(debrief="Bye."), new_version=True).version == 2
    assert launch(lab, tiny(debrief="Goodbye.")).version == 2
    assert launch(lab, tiny()).version == 1


def test_somebody_who_starts_during_a_launch_is_not_left_behind_unasked(lab, launched):
    with pytest.raises(UserError, match="would leave them behind"):
        launch(lab, tiny(LONGER), approve=lambda plan: join(lab, launched))
    assert len(contents(lab)["versions"]) == 1


def test_versions_are_pooled_and_the_methods_say_how_they_differ(lab, launched):
    finish(lab, join(lab, launched))
    second = launch(lab, tiny(LONGER))
    for _ in range(2):
        finish(lab, join(lab, second))

    pooled = dataset(lab, second, Inclusion(versions="all"))

    assert pooled.table.sample.human == 3
    assert "versions 1 and 2, pooled: 1 took version 1, 2 took version 2." in pooled.history
    assert "differs from version 1 in phases.segment.items.sentences" in pooled.history
    with pytest.raises(UserError, match=r"no version 3\. It has versions 1 and 2"):
        dataset(lab, second, Inclusion(versions=[3]))


def test_analyses_are_as_old_as_their_first_declaration(lab):
    first = launch(lab, tiny(analyses=ANALYSIS))
    join(lab, first)
    second = launch(lab, tiny(LONGER, analyses=ANALYSIS, debrief="Bye."))
    assert declared(lab, second).endswith("before anybody had started the study.")

    third = launch(lab, tiny(seed=2, analyses=ANALYSIS.replace("main", "new")))
    assert declared(lab, third).endswith("started version 3, and after 1 had started another.")
    assert declared(lab, third, 1, 3).endswith("after 1 had started the study.")


@on_sqlite
@pytest.mark.parametrize("change", [{}, {"seed": 3}, {"debrief": "Bye."}], ids=str)
def test_a_run_keeps_its_completion_link_when_its_recruiter_is_removed(lab, change):
    first = launch(lab, tiny(recruitment="{prolific: {completed: WRONG}}"))
    token = join(lab, first, identity=Identity("prolific", "someone"))
    launch(lab, tiny(recruitment="{prolific: {completed: RIGHT}}"))
    for contact in ("a@example.org", "b@example.org"):
        launch(lab, tiny(contact=contact, **change))

    assert ending_of(lab, finish(lab, token))["completion_link"]["url"].endswith("cc=RIGHT")


@on_sqlite
def test_a_study_may_have_a_column_with_the_name_of_a_newer_one_of_ours(lab):
    form = "{name: a, task: form, questions: [{name: browser, ask: Which, required: yes}]}"
    launched = launch(lab, tiny(form, factors="{revision: [much]}"))
    finish(lab, join(lab, launched))
    [row] = exported(lab, launched, "participants.csv")
    assert [row[name] for name in ("revision", "run_revision", "browser", "run_browser")] == [
        *("much", "1", "English", "")
    ]
