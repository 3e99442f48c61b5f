"""A user's choice of a table's rows and columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

import pandas as pd

from bidaku.analysis.platforms.results import PlatformResults, find_column, is_missing
from bidaku.errors import UserError
from bidaku.language.english import abridged
from bidaku.notes import note
from bidaku.options import suggest
from bidaku.tables import column_name, missing_values
from bidaku.tasks.trial import flattened


@dataclass(frozen=True)
class RowSelection:
    """Which rows and columns to take. A column may be named as the file has it, or as we do."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """For each of our names, the file's: `{"participant": "subject"}`; or several, with commas."""
    recode: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each column, values and their replacements: `{"y": {"1": "yes", "0": "no"}}`."""
    only: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Keep the rows that have these values. With `!` after the column's name, keep the others."""
    stack: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Columns that are each a trial, by their `condition` or under "": `{"old": ["q1_*"]}`."""
    sessions: bool = False
    """Whether files with the same ID are sessions of one participant."""
    sheet: str | None = None

    def theirs(self, name: str) -> str:
        """Return the file's name for a column that is named either way."""
        sources = {column_name(ours): column_name(x) for ours, x in self.columns.items()}
        return sources.get(column_name(name), column_name(name))

    @property
    def filtered(self) -> list[str]:
        """The columns by which rows are chosen."""
        return [self.theirs(name.removesuffix("!")) for name in self.only]

    @property
    def required(self) -> list[str]:
        """Those of them that must have a value."""
        return [self.theirs(name) for name in self.only if not name.endswith("!")]


def stacked(results: PlatformResults, stack: Mapping[str, Sequence[str]]) -> PlatformResults:
    """Make a row of each of a person's columns: its name is `item`, and its value `response`."""
    conditions: dict[str, str] = {}
    for condition, patterns in stack.items():
        for pattern in patterns:
            found = [x for x in results.columns if fnmatchcase(x, column_name(pattern))]
            for name in found or [results.column(pattern)]:
                if conditions.setdefault(name, condition) != condition:
                    raise UserError(f"{results.path}: --stack gives `{name}` two conditions.")
    items = [name for name in results.columns if name in conditions]
    wide = results.frame.drop(columns=items)
    added = {
        "item": items * len(wide),
        "response": results.frame[items].to_numpy().ravel().tolist(),
    }
    if any(stack):
        added["condition"] = [conditions[name] for name in items] * len(wide)
    if taken := next((name for name in added if name in wide and wide[name].any()), None):
        note(f"{results.path}: --stack makes `{taken}`, so the file's own is `{taken}_1`.")
    wide = wide.rename(columns={name: f"{name}_1" for name in added})
    index = pd.Index(
        [f"{x}, column {name}" for x in wide.index for name in items], name=wide.index.name
    )
    long = pd.DataFrame(wide.to_numpy().repeat(len(items), axis=0), index, wide.columns, object)
    note(f"{results.path}: {len(items):,} columns were stacked as trials: {abridged(items)}.")
    return results.holding(pd.concat([long, pd.DataFrame(added, index, dtype=object)], axis=1))


def _with_joined(results: PlatformResults, theirs: str) -> PlatformResults:
    """Make one column of `left,right`, whose cells list the values that are not missing."""
    if "," not in theirs or find_column(theirs, results.columns):
        return results
    parts = (results.frame[results.column(name)] for name in theirs.split(","))
    rows = zip(*(part.mask(is_missing(part), "").tolist() for part in parts), strict=True)
    cells = pd.Series([flattened(filter(None, row)) for row in rows], results.frame.index, object)
    return results.holding(results.frame.assign(**{column_name(theirs): cells}))


def renamed(results: PlatformResults, columns: Mapping[str, str]) -> PlatformResults:
    for ours, theirs in columns.items():
        results = _with_joined(results, theirs)
        if not find_column(theirs, results.columns):
            raise UserError(
                f"{results.path} has no column named `{column_name(theirs)}` to take as `{ours}`. "
                + results.hint(theirs)
            )
    sources = {column_name(ours): results.column(theirs) for ours, theirs in columns.items()}
    frame = results.frame.assign(**{ours: results.frame[x] for ours, x in sources.items()})
    moved = {ours: theirs for ours, theirs in sources.items() if ours != theirs}
    return replace(results, frame=frame, sources={**results.sources, **moved})


def filtered(results: PlatformResults, only: Mapping[str, Sequence[str]]) -> PlatformResults:
    frame = results.frame
    keep = pd.Series(True, frame.index)
    for name, values in only.items():
        column = frame[results.column(name.removesuffix("!"))]
        matches = _matches(column, values)
        # A mistyped value would take a whole condition out of the analysis.
        if absent := [value for value in values if value not in matches.values()]:
            has = [each or "(blank)" for each in column.unique()[:30]]
            raise UserError(
                f"{results.path}: `{column.name}` is never {absent[0] or 'blank'}. "
                f"{suggest(absent[0], has):.300}"
            )
        keep &= column.isin(matches) != name.endswith("!")
    if only and not keep.any():
        raise UserError(f"{results.path}: no row meets all of the conditions on {abridged(only)}.")
    return results.holding(frame[keep]) if only else results


def recoded(results: PlatformResults, recode: Mapping[str, Mapping[str, str]]) -> PlatformResults:
    frame, notes = results.frame.copy(deep=False), []
    for name, replacements in recode.items():
        theirs = results.column(name)
        ours = [new for new, old in results.sources.items() if old == theirs]
        ours = [] if theirs in results.sources else ours
        for each in [*ours, theirs]:
            column = frame[each]
            matches = _matches(column, replacements)
            distinct = column.unique()
            if len(column) and not matches:
                raise UserError(
                    f"{results.path}: `{each}` is never {' or '.join(replacements)}. "
                    f"It has: {', '.join(distinct[:8]):.200}."
                )
            left = sorted(set(distinct) - set(matches) - missing_values(distinct))
            if left and each in (ours or [theirs]):
                notes.append(f"In {each}, these were not recoded: {', '.join(left):.200}.")
            # Beside the new labels, `null` would no longer look like a missing value.
            new = {x: x for x in distinct} | dict.fromkeys(missing_values(distinct), "")
            new |= {value: replacements[match] for value, match in matches.items()}
            frame[each] = column.map(new).astype(object)
    return replace(results, frame=frame, notes=(*results.notes, *notes))


def _matches(column: pd.Series, wanted: Iterable[str]) -> dict[str, str]:
    """Map the column's values to the wanted ones that they equal. -1 is also `-1.0` and `−1`."""
    listing = set(wanted)
    found = {}
    for value in column.unique():
        plain = value.replace("−", "-")
        whole = (
            plain[:-2] if plain[-2:] in (".0", ",0") and plain[:-2].lstrip("-").isdigit() else plain
        )
        if (match := value if value in listing else whole) in listing:
            found[value] = match
    return found
