"""The options of forced choices: which is right, and what kind of item each is."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import pandas as pd

from bidaku.analysis.rates import kinds
from bidaku.analysis.trial_structure import parse_sentence
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.language.segmentation import Segmentation, Units

CONTRAST = "contrast"
"""A column to fit by that a table need not have: it is worked out from the training."""
_FEWEST_POINTS = 3


def key_first(
    parts: Sequence[str], options: Sequence[str], key: str | None, answer: str | None
) -> Sequence[str]:
    # Fixed answers, such as singular and plural, are options that are not among the parts.
    if len(options) > 2 and key is None and answer in options:
        raise UserError(
            "the right option is unknown, since the answer was wrong. Add a column that has the "
            "right option on every trial."
        )
    if len(options) < 2 or not {key, answer} <= set(options) <= set(parts):
        raise UserError(
            "to be fitted, a choice needs two options or more in `stimulus` (as in "
            "“bi.da | ku.pa”), one of them as its `response`, and 1 or 0 in `correct`."
        )
    return sorted(options, key=lambda option: option != key)


def with_keys(table: TrialTable) -> TrialTable:
    """Find the right option of wrong answers among three or more, which a file's row may not say.

    It is in any column that agrees with all the right answers, or else it is what was right
    whenever the same options were offered.
    """
    choices = table.first_attempts("category")
    keys, options = choices.structure["key"], choices.structure["options"]
    is_lost = keys.isna() & (choices.frame["correct"] == 0)
    if not is_lost.any():
        return table
    offers, known = options.map(frozenset), keys.dropna()
    right = known.groupby(offers)
    agreed = right.first()[right.nunique() == 1].to_dict()
    columns = (x.astype(str) for name, x in choices.frame.items() if name != "response")
    agreeing = (x for x in columns if len(known) and (x[known.index] == known).all())
    found = next(agreeing, offers.map(agreed.get))
    structure = table.structure.copy()
    structure.loc[keys.index[is_lost], "key"] = [
        key if key in offer else None
        for key, offer in zip(found[is_lost], offers[is_lost], strict=True)
    ]
    return replace(table, structure=structure)


def choice_kinds(table: TrialTable, scored: TrialTable, by: Sequence[str]) -> pd.Series:
    """Name the kind of each scored choice, by these columns.

    With none, choices are told apart only if the phases and conditions are too few for a curve.
    """
    one_kind = pd.Series("all", scored.frame.index, "category")
    if not by and scored.frame.groupby(["phase", scored.conditions]).ngroups >= _FEWEST_POINTS:
        return one_kind
    if not by and (declared := kinds(scored)).nunique() > 1:
        return declared
    if CONTRAST not in scored.properties and (CONTRAST in by or not by):
        if (contrasts := _contrasts(table, scored)) is None:
            if not by:
                return one_kind
            raise UserError(
                f"The trials have no column `{CONTRAST}`, and it cannot be worked out: that needs "
                "spoken options, and spaces between the words of the training. Add the column."
            )
        frame = scored.frame.assign(**{CONTRAST: contrasts})
        scored = replace(scored, frame=frame, properties=(*scored.properties, CONTRAST))
    found = kinds(scored, by or [CONTRAST])
    return found if by or found.nunique() > 1 else one_kind


def _contrasts(table: TrialTable, scored: TrialTable) -> pd.Series | None:
    """Return what each choice is between, the right option first: `word vs part-word`."""
    training = table.where(table.structure["is_training"])
    parts = training.structure["parts"].groupby(training.frame["participant"])
    if not scored.structure["key"].notna().all() or not table.has_sentences:
        return None
    heard = {who: frozenset(part for each in own for part in each) for who, own in parts}
    language_of = cache(lambda texts: _Language([*map(parse_sentence, texts)]))
    found = []
    rows = scored.structure[["options", "key"]].assign(who=scored.frame["participant"])
    for options, key, who in rows.to_numpy():
        kind_of = language_of(heard.get(who, frozenset())).kind_of
        foils = sorted({kind_of(option) for option in options if option != key})
        found.append(f"{kind_of(key)} vs {' or '.join(foils)}")
    return pd.Series(found, scored.frame.index, "category")


class _Language:
    """What one participant heard."""

    def __init__(self, sentences: Sequence[Segmentation]) -> None:
        self._words = {word for each in sentences for word in each.words}
        self._pairs = {pair for word in self._words for pair in pairwise(word)}
        self._in_words = "".join(map(_text, self._words))
        self._in_sentences = "".join(_text(each.units) for each in sentences)

    def kind_of(self, option: str) -> str:
        """A phantom was never heard, but all its pairs of units were, inside words."""
        units = parse_sentence(option).units
        if units in self._words:
            return "word"
        if _text(units) in self._in_words:
            return "sub-unit"
        if _text(units) in self._in_sentences:
            return "part-word"
        return "phantom" if units[1:] and self._pairs.issuperset(pairwise(units)) else "non-word"


def _text(units: Units) -> str:
    return f" {' '.join(units)} "
