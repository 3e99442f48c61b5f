"""One participant's items for every phase, such that what must be unheard is, and heard was."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from random import Random

from bidaku.options import Path, SettingError
from bidaku.stimuli.items import JOINT, Item, form_of, own_sound, passes, words_column
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.sets.foils import row_of
from bidaku.study.materials import Materials, part_path, pool_name
from bidaku.study.materials.tables import source_of
from bidaku.study.settings.design import Design
from bidaku.study.settings.mixed_phases import group_of, leader_of
from bidaku.tasks.item_phase import ItemPhase

Marks = list[tuple[str, set[str]]]
"""Columns, each with some identities. The column `form` stands for the item as a whole."""


@dataclass(eq=False)
class _Draw:
    """One item set of one phase."""

    index: int
    phase: ItemPhase
    part: int
    settings: ItemSet
    source: str
    mixed_from: int
    """The index of the first phase that it is mixed with, or else its own."""
    materials: Materials
    items: list[Item] = field(default_factory=list)

    @property
    def pool(self) -> list[Item]:
        return self.materials.pools[pool_name(self.phase, self.part)]

    @property
    def path(self) -> Path:
        return part_path(self.phase, self.index, self.part)

    def gives_way_to(self, test: "_Draw") -> bool:
        """Return whether it may leave out that test's items.

        A fixed list never quietly loses any.
        """
        is_split = test.settings.count and test.source == self.source
        can_lose = self.settings.count or (is_split and not self.settings.is_generated)
        return bool(can_lose and test.settings.unheard and test.index > self.index)

    def known_by(self, item: Item, column: str) -> set[str]:
        """Return what makes an item heard, if any of it was."""
        if column != "form":
            return self.identities([item.get(column, "")])
        if self.phase.stimulus_has_form(item) or not self._presented(item):
            return self.identities([form_of(item, own_sound(item))])
        columns = self.phase.played(item) or self.phase.shown(item)
        return self.identities(form_of(item, each) for each in columns)

    def gives(self, item: Item, column: str) -> set[str]:
        """Return all that a participant meets in an item: its foils, and the words of a sequence,
        too."""
        values = [form_of(item, own_sound(item)), *self._presented(item)]
        values += [
            word for value in values for word in value.split(JOINT if JOINT in value else " ")
        ]
        if column != "form":
            values += [item.get(column, ""), *item.get(words_column(column), "").split("\n")]
        return self.identities(values)

    def identities(self, values: Iterable[str]) -> set[str]:
        return set(map(self.materials.identity, values)) - {""}

    def _presented(self, item: Item) -> list[str]:
        columns = [
            each for each in (*self.phase.played(item), *self.phase.shown(item)) if item.get(each)
        ]
        return [*(item[each] for each in columns), *(form_of(item, each) for each in columns)]


def draw_items(design: Design, materials: Materials, rng: Random) -> dict[str, list[Item]]:
    draws = [
        _Draw(
            index,
            phase,
            part,
            settings,
            source_of(design, settings),
            group_of(design.phases, index).start,
            materials,
        )
        for index, phase in enumerate(design.phases)
        if isinstance(phase, ItemPhase)
        for part, settings in enumerate(phase.items.parts)
    ]
    # What cannot give way comes first; then what is held out, so that the rest can avoid it.
    fixed = [
        draw
        for draw in draws
        if not (draw.settings.heard or draw.settings.count or any(map(draw.gives_way_to, draws)))
    ]
    held_out = [d for d in reversed(draws) if d.settings.unheard and not d.settings.heard]
    for draw in dict.fromkeys([*fixed, *held_out, *draws]):
        if not draw.phase.follows:
            _fill(draw, draws, rng)
    drawn: dict[str, list[Item]] = {}
    for draw in draws:
        if draw.phase.follows:
            leading = drawn[leader_of(design.phases, draw.index).name]
            if not (kept := [item for item in leading if passes(item, draw.settings.where)]):
                raise SettingError((*draw.path, "where"), "no trial before it has these values.")
            draw.items = kept
        if draw.settings.foils and draw.settings.foils.kind == "items":
            _attach_foils(draw, draws, rng)
        _require_unheard(draw, draws)
        drawn.setdefault(draw.phase.name, []).extend(draw.items)
    return drawn


def _met_before(index: int, draws: Sequence[_Draw], columns: Iterable[str]) -> Marks:
    earlier = [(other, item) for other in draws if other.index < index for item in other.items]
    return [
        (c, {each for other, item in earlier for each in other.gives(item, c)}) for c in columns
    ]


def _held_out(tests: Iterable[_Draw]) -> Marks:
    return [
        (column, {each for item in test.items for each in test.known_by(item, column)})
        for test in tests
        for column in test.settings.unheard
    ]


def _fill(draw: _Draw, draws: Sequence[_Draw], rng: Random) -> None:
    settings = draw.settings
    needed = _met_before(draw.mixed_from, draws, settings.heard)
    barred = _met_before(draw.index, draws, settings.unheard if settings.count else ())
    reserved = _held_out(filter(draw.gives_way_to, draws))
    if settings.label and settings.count:
        beside = (x for x in draws if x.index == draw.index and x.settings.label)
        taken = {each for x in beside for item in x.items for each in x.known_by(item, "form")}
        barred += [("form", taken)] * bool(taken)

    def is_allowed(item: Item) -> bool:
        return (
            all(draw.known_by(item, column) & trained for column, trained in needed)
            and not any(draw.known_by(item, column) & trained for column, trained in barred)
            and not any(draw.gives(item, column) & kept for column, kept in reserved)
        )

    pool = draw.pool
    sample = partial(
        settings.draw, pool, rng=rng, path=draw.path, keeps_order=not draw.phase.order.shuffle
    )
    if others := _rows_outside_lists(draw, draws):
        state = rng.getstate()
        with suppress(SettingError):
            draw.items = sample(lambda item: id(item) in others and is_allowed(item))
            return
        # They are too few, so the lists must be meant to lose some items.
        rng.setstate(state)
    draw.items = sample(is_allowed if needed or barred or reserved else None)


def _rows_outside_lists(test: _Draw, draws: Sequence[_Draw]) -> set[int]:
    """Return the ids of a test's rows that are in no earlier list that a `where` marks out.

    It is empty if there is no such list, or if those rows lack a value that the test must `vary`.
    """
    settings, pool = test.settings, test.pool
    lists = [
        other
        for other in draws
        if other.settings.where and not other.settings.count and other.gives_way_to(test)
    ]
    if not lists:
        return set()
    listed = {
        column: {each for x in lists for row in x.pool for each in x.gives(row, column)}
        for column in settings.unheard
    }
    rest = [x for x in pool if not any(test.known_by(x, c) & listed[c] for c in listed)]
    if settings.vary and {x[settings.vary] for x in rest} != {x[settings.vary] for x in pool}:
        return set()
    return set(map(id, rest)) if len(rest) < len(pool) else set()


def _attach_foils(draw: _Draw, draws: Sequence[_Draw], rng: Random) -> None:
    """Give each item foils that are as familiar as it is, unless the study says otherwise."""
    settings, foils = draw.settings, draw.settings.foils
    assert foils
    heard, unheard = settings.heard, settings.unheard
    if foils.heard is not None:
        heard, unheard = (("form",), ()) if foils.heard else ((), ("form",))
    needed = _met_before(draw.mixed_from, draws, heard)
    barred = _met_before(draw.index, draws, unheard)
    barred += _held_out(test for test in draws if test.index > draw.index)

    def marks(rival: Item, column: str) -> set[str]:
        row = row_of(rival)
        return draw.identities([row.get(column, ""), *[rival["foil"]] * (column == "form")])

    rivals = [
        rival
        for rival in draw.materials.pools[pool_name(draw.phase, draw.part, foils=True)]
        if all(marks(rival, column) & trained for column, trained in needed)
        and not any(marks(rival, column) & trained for column, trained in barred)
    ]
    draw.items = foils.attach(draw.items, rivals, rng, (*draw.path, "foils"))


def _require_unheard(test: _Draw, draws: Sequence[_Draw]) -> None:
    for column in test.settings.unheard:
        for earlier in (draw for draw in draws if draw.index < test.index):
            trained = {each for item in earlier.items for each in earlier.gives(item, column)}
            if leaked := [item for item in test.items if test.known_by(item, column) & trained]:
                name = leaked[0].get(column) or min(test.known_by(leaked[0], column) & trained)
                more = f", as are {len(leaked) - 1} more" * (len(leaked) > 1)
                raise SettingError(
                    (*test.path, "unheard"),
                    f"“{name}” is heard in `{earlier.phase.name}`{more}. "
                    "Take them out of one of the two, or drop `unheard`.",
                )
