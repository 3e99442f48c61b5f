"""From what coders said about an answer to its cells in the export."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self

from bidaku.errors import UserError
from bidaku.language.english import listed
from bidaku.language.phones import normalise, without_stress, without_voice
from bidaku.language.spelling import Spelling
from bidaku.study.materials.stored import materials_of
from bidaku.study.settings.coding import CODED_KINDS, TRANSCRIPTION, Code, filled
from bidaku.study.study import Study
from bidaku.tasks.base import TIMED_OUT, Phase
from bidaku.tasks.trial import Trial, flattened, parts_of

NOTHING_SAID, UNINTELLIGIBLE = "0", "xxx"
"""Whole transcriptions, as in CHAT (MacWhinney 2000)."""
Status = Literal["uncoded", "derived", "single", "agreed", "disputed", "settled"]
_STATUSES = (
    "uncoded; derived, from the answer's text with no coder; single, by one coder; agreed; "
    "disputed, so left empty; or settled"
)
_SPACING = re.compile(r"[\s.]+")
_WILDCARDS = str.maketrans({"[": "[[]", "?": "[?]"})


@dataclass
class Judgments:
    """What coders have said about one code of one answer."""

    by_coder: dict[Any, str] = field(default_factory=dict)
    settlement: str | None = None


class Verdict(NamedTuple):
    value: str | None
    status: Status


def comparable(code: Code, value: str) -> str:
    """Return what two coders must share to agree. Speech has no spaces, so theirs do not count."""
    return _SPACING.sub("", normalise(value)) if code.name == TRANSCRIPTION else value


def verdict_of(code: Code, judgments: Judgments) -> Verdict:
    """Decide without guessing: no coder outranks another, and a majority settles nothing."""
    if not (values := list(judgments.by_coder.values())):
        return Verdict(None, "uncoded")
    if len({comparable(code, value) for value in values}) == 1:
        return Verdict(values[0], "agreed" if values[1:] else "single")
    return Verdict(judgments.settlement, "disputed" if judgments.settlement is None else "settled")


def item_values(trial: Trial) -> dict[str, str]:
    """Return what a code's templates and `show` can name."""
    return {"stimulus": trial.stimulus, "key": trial.key or "", **trial.properties}


def coders_cell(by_coder: Mapping[Any, str]) -> str:
    return flattened(f"{coder}: {value}" for coder, value in sorted(by_coder.items()))


def read_coders_cell(cell: str) -> dict[str, str]:
    return {x: value for x, _, value in (part.partition(": ") for part in parts_of(cell))}


@dataclass(frozen=True)
class CodingScheme:
    """The codes of a study's versions. Where two declare one name, the later has the say."""

    codes: Mapping[str, Code]
    """By name, with any transcription first, since the others may be derived from it."""
    phases: Mapping[tuple[str, str], Phase]
    """Those that can be coded, by name and task."""
    spellings: Sequence[Spelling] = ()
    """Besides IPA, how an answer's text may be written."""

    @classmethod
    def of(cls, versions: Iterable[Study]) -> Self:
        studies = list(versions)
        phases = {
            (phase.name, phase.task): phase
            for study in studies
            for phase in study.phases
            if phase.response_kind in CODED_KINDS
        }
        codes = {code.name: code for study in studies for code in study.shared.coding}
        spoken = [phase.name for phase in phases.values() if phase.response_kind == "recording"]
        if own := codes.get(TRANSCRIPTION) or (spoken and Code(name=TRANSCRIPTION, phase=spoken)):
            covered = tuple(dict.fromkeys([*own.phase, *spoken]))
            codes.pop(TRANSCRIPTION, None)
            codes = {TRANSCRIPTION: own.model_copy(update={"phase": covered}), **codes}
        return cls(codes, phases)

    def spelt_by(self, spellings: Iterable[Mapping[str, str] | None]) -> Self:
        distinct = sorted({tuple(sorted(each.items())) for each in spellings if each})
        return replace(self, spellings=[Spelling(dict(each)) for each in distinct])

    @property
    def has_templates(self) -> bool:
        return any(code.has_templates for code in self.codes.values())

    @property
    def meanings(self) -> dict[str, str]:
        """The columns that it adds, with the codebook's words."""
        return {name: x for code in self.codes.values() for name, x in columns_of(code).items()}

    @property
    def free_text(self) -> set[str]:
        """The columns of what coders typed, which can repeat anything that was said."""
        typed = (name for name, code in self.codes.items() if not code.categories)
        return {column for name in typed for column in (name, f"{name}_coders")}

    def is_spoken(self, trial: Trial) -> bool:
        return self.phases[trial.phase, trial.task].response_kind == "recording"

    def codes_for(self, trial: Trial) -> list[Code]:
        is_codable = (trial.phase, trial.task) in self.phases
        return [code for code in self.codes.values() if is_codable and trial.phase in code.phase]

    def verdicts(
        self, trial: Trial, response: str, judged: Mapping[str, Judgments]
    ) -> dict[str, Verdict]:
        """Return each code of an answer: its coders', or else what follows from its text."""
        # A recording has a text of its own only if a learner said it.
        text = response or None
        verdicts = {}
        for code in self.codes_for(trial):
            verdict = verdict_of(code, judged.get(code.name, Judgments()))
            if verdict.status == "uncoded" and text is not None:
                derived = text if code.name == TRANSCRIPTION else self._category(code, trial, text)
                verdict = verdict if derived is None else Verdict(derived, "derived")
            elif code.name == TRANSCRIPTION:
                text = _said(verdict.value)
            verdicts[code.name] = verdict
        return verdicts

    def cells(
        self,
        trial: Trial,
        response: str,
        judged: Mapping[str, Judgments],
        name_of: Callable[[str], str] = str,
    ) -> dict[str, Any]:
        """Return what coding adds to an answer's row, or changes in it."""
        cells: dict[str, Any] = {}
        for name, (value, status) in self.verdicts(trial, response, judged).items():
            coders = coders_cell(judged[name].by_coder) if name in judged else ""
            cells |= {name: value, f"{name}_status": status, f"{name}_coders": coders}
            if name == TRANSCRIPTION and status not in ("uncoded", "derived"):
                cells |= {name_of(x): y for x, y in self._scored(trial, _said(value)).items()}
        return cells

    def _scored(self, trial: Trial, said: str | None) -> dict[str, Any]:
        task = self.phases[trial.phase, trial.task]
        cells: dict[str, Any] = dict.fromkeys(["correct", *task.scores.keys() - TIMED_OUT.keys()])
        # A task whose plug-in is missing scores nothing, and the export must still be whole.
        with suppress(UserError):
            if said is not None:
                scored = task.score_response(trial, said)
                cells |= {**scored.scores, "correct": scored.correct}
        return cells | ({"response": said or ""} if self.is_spoken(trial) else {})

    def _category(self, code: Code, trial: Trial, text: str) -> str | None:
        """Return the first category that has a template for the text."""
        values, joint = item_values(trial), "" if self.is_spoken(trial) else " "
        for category, templates in code.categories.items():
            for template in templates:
                if (ipa := filled(template, values)) is None:
                    continue
                for written in (ipa, *(spelling(ipa) for spelling in self.spellings)):
                    pattern, given = _bare(written, joint), _bare(text, joint)
                    # As for a key, case counts only where it may tell two sounds apart.
                    given = given.lower() if pattern.islower() else given
                    if fnmatchcase(given, pattern.translate(_WILDCARDS)):
                        return category
        return None


def with_derived_codes(
    answered: Iterable[tuple[Trial, dict[str, Any]]], study: Study
) -> Iterator[tuple[Trial, dict[str, Any]]]:
    """Add the codes that need no coder to the rows of simulated participants."""
    if (scheme := CodingScheme.of([study])).has_templates:
        stored = (materials_of(cell, 1).spelling for cell in study.cells)
        scheme = scheme.spelt_by(stored)
    for trial, row in answered:
        if scheme.codes and not row.get("timed_out"):
            row |= scheme.cells(trial, row["response"], {})
        yield trial, row


def _said(transcription: str | None) -> str | None:
    if transcription is None or transcription == UNINTELLIGIBLE:
        return None
    return "" if transcription == NOTHING_SAID else transcription


@lru_cache(maxsize=4096)
def _bare(text: str, joint: str) -> str:
    return joint.join(without_stress(normalise(without_voice(text))).replace(".", "").split())


def columns_of(code: Code) -> dict[str, str]:
    """Return a code's columns in the export, with their meanings."""
    what = f"One of: {', '.join(code.categories)}." if code.categories else "What coders typed."
    if code.name == TRANSCRIPTION:
        what = (
            f"What was said: `{NOTHING_SAID}` if nothing, and `{UNINTELLIGIBLE}` if it could not "
            "be made out. `correct` and the scores are of this."
        )
    asked = f" Coders were asked: “{code.question}”" * bool(code.question)
    return {
        code.name: f"A code of the answers in {listed(code.phase)}. {what}{asked}",
        f"{code.name}_status": f"Where `{code.name}` comes from: {_STATUSES}.",
        f"{code.name}_coders": f"Each coder's number and their own `{code.name}`, between bars.",
    }
