"""A keyboard of pictures. The browser knows a key only by its number, and answers with those.

Such a trial's `options` are the right answer in numbers, and then what each key types.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

from bidaku.language.phones import phones
from bidaku.language.spelling import Spelling
from bidaku.options import SettingError
from bidaku.stimuli.invented_script import in_pictures, pictures_of
from bidaku.stimuli.items import JOINT, is_picture
from bidaku.stimuli.scenes import pictures_in
from bidaku.tasks.base import TrialContext
from bidaku.tasks.presentation.shown import Shown, sign_for
from bidaku.tasks.responses import BadAnswer
from bidaku.tasks.trial import Content

_NUMBERS = re.compile(r"([1-9][0-9]{0,3}( |$))*")


def keys_for(symbols: Sequence[str], key: str, spelling: Spelling | None) -> list[str]:
    """Return what is on each key, or nothing if the answer is typed in letters.

    `spelling` is given if the answer is IPA.
    """
    if spelling and symbols:
        signs = [spelling.sign_of(symbol) or symbol for symbol in symbols]
    elif spelling and pictures_of(spelling.letters) and (not key or in_pictures(key, spelling)):
        # In the order of their sounds or their files, the keys would give the script away.
        signs = sorted(filter(None, spelling.signs), key=lambda x: sha256(x.encode()).digest())
    else:
        signs = list(symbols)
    return list(dict.fromkeys(signs)) if any(map(is_picture, signs)) else []


def with_keyboard(
    content: Content, keys: Sequence[str], spelling: Spelling | None, context: TrialContext
) -> Content:
    key, units, identity = content.key or "", {}, context.identity
    wanted = pictures_in(key) if is_picture(key) else key.split()
    if spelling:
        units = {identity(sign): unit for unit, sign in sorted(spelling.letters.items())[::-1]}
        wanted = [sign for word in in_pictures(key, spelling) for sign in word] or wanted
    numbers = {identity(sign): str(number) for number, sign in enumerate(keys, 1)}
    if lacking := [sign for sign in wanted if identity(sign) not in numbers]:
        raise SettingError(
            (*context.path, "symbols"),
            f"“{key:.60}” cannot be typed, since no key has “{lacking[0]:.60}”. Add that, or say "
            "what each picture stands for under `spelling`.",
        )
    pictures = list(content.pictures)
    display = {name: value for name, value in content.display.items() if name != "symbols"}
    display["keyboard"] = {"spelt": [[sign_for(sign, pictures) for sign in keys]]}
    answer = " ".join(numbers[identity(sign)] for sign in wanted)
    typed = (units.get(identity(sign), sign) for sign in keys)
    return replace(content, display=display, pictures=tuple(pictures), options=(answer, *typed))


def pressed(trial: Content, answer: str) -> list[int]:
    """Return the numbers of the keys in an answer."""
    count = len(trial.options) - 1
    if not _NUMBERS.fullmatch(answer) or any(int(each) > count for each in answer.split()):
        raise BadAnswer(f"it should list keys from 1 to {count}, with spaces between them.")
    return list(map(int, answer.split()))


def transcribed(trial: Content, numbers: Sequence[int]) -> str:
    """Return what the keys typed, for the export."""
    units = trial.options[1:]
    joint = "" if all(len(phones(unit)) == 1 for unit in units) else "."
    joint = " " if any("." in unit for unit in units) else joint
    return (JOINT if any(map(is_picture, units)) else joint).join(units[n - 1] for n in numbers)


def right_answer_shown(trial: Content) -> Shown:
    [signs] = trial.display["keyboard"]["spelt"]
    return {"spelt": [[signs[number - 1] for number in pressed(trial, trial.options[0])]]}
