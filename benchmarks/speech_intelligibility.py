"""How well speech recognisers identify the voices' phones and the sound check's words.

    python benchmarks/speech_intelligibility.py streams|words|sound-check [--set NAME=VALUE]

Needs torch, transformers, and MBROLA with its voice us3. Both engines say the same items.
"""

import argparse
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from speech_listeners import WAV2VEC2, WHISPER, choose, listen, transcribe

from bidaku.stimuli.speech import SOUND_CHECK_VOICE, SOUND_CHECK_WORDS, Voice, speak

Phones = NDArray[np.str_]
"""One row for each item: consonant, vowel, consonant, vowel and so on."""


class Material(NamedTuple):
    consonants: str
    vowels: str
    syllables: int
    stress: str


MATERIALS = {
    "streams": Material("p b t d k g f v s z ʃ tʃ dʒ m n l r w j h", "a e i o u", 6, "none"),
    "words": Material("p ʃ g n k s dʒ m", "a e i u", 2, "initial"),
}


def draw_items(material: Material, count: int, seed: int) -> Phones:
    """Random items in which all consonants, and all vowels, are equally frequent."""
    random = np.random.default_rng(seed)
    columns = [
        random.permutation(np.resize(phones.split(), count * material.syllables))
        for phones in (material.consonants, material.vowels)
    ]
    return np.stack(columns, axis=1).reshape(count, -1)


def identify(items: Phones, material: Material, voice: Voice, listener: str) -> Phones:
    options = material.consonants.split(), material.vowels.split()
    answers = []
    for item in items.tolist():
        text = ".".join(c + v for c, v in zip(item[::2], item[1::2], strict=True))
        score = listen(speak(text, voice), listener)
        answers.append([choose(score, item, at, options[at % 2]) for at in range(len(item))])
    return np.array(answers)


def describe(said: Phones, heard: Phones) -> str:
    """Per cent right, overall and for each phone with its commonest mistake."""
    parts = []
    for phone in np.unique(said):
        answers = heard[said == phone]
        mistake = Counter(answers[answers != phone].tolist()).most_common(1)
        parts.append(f"{phone} {100 * np.mean(answers == phone):.0f}")
        parts[-1] += f" ({mistake[0][0]})" if mistake else ""
    return f"{100 * np.mean(said == heard):.1f}% of {said.size}: {', '.join(parts)}"


def compare(
    items: Phones, material: Material, settings: dict[str, str], engines: list[str], listener: str
) -> None:
    scores = []
    for engine in engines:
        voice = Voice.read({"engine": engine, "stress": material.stress} | settings)
        heard = identify(items, material, voice, listener)
        print(engine, "consonants", describe(items[:, ::2], heard[:, ::2]))
        print(engine, "vowels", describe(items[:, 1::2], heard[:, 1::2]), flush=True)
        scores.append(100 * (items == heard)[:, ::2].mean(axis=1))
    if len(scores) == 2:
        differences = scores[0] - scores[1]
        margin = 1.96 * differences.std(ddof=1) / np.sqrt(len(differences))
        print(f"consonants, {' - '.join(engines)}: {differences.mean():+.1f} ± {margin:.1f} (95%)")


def check_sound_check() -> None:
    for spelling, text in SOUND_CHECK_WORDS.items():
        sound = speak(text, SOUND_CHECK_VOICE)
        print(f"{spelling}: {transcribe(sound, WAV2VEC2)} / {transcribe(sound, WHISPER)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("test", choices=[*MATERIALS, "sound-check"])
    parser.add_argument("--items", type=int, default=400)
    parser.add_argument("--seed", type=int, default=2718, help="tune on other seeds than this")
    parser.add_argument("--engines", nargs="+", default=["kal", "mbrola"])
    parser.add_argument("--listener", choices=[WAV2VEC2, WHISPER], default=WAV2VEC2)
    parser.add_argument("--consonants", help="separated by spaces")
    parser.add_argument("--set", action="append", default=[], help="a setting of the voice")
    arguments = parser.parse_args()
    if arguments.test == "sound-check":
        check_sound_check()
    else:
        material = MATERIALS[arguments.test]
        material = material._replace(consonants=arguments.consonants or material.consonants)
        settings = dict(setting.split("=", 1) for setting in arguments.set)
        items = draw_items(material, arguments.items, arguments.seed)
        compare(items, material, settings, arguments.engines, arguments.listener)
