"""Who counts in an analysis, and why the others do not.

This is the one rule for figures, fits, reports and power. Web workers apply it too, so pandas is
loaded only when it is needed.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

from bidaku.study import Study
from bidaku.study.plans.column_names import EXCLUDED_BY
from bidaku.study.settings.exclusions import Exclusion
from bidaku.study.versions import AskedVersions
from bidaku.tables import cell_text, column_name

if TYPE_CHECKING:
    import pandas as pd

    from bidaku.analysis.trial_table import TrialTable

RUN_COLUMNS = ("participant", "simulated", "learner", "version", "excluded", "status", "failed")
"""What decides whether a run counts. All are in an export's `participants.csv`."""
PASSED_ON = "passed_on"
"""It decides too, in a study with chains: a generation is the one run that was passed on."""
OTHER_VERSION = "Another version of the study"
ERASED = "erased"
"""The status of a run of which nothing is left but that it began."""


class ExclusionRule(NamedTuple):
    """A run is left out if its `column` is among `values`; or with `unless`, if it is not."""

    reason: str
    column: str
    values: Sequence[str]
    unless: bool = False
    is_usual: bool = True
    """False for one that only linked runs can meet, which an account lists only if any does."""


_LINKED_ENDINGS = {
    "paused": "Between sittings",
    "missed": "Missed a later sitting",
    "unpaired": "Found no partner",
    "partner-left": "Lost their partner",
    "dropped": "Left their partner waiting",
}


@dataclass(frozen=True)
class Inclusion:
    """Whose runs count. By default, people who completed the current version unflagged.

    Previews, and runs that were excluded, erased or screened out, never count. Nor does a learner
    that stood in for a partner, or a run that its chain did not pass on.

    Parameters
    ----------
    people, simulated : bool
        Whether people count, and whether simulated participants do.
    unfinished : bool
        Whether runs that are under way, timed out or were quit count, as far as they got. So do
        those that await or missed a later sitting, or ended for want of a partner.
    flagged : bool
        Whether runs that failed a phase's `rule`, or that the study's `exclude` leaves out, count.
    versions : tuple of int or "all"
        The study's versions to pool.

    Examples
    --------
    >>> rules = bidaku.Inclusion(unfinished=True).rules(["simulated", "failed"])
    >>> [rule.column for rule in rules]
    ['simulated', 'failed']
    """

    people: bool = True
    simulated: bool = False
    unfinished: bool = False
    flagged: bool = False
    versions: AskedVersions = ()
    _declared: tuple[Exclusion, ...] = field(default=(), repr=False, compare=False)
    _recorded: tuple[str, ...] = field(default=(), repr=False, compare=False)

    def for_study(self, study: Study | None) -> Self:
        """Return this, with the exclusions that the study declares."""
        return replace(self, _declared=study.shared.exclude if study else ())

    def as_recorded(self, reasons: Iterable[str]) -> Self:
        """Return this, going by the reasons in an export in place of the study's own rules."""
        return replace(self, _declared=(), _recorded=tuple(dict.fromkeys(filter(None, reasons))))

    @property
    def exclusions(self) -> dict[str, Exclusion]:
        """The declared exclusions in force, each by a column that is 1 for runs that meet it."""
        numbered = enumerate(() if self.flagged else self._declared, 1)
        return {f"exclusion_{number}": each for number, each in numbered}

    def rules(self, columns: Collection[str]) -> list[ExclusionRule]:
        """Return the rules that these columns allow. A run is put down to the first it meets."""
        numbers = list(map(str, self.versions))
        rules = [
            (True, ExclusionRule("Experimenter's preview", "learner", ["preview"])),
            (True, ExclusionRule("Stand-in partner", "learner", ["stand-in"], is_usual=False)),
            (not self.simulated, ExclusionRule("Simulated", "simulated", ["1"])),
            (not self.people, ExclusionRule("Not simulated", "simulated", ["0"])),
            (bool(numbers), ExclusionRule(OTHER_VERSION, "version", numbers, True)),
            (True, ExclusionRule("Erased", "status", [ERASED])),
            (True, ExclusionRule("Excluded by an experimenter", "excluded", [""], True)),
            (True, ExclusionRule("Screened out", "status", ["screened-out"])),
            (not self.unfinished, ExclusionRule("Quit", "status", ["quit"])),
            (not self.unfinished, ExclusionRule("Timed out", "status", ["timed-out"])),
            *(
                (not self.unfinished, ExclusionRule(reason, "status", [status], is_usual=False))
                for status, reason in _LINKED_ENDINGS.items()
            ),
            (not self.unfinished, ExclusionRule("Not yet finished", "status", ["complete"], True)),
            (not self.flagged, ExclusionRule("Flagged by a rule", "failed", [""], True)),
            *((True, ExclusionRule(x.reason, name, ["1"])) for name, x in self.exclusions.items()),
            *((not self.flagged, ExclusionRule(x, EXCLUDED_BY, [x])) for x in self._recorded),
            (True, ExclusionRule("Not passed on in its chain", PASSED_ON, ["0"])),
        ]
        return [rule for applies, rule in rules if applies and rule.column in columns]


def usual_reasons() -> list[str]:
    """Return what an account may call a run, in any study."""
    rules = Inclusion(people=False, versions=(1,)).rules([*RUN_COLUMNS, PASSED_ON])
    return ["Analysed", *(rule.reason for rule in rules)]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """The trials to analyse, with the account of everyone who began."""

    table: "TrialTable"
    runs: "pd.DataFrame"
    """Text: those of `RUN_COLUMNS` that are known, and `reason`, which is blank if a run counts."""
    inclusion: Inclusion
    study: Study | None = None
    source: str = ""
    """The name of the file that the trials were read from."""
    is_export: bool = True
    """False for a table that bidaku did not collect."""
    notes: tuple[str, ...] = ()
    """What a reader should know about how the table was read."""
    history: str = ""
    """For the methods: what changed while the data was collected."""

    @classmethod
    def of(cls, data: "Self | TrialTable") -> Self:
        """Return a dataset as it is, or that of a table's finished runs, simulated or not."""
        if isinstance(data, cls):
            return data
        table, inclusion = cast("TrialTable", data), Inclusion(simulated=True)
        inclusion = inclusion.for_study(table.study)
        runs = with_reasons(with_exclusions(runs_in(table), table, inclusion), inclusion)
        return cls(counted(table, runs), runs, inclusion, table.study)

    def __repr__(self) -> str:
        return "\n".join([*self._about, repr(self.table)])

    def _repr_html_(self) -> str:
        return "".join(f"<p>{escape(line)}</p>" for line in self._about) + self.table._repr_html_()

    @property
    def _about(self) -> list[str]:
        name = self.source or (self.study.name if self.study else "")
        return list(filter(None, [name and f"The data of {name}", self.left_out]))

    def to_frame(self) -> "pd.DataFrame":
        """Return a copy of the trials that count, as a plain DataFrame."""
        return self.table.to_frame()

    @property
    def left_out(self) -> str:
        """A sentence on how many runs are left out for each reason. It is blank if none are."""
        counts = Counter(filter(None, self.runs["reason"]))
        listed = "; ".join(f"{reason.lower()} ({count})" for reason, count in counts.items())
        return f"Left out: {listed}." if counts else ""

    @property
    def versions(self) -> tuple[int, ...]:
        """The versions of the study that it covers. Somebody else's table has none."""
        return tuple(map(int, self.inclusion.versions))

    @property
    def rules(self) -> list[ExclusionRule]:
        met = set(self.runs["reason"])
        rules = self.inclusion.rules(self.runs.columns)
        return [rule for rule in rules if rule.is_usual or rule.reason in met]


def deciding_columns(columns: Collection[str]) -> list[str]:
    """Return `RUN_COLUMNS`, with `PASSED_ON` if these are the columns of a study with chains."""
    has_chains = all(name in columns for name in ("chain", "generation", PASSED_ON))
    return [*RUN_COLUMNS, *[PASSED_ON] * has_chains]


def run_frame(records: Iterable[Mapping[str, Any]]) -> "pd.DataFrame":
    import pandas as pd

    records = list(records)
    known = {name for record in records for name, value in record.items() if value is not None}
    columns = deciding_columns(known)
    rows = [[cell_text(record.get(name)) for name in columns] for record in records]
    return pd.DataFrame(rows, columns=columns, dtype=object)


def runs_in(table: "TrialTable", columns: Sequence[str] = ()) -> "pd.DataFrame":
    """Return a row of text for each participant, with those of `columns` that the table has.

    By default they are the ones that decide who counts.
    """
    columns = columns or deciding_columns(table.frame.columns)
    runs = table.frame.drop_duplicates("participant").filter(list(columns))
    return runs.astype(object).map(cell_text).astype(object)


def with_exclusions(
    runs: "pd.DataFrame",
    table: "TrialTable",
    inclusion: Inclusion,
    answers: "pd.DataFrame | None" = None,
) -> "pd.DataFrame":
    """Add the column of each declared exclusion, if there is anything to judge it by.

    `answers` has the questions' columns, and is indexed by participant.
    """
    import pandas as pd

    from bidaku.analysis.trial_structure import TIMED_OUT

    frame, is_person = table.frame, runs["simulated"] != "1"
    for name, rule in inclusion.exclusions.items():
        if rule.phase and (measure := table.heading_of(rule.measure)) in frame:
            is_own = frame["phase"].str.removesuffix(TIMED_OUT) == rule.phase
            own = frame[is_own & (frame["attempt"] == 1)]
            scores = pd.to_numeric(own[measure].astype(object), errors="coerce").astype(float)
            values = runs["participant"].map(scores.groupby(own["participant"]).mean())
            if values.isna().all() and len(values):
                continue
        elif rule.question and answers is not None and column_name(rule.question) in answers:
            values = runs["participant"].map(answers[column_name(rule.question)]).where(is_person)
        else:
            continue
        verdicts = ["1" if pd.notna(each) and rule.leaves_out(each) else "" for each in values]
        runs = runs.assign(**{name: pd.Series(verdicts, runs.index, object)})
    return runs


def with_reasons(runs: "pd.DataFrame", inclusion: Inclusion) -> "pd.DataFrame":
    import pandas as pd

    reasons = pd.Series("", runs.index, object)
    for rule in inclusion.rules(runs.columns):
        meets = runs[rule.column].isin(rule.values) != rule.unless
        reasons[(reasons == "") & meets] = rule.reason
    return runs.assign(reason=reasons)


def counted(table: "TrialTable", runs: "pd.DataFrame") -> "TrialTable":
    """Return the trials of the runs that have no `reason` against them."""
    return table.where(table.frame["participant"].isin(runs["participant"][runs["reason"] == ""]))
