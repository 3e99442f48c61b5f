"""The kinds of item in a phase: how many trials each has, and an example."""

import json
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from bidaku.analysis.report.methods.voices import setting_values
from bidaku.language.english import counted, listed
from bidaku.language.phones import without_voice
from bidaku.language.spelling import Spelling
from bidaku.stimuli.items import JOINT, Item, is_recording
from bidaku.stimuli.speech.voice_marks import marks_of
from bidaku.study.plans.size import is_speech
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.trial import Trial

COUNTED = "The phase had"
"""How the sentence that counts a phase's kinds begins."""
_MOST_LEVELS, _MOST_KINDS, _MOST_WORDS, _MOST_LETTERS = 4, 8, 6, 60
_SELF_EXPLAINING = ("kind", "type", "label", "condition", "category", "class", "status")
_YES_OR_NO = {
    "is_word": {"yes": "genuine", "no": "foil"},
    "legal": {"no": "illegal"},
    "same": {"no": "different"},
    "correct": {"no": "incorrect"},
    "old": {"no": "new"},
}
_NEGATED_BY_UN = ("attested", "grammatical", "familiar", "trained", "seen", "heard", "related")
_SYLLABLE_BREAK = re.compile(r"(?<=[^\W\d])\.(?=[^\W\d])")

Kind = tuple[tuple[str, str], ...]


def kind_name(
    kind: Mapping[str, Sequence[str]], noun: str = "items", labels: Collection[str] = ()
) -> str:
    """Name items by their values: “unattested identical items”, “items with list “a””.

    The values of `labels` need no column's name, as in ““trained” items”.
    """
    before, after = [], []
    for column, given in kind.items():
        name = column.removeprefix("is_").replace("_", " ")
        values = [{"1": "yes", "0": "no"}.get(x, x) for x in given] if name == "correct" else given
        if list(values) in (["yes"], ["no"]):
            negation = "un" if name in _NEGATED_BY_UN else "non-"
            usual = negation * (values[0] == "no") + name
            before.append(_YES_OR_NO.get(column, {}).get(values[0], usual))
        elif column in _SELF_EXPLAINING or column in labels:
            before.append(listed((f"“{x}”" for x in values), "or"))
        else:
            shown = (x if x.lstrip("-").isdigit() else f"“{x}”" for x in values)
            said = listed(shown, "or")
            after.append(
                f"number {said} in the lexicon" if name == "word number" else f"{name} {said}"
            )
    return f"{' '.join(before)} {noun}{f' with {listed(after)}' * bool(after)}".strip()


def kind_columns(items: Sequence[Mapping[str, str]]) -> list[str]:
    """Return the columns that are plainly kinds: of yes and no, or called `type` and so on."""
    return [
        name
        for name in dict.fromkeys(name for item in items for name in item)
        if name in _SELF_EXPLAINING
        or {item.get(name) for item in items} <= {"yes", "no"}
        or name in _YES_OR_NO
    ]


def words_of(stream: Sequence[Item], weights: Sequence[str]) -> str:
    """Say which words a stream was made of, given its rows and its `weights`."""
    rows = list({item.get("form", ""): item for item in stream}.values())
    if len(weights) == 1 and all(weights[0] in item for item in rows):
        weights = [item[weights[0]] for item in rows]
    is_uneven = len(set(weights)) > 1 and len(weights) <= 2 * _MOST_KINDS
    ratio = f", with frequencies in the ratio {':'.join(weights)}" * is_uneven
    ratio += ", with Zipfian frequencies" * (tuple(weights) == ("zipf",))
    forms = [item.get("form", "") for item in rows]
    # Words that differ only in their voice cannot be told from a list of the items.
    are_alike = len(set(map(without_voice, forms))) < len(forms) <= 2 * _MOST_KINDS
    shown = f" ({', '.join(map(_spoken, forms))})" * are_alike
    return f"It was made of {counted(len(rows), 'different word')}{shown}{ratio}."


def _spoken(form: str) -> str:
    """Return a form between slashes, with any settings of its voice: “/da/ [−90 ms]”."""
    syllables = [marks_of(each) for each in re.split(r"[ .]", form.replace(JOINT, " "))]
    # Where the syllables differ, no one value describes the form.
    own = {name: {each[name] for each in syllables if name in each} for name in syllables[0]}
    values = listed(setting_values(name, x) for name, x in own.items() if len(x) == 1)
    return f"/{_shortened(form)}/" + f" [{values}]" * bool(values)


def _shortened(part: str) -> str:
    words = without_voice(part).replace(JOINT, " ").split()
    return " ".join(words[:_MOST_WORDS])[:_MOST_LETTERS] + " …" * bool(words[_MOST_WORDS:])


def example_of(trial: Trial, spelling: Spelling) -> str:
    """Return what a trial presents, with speech between slashes. Pictures cannot be quoted."""
    is_spelt_in_pictures = trial.pictures and not (trial.sounds or trial.referents)
    parts = [x for x in trial.parts if not any(name in x for name in trial.pictures)]
    parts = parts or list(filter(is_speech, trial.sounds))
    if is_spelt_in_pictures or not parts:
        return ""
    is_choice = len(parts) > 1 and set(parts) <= set(trial.options)
    parts.sort(key=lambda part: is_choice and part != trial.key)
    parts = parts if list(trial.sounds) == parts else list(dict.fromkeys(parts))
    first, *others = (_quoted(part, trial, spelling) for part in parts)
    joint = " against " if is_choice else " with "
    return first + (joint + listed(others[:3]) + " and others" * bool(others[3:])) * bool(others)


def _quoted(part: str, trial: Trial, spelling: Spelling) -> str:
    text = _shortened(part)
    if is_recording(part):
        return f"“{text}”"
    if part in trial.sounds or (trial.sounds and part not in trial.options and "." in part[:-1]):
        return _spoken(part)
    # Not every column is spelt, so the display has the say.
    is_spelt = json.dumps(spelt := spelling(part)) in json.dumps(trial.display)
    return f"“{_shortened(spelt) if is_spelt else _SYLLABLE_BREAK.sub('', text)}”"


@dataclass
class ItemKinds:
    """It keeps the first example of each kind, so that conditions can share a sentence."""

    modelled: Collection[str]
    """The columns that the study's analyses name."""
    examples: dict[tuple[str, Kind], str] = field(default_factory=dict)

    def sentence(
        self, phase: ItemPhase, lists: Sequence[Sequence[Trial]], spelling: Spelling
    ) -> str:
        """Describe the kinds that have as many trials in each of these participants' lists."""
        trials = lists[0]
        columns = self._columns(phase, lists)
        counts = Counter(_kind(trial, columns) for trial in trials)
        for trial in trials:
            if (place := (phase.name, _kind(trial, columns))) not in self.examples:
                self.examples[place] = example_of(trial, spelling)
        examples = {kind: self.examples[phase.name, kind] for kind in sorted(counts, key=_order)}
        if len(counts) < 2:
            return "".join(
                f"All were {_name(kind, phase)}{_such_as(x)}."
                if kind
                else f"An example is {x}." * bool(x)
                for kind, x in examples.items()
            )
        named = {kind: _name(kind, phase) + _such_as(example) for kind, example in examples.items()}
        if len(sizes := set(counts.values())) == 1:
            return f"{COUNTED} {counted(sizes.pop(), 'trial')} each of {listed(named.values())}."
        each = listed(f"{counted(counts[kind], 'trial')} of {x}" for kind, x in named.items())
        return f"{COUNTED} {each}."

    def _columns(self, phase: ItemPhase, lists: Sequence[Sequence[Trial]]) -> list[str]:
        trials, parts = lists[0], phase.items.parts
        chosen = [name for each in parts for name in each.label]
        chosen += [name for each in parts for name, values in each.where.items() if not values[1:]]
        known = dict.fromkeys(name for trial in trials for name in trial.properties)
        usual = kind_columns([trial.properties for trial in trials])
        usual.sort(key=lambda name: name != getattr(phase, "key", None))
        columns: list[str] = []
        named = [x for x in known if x in _SELF_EXPLAINING or x in self.modelled]
        named.sort(key=lambda name: name not in usual)
        for name in dict.fromkeys([*named, *usual, *chosen]):
            levels = {trial.properties.get(name, "") for trial in trials}
            first, *others = (Counter(_kind(x, [*columns, name]) for x in each) for each in lists)
            is_finer = len(first) > len({_kind(trial, columns) for trial in trials})
            is_telling = is_finer or (len(levels) == 1 and name in chosen)
            is_few = len(levels) <= _MOST_LEVELS and len(first) <= min(_MOST_KINDS, len(trials))
            if is_telling and is_few and all(each == first for each in others):
                columns.append(name)
        return columns


def _kind(trial: Trial, columns: Sequence[str]) -> Kind:
    return tuple((name, value) for name in columns if (value := trial.properties.get(name)))


def _order(kind: Kind) -> list[tuple[bool, str]]:
    return [(value != "yes", value) for _, value in kind]


def _name(kind: Kind, phase: ItemPhase) -> str:
    labels = [name for each in phase.items.parts for name in each.label]
    return kind_name({name: [x] for name, x in kind}, labels=labels) if kind else "other items"


def _such_as(example: str) -> str:
    return f" (e.g., {example})" if example else ""
