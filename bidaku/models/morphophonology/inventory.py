"""The part of a large feature table that one language needs."""

from collections.abc import Container, Iterable
from dataclasses import replace

from bidaku.language.features import Features, built_in_features
from bidaku.language.patterns import NO_SEGMENT
from bidaku.language.rules import Rule
from bidaku.models.morphophonology.grammar import Grammar
from bidaku.models.morphophonology.grammar_files import consonants_and_vowels
from bidaku.models.morphophonology.parser import is_inert


def inventory(segments: Iterable[str]) -> Features:
    """The built-in rows of these segments, and of those that differ from one in voicing alone.

    A rule is inert if it would take any segment out of the table. The whole table would make most
    rules so, and without the partners one stray sound would forbid voicing or devoicing.
    """
    whole, kept = built_in_features(), set(segments)
    partners = {whole.changed(s, {"voice": sign}) or s for s in kept for sign in "+-"}
    return _rows_of(whole, kept | partners)


def widened(grammar: Grammar, features: Features, new: Iterable[str]) -> tuple[Grammar, Features]:
    """Carry a grammar over from an `inventory` to new segments, and to what its rules make of them.

    A rule passes over a new segment that it would turn into no sound.
    """
    whole, segments = built_in_features(), set(new) - features.rows.keys()
    rules = [rule for rule in grammar.rules if not is_inert(rule)]
    for rule in rules:
        outcomes = _within(whole, rule).outcomes
        segments |= {result for segment in segments for result in outcomes.get(segment, ())}
    wider = _rows_of(whole, {*segments, *features.rows})
    carried = (_within(wider, rule, rule in rules) for rule in grammar.rules)
    return Grammar(grammar.lexicon, tuple(carried)), wider


def _within(features: Features, rule: Rule, is_active: bool = True) -> Rule:
    again = Rule.parse(rule.text, features, consonants_and_vowels(features), may_be_empty=True)
    outcomes = {old: new for old, new in again.outcomes.items() if NO_SEGMENT not in new}
    return replace(again, outcomes=outcomes if is_active else {})


def _rows_of(whole: Features, segments: Container[str]) -> Features:
    return Features({segment: row for segment, row in whole.rows.items() if segment in segments})
