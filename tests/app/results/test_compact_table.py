from bidaku.analysis.exclusions import Inclusion
from bidaku.analysis.figures.overview import overview
from bidaku.app import studies
from bidaku.app.building.launch import launch
from bidaku.app.results import stored_rows
from bidaku.app.results.datasets import trial_table
from tests.support.studies import finish, join, tiny


def test_a_compact_table_gives_the_same_figures_however_it_was_read(lab, monkeypatch):
    phases = "{name: hear, task: listen, items: {sentences: 2}}"
    launched = launch(lab, tiny(phases, "{name: cut, task: boundaries, items: {sentences: 3}}"))
    for _ in range(3):
        finish(lab, join(lab, launched))
    with lab.database.read() as connection:
        selection = studies.selection_of(connection, launched, ())
    whole = trial_table(lab, selection, Inclusion())
    monkeypatch.setattr(stored_rows, "_ANSWERS_PER_QUERY", 1)
    compact = trial_table(lab, selection, Inclusion(), compact=True)
    assert set(compact.frame["phase"]) == {"cut"}
    (expected,), (drawn,) = overview(whole), overview(compact)
    assert drawn.labels == expected.labels
    assert drawn.numbers.to_csv() == expected.numbers.to_csv()
