"""Ways to pass a test without the knowledge that it is meant to measure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from bidaku.fixes import Fix
from bidaku.language.phones import without_stress
from bidaku.stimuli.items import passes
from bidaku.stimuli.sets.foils import row_of
from bidaku.study.checks.findings import Remark, span
from bidaku.study.checks.intended import rival_variants
from bidaku.study.checks.planned_runs import PlannedCell, PlannedPhase, with_dots
from bidaku.study.materials import part_path, pool_name

_UNEQUAL = 1.25
"""The ratio of two counts at which a participant might use their difference."""


def _sides(planned: PlannedPhase) -> tuple[list[str], list[str]]:
    """Return the targets and the foils, once for each time that they are offered."""
    targets: list[str] = []
    foils: list[str] = []
    for trial, is_target, place in planned.contrasts:
        (targets if is_target else foils).append(trial.parts[place] if trial.parts else "")
    return targets, foils


def _are_unequal(one: float, other: float) -> bool:
    return max(one, other) > _UNEQUAL * min(one, other) and abs(one - other) >= 0.5


def _bracketed(text: str) -> str:
    """Bracket each syllable, so that a search crosses words but never splits a syllable."""
    return "<" + without_stress(with_dots(text)).replace(" ", "><").replace(".", "><") + ">"


def foil_frequency(group: PlannedCell) -> Iterator[Remark]:
    for per_run in group.phases:
        phase, path = per_run[0].phase, (*per_run[0].path, "items", "foils")
        means, shares, heard_foils = [], [], dict[str, None]()
        for planned in (each for each in per_run if each.training):
            heard = (u for each in planned.training for u in each.utterances.elements())
            text, (targets, foils) = _bracketed(" \n ".join(heard)), _sides(planned)
            counts = {form: text.count(_bracketed(form)) for form in {*targets, *foils}}
            if targets and foils and any(counts.values()):
                means.append([fmean(counts[form] for form in side) for side in (targets, foils)])
                heard_foils |= {form: None for form in foils if counts[form]}
                rivals = rival_variants(planned) if any(map(counts.get, foils)) else ()
                shares.append(fmean(counts[form] > 0 and form not in rivals for form in foils))
        if not means:
            continue
        of_targets, of_foils = (span(side, ".1f") for side in zip(*means, strict=True))
        figures = f"targets {of_targets} times, foils {of_foils}"
        about = f"Mean occurrences in training of what `{phase.name}` offers"
        yield Remark("exposure", per_run[0].path, about, figures=figures)
        if heard_foils and phase.items.foils and phase.items.foils.kind == "non-words":
            about = f"Non-words in `{phase.name}` occur in training, across or inside words"
            remedy = "Use longer words, or `part-words` so that all foils are alike in this."
            yield Remark("heard-foils", path, about, remedy, heard_foils)
        elif fmean(shares) > 0.5 and any(_are_unequal(*each) for each in means):
            about = f"Frequency alone tells targets from foils in `{phase.name}`"
            remedy = (
                "Make some words more frequent with `weights`, and test the others "
                "against `foils: {kind: part-words, matched: yes}`."
            )
            if phase.items.foils and phase.items.foils.kind == "violations":
                remedy = "These foils occur inside longer sentences. Use other `edits`."
            elif not _follows_speech(per_run[0]):
                remedy = "Train on the targets and the foils equally often, or choose other foils."
            yield Remark("foil-frequency", path, about, remedy, figures=figures)


def _follows_speech(planned: PlannedPhase) -> bool:
    return any(each.sequences for each in planned.training)


def unheard_words(group: PlannedCell) -> Iterator[Remark]:
    """Find words that are set against generated foils, and that training leaves out."""
    for per_run in group.phases:
        phase, missed = per_run[0].phase, dict[str, None]()
        if not phase.items.foils or not phase.items.foils.is_from_syllables or phase.items.unheard:
            continue
        for planned in per_run:
            trained = {
                w for each in planned.training for form in each.utterances for w in form.split()
            }
            words = [form for form in _sides(planned)[0] if " " not in form]
            if trained.intersection(words):
                missed |= dict.fromkeys(word for word in words if word not in trained)
        if missed:
            about = f"`{phase.name}` tests words that training leaves out, for some or for all"
            path = (*per_run[0].path, "items")
            fix = Fix("Or test only the others", {(*path, "heard"): "yes"})
            yield Remark("unheard-words", path, about, "Lengthen the training.", missed, fix=fix)


def stray_foils(group: PlannedCell) -> Iterator[Remark]:
    """Find a phase's filter that holds for only some of its foils, since they have their own."""
    for planned in (per_run[0] for per_run in group.phases):
        for part, items in enumerate(planned.phase.items.parts):
            if not (foils := items.foils) or not foils.where or foils.source:
                continue
            pool = planned.source.materials.pools[pool_name(planned.phase, part, foils=True)]
            for column in (x for x in items.where if x not in (*foils.where, *foils.same)):
                if len({passes(row_of(x), {column: items.where[column]}) for x in pool}) > 1:
                    path = (*part_path(planned.phase, planned.index, part), "foils")
                    about = (
                        f"`{planned.phase.name}` picks its items by `{column}`, but not its foils"
                    )
                    fix = Fix("Match them in it", {(*path, "same"): [*foils.same, column]})
                    yield Remark("stray-foils", path, about, fix=fix)


def identical_options(group: PlannedCell) -> Iterator[Remark]:
    """Find a wrong option that is written as the right one is, since their spellings merge."""
    for per_run in group.phases:
        alike: dict[str, None] = {}
        for trial in (x for planned in per_run for x in planned.trials if x.key in x.options):
            texts = [option.get("text") for option in trial.display.get("options", ())]
            shown = dict(zip(trial.options, texts, strict=False))
            for option, text in shown.items():
                if text and option != trial.key and text == shown.get(trial.key or ""):
                    alike[" and ".join(sorted([option, trial.key or ""])) + f" (“{text}”)"] = None
        if alike:
            about = f"In `{per_run[0].phase.name}`, a wrong option is written like the right one"
            remedy = "Tell them apart under `spelling`, or use another foil."
            yield Remark("identical-options", (*per_run[0].path, "items"), about, remedy, alike)


def side_bias(group: PlannedCell) -> Iterator[Remark]:
    for per_run in (x for x in group.phases if x[0].phase.response_kind in ("binary", "category")):
        # Luck in one participant's sample is no bias, so the participants are pooled.
        places: dict[int, Counter[int]] = {}
        for trial in (trial for planned in per_run for trial in planned.trials):
            if trial.key in trial.options:
                places.setdefault(len(trial.options), Counter())[
                    trial.options.index(trial.key)
                ] += 1
        for size, used in places.items():
            counts = [used[place] / len(per_run) for place in range(size)]
            if max(counts) - min(counts) > 1 and _are_unequal(max(counts), min(counts)):
                yield Remark(
                    "side-bias",
                    (*per_run[0].path, "key"),
                    f"In `{per_run[0].phase.name}`, always giving the same answer beats chance",
                    "Draw as many items for each answer, with `per` and `count`.",
                    figures="right answers by position: " + ", ".join(f"{n:.3g}" for n in counts),
                )


def appearances(group: PlannedCell) -> Iterator[Remark]:
    for per_run in group.phases:
        means = [each for planned in per_run if (each := _mean_appearances(*_sides(planned)))]
        overall = [fmean(side) for side in zip(*means, strict=True)]
        if overall and _are_unequal(*overall):
            yield Remark(
                "unequal-appearances",
                (*per_run[0].path, "items"),
                f"In `{per_run[0].phase.name}`, how often an option recurs tells if it is right",
                "Use as many different foils as targets, each as often.",
                figures=f"a target appears {overall[0]:.1f} times, a foil {overall[1]:.1f}",
            )


def _mean_appearances(targets: Sequence[str], foils: Sequence[str]) -> list[float]:
    counts = Counter([*targets, *foils])
    sides = (targets, foils) if targets and foils else ()
    return [fmean(counts[form] for form in side) for side in sides]
