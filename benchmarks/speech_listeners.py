"""Speech recognisers as stand-ins for listeners. Needs torch and transformers."""

from collections.abc import Callable, Sequence
from functools import cache, reduce
from string import ascii_uppercase
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from scipy.signal import resample_poly

from bidaku.language.phones import is_vowel
from bidaku.stimuli.speech import Sound

Floats = NDArray[np.float64]
Scorer = Callable[[Sequence[str]], float]

RATE = 16_000
PADDING = RATE // 5
WAV2VEC2 = "facebook/wav2vec2-base-960h"
WHISPER = "openai/whisper-base"
UNWRITTEN = 1e-3

# wav2vec2 writes English letters, so a phone may be any of its usual spellings.
SPELLINGS = {letter: letter.upper() for letter in "pbtdgvszmnlrh"} | {
    "k": "K C Q", "f": "F PH", "ʃ": "SH", "tʃ": "CH TCH", "dʒ": "J DG", "w": "W WH", "j": "Y",
    "a": "A AH AW", "e": "E AY EY AI EI", "i": "I Y EA IE", "o": "O OW OA OH OE",
    "u": "U OU EW UE",
}  # fmt: skip
ANY_VOWEL = "V"
SPELLINGS[ANY_VOWEL] = " ".join(SPELLINGS[vowel] for vowel in "aeiou")

torch.set_num_threads(1)
torch.set_grad_enabled(False)
transformers.logging.set_verbosity_error()


@cache
def _recogniser(name: str) -> tuple[Any, Any]:
    kind = (
        transformers.AutoModelForSpeechSeq2Seq if name == WHISPER else transformers.AutoModelForCTC
    )
    return transformers.AutoProcessor.from_pretrained(name), kind.from_pretrained(name).eval()


def _features(processor: Any, sound: Sound) -> Any:
    wave = np.pad(resample_poly(sound.samples / 2**15, RATE, sound.rate), PADDING)
    return processor(wave, sampling_rate=RATE, return_tensors="pt")


def transcribe(sound: Sound, name: str) -> str:
    """What the recogniser writes with no hint, in lower case and without punctuation."""
    processor, model = _recogniser(name)
    if name == WHISPER:
        tokens = model.generate(**_features(processor, sound), language="en", max_new_tokens=24)
    else:
        tokens = model(**_features(processor, sound)).logits.argmax(-1)
    text = processor.batch_decode(tokens, skip_special_tokens=name == WHISPER)[0]
    return text.lower().strip(" .,!?")


def _letter_chances(sound: Sound, name: str) -> tuple[dict[str, Floats], Floats]:
    """For each frame, the chance of each letter, and of none."""
    if name == WHISPER:
        # It has no frames, so each letter that it wrote is made one, between two that are empty.
        frames = np.array([*f" {' '.join(transcribe(sound, name).upper()):<48} "])
        heard = {letter: (frames == letter) + UNWRITTEN for letter in ascii_uppercase}
        return heard, ~np.isin(frames, [*ascii_uppercase]) + UNWRITTEN
    processor, model = _recogniser(name)
    frames = model(**_features(processor, sound)).logits[0].double().softmax(-1).numpy()
    heard = {letter: frames[:, n] for letter, n in processor.tokenizer.get_vocab().items()}
    return heard, heard["<pad>"] + heard["|"] + heard["'"]


def listen(sound: Sound, name: str = WAV2VEC2) -> Scorer:
    """A function from phones to the log probability of their best alignment with what was heard."""
    heard, gap = _letter_chances(sound, name)

    # A letter starts at some frame, and every later frame is a gap or the letter again.
    staying = {letter: np.cumsum(np.log(chance + gap)) for letter, chance in heard.items()}
    entering = {letter: np.log(chance) - staying[letter] for letter, chance in heard.items()}

    def add_letter(best: Floats, letter: str) -> Floats:
        entered = np.maximum.accumulate(best[:-1] + entering[letter])
        return np.concatenate(([-np.inf], entered + staying[letter]))

    def add_phone(best: Floats, phone: str) -> Floats:
        return np.max(
            [reduce(add_letter, letters, best) for letters in SPELLINGS[phone].split()], 0
        )

    @cache
    def align(phones: tuple[str, ...]) -> Floats:
        if not phones:
            return np.concatenate(([0], np.cumsum(np.log(gap))))
        return add_phone(align(phones[:-1]), phones[-1])

    return lambda phones: float(align(tuple(phones))[-1])


def choose(score: Scorer, phones: Sequence[str], place: int, options: Sequence[str]) -> str:
    """A forced choice of the phone at one place, given the other consonants.

    English spells vowels too freely for the other vowels to be given.
    """
    frame = [ANY_VOWEL if is_vowel(phone) else phone for phone in phones]
    return max(options, key=lambda option: score([*frame[:place], option, *frame[place + 1 :]]))
