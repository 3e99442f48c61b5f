"""English for things that differ between conditions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bidaku.language.english import capitalised, listed
from bidaku.study import Cell

_NUMBER = re.compile(r"((?<![\w“-])\d+(?:[,.–]\d+)*)")
_BRACKETED = re.compile(r"(?<=\()([^()]*)(?=\))")
_ENCLOSED = re.compile(r"“[^“”]*”|\([^()]*\)|/[^/ ][^/]*/")
_EXAMPLE = re.compile(r"\(e\.g\., [^()]*\)")
_PHASE = re.compile(r"In the “[^”]*” phase")
_LONGEST_REPEATED = 100


class _Place(NamedTuple):
    """Some conditions, as levels of one factor; or by their own names, if `factor` is blank."""

    factor: str
    levels: list[str]


def sentence(text: str) -> str:
    """Add a full stop, unless the text ends in a quotation that has its own."""
    return text + "." * (not text.endswith((".”", "?”", "!”")))


def across(cells: Sequence[Cell], sentences: Sequence[str]) -> str:
    """Say once what holds in every cell, and otherwise say where each sentence holds.

    What the sentences share is said once: “8, 16 or 32 words”.
    """
    holds: defaultdict[str, list[Cell]] = defaultdict(list)
    for cell, said in zip(cells, sentences, strict=True):
        holds[said].append(cell)
    if len(holds) == 1:
        return sentences[0]
    if alike := _by_own_level(cells, sentences):
        return alike
    places = {said: _place(some, cells) for said, some in holds.items() if said}
    shared = _shared_start(list(places))
    if len(places) == 1 or shared.count(" ") < 2:
        return " ".join(_prefaced(said, place) for said, place in places.items())
    if merged := _respectively(places):
        return merged
    *_, second, largest = sorted(places, key=lambda said: len(holds[said]))
    has_rest = all(sentences) and len(holds[largest]) > max(len(holds[second]), 2)
    order = sorted(places, key=lambda said: has_rest and said == largest)
    wheres = list(_wheres([places[said] for said in order]))
    wheres[-1] = "in the other conditions" if has_rest else wheres[-1]
    merged = _merged(order, wheres, shared)
    return merged or " ".join(_prefaced(said, place) for said, place in places.items())


def _merged(sentences: Sequence[str], wheres: Sequence[str], shared: str) -> str:
    """Return them as one, or a blank if they have too little in common."""
    if split := _one_difference(sentences, _NUMBER):
        before, numbers, after = split
        return before + listed(map("{} ({})".format, numbers, wheres), "or") + after
    if split := _one_difference(sentences, _BRACKETED):
        before, asides, after = split
        first, *others = map("{}, {}".format, wheres, asides)
        return before + ". ".join([first, *map(capitalised, others)]) + after
    rests = [said.removeprefix(shared).removesuffix(".") for said in sentences]
    if len(rests[0]) > _LONGEST_REPEATED and (numbers_only := _differing(sentences, _NUMBER)):
        _, *others = map(listed, zip(*numbers_only.values(), strict=True))
        first = f"{sentences[0].removesuffix('.')} {wheres[0]}."
        return f"{first} These numbers were {_in_turn(others, wheres[1:])}."
    return "" if rests[0].startswith("(") else f"{shared}{_in_turn(rests, wheres)}."


def _in_turn(parts: Sequence[str], wheres: Sequence[str]) -> str:
    *most, last = map("{} {}".format, parts, wheres)
    return "".join(f"{each}; " for each in most) + "and " * bool(most) + last


def _by_own_level(cells: Sequence[Cell], sentences: Sequence[str]) -> str:
    """Return one sentence, if they differ only in examples and the cell's level of a factor."""
    for factor in cells[0].levels:
        theirs = f"as in the participant’s {factor} condition"
        own = [
            said.replace(f"“{cell.levels[factor]}”", theirs)
            for cell, said in zip(cells, sentences, strict=True)
        ]
        if own != list(sentences) and len({_EXAMPLE.sub("", each) for each in own}) == 1:
            return own[0]
    return ""


def _masked(text: str) -> str:
    return _ENCLOSED.sub(lambda match: "_" * len(match[0]), text)


def _shared_start(sentences: Sequence[str]) -> str:
    """Return the whole words that single sentences open with, outside quotations and brackets."""
    masks = [_masked(_masked(each)) for each in sentences]
    if any(". " in each for each in masks):
        return ""
    letters = zip(*sentences, strict=False)
    length = next((at for at, each in enumerate(letters) if len(set(each)) > 1), 0)
    return sentences[0][: min(each.rfind(" ", 0, length) for each in masks) + 1]


def _differing(sentences: Sequence[str], part: re.Pattern[str]) -> dict[int, Sequence[str]]:
    """If they differ only in such parts, return the values of those that do, by their place."""
    splits = list(map(part.split, sentences))
    if len({tuple(each[::2]) for each in splits}) > 1:
        return {}
    return {at: own for at, own in enumerate(zip(*splits, strict=True)) if len(set(own)) > 1}


def _one_difference(
    sentences: Sequence[str], part: re.Pattern[str]
) -> tuple[str, Sequence[str], str] | None:
    """If they differ in one such part alone, return what is before it, its values, and the rest."""
    if len(differing := _differing(sentences, part)) != 1:
        return None
    [(at, values)], pieces = differing.items(), part.split(sentences[0])
    return "".join(pieces[:at]), values, "".join(pieces[at + 1 :])


def _respectively(places: Mapping[str, _Place]) -> str:
    [factor, *others] = {place.factor for place in places.values()}
    levels = [level for place in places.values() for level in place.levels]
    split = _one_difference(list(places), _NUMBER)
    if others or len(levels) > len(places) or not split:
        return ""
    before, numbers, after = split
    where = next(_wheres([_Place(factor, levels)], "and"))
    return f"{before}{listed(numbers, 'or')}{after.removesuffix('.')} ({where}, respectively)."


def _prefaced(said: str, place: _Place) -> str:
    where = next(_wheres([place]))
    if phase := _PHASE.match(said):
        return f"{phase[0]} ({where}){said[phase.end() :]}"
    return f"{capitalised(where)}, {said[0].lower()}{said[1:]}"


def _place(some: Sequence[Cell], every: Sequence[Cell]) -> _Place:
    for factor in every[0].levels:
        levels = list(dict.fromkeys(cell.levels[factor] for cell in some))
        if sum(cell.levels[factor] in levels for cell in every) == len(some):
            are_numbers = all(cell.levels[factor].isdigit() for cell in every)
            is_named = factor != "condition" and are_numbers
            return _Place(factor * (is_named or len(every[0].levels) > 1), levels)
    return _Place("", [" / ".join(cell.levels.values()) for cell in some])


def _wheres(places: Sequence[_Place], joint: str = "or") -> Iterator[str]:
    """Yield “in the condition “a””, “in “b””; or “when “size” was 2”, “when it was 3”."""
    previous = None
    for factor, levels in places:
        if factor:
            shown = listed((x if x.isdigit() else f"“{x}”" for x in levels), joint)
            yield f"when {'it' if factor == previous else f'“{factor}”'} was {shown}"
        else:
            noun = f"the condition{'s' * (len(levels) > 1)} " * (factor != previous)
            yield f"in {noun}{listed(f'“{x}”' for x in levels)}"
        previous = factor
