"""Reading a file of trials: one of our exports, or anybody's table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

from bidaku.analysis.exclusions import (
    PASSED_ON,
    RUN_COLUMNS,
    Dataset,
    Inclusion,
    counted,
    deciding_columns,
    runs_in,
    with_exclusions,
    with_reasons,
)
from bidaku.analysis.layout import ONLY_IN_EXPORTS, Layout, check_tasks, converted, foreign_results
from bidaku.analysis.platforms import PlatformResults
from bidaku.analysis.platforms.files import HEAD_BYTES, signature
from bidaku.analysis.task_traits import task_traits
from bidaku.analysis.trial_table import BOOKKEEPING, NEEDED, TrialTable, steady_columns
from bidaku.errors import UserError
from bidaku.language.scores import score
from bidaku.notes import collecting, note
from bidaku.study import Study
from bidaku.study.export.columns import ExportColumns
from bidaku.study.plans.column_names import EXCLUDED_BY
from bidaku.study.settings.exclusions import Exclusion
from bidaku.study.settings.links import CHAIN_COLUMNS, PAIR_COLUMNS
from bidaku.study.settings.sittings import SITTING_COLUMNS
from bidaku.study.versions import select_versions
from bidaku.tables import column_name, read_table
from bidaku.tasks.item_phase import ItemPhase


def read_dataset(
    path: str | Path,
    layout: Layout | None = None,
    inclusion: Inclusion | None = None,
    study: Study | None = None,
) -> Dataset:
    """Read trials from an export, another platform's results, or any table.

    Beside an export's `trials.csv`, `participants.csv` tells who was flagged or never answered.

    Parameters
    ----------
    path : str or Path
        A file, a folder or a zip.
    layout : Layout, optional
        What the columns mean, if bidaku did not write them.
    inclusion : Inclusion, optional
        Whose runs count.
    study : Study, optional
        It names the factors and orders their levels, and has the analyses to report.

    Returns
    -------
    Dataset
        For `report`, `glmm` and `fit`. Its `notes` say how the file was read.

    Examples
    --------
    >>> with open("theirs.csv", "w") as file:
    ...     print("id,hit", "p1,1", "p1,0", "p2,1", sep="\\n", file=file)
    >>> layout = bidaku.Layout({"participant": "id", "correct": "hit"}, task="choice")
    >>> len(bidaku.read_dataset("theirs.csv", layout).to_frame())
    3
    """
    path, layout, inclusion = Path(path), layout or Layout(), inclusion or Inclusion()
    path = export_in(path) or path
    declared = ExportColumns.of([study]) if study else None
    levels = declared.levels if declared else {}
    named = list(layout.factors) or (list(levels) if declared else None)
    factors = list(dict.fromkeys(map(layout.ours, named or ())))
    with _keeping_notes(path) as said:
        results, is_export = _read(path, layout, study, factors)
        if is_export:
            frame, notes = results.frame, list[str]()
            check_tasks(results, task_traits(study))
            factors, properties = _factors_and_properties(path, frame, named)
        else:
            frame, properties, notes = converted(results, layout, study, factors)
    if taken := next((name for name in factors if name in NEEDED), None):
        raise UserError(f"`{taken}` cannot also be a factor. Name the column of the conditions.")
    names = [*levels, *declared.properties] if declared else []
    spelt = {name: name for name in frame.columns} | {column_name(name): name for name in names}
    table = TrialTable.from_rows(
        [spelt[name] for name in frame.columns],
        zip(*(column.tolist() for _, column in frame.items()), strict=True),
        [spelt.get(name, name) for name in factors],
        [spelt[name] for name in properties],
        levels,
        lambda index: results.place(frame.index[index]),
        task_traits(study),
    )
    table = replace(table, places=frame.index, structure=_with_fixed_options(table, study))
    table = table if is_export else _with_segmentation_scores(table)
    runs = runs_in(table, () if is_export else ["participant", "simulated"])
    inclusion = inclusion.for_study(study)
    if is_export:
        runs, answers, notes = _with_participants(path, runs)
    else:
        questions = [column_name(rule.question) for rule in inclusion.exclusions.values()]
        asked = frame[frame.columns.intersection(questions)]
        answers = asked.mask(asked == "").groupby(frame["participant"]).first()
    runs = _as_exported(with_exclusions(runs, table, inclusion, answers))
    unapplied = [rule for name, rule in inclusion.exclusions.items() if name not in runs]
    if is_export and answers is not None and EXCLUDED_BY in answers and (unapplied or not study):
        runs[EXCLUDED_BY] = runs["participant"].map(answers[EXCLUDED_BY])
        inclusion = inclusion.as_recorded(runs[EXCLUDED_BY])
    else:
        notes += map(_not_applied, unapplied)
    inclusion = _with_version(path, runs, inclusion)
    runs = with_reasons(runs, inclusion)
    return Dataset(
        counted(table, runs), runs, inclusion, study, path.name, is_export, (*said, *notes)
    )


def _with_fixed_options(table: TrialTable, study: Study | None) -> pd.DataFrame:
    """Return its `structure`, with the options, and so the chance level, that no cell lists."""
    offered: dict[str, set[tuple[str, ...]]] = {}
    for phase in study.phases if study else ():
        if isinstance(phase, ItemPhase) and phase.response_kind == "category":
            offered.setdefault(phase.name, set()).add(phase.fixed_options())
    fixed = {name: min(own) for name, own in offered.items() if len(own) == 1 and all(own)}
    stated = table.frame["phase"].astype(object).map(fixed.get)
    return table.structure.assign(options=stated.where(stated.notna(), table.structure["options"]))


def _with_segmentation_scores(table: TrialTable) -> TrialTable:
    """Add the scores that an export would have, and that the table lacks."""
    structure, frame = table.structure, table.frame
    own = structure[structure["is_scored"] & (structure["response_kind"] == "segmentation")]
    scores = pd.DataFrame(map(cache(score), own["answer"], own["key"]), own.index)
    tasks = [table.tasks[name] for name in frame["task"][own.index].unique()]
    lacking = [x for x in scores if x not in frame and any(x in t.score_columns for t in tasks)]
    return replace(table, frame=frame.join(scores[lacking]))


def _not_applied(rule: Exclusion) -> str:
    lacking = f"`{rule.question}`" if rule.question else f"`{rule.measure}` in “{rule.phase}”"
    return f"“{rule.reason}” was not applied: the data lacks {lacking}."


def export_in(folder: Path) -> Path | None:
    """Return the trials file of a folder that `bidaku export` wrote."""
    trials = folder / "trials.csv"
    return trials if trials.is_file() and starts_as_export(trials) else None


def starts_as_export(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = signature(file.read(HEAD_BYTES)).partition("\n")[0]
    return header.startswith("participant,") and set(NEEDED) <= set(header.strip().split(","))


@contextmanager
def _keeping_notes(path: Path) -> Iterator[list[str]]:
    """Pass notes on, and keep for the report those that are about rows and files."""
    kept: list[str] = []
    try:
        with collecting() as said:
            yield kept
    finally:
        for text in said:
            note(text)
    about_columns = f"{path}: the columns used"
    kept += [x.replace(str(path), path.name) for x in said if not x.startswith(about_columns)]


def _read(
    path: Path, layout: Layout, study: Study | None, factors: list[str]
) -> tuple[PlatformResults, bool]:
    """Return the rows, and whether they are an export's."""
    if layout.converts or not starts_as_export(path):
        results = foreign_results(path, layout, study, factors)
        columns = set(results.given)
        if layout.converts or not path.is_file() or path.suffix.lower() == ".zip":
            if columns >= ONLY_IN_EXPORTS.union(NEEDED):
                # Read as anybody's table, it would lose its exclusions and pool its versions.
                raise UserError(
                    f"{path} is an export, whose columns are known. Name its trials.csv, and leave "
                    "out --column, --task, --recode and --only. To model some of its rows, give "
                    "the analysis a `where`."
                )
            return results, False
        if not (columns >= set(NEEDED) or columns >= ONLY_IN_EXPORTS):
            return results, False
    # An export with a column lost is refused: without `simulated`, models would pass for people.
    text = read_table(path, needs=NEEDED, exported=True)
    frame = pd.DataFrame(text.rows, pd.Index(text.lines, name="line"), text.columns, object)
    return PlatformResults(str(path), frame), True


def _factors_and_properties(
    path: Path, frame: pd.DataFrame, named: list[str] | None
) -> tuple[list[str], list[str]]:
    """Return an export's factors and item properties, found between `rt_ms` and `phase_trial`."""
    columns = list(frame.columns)
    start = columns.index("rt_ms") if "rt_ms" in columns else 0
    stop = columns.index("phase_trial") if "phase_trial" in columns else len(columns)
    described = [name for name in columns[start:stop] if name not in BOOKKEEPING]
    if named is None:
        others = {*BOOKKEEPING, *_link_columns(columns)}
        factors = steady_columns(frame, [name for name in columns[:stop] if name not in others])
        # A factor that was overlooked would silently pool its conditions.
        if start > stop or not set(factors) <= set(described):
            raise UserError(
                f"{path}: the columns are not in an export's order, so it is not clear which are "
                "factors. Name them with --factor."
            )
    else:
        factors = list(dict.fromkeys(map(column_name, named)))
    return factors, [name for name in described if name not in factors]


def _link_columns(columns: Sequence[str]) -> list[str]:
    """Return those of chains, pairs and sittings, which can be steady but are never factors."""
    groups = CHAIN_COLUMNS, PAIR_COLUMNS, SITTING_COLUMNS
    return [name for group in groups if group.keys() <= set(columns) for name in group]


def _with_participants(
    path: Path, runs: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame | None, list[str]]:
    """Return every run, all that `participants.csv` says of each, and any notes."""
    beside = path.with_name("participants.csv")
    if path.name != "trials.csv" or not beside.is_file():
        return (
            runs,
            None,
            [
                "The export's participants.csv was not beside its trials.csv, so runs that a rule "
                "flagged, previews, and runs with no answers could not be told apart or counted."
            ],
        )
    text = read_table(beside, needs=RUN_COLUMNS, exported=True)
    listed = pd.DataFrame(text.rows, columns=list(text.columns), dtype=object)
    listed = listed.drop_duplicates("participant")
    if absent := set(runs["participant"]) - set(listed["participant"]):
        raise UserError(
            f"{beside} does not list participant {min(absent)}, who is in {path.name}. "
            "Export both files again, or move this one away."
        )
    # Where the two differ, as after an exclusion typed into the trials, the trials have the say.
    deciding = listed[deciding_columns(text.columns)].set_index("participant")
    runs = runs.set_index("participant").combine_first(deciding).reset_index()
    return runs, listed.set_index("participant"), []


def _as_exported(runs: pd.DataFrame) -> pd.DataFrame:
    """Another program may have saved version 1 as `1.0`, or a status in capitals."""
    present = runs.columns.intersection(["version", "status", PASSED_ON])
    return runs.assign(**{x: runs[x].str.lower().str.removesuffix(".0") for x in present})


def _with_version(path: Path, runs: pd.DataFrame, inclusion: Inclusion) -> Inclusion:
    """Choose the version: by default the latest that anybody counts in, since designs differ."""
    written = runs["version"] if "version" in runs else pd.Series([], dtype=object)
    versions = pd.to_numeric(written, errors="coerce").dropna().astype(int)
    if inclusion.versions or versions.empty:
        chosen = select_versions(inclusion.versions, set(versions), str(path))
        return replace(inclusion, versions=chosen)
    usable = versions[with_reasons(runs, inclusion)["reason"] == ""]
    return replace(inclusion, versions=(int((usable if usable.size else versions).max()),))
