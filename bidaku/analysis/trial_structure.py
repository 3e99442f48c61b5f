"""Each trial's parts, options, key and answer, as Python values and not as the text of cells.

This is the only place where the analyses read those from text. A key has the type of its answer:

| response kind | answer |
| --- | --- |
| `binary` | `True` for yes |
| `category` | the option, as a `str` |
| `ordinal`, `number` | a number |
| `segmentation` | a `Segmentation` |
| `presses` | a tuple of times in ms |
| any other | the text |

The answer is None where it is blank or is not scored. Text that should be numbers, and is not,
stays text.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bidaku.analysis.task_traits import UNKNOWN_TASK, TaskTraits
from bidaku.errors import UserError
from bidaku.language.segmentation import Segmentation
from bidaku.stimuli.items import is_picture, is_recording
from bidaku.tables.blocks import Column
from bidaku.tasks.responses import ResponseKind
from bidaku.tasks.trial import parts_of

TIMED_OUT = " (timed out)"
"""Trials whose time ran out are set aside in a phase of their own, whose name ends so."""
_YES_NO = {"yes": True, "no": False}
_TRUTH = {1: True, 0: False}
_TWO_DOTS = re.compile(r"\w\.\.\w")

Place = Callable[[int], str]
"""Says where the row at this position came from, for error messages."""

parse_sentence = lru_cache(maxsize=2**17)(Segmentation.parse)
"""Participants share sentences, and a live dashboard meets the same ones at every redraw."""


@lru_cache(maxsize=2**17)
def is_speech(parts: tuple[str, ...]) -> bool:
    """Return whether every part is written out in syllables, and is no file name or other text."""
    return bool(parts) and all(
        all(part.replace(" ", ".").split(".")) and not (is_recording(part) or is_picture(part))
        for part in parts
    )


class TrialQuestion(NamedTuple):
    """The fields of a `Trial` that say what was asked."""

    parts: tuple[str, ...]
    options: tuple[str, ...] = ()
    key: str | None = None

    @classmethod
    def of_cells(cls, task: TaskTraits, stimulus: str, response: str, correct: bool | None) -> Self:
        """Recover as much as a row of a file tells, which has no column for options or the key."""
        parts, options = parts_of(stimulus), tuple[str, ...]()
        # What was only presented may be prose or a file's name, but two dots in a word are a slip.
        if task.is_training and _TWO_DOTS.search(stimulus):
            parse_sentence(stimulus)
        if task.response_kind == "binary":
            options = tuple(_YES_NO)
        elif task.response_kind == "category" and parts:
            if response not in parts:
                parts = tuple(part.strip() for part in stimulus.split("|"))
            # Where the answers are fixed, the stimulus lists what was played instead.
            if len(parts) > 1 and (not response or response in parts):
                options = parts
        if correct is False and len(options) == 2 and response in options:
            return cls(parts, options, options[1 - options.index(response)])
        return cls(parts, options, response if correct and response else None)


class _Row(NamedTuple):
    response_kind: ResponseKind
    is_training: bool
    is_scored: bool
    parts: tuple[str, ...]
    options: tuple[str, ...]
    key: Any = None
    answer: Any = None


def structure_of(
    frame: pd.DataFrame,
    tasks: Mapping[str, TaskTraits],
    questions: Column | None = None,
    place: Place = lambda position: "The trials",
) -> pd.DataFrame:
    """Return `TrialTable.structure`. Without each row's `questions`, they are read from cells."""
    cells = frame[["task", "stimulus", "response", "correct", "phase"]]
    cells = cells.assign(question=np.asarray(questions.codes) if questions else 0)
    # Participants share trials and answers, so each is parsed and kept only once.
    firsts, codes = distinct_rows(cells[name] for name in cells)
    distinct = zip(firsts, *(cells[name].iloc[firsts].tolist() for name in cells), strict=True)
    rows: list[Any] = []
    for first, name, stimulus, response, correct, phase, asked in distinct:
        task = tasks.get(name, UNKNOWN_TASK)
        is_scored = task.role == "test" and not phase.endswith(TIMED_OUT)
        try:
            if questions:
                question = questions.values[asked]
            else:
                question = TrialQuestion.of_cells(task, stimulus, response, _TRUTH.get(correct))
            rows.extend(_row(task, question, response, is_scored))
        except UserError as error:
            raise UserError(f"{place(first)}: {error}") from None
    types: Any = {"response_kind": "category", "is_training": "bool", "is_scored": "bool"}
    fields = np.fromiter(rows, object, len(rows)).reshape(-1, len(_Row._fields))
    structure = pd.DataFrame(fields, columns=list(_Row._fields), dtype=object).astype(types)
    return structure.take(codes).set_axis(frame.index)


def distinct_rows(columns: Iterable[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return where each different row first comes, in order, and which of those each row is."""
    codes: Any = 0
    for column in columns:
        own, values = pd.factorize(column, use_na_sentinel=False)
        own += codes * len(values)
        codes = pd.factorize(own)[0]
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1)), codes


def _row(task: TaskTraits, question: TrialQuestion, response: str, is_scored: bool) -> _Row:
    (parts, options, key), kind = question, task.response_kind
    unscored = kind, task.is_training, is_scored, parts, options
    if not is_scored:
        return _Row(*unscored)
    if kind == "segmentation":
        return _Row(*unscored, *_segmentations(parts[-1] if parts else "", response))
    if kind == "binary" and response not in _YES_NO:
        raise UserError(f"`response` should be yes or no, not “{response:.60}”. Recode it.")
    return _Row(*unscored, _typed(kind, key, options), _typed(kind, response, options))


def _segmentations(sentence: str, response: str) -> tuple[Segmentation, Segmentation]:
    key, words = parse_sentence(sentence), response.split()
    if ".".join(words) != ".".join(key.units):
        Segmentation.parse(response)  # An empty syllable has a message of its own.
        raise UserError(
            f"the response “{response:.80}” is not a segmentation of “{sentence:.80}”. "
            "Both must have the same syllables."
        )
    # Answers are many, and need no copies of the syllables or of the cuts.
    return key, Segmentation(key.units, _cuts(*[word.count(".") for word in words]))


@lru_cache(maxsize=2**14)
def _cuts(*dots_in_words: int) -> tuple[int, ...]:
    return tuple(accumulate(dots + 1 for dots in dots_in_words[:-1]))


def _typed(kind: ResponseKind, text: str | None, options: tuple[str, ...]) -> Any:
    if not text:
        return None
    with suppress(ValueError):
        match kind:
            case "binary":
                return _YES_NO.get(text)
            case "ordinal" | "number":
                return float(text)
            case "presses":
                return tuple(map(float, text.split()))
    # A scale whose steps have names is counted from 1.
    return options.index(text) + 1 if kind == "ordinal" and text in options else text
