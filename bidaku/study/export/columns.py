"""The columns of one study's exported tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from bidaku.options import Path, SettingError
from bidaku.stimuli.grammar.sentences import column_of
from bidaku.stimuli.invented_script import SCRIPT_COLUMN, SCRIPT_MEANING
from bidaku.study.cells import located
from bidaku.study.export.codable import require_codable
from bidaku.study.export.codes import CodingScheme
from bidaku.study.materials import AllMaterials
from bidaku.study.materials.stored import materials_of
from bidaku.study.plans.column_names import (
    ANSWER_MEANINGS,
    CIRCUMSTANCES,
    DECLARED,
    LATER,
    LATER_SCORES,
    PARTICIPANT,
    RESERVED,
    RUN,
    WHAT,
    WHO,
)
from bidaku.study.plans.plan import draw_plan
from bidaku.study.settings.design import Design
from bidaku.study.study import Study
from bidaku.tables import column_name
from bidaku.tasks.base import Phase
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.presentation.measured import TIMED_RT, TIMING_COLUMNS
from bidaku.tasks.presentation.recorded import RECORDING_COLUMNS
from bidaku.tasks.presentation.situations import SITUATION_COLUMNS, Presented
from bidaku.tasks.trial import ScoredResponse, Trial

_GIVING_WAY = {*LATER, *LATER_SCORES, *TIMING_COLUMNS, *RECORDING_COLUMNS, *SITUATION_COLUMNS}


@dataclass(frozen=True)
class ExportColumns:
    """The columns that a study adds, over all its versions."""

    levels: Mapping[str, Sequence[str]]
    properties: Sequence[str]
    scores: Mapping[str, str]
    questions: Mapping[str, str]
    answer_meanings: Mapping[str, str]
    made_columns: Mapping[str, str] = field(default_factory=dict)
    """The meanings of the items' columns that settings make."""
    is_timed: bool = False
    """Whether any phase has its onsets measured."""
    run_columns: Mapping[str, str] = field(default_factory=dict)
    """Those that say how a run was linked to others, or which declared rule excludes it."""
    has_recordings: bool = False
    codes: Mapping[str, str] = field(default_factory=dict)
    has_referents: bool = False

    @classmethod
    def of(cls, versions: Iterable[Study]) -> Self:
        levels: dict[str, list[str]] = {}
        scores: dict[str, str] = {}
        questions: dict[str, str] = {}
        meanings, made = dict(ANSWER_MEANINGS), dict[str, str]()
        studies = list(versions)
        properties = dict.fromkeys(name for study in studies for name in item_properties(study))
        for design in (cell.design for study in studies for cell in study.cells):
            for factor, more in design.factors.items():
                levels[factor] = list(dict.fromkeys([*levels.get(factor, ()), *more]))
            made |= _made_columns(design) | design.added_columns
            properties |= dict.fromkeys(design.added_columns)
            for phase in design.phases:
                scores |= phase.scores
                questions |= {each.name: each.ask for each in phase.asked}
                meanings[phase.task] = phase.answer_meaning
        is_timed = any(phase.is_timed for study in studies for phase in study.phases)
        linked = dict(x for s in studies for c in s.cells for x in c.design.run_columns.items())
        linked |= DECLARED if any(study.shared.exclude for study in studies) else {}
        is_spoken = any(x.response_kind == "recording" for study in studies for x in study.phases)
        refers = any(has_referents(study.phases) for study in studies)
        later = is_timed, linked, is_spoken, CodingScheme.of(studies).meanings, refers
        return cls(levels, list(properties), scores, questions, meanings, made, *later)

    @property
    def trials(self) -> dict[str, str]:
        by_task = (f"{task}: {meaning}." for task, meaning in self.answer_meanings.items())
        measured = TIMING_COLUMNS if self.is_timed else {}
        measured = measured | (RECORDING_COLUMNS if self.has_recordings else {})
        measured = measured | (SITUATION_COLUMNS if self.has_referents else {})
        return {
            **WHO,
            **WHAT,
            "response": " ".join([WHAT["response"], *by_task]),
            "rt_ms": " ".join([WHAT["rt_ms"], *[TIMED_RT] * self.is_timed]),
            **self._factors,
            **{x: self.made_columns.get(x, "A column of the items.") for x in self.properties},
            "phase_trial": "The trial's number in its attempt at the phase, from 1.",
            **RUN,
            **self.codes,
            **{self.name_of(name): about for name, about in self.scores.items()},
            **CIRCUMSTANCES,
            self.name_of("revision"): LATER["revision"],
            **{self.name_of(name): about for name, about in measured.items()},
        }

    @property
    def participants(self) -> dict[str, str]:
        asked = {name: f"The answer to “{ask}”" for name, ask in self.questions.items()}
        later = {self.name_of(name): meaning for name, meaning in LATER.items()}
        return {**WHO, **self._factors, **RUN, **PARTICIPANT, **later, **self.run_columns, **asked}

    def situation_cells(self, trial: Trial) -> dict[str, str]:
        """Return the part of a trial's row that says which words came with which referents."""
        cells = Presented.in_trial(trial).cells if self.has_referents else {}
        return {self.name_of(name): cell for name, cell in cells.items()}

    def name_of(self, ours: str) -> str:
        """Return the heading of one of the export's own columns."""
        return f"run_{ours}" if ours in self._own and ours in _GIVING_WAY else ours

    @cached_property
    def _own(self) -> set[str]:
        return set(map(column_name, [*self.levels, *self.properties, *self.questions]))

    @property
    def _factors(self) -> dict[str, str]:
        return {
            factor: f"Between-participant factor: {', '.join(levels)}."
            for factor, levels in self.levels.items()
        }


def has_referents(phases: Iterable[Phase]) -> bool:
    """Return whether there are choices, and words with referents in those or in the training."""
    with_items = [each for each in phases if isinstance(each, ItemPhase)]
    choices = [x for x in with_items if x.response_kind == "category" and not x.fixed_options()]
    training = [each for each in with_items if each.role == "exposure"]
    return bool(choices) and any(each.has_referents for each in (*training, *choices))


def _made_columns(design: Design) -> dict[str, str]:
    made = {SCRIPT_COLUMN: SCRIPT_MEANING} if design.script else {}
    for table in design.all_tables.values():
        for name, texts in table.grammar.items():
            rule = f"{name} → {' | '.join(texts)}"
            own = {column_of(name): f"What the grammar made by its rule {rule}."}
            made |= {"path": "The grammar's states, in order."} if name.isdecimal() else own
    for items in (part for x in design.phases if x.item_set for part in x.item_set.parts):
        made |= dict.fromkeys(items.label, "The label of the set that the item was drawn from.")
        if items.foils and items.foils.kind == "violations":
            made["grammatical"] = "yes for a sentence of the grammar, no for a violation."
            for prefix in ("", *(f"{column}_" for column in items.foils.columns)):
                made[f"{prefix}edit"] = "The edit to a word that made the violation."
                made[f"{prefix}edit_at"] = "That word's place, from 1; of two swapped, the first."
    return made


def item_properties(study: Study, materials: AllMaterials = ()) -> Sequence[str]:
    """Return the items' columns that reach the export."""
    if study.properties is not None:
        return study.properties
    firsts = [each[0] for each in materials] or [materials_of(cell, 1) for cell in study.cells]
    plans = map(draw_plan, study.cells, firsts)
    return list(dict.fromkeys(n for plan in plans for t in plan.trials for n in t.properties))


def trial_values(
    trial: Trial, scored: ScoredResponse, name_of: Callable[[str], str] = str
) -> dict[str, Any]:
    """Return the part of a row of `trials.csv` that a trial and its answer give.

    `name_of` is that of the study's `ExportColumns`.
    """
    return {
        **trial.properties,
        **{name_of(name): score for name, score in scored.scores.items()},
        "phase": trial.phase,
        "attempt": trial.attempt,
        "trial": trial.number,
        "task": trial.task,
        "stimulus": trial.stimulus,
        "response": scored.response,
        "correct": scored.correct,
        "phase_trial": trial.phase_trial,
    }


def require_distinct_columns(study: Study) -> None:
    """Refuse two things of one name, which would overwrite each other in the export."""
    everything = set(_GIVING_WAY)
    for cell in study.cells:
        design = cell.design
        names: list[tuple[str, Path]] = [(name, ("within",)) for name in design.added_columns]
        names += [(name, ("factors", name)) for name in design.factors]
        names += [(name, ("exclude",)) for name in DECLARED if design.exclude]
        for index, phase in enumerate(design.phases):
            for number, name in enumerate(each.name for each in phase.asked):
                names.append((name, ("phases", index, "questions", number)))
        taken = RESERVED.union(*(phase.scores for phase in design.phases)) - LATER_SCORES
        with located(cell.lines):
            for name, path in names:
                if column_name(name) in taken:
                    raise SettingError(
                        path, f"the export already has a column `{name}`. Rename it."
                    )
                taken.add(column_name(name))
        everything |= taken
    require_codable(study, everything)
