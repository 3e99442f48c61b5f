"""A study's results so far, as charts of each scored phase."""

from collections.abc import Sequence
from dataclasses import replace

from bidaku.analysis.figures.charts import Chart, file_stem
from bidaku.analysis.figures.phase_views import (
    SHOWING_SCORES,
    Columns,
    is_only_timed,
    linking_unit,
    views,
)
from bidaku.analysis.trial_table import BOOKKEEPING, TrialTable
from bidaku.errors import UserError
from bidaku.language.english import listed
from bidaku.options import look_up
from bidaku.study import Study
from bidaku.study.export.columns import ExportColumns
from bidaku.study.settings.links import CHAIN_RUN_COLUMNS, LABEL, MEANING, PAIR_COLUMNS

_MOST_KINDS = 24
_OF_LINKS = {*CHAIN_RUN_COLUMNS, *PAIR_COLUMNS, LABEL, MEANING}
"""These have charts of their own, and are no kinds of item."""
_WHY_UNDRAWN = {
    "category": "no option is right, and they differ from item to item. Give it a `key`.",
    "text": "none has a score. That takes a `key`.",
    "recording": "none has a score. That takes a `key`, and a transcription.",
    "timed": "only their times matter, and there are none.",
    "other": "they are not right or wrong, yes or no, or numbers.",
}


def overview(table: TrialTable, by: Columns = ()) -> list[Chart]:
    """Return charts in the order of their phases. A phase with no scored answer yet has none.

    Items are grouped `by` those of these columns that a phase has.
    """
    for name in by:
        look_up("item column", name, dict.fromkeys(table.properties))
    scored, unit = table.scored(), linking_unit(table)
    if unit and not by:
        kept = tuple(name for name in table.properties if name not in _OF_LINKS)
        has_bottleneck = "seen" in kept and (scored.frame["seen"] == "no").any()
        scored = replace(
            scored, properties=("seen",) if unit == "chain" and has_bottleneck else kept
        )
    charts: dict[str, Chart] = {}
    for phase in scored.phases:
        attempts = scored.where(scored.frame["phase"] == phase)
        for kind in attempts.structure["response_kind"].unique():
            trials = attempts.first_attempts(kind)
            own = _grouping(trials, by, phase)
            for label, view in () if trials.frame.empty else views(phase, kind, trials, own):
                name, sample = file_stem(label, charts), trials.sample
                title = f"{view.title}: {phase}{sample.warning}"
                repeats = ", first attempts only" if attempts.frame["attempt"].max() > 1 else ""
                caption = f"{sample}{repeats}. {view.caption} {view.gist}"
                about = {"phase": phase * view.is_of_answers, "gist": view.gist}
                charts[name] = Chart(name, title, caption, sample, view.draw, view.numbers, **about)
    return list(charts.values())


def drawn_columns(versions: Sequence[Study]) -> set[str]:
    """Return the columns that the overview and the charts of chains and pairs may read."""
    columns = ExportColumns.of(versions)
    scores = {"timed_out", "detection_ms", "frame_ms", "speech_onset_ms"}
    for phase in (phase for study in versions for phase in study.phases):
        scores.update(() if phase.response_kind in SHOWING_SCORES else phase.score_columns)
    own = *columns.levels, *columns.properties, *_OF_LINKS, *map(columns.name_of, scores)
    unread = {"variant"} if _OF_LINKS.intersection(columns.properties) else {"variant", "version"}
    return {*BOOKKEEPING, *own, *scores} - unread


def _grouping(trials: TrialTable, by: Columns, phase: str) -> Columns:
    own = [name for name in by if (trials.frame[name] != "").any()]
    if own and (count := len(trials.frame[own].drop_duplicates())) > _MOST_KINDS:
        raise UserError(
            f"In “{phase}”, {listed(own)} would make {count:,} groups, and a figure has room for "
            f"{_MOST_KINDS}. Choose columns with fewer values."
        )
    return own


def undrawn_phases(table: TrialTable, charts: Sequence[Chart]) -> dict[str, str]:
    """Return the tests that have answers and no chart of them, each with a sentence on why."""
    scored, undrawn = table.scored(), {}
    for phase in scored.phases:
        own = scored.where(scored.frame["phase"] == phase)
        kind = "timed" if is_only_timed(own) else own.structure["response_kind"].iloc[0]
        is_measured_by_links = kind == "text" and linking_unit(table)
        if not is_measured_by_links and all(chart.phase != phase for chart in charts):
            why = _WHY_UNDRAWN.get(kind, _WHY_UNDRAWN["other"])
            undrawn[phase] = f"“{phase}” has no figure of its answers: {why}"
    return undrawn
