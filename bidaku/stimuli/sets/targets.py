"""Targets to listen for in a stream: which they are, where they are put, and when they come."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from random import Random

from bidaku.language.phones import normalise, without_stress, without_voice
from bidaku.language.segmentation import Segmentation
from bidaku.options import Path, SettingError
from bidaku.stimuli.context import blaming
from bidaku.stimuli.dealing import refuse_dealt
from bidaku.stimuli.folder import Folder
from bidaku.stimuli.items import JOINT, Item, form_of, identity, is_recording, own_sound
from bidaku.stimuli.media.audio import Delivery, joined_onsets
from bidaku.stimuli.media.parts import Part, is_synthesised, words_of
from bidaku.stimuli.media.recorded_voice import SYLLABLE_ONSETS
from bidaku.stimuli.ordering import evenly

EDGE_WORDS = 2
_DEALS = 50


def places(target: str, syllables: Sequence[str]) -> list[int]:
    """Return the syllables at which the target starts. It may be several of them long.

    A target with no voice of its own is found in any voice.
    """
    plain = [identity(each if "=" in target else without_voice(each)) for each in syllables]
    wanted = identity(target).replace(" ", "")
    return [n for n in range(len(plain)) if wanted in accumulate(plain[n : n + len(wanted)])]


def positions(words: Sequence[Item]) -> dict[str, str]:
    """Return each syllable's place in its word, or a blank if it has several."""
    found: dict[str, str] = {}
    for word in words:
        syllables = Segmentation.parse(without_voice(word["form"])).units
        for place, syllable in enumerate(map(identity, syllables), 1):
            if found.setdefault(syllable, str(place)) != str(place):
                found[syllable] = ""
    return found


def as_word(target: str, words: Sequence[Item]) -> Item:
    """Return a target's `form`, and its `sound` if it is a recording or a recorded word."""
    column = "sound" if is_recording(target) else "form"
    for word in words:
        if word.get("sound") and identity(word[column]) == identity(target):
            return {"form": word["form"], "sound": word["sound"]}
    if is_recording(target):
        return {
            "form": "".join(filter(str.isalnum, identity(target).rpartition(".")[0])),
            "sound": target,
        }
    # In its words' voice, if they agree on one.
    units = {unit for word in words for unit in Segmentation.parse(word["form"]).units}
    voiced = {identity(unit) for unit in units if "=" in unit and places(target, [unit])}
    if len(voiced) == 1:
        return {"form": min(voiced)}
    return {"form": without_stress(normalise(target))}


def replace_syllables(tokens: list[Item], target: str, count: int, rng: Random) -> None:
    """Put the target in place of a syllable, once in each of `count` stretches of the stream.

    Each syllable of each word is replaced equally often, as far as the stretches allow.
    """
    size = (len(tokens) - 2 * EDGE_WORDS) / count
    starts = [EDGE_WORDS + round(n * size) for n in range(count + 1)]
    # The end of a stretch is left alone, so that no two targets come close.
    stretches = [range(at, at + (end - at) * 2 // 3) for at, end in pairwise(starts)]
    forms = dict.fromkeys(token["form"] for token in tokens)
    slots = [(form, place) for form in forms for place in range(form.count(".") + 1)]
    for _ in range(max(1, _DEALS * _DEALS // count)):
        wanted, chosen = evenly(slots, count, rng), []
        for stretch in stretches:
            here = {tokens[at]["form"]: at for at in rng.sample(stretch, len(stretch))}
            if slot := next((each for each in wanted if each[0] in here), None):
                wanted.remove(slot)
            form, place = slot or rng.choice([each for each in slots if each[0] in here])
            chosen.append((here[form], place))
        if not wanted:
            break
    for at, place in chosen:
        syllables = tokens[at]["form"].split(".")
        syllables[place] = target
        tokens[at] = tokens[at] | {"form": ".".join(syllables)}


def between_targets(stream: Item) -> list[str]:
    """Return the runs of a stream's words in which no syllable is the target."""
    words = stream["form"].split()
    hit = {word for word in set(words) if places(form_of(stream, "target"), word.split("."))}
    runs = " ".join("\n" if word in hit else word for word in words).split("\n")
    return [run.strip() for run in runs if run.strip()]


def with_onsets(
    pool: Sequence[Item], table: Sequence[Item], delivery: Delivery, folder: Folder, path: Path
) -> list[Item]:
    """Time the targets of the streams that are joined from recordings, in ms."""
    rows = {row["sound"]: row for row in table if row.get("sound") and row.get("form")}

    def recorded(name: str) -> list[Part]:
        row = rows.get(name, {"form": "one"})
        syllables = len(Segmentation.parse(row["form"]).units)
        return [Part(name, None, syllables, row.get(SYLLABLE_ONSETS, ""))]

    def timed(item: Item) -> Item:
        sound = item.get(own_sound(item), "")
        is_timed = "onsets" in item or not (item.get("target") and item.get("form"))
        is_whole = is_recording(sound) and JOINT not in sound and not item.get(SYLLABLE_ONSETS)
        if is_timed or is_whole or is_synthesised(sound, delivery.voice):
            return item
        refuse_dealt([item], ["target", "form", "sound"], path)
        if is_recording(sound):
            words = list(map(recorded, sound.split(JOINT)))
        else:
            words = words_of(sound, delivery.voice, folder)
        onsets = joined_onsets(words, delivery, folder)
        found = places(form_of(item, "target"), Segmentation.parse(item["form"]).units)
        if any(onsets[place] is None for place in found):
            raise SettingError(
                path,
                f"“{form_of(item, 'target')}” is inside a recorded word. Give the words a column "
                f"`{SYLLABLE_ONSETS}`: their syllables' times in ms, such as 0 240 510, or `even`.",
            )
        times = (f"{onsets[place]:.3f}".rstrip("0").rstrip(".") for place in found)
        return item | {"onsets": " ".join(times)} if found else item

    with blaming(path):
        return list(map(timed, pool))
