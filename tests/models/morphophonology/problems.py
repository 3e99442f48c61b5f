"""Problems for the MDL learner: words, with a grammar that made them."""

import csv
from pathlib import Path
from typing import NamedTuple

from bidaku.language.features import Features, read_features
from bidaku.language.rules import Rule
from bidaku.models.morphophonology.grammar import END, START, Form, Grammar, Lexicon
from bidaku.models.morphophonology.settings import MdlSettings

PUBLISHED = [
    "aspiration_abstract_ur",
    "catalan_opacity",
    "english_counterbleeding",
    "final_devoicing",
    "french_optional_deletion",
    "kleene_star",
    "segmentation_only",
    "turkish_vowel_harmony",
    "voicing_assimilation",
]


class Problem(NamedTuple):
    name: str
    words: list[Form]
    features: Features
    settings: MdlSettings
    target: Grammar


def published_problem(folder: Path) -> Problem:
    """One of the corpora of Rasin, Berger, Lan, Shefi & Katzir (2021), with their grammar."""
    features = read_features(folder / "features.csv")
    given = dict(rows(folder / "settings.csv"))
    settings = MdlSettings.read(
        {key: given[key] for key in given.keys() & MdlSettings.model_fields}
    )
    states: dict[str, list[Form]] = {}
    for state, morpheme in rows(folder / "target_lexicon.csv"):
        states.setdefault(state, []).append(tuple(morpheme.replace("ε", "")))
    number = {"q0": START, "qf": END} | {state: index for index, state in enumerate(states)}
    transitions = {(number[a], number[b]) for a, b in rows(folder / "target_transitions.csv")}
    lexicon = Lexicon(tuple(map(tuple, states.values())), frozenset(transitions))
    lines = (folder / "target_rules.txt").read_text("utf-8").splitlines()
    rules = tuple(Rule.parse(line, features) for line in lines)
    words = [tuple(word) for word in (folder / "words.txt").read_text("utf-8").split()]
    return Problem(folder.name, words, features, settings, Grammar(lexicon, rules))


def rows(path: Path) -> list[list[str]]:
    return list(csv.reader(path.read_text("utf-8").splitlines()))[1:]
