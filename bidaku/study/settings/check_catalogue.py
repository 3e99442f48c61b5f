"""Every finding that the design check can make, by the name that a study file knows it by."""

from typing import Literal

Severity = Literal["blocking", "warning", "note"]

TITLES: dict[Severity, dict[str, str]] = {
    "blocking": {
        "unheard-is-heard": "An unheard item is heard",
        "heard-is-unheard": "A heard item is never heard",
        "false-claim": "A column is wrong about what was heard",
        "broken-order": "An order breaks its rule",
        "identical-options": "Two options look the same",
        "moving-sitting": "A sitting begins at a block that changes places",
    },
    "warning": {
        "trained-items": "Some test items are also in training",
        "doubtful-claim": "A column seems wrong about what was heard",
        "real-words": "Some items are real words",
        "hidden-boundaries": "Transitions do not mark every word boundary",
        "undotted-words": "Some words have no dots between their syllables",
        "repeats": "A word comes twice running",
        "uneven-blocks": "Participants get different mixes",
        "unused-weights": "A grammar's weights have no effect",
        "feature-cue": "A feature gives the words away",
        "stream-edges": "A stream starts and stops abruptly",
        "stream-gaps": "Silence in the recordings marks the words",
        "foil-frequency": "Targets and foils are not heard equally often",
        "heard-foils": "Some non-words are heard",
        "unheard-words": "Some of the tested words are never heard",
        "stray-foils": "Some foils come from outside the phase's filter",
        "side-bias": "One answer is right more often",
        "unequal-appearances": "The test itself gives the targets away",
        "acoustic-cue": "The recordings differ by condition",
        "mixed-voices": "Some items are recorded and others synthesised",
        "one-ear": "Some recordings play in one ear only",
        "near-labels": "A label is spelt in two ways",
        "idle-factor": "A factor changes nothing",
        "no-contact": "Participants have nobody to turn to",
        "no-sound-check": "Nothing checks that participants can hear",
        "nothing-to-hear": "A silent phase asks people to listen",
        "time-out": "A trial outlasts the time-out",
        "unequal-lengths": "Conditions differ in length",
        "untaught-language": "A chain's language is never taught",
        "unasked-meanings": "Some of a chain's meanings are never tested",
        "odd-one-out": "Somebody will have no partner",
        "short-turns": "Turns leave little time to move",
    },
    "note": {
        "plans": "What was checked",
        "chains": "How the chains fill",
        "confederate": "The partner is not a person",
        "overlap": "What the test shares with training",
        "word-lists": "Real words",
        "transitions": "Transitional probabilities",
        "proportions": "A grammar's proportions",
        "repeated-trials": "Trials that come twice running",
        "features": "Features",
        "exposure": "How often targets and foils are heard",
        "acoustics": "Recordings",
        "needless-accept": "Accepted warnings that did not arise",
    },
}
SEVERITY = {name: severity for severity, titles in TITLES.items() for name in titles}
