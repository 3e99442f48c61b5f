"""The tier that learners attend to in a fit: chosen from the trials, and reported."""

from collections.abc import Sequence
from typing import Any

from bidaku.analysis.fitting.search import Search
from bidaku.analysis.tested_tier import Test, by_kind, tier_tested
from bidaku.analysis.trial_structure import parse_sentence
from bidaku.analysis.trial_table import TrialTable
from bidaku.language.features import built_in_features
from bidaku.language.segmentation import Units
from bidaku.tasks.responses import ResponseKind

_GLOSSES = {
    "all": ": the whole word",
    "each": ": the whole word, its consonants alone and its vowels alone",
}


def tier_tested_by(table: TrialTable, response_kind: ResponseKind) -> str:
    """Return the tier that the trials test. It follows from their keys, and not from answers."""
    scored = table.first_attempts(response_kind)
    if (has_key := scored.structure["key"].notna()).any():
        scored = scored.where(has_key)
    columns = scored.frame[list(scored.properties)].astype(str).to_dict("index")
    rows = scored.structure[["parts", "options", "key"]].assign(who=scored.frame["participant"])
    by_participant: dict[str, list[tuple[Units, Any]]] = {}
    for index, parts, options, key, who in rows.itertuples():
        items = [(last, columns[index] if key is None else key) for last in parts[-1:]]
        if response_kind == "category" and key is not None:
            items = [(option, option == key) for option in options]
        own = by_participant.setdefault(who, [])
        own += ((parse_sentence(text).units, label) for text, label in items)
    tests: Sequence[Test] = list(by_participant.values())
    if not has_key.any():
        trained = _trained_words(table, list(by_participant))
        tests = by_kind(list(by_participant.values()), trained, built_in_features())
    return tier_tested(tests, built_in_features(), table.has_sentences)


def _trained_words(table: TrialTable, participants: Sequence[str]) -> list[set[Units]]:
    training = table.where(table.structure["is_training"])
    words: dict[str, set[Units]] = {who: set() for who in participants}
    for who, parts in zip(training.frame["participant"], training.structure["parts"], strict=True):
        words.get(who, set()).update(parse_sentence(part).units for part in parts if part)
    return list(words.values())


def tier_notes(searches: Sequence[Search]) -> list[str]:
    """Say which tier each learner had, since one on the wrong tier fits badly."""
    learners: dict[str, dict[str, None]] = {}
    for search in searches:
        settings = (each for own in search.settings.values() for each in own)
        if tiers := sorted({dict(x)["tier"] for x in settings if search.learner.attends_to_tier}):
            learners.setdefault(" or ".join(tiers), {})[search.learner.name] = None
    return [
        f"The tier of {', '.join(names)} is “{tier}”{_GLOSSES.get(tier, '')}."
        for tier, names in learners.items()
    ]
