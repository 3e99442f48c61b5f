"""Reads a grammar in the notation that `notation` writes, as loosely as people type it."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bidaku.errors import UserError, prefixed
from bidaku.language.features import Features
from bidaku.language.patterns import Classes
from bidaku.language.rules import Rule
from bidaku.language.word_lists.transcriptions import split_word
from bidaku.models.morphophonology.grammar import START, Form, Grammar, Lexicon
from bidaku.models.morphophonology.notation import EDGES, EMPTY
from bidaku.models.morphophonology.slots import (
    TemplateSlot,
    Walk,
    expansions,
    transitions_of,
    walks,
)
from bidaku.options import suggest

MAX_MEGABYTES = 1
MAX_SLOTS = 30
MAX_RULES = 12
_MAX_OPTIONAL = 8
_MAX_CONTEXT = 6
_HEADING = re.compile(r"(lexicon|rules|rules,? in order|no rules):?|rules: *none", re.IGNORECASE)
_ENTRY = re.compile(r"(after\s+)?([^\W\d][\w-]*)\s*:(.*)", re.IGNORECASE)
_OPENS_ENTRY = re.compile(r"(after\s+)?[^\W\d][\w-]*:\s+\S", re.IGNORECASE)
_ARROW = re.compile(r"-+>|[→⟶]")


class _Entry(NamedTuple):
    line: int
    name: str
    text: str


def parse_grammar(text: str, file: str, features: Features) -> Grammar:
    """Read a grammar. It ends at any line of three dashes, so that a whole report can be read."""
    lists: list[_Entry] = []
    shapes: list[_Entry] = []
    afters: list[_Entry] = []
    rules: list[Rule] = []
    morphemes: list[list[Form]] = []
    for line, statement, continues in _statements(text):
        with prefixed(f"{file}:{line}"):
            if _ARROW.search(statement):
                rules.append(_rule(statement, features))
            elif continues and lists and lists[-1].line == continues:
                morphemes[-1] += _morphemes(statement, features)
            elif continues and (entries := _ending_at(continues, shapes, afters)):
                entries[-1] = entries[-1]._replace(text=f"{entries[-1].text} {statement}")
            elif not (parts := _ENTRY.fullmatch(statement)):
                raise UserError(
                    f"“{statement:.60}” is neither a list nor a rule. Write a list as "
                    "`stem: kat, dog` and a rule as `A -> B / LEFT _ RIGHT`."
                )
            elif parts[1] or parts[2].lower() == "word":
                (afters if parts[1] else shapes).append(_Entry(line, parts[2].lower(), parts[3]))
            else:
                lists.append(_Entry(line, _new_name(parts[2].lower(), lists), ""))
                morphemes.append(_morphemes(parts[3], features))
            if len(lists) > MAX_SLOTS or len(rules) > MAX_RULES:
                raise UserError(f"a grammar has at most {MAX_SLOTS} lists and {MAX_RULES} rules.")
    if not lists:
        raise UserError(f"{file} has no morphemes. List them, as in `stem: kat, dog`.")
    for entry, state in zip(lists, morphemes, strict=True):
        if not state:
            raise UserError(f"{file}:{entry.line}: `{entry.name}` is empty. For no sound, write ∅.")
    transitions = _transitions(file, lists, shapes, afters)
    return Grammar(Lexicon(tuple(map(tuple, morphemes)), transitions), tuple(rules))


def _statements(text: str) -> Iterator[tuple[int, str, int | None]]:
    """Each line's number and text, and the earlier line that it continues, by being indented."""
    opened: tuple[int, int] | None = None
    for line, row in enumerate(io.StringIO(text, newline=None), 1):
        statement, indent = row.strip(), len(row.expandtabs()) - len(row.expandtabs().lstrip())
        if re.fullmatch(r"-{3,}", statement):
            return
        if _HEADING.fullmatch(statement):
            opened = None
        elif not statement or statement.startswith("#"):
            continue
        elif opened and indent > opened[1] and not _OPENS_ENTRY.match(statement):
            yield line, statement, opened[0]
        else:
            opened = line, indent
            yield line, statement, None


def _ending_at(line: int, *kinds: list[_Entry]) -> list[_Entry] | None:
    return next((entries for entries in kinds if entries and entries[-1].line == line), None)


def _new_name(name: str, lists: Sequence[_Entry]) -> str:
    if name in (*EDGES.values(), *(entry.name for entry in lists)):
        raise UserError(f"the name `{name}` is taken. Give this list another.")
    return name


def _morphemes(text: str, features: Features) -> list[Form]:
    """Hyphens, slashes and the other signs for nothing are read as such unless they are sounds."""
    symbols = "".join(features.rows)
    marks = "".join(mark for mark in "-–/" if mark not in symbols)
    nothing = {EMPTY, *(sign for sign in "Øε0" if sign not in features.rows)}
    found = []
    for item in text.split(","):
        if len(item.split()) > 1:
            raise UserError(f"“{item.strip():.60}” has a space. Put commas between morphemes.")
        if form := item.strip().strip(marks):
            found.append(() if form in nothing else split_word(form, features))
        elif item.strip():
            raise UserError(f"“{item.strip()}” is no morpheme. For no sound, write ∅.")
    return found


def _rule(statement: str, features: Features) -> Rule:
    text = re.sub(r"^\d+[.)]\s+", "", _ARROW.sub("→", statement))
    if re.search(r"\[[^\]]*[αβγ]", text):
        raise UserError(
            "rules have no α variables. Write the rule for one value, and give the morphemes "
            "the other."
        )
    classes = consonants_and_vowels(features)
    text = re.sub(r"_{2,}", "_", text).replace("₀", "*")
    for sign, meaning in (("Ø", EMPTY), ("ε", EMPTY)):
        text = text if sign in features.rows else text.replace(sign, meaning)
    if "C" in classes and "0" not in features.rows:
        text = text.replace("C0", "C*")
    rule = Rule.parse(text, features, classes)
    if max(len(rule.left.positions), len(rule.right.positions)) > _MAX_CONTEXT:
        raise UserError(f"a context has at most {_MAX_CONTEXT} items on each side. Shorten it.")
    return rule


def consonants_and_vowels(features: Features) -> Classes:
    vowels = set(filter(features.is_vowel, features.rows))
    named = {"C": features.rows.keys() - vowels, "V": vowels}
    return {name: members for name, members in named.items() if name not in features.rows}


def _transitions(
    file: str, lists: Sequence[_Entry], shapes: Sequence[_Entry], afters: Sequence[_Entry]
) -> frozenset[tuple[int, int]]:
    """With no `word` or `after` line, a word has one morpheme from each list in turn."""
    states = {entry.name: state for state, entry in enumerate(lists)}
    if shapes and afters:
        raise UserError(f"{file}:{afters[0].line}: use `word` lines or `after` lines, not both.")
    if afters:
        transitions, named = _from_afters(file, afters, states)
    else:
        transitions = _from_shapes(file, shapes, states)
        named = {state for step in transitions for state in step}
    for state, entry in enumerate(lists):
        if state not in named:
            raise UserError(
                f"{file}:{entry.line}: no word has `{entry.name}`. Name it in "
                f"{'an `after`' if afters else 'a `word`'} line, or delete the list."
            )
    return transitions


def _from_afters(
    file: str, afters: Sequence[_Entry], states: Mapping[str, int]
) -> tuple[frozenset[tuple[int, int]], set[int]]:
    first, last = ({name: state} for state, name in EDGES.items())
    transitions, named = set(), set()
    for line, name, text in afters:
        with prefixed(f"{file}:{line}"):
            origin = _state(name, {**states, **first})
            following = [_state(to, {**states, **last}) for to in text.replace(",", " ").split()]
        transitions |= {(origin, to) for to in following}
        named |= {origin, *following}
    if START not in named:
        raise UserError(f"{file}:{afters[0].line}: say what a word begins with: `after start: …`.")
    return frozenset(transitions), named


def _from_shapes(
    file: str, shapes: Sequence[_Entry], states: Mapping[str, int]
) -> frozenset[tuple[int, int]]:
    allowed: set[Walk] = set() if shapes else {tuple(states.values())}
    for line, _, text in shapes:
        with prefixed(f"{file}:{line}"):
            allowed |= expansions(_template(text, states))
    transitions = transitions_of(allowed)
    if (unwanted := next((w for w in walks(transitions) if w not in allowed), None)) is not None:
        raise UserError(
            f"{file}:{shapes[-1].line}: what follows a list cannot depend on what came before it, "
            f"so this would also allow “{' + '.join([*states][s] for s in unwanted):.80}”. Copy "
            "the list under a second name, or use `after` lines."
        )
    return transitions


def _template(text: str, states: Mapping[str, int]) -> list[TemplateSlot]:
    parts = re.findall(r"\(\s*([^\s+()]+)\s*\)|([^\s+]+)", text)
    if not parts or sum(bool(optional) for optional, _ in parts) > _MAX_OPTIONAL:
        raise UserError(
            f"name the lists of a word in order, at most {_MAX_OPTIONAL} of them optional, as in "
            "`word: stem + (suffix)`."
        )
    if len(parts) > MAX_SLOTS:
        raise UserError(f"a word has at most {MAX_SLOTS} parts.")
    return [
        TemplateSlot(_state(optional or name, states), bool(optional)) for optional, name in parts
    ]


def _state(name: str, states: Mapping[str, int]) -> int:
    if name.lower() not in states:
        raise UserError(f"there is no list `{name:.60}`. {suggest(name.lower(), states)}")
    return states[name.lower()]
