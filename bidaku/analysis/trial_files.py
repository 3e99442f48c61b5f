"""Reading a file of trials: one of our exports, or anybody's table."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from bidaku.analysis.exclusions import RUN_COLUMNS, Dataset, Inclusion, counted, with_reasons
from bidaku.analysis.layout import ONLY_IN_EXPORTS, Layout, check_tasks, converted
from bidaku.analysis.trials import BOOKKEEPING, NEEDED, TrialTable, steady_columns
from bidaku.errors import UserError
from bidaku.study import Study
from bidaku.study.columns import Columns
from bidaku.study.versions import select_versions
from bidaku.tables import Table, column_name, read_table


def read_dataset(
    path: str | Path,
    layout: Layout | None = None,
    inclusion: Inclusion | None = None,
    study: Study | None = None,
) -> Dataset:
    """Read a table of trials. `study` names its factors and orders their levels.

    Beside an export's `trials.csv`, `participants.csv` tells who was flagged or never answered.
    """
    path, layout, inclusion = Path(path), layout or Layout(), inclusion or Inclusion()
    declared = Columns.of([study]) if study else None
    levels = declared.levels if declared else {}
    named = list(layout.factors) or (list(levels) if declared else None)
    text = _export(path, layout)
    notes: list[str] = []
    if text is None:
        factors = list(dict.fromkeys(map(layout.ours, named or ())))
        frame, properties, notes = converted(path, layout, study, factors)
    else:
        frame = pd.DataFrame(text.rows, list(text.lines), list(text.columns), object)
        check_tasks(path, frame)
        factors, properties = _described(path, frame, named)
    if taken := next((name for name in factors if name in NEEDED), None):
        raise UserError(f"`{taken}` cannot also be a factor. Name the column of the conditions.")
    names = [*levels, *declared.properties] if declared else []
    spelt = {name: name for name in frame.columns} | {column_name(name): name for name in names}
    table = TrialTable.from_rows(
        [spelt[name] for name in frame.columns],
        frame.to_numpy().tolist(),
        [spelt.get(name, name) for name in factors],
        [spelt[name] for name in properties],
        levels,
        lambda index: f"{path}:{frame.index[index]}",
    )
    known = ["participant", "simulated"] if text is None else RUN_COLUMNS
    runs = table.frame.drop_duplicates("participant").filter(known).astype(object)
    runs["simulated"] = runs["simulated"].map({True: "1", False: "0"})
    if text is not None:
        runs, notes = _with_participants(path, runs)
    runs = _as_exported(runs)
    inclusion = _with_version(path, runs, inclusion)
    runs = with_reasons(runs, inclusion)
    return Dataset(
        counted(table, runs), runs, inclusion, study, path.name, text is not None, tuple(notes)
    )


def _export(path: Path, layout: Layout) -> Table | None:
    if layout.converts:
        return None
    text = read_table(path, needs=["participant"], exported=True)
    if set(text.columns).issuperset(NEEDED):
        return text
    # An export with a column lost is refused: without `simulated`, models would pass for people.
    return read_table(path, needs=NEEDED) if ONLY_IN_EXPORTS.issubset(text.columns) else None


def _described(
    path: Path, frame: pd.DataFrame, named: list[str] | None
) -> tuple[list[str], list[str]]:
    """An export's factors and item properties, which stand between `rt_ms` and `phase_trial`."""
    columns = list(frame.columns)
    start = columns.index("rt_ms") if "rt_ms" in columns else 0
    stop = columns.index("phase_trial") if "phase_trial" in columns else len(columns)
    described = [name for name in columns[start:stop] if name not in BOOKKEEPING]
    if named is None:
        factors = steady_columns(
            frame, [name for name in columns[:stop] if name not in BOOKKEEPING]
        )
        # A factor that was overlooked would silently pool its conditions.
        if start > stop or not set(factors) <= set(described):
            raise UserError(
                f"{path}: the columns are not in an export's order, so it is not clear which are "
                "factors. Name them with --factor."
            )
    else:
        factors = list(dict.fromkeys(map(column_name, named)))
    return factors, [name for name in described if name not in factors]


def _with_participants(path: Path, runs: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    beside = path.with_name("participants.csv")
    if path.name != "trials.csv" or not beside.is_file():
        return runs, [
            "The export's participants.csv was not beside its trials.csv, so runs that a rule "
            "flagged, previews, and runs with no answers could not be told apart or counted."
        ]
    text = read_table(beside, needs=RUN_COLUMNS, exported=True)
    listed = pd.DataFrame(text.rows, columns=list(text.columns), dtype=object)[list(RUN_COLUMNS)]
    listed = listed.drop_duplicates("participant")
    if absent := set(runs["participant"]) - set(listed["participant"]):
        raise UserError(
            f"{beside} does not list participant {min(absent)}, who is in {path.name}. "
            "Export both files again, or move this one away."
        )
    # Where the two differ, as after an exclusion typed into the trials, the trials have the say.
    return runs.set_index("participant").combine_first(
        listed.set_index("participant")
    ).reset_index(), []


def _as_exported(runs: pd.DataFrame) -> pd.DataFrame:
    """Another program may have saved version 1 as `1.0`, or a status in capitals."""
    present = runs.columns.intersection(["version", "status"])
    return runs.assign(**{x: runs[x].str.lower().str.removesuffix(".0") for x in present})


def _with_version(path: Path, runs: pd.DataFrame, inclusion: Inclusion) -> Inclusion:
    """Versions are different designs, so by default it is the latest that anybody counts in."""
    written = runs["version"] if "version" in runs else pd.Series([], dtype=object)
    versions = pd.to_numeric(written, errors="coerce").dropna().astype(int)
    if inclusion.versions or versions.empty:
        chosen = select_versions(inclusion.versions, set(versions), str(path))
        return replace(inclusion, versions=chosen)
    usable = versions[with_reasons(runs, inclusion)["reason"] == ""]
    return replace(inclusion, versions=(int((usable if usable.size else versions).max()),))
