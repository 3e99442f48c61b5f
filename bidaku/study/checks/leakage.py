"""What each participant has heard before a test, against what the study says of it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from bidaku.fixes import Fix
from bidaku.language.phones import is_vowel, phones, without_stress
from bidaku.options import Path, SettingError, suggest
from bidaku.stimuli.items import is_recording
from bidaku.study.checks.findings import Remark, span
from bidaku.study.checks.planned_runs import PlannedCell, PlannedPhase, with_dots, words_of
from bidaku.study.materials import part_path
from bidaku.study.settings.links import MEANING
from bidaku.tasks.trial import Trial

_OLD = {"old", "heard", "seen", "trained", "attested", "familiar", "studied"}
_NEW = {"new", "novel", "unheard", "unseen", "untrained", "unattested", "unfamiliar", "unstudied"}
_YES, _NO = {"yes", "y", "true", "1"}, {"no", "n", "false", "0"}
_SAYS_NEW = re.compile(r"novel|(?:^|_|is)new|held_?out|un(?:heard|seen|trained|attested|familiar)")
_SAYS_OLD = re.compile(r"train|heard|seen|attested|familiar|expos|studied|(?:^|_|is)old")


@lru_cache(maxsize=1024)
def _syllables(form: str) -> list[str]:
    return without_stress(form).replace(".", " ").split()


@lru_cache(maxsize=1024)
def sounds_of(form: str) -> list[str]:
    return [phone for syllable in _syllables(form) for phone in phones(syllable)]


def _tier(form: str, *, vowels: bool) -> list[str]:
    return ["-".join(p for p in sounds_of(w) if is_vowel(p) == vowels) for w in form.split()]


_PARTS: dict[str, Callable[[str], Iterable[str]]] = {
    "consonants": lambda form: _tier(form, vowels=False),
    "vowels": lambda form: _tier(form, vowels=True),
    "sound-pairs": lambda form: map("-".join, pairwise(sounds_of(form))),
    "syllable-pairs": lambda form: map(".".join, pairwise(_syllables(with_dots(form)))),
}


def _parts(forms: Iterable[str], unit: str) -> set[str]:
    return {part for form in forms if not is_recording(form) for part in _PARTS[unit](form)}


def _of_trial(planned: PlannedPhase, trial: Trial, unit: str) -> set[str]:
    if unit in _PARTS:
        return _parts(planned.values(trial, "form"), unit)
    return set(planned.values(trial, unit))


def _trained_on(per_run: Iterable[PlannedPhase], unit: str) -> set[str]:
    """Return the values that these phases presented of `form`, a part of it, or a column."""
    trained: set[str] = set()
    for planned in per_run:
        if unit in _PARTS:
            trained |= _parts(planned.utterances, unit)
            continue
        values = {value for trial in planned.trials for value in planned.values(trial, unit)}
        if unit == "form":
            values |= planned.utterances.keys()
            values |= {word for form in values for word in words_of(form)}
        trained |= values
    return trained


def broken_promises(group: PlannedCell) -> Iterator[Remark]:
    """Find items that break their set's `unheard` or `heard`."""
    for planned in (planned for per_run in group.phases for planned in per_run):
        parts = planned.phase.items.parts
        for column in dict.fromkeys(c for part in parts for c in (*part.unheard, *part.heard)):
            trained = _trained_on(planned.earlier, column)
            if column != "form":  # A noun is also met on its own, or in another role.
                trained |= {
                    w for each in planned.earlier for x in each.utterances for w in x.split()
                }
            for trial in (each for each in planned.trials if not _is_generated_foil(planned, each)):
                # A trial that either of two sets could have supplied need only suit one.
                sources = [each.part for each in planned.origins(trial)] or range(len(parts))
                for value in planned.values(trial, column):
                    setting = "unheard" if value in trained else "heard"
                    if all(column in getattr(parts[each], setting) for each in sources):
                        yield Remark(
                            "unheard-is-heard" if value in trained else "heard-is-unheard",
                            (*part_path(planned.phase, planned.index, sources[0]), setting),
                            f"`{planned.phase.name}` asks for {setting} items, but the phases "
                            f"before it {'present' if value in trained else 'never present'}",
                            f"Change the items of one of them, or drop `{setting}`.",
                            [value],
                        )


def _is_generated_foil(planned: PlannedPhase, trial: Trial) -> bool:
    """Return whether it is a generated foil, which its word's promises do not bind."""
    has_foils = any(part.foils for part in planned.phase.items.parts)
    return has_foils and trial.properties.get("is_word") == "no"


def claim_of(value: str, *, yes_is_heard: bool) -> bool | None:
    """Return whether a column's value says that the item was heard. A filler's may say nothing."""
    if (value := value.lower()) in _YES | _NO:
        return (value in _YES) == yes_is_heard
    return value in _OLD if value in _OLD | _NEW else None


@lru_cache(maxsize=1024)
def says_old(column: str, value: str) -> bool:
    """Whether a value such as `old-word`, or `yes` under `trained`, marks its item as heard."""
    if (value := value.lower()) not in _YES | _NO:
        words = set(re.findall("[a-z]+", value))
        return bool(words & _OLD) and words.isdisjoint({"not", "non", "un", "never", *_NEW})
    if _SAYS_NEW.search(column):
        return value in _NO
    return bool(_SAYS_OLD.search(column)) and value in _YES


def _mismatches(
    per_run: Sequence[PlannedPhase], column: str, unit: str, *, yes_is_heard: bool
) -> tuple[dict[bool, dict[str, None]], Counter[bool]]:
    """Return, for claims of heard and of unheard, the items that belie them and their total."""
    wrong: dict[bool, dict[str, None]] = {True: {}, False: {}}
    claimed: set[tuple[bool, str]] = set()
    for planned in per_run:
        trained, name = _trained_on(planned.training, unit), planned.source.exported(column)
        for trial in planned.trials:
            claim = claim_of(trial.properties.get(name, ""), yes_is_heard=yes_is_heard)
            if claim is not None and (parts := _of_trial(planned, trial, unit)):
                label = next(iter(planned.values(trial, "form")), trial.stimulus)
                claimed.add((claim, label))
                if (parts <= trained) != claim:
                    wrong[claim][label] = None
    return wrong, Counter(claim for claim, _ in claimed)


def _described(
    name: str, path: Path, about: str, remedy: str, wrong: dict[str, None], total: int
) -> Remark:
    return Remark(name, path, about, remedy, wrong, f"{len(wrong):,} of {total:,} such items")


def false_claims(groups: Sequence[PlannedCell]) -> Iterator[tuple[PlannedCell, Remark]]:
    """Find items that belie a column which `checks` declares `heard` or `unheard`."""
    settings = groups[0].cell.design.checks
    tests = [
        (group, per_run) for group in groups for per_run in group.phases if per_run[0].training
    ]
    for setting, claims in {"heard": settings.heard, "unheard": settings.unheard}.items():
        for column, unit in claims.items():
            path, is_used = ("checks", setting, column), False
            for group, per_run in tests:
                wrong, totals = _mismatches(per_run, column, unit, yes_is_heard=setting == "heard")
                is_used |= bool(totals)
                for claim in filter(wrong.get, wrong):
                    about = (
                        f"In `{per_run[0].phase.name}`, `{column}` marks items as "
                        f"{'heard' if claim else 'unheard'}, but training "
                        f"{'lacks' if claim else 'has'} the {unit} of"
                    )
                    remedy = "Correct the column, or change the training items."
                    facts = wrong[claim], totals[claim]
                    yield group, _described("false-claim", path, about, remedy, *facts)
            if not is_used:
                columns = [c for _, per_run in tests for c in per_run[0].trials[0].properties]
                raise SettingError(path, _uncheckable(column, unit, list(dict.fromkeys(columns))))


def _uncheckable(column: str, unit: str, columns: Sequence[str]) -> str:
    if column not in columns:
        return f"no test that follows training has a column `{column}`. {suggest(column, columns)}"
    if unit not in (units := ["form", *_PARTS, *columns]):
        return f"there is no `{unit}` to compare. {suggest(unit, units)}"
    return (
        f"nothing could be checked. `{column}` should hold yes and no, 1 and 0, or old and new, "
        f"and recordings need a `form` for their {unit} to be known."
    )


def doubtful_claims(group: PlannedCell) -> Iterator[Remark]:
    """Find undeclared columns that read like a claim, and that no unit bears out."""
    settings = group.cell.design.checks
    for per_run in (per_run for per_run in group.phases if per_run[0].training):
        levels: dict[str, set[str]] = {}
        for trial in (trial for planned in per_run for trial in planned.trials):
            for column, value in trial.properties.items():
                levels.setdefault(column, set()).update([value.lower()] if value else [])
        for column, values in levels.items():
            is_new = bool(_SAYS_NEW.search(column))
            is_named = (is_new or _SAYS_OLD.search(column)) and values <= _YES | _NO
            is_claim = len(values) == 2 and (is_named or values <= _OLD | _NEW)
            if not is_claim or column in settings.heard | settings.unheard:
                continue
            readings = (
                _mismatches(per_run, column, unit, yes_is_heard=not is_new)
                for unit in (*_PARTS, *(each for each in levels if len(levels[each]) > 2))
            )
            wrong, totals = _mismatches(per_run, column, "form", yes_is_heard=not is_new)
            if not any(wrong.values()) or any(n and not any(w.values()) for w, n in readings):
                continue
            for claim in filter(wrong.get, wrong):
                about = (
                    f"In `{per_run[0].phase.name}`, `{column}` seems to mark items as "
                    f"{'heard, but training lacks' if claim else 'unheard, but training has'}"
                )
                setting = "unheard" if is_new else "heard"
                remedy = "Correct it."
                fix = Fix("Then have it checked strictly", {("checks", setting, column): "form"})
                path = (*per_run[0].path, "items")
                facts = wrong[claim], totals[claim]
                yield replace(_described("doubtful-claim", path, about, remedy, *facts), fix=fix)


def overlap(group: PlannedCell) -> Iterator[Remark]:
    for per_run in (per_run for per_run in group.phases if per_run[0].training):
        shares: dict[str, list[float]] = {"items": [], "adjacent sound pairs": []}
        for planned in per_run:
            if planned.is_passed_on:
                if asked := {x for trial in planned.trials for x in planned.values(trial, MEANING)}:
                    taught = asked & _trained_on(planned.training, MEANING)
                    shares.setdefault("meanings", []).append(len(taught) / len(asked))
                continue
            tested = {form for trial in planned.trials for form in planned.values(trial, "form")}
            heard = {form for each in planned.training for form in each.utterances}
            words = {word for form in heard for word in form.split()}
            if tested:
                shares["items"].append(len(tested & (heard | words)) / len(tested))
            if pairs := _parts(tested, "sound-pairs"):
                # Whole sentences add only the pairs that span a boundary, and take far longer.
                unmet = pairs - _parts(words, "sound-pairs")
                unmet -= _parts(heard, "sound-pairs") if unmet else set()
                shares["adjacent sound pairs"].append(1 - len(unmet) / len(pairs))
        if figures := [f"{span(each, '.0%')} of {kind}" for kind, each in shares.items() if each]:
            about = f"How much of `{per_run[0].phase.name}` a participant has met"
            about += ", foils aside" * (
                per_run[0].phase.takes_foils and not per_run[0].is_passed_on
            )
            yield Remark("overlap", per_run[0].path, about, figures=", ".join(figures))
