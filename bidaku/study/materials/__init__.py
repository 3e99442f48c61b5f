"""What one variant of one cell fixes for its participants: words, sentences, foils, pictures."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from random import Random

from bidaku.errors import UserError
from bidaku.options import Path
from bidaku.stimuli.dealing import Decks, filled, other_deals, shuffled
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.invented_script import pictures_of
from bidaku.stimuli.items import JOINT, Item, identity, is_picture, is_recording
from bidaku.stimuli.media.audio import Delivery
from bidaku.stimuli.scenes import pictures_in
from bidaku.study.cells import Cell
from bidaku.tasks.base import Phase
from bidaku.tasks.item_phase import ItemPhase

WORDS_ALONE = "(words)"
"""Stands in for a phase's name, for the words that only experimenters hear one by one."""
DEBRIEF = "(debrief)"
"""Stands in for a phase's name, for the pictures of the debrief."""


@dataclass(frozen=True)
class Materials:
    words: list[Item]
    """The generated lexicon."""
    pools: dict[str, list[Item]]
    """By `pool_name`: all the items, and the rows that can be foils, that anyone might be given."""
    spelling: dict[str, str] = field(default_factory=dict)
    stream_words: dict[str, list[Item]] = field(default_factory=dict)
    """By `pool_name`: the rows that a pool's streams were joined from, to check their order by."""
    decks: dict[str, list[Item]] = field(default_factory=dict)
    """By table: the values that are dealt to its rows for each participant."""

    page_pictures: dict[str, list[str]] = field(default_factory=dict)
    """By phase, and for the `DEBRIEF`: the pictures in its Markdown."""
    meanings: list[str] = field(default_factory=list)
    """With chains: the meaning of each row of their table, whose deck has the first labels."""
    spoken_labels: list[str] = field(default_factory=list)
    """Those labels, if any phase plays them."""
    spaces_count: bool = False
    """In typed answers. They did not in the first release, whose versions must keep one rule."""
    namesakes: dict[str, str] = field(default_factory=dict)
    """For files that differ and have one name in different folders: a path that tells them apart.
    It is stored, since a server draws plans without the files."""

    def identity(self, value: str) -> str:
        """Return a key that is equal for two ways of writing one form, file or series of files."""
        if not (is_recording(value) or is_picture(value)):
            return identity(value)
        names = pictures_in(value) if is_picture(value) else value.split(JOINT)
        return JOINT.join(self.namesakes.get(name) or identity(name) for name in names)

    def dealt(self, rng: Random, inherited: Decks) -> "Materials":
        """Return one participant's, with nothing left to deal. `inherited` is not shuffled."""
        if not self.decks:
            return self
        decks = {**shuffled(self.decks, rng), **inherited}
        pools, words = (
            {name: [filled(item, decks) for item in items] for name, items in each.items()}
            for each in (self.pools, self.stream_words)
        )
        return replace(self, pools=pools, stream_words=words, decks={})

    def possible_in(self, phase: Phase) -> list[Item]:
        """Return its items, and enough of other participants' to have every dealt value."""
        items = self.of_phase(phase)
        sounds = set(phase.possible_sounds(items)) if self.decks else ()
        return [*items, *other_deals(items, self.decks, sounds)]

    def of_phase(self, phase: Phase) -> list[Item]:
        return [
            i for name, pool in self.pools.items() if name.split()[0] == phase.name for i in pool
        ]


AllMaterials = Sequence[Sequence[Materials]]
"""A study's materials, by cell and then by variant."""


def pool_name(phase: Phase, part: int = 0, *, foils: bool = False) -> str:
    return phase.name + f" plus{part}" * bool(part) + " foils" * foils


def seeded(*labels: object) -> Random:
    """Return a random stream of its own for each purpose, so that one draw never shifts another."""
    return Random(repr(labels))


def part_path(phase: ItemPhase, index: int, part: int) -> Path:
    return ("phases", index, "items", *list(phase.items.parts_by_path)[part])


def possible_sounds(cell: Cell, materials: Materials) -> Iterator[tuple[str, Delivery, str]]:
    """Yield the phase, delivery and sound of all that can be played, and of each word."""
    voice = cell.design.voice
    yield from ((WORDS_ALONE, Delivery(voice), word["form"]) for word in materials.words)
    for phase in cell.design.phases:
        delivery = phase.delivery(voice)
        for sound in dict.fromkeys(phase.possible_sounds(materials.possible_in(phase))):
            yield phase.name, delivery, sound


def possible_pictures(cell: Cell, materials: Materials) -> Iterator[tuple[str, str]]:
    for phase in cell.design.phases:
        own = phase.possible_pictures(materials.possible_in(phase))
        signs = pictures_of(materials.spelling) if phase.item_set else []
        for picture in dict.fromkeys([*own, *signs]):
            yield phase.name, picture
    for name, pictures in materials.page_pictures.items():
        yield from ((name, picture) for picture in pictures)


def digest_of(name: str, folder: Folder) -> str:
    """Return a key that is equal for copies of a file. What is no file stands for itself."""
    if (key := ("digest", name)) not in folder.made:
        folder.made[key] = name
        with suppress(UserError):
            folder.made[key] = sha256(folder.read(name)).hexdigest() if "." in name else name
    return str(folder.made[key])
