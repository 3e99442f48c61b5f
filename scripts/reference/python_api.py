"""Every public name, from its signature and its docstring."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any

import bidaku
from scripts.reference.markdown import fenced, page, table

_INTRODUCTION = """# The Python API

Everything here comes from `import bidaku`. The [notebook tutorial](../tutorials/notebook.md) shows
it in use, and `help(bidaku.fit)` prints the same text as this page.
"""
_CONVENTIONS = """
Settings are dicts, with the names that they have in a study file or after `--set`. A mistake in
your input raises a `UserError`, with the message that the command would print.

What `report`, `glmm`, `fit`, `estimate_power`, `compare` and `effects` return prints a short
summary. It has `tables`, each with its DataFrame as `frame`; `charts`, which a notebook shows; and
`save(folder)`, which writes what the command would and never replaces a file of your own.

## What is public

The names on this page; the attributes of their results that this manual shows; and any import path
that this or an earlier manual shows. A release that breaks one of these gives the upgrade step in
the [changelog](../../CHANGELOG.md). Every other module may move. `bidaku.__version__` is the
release.
"""
JOBS = {
    "Read, check and hear a study": "load_study review list_trials speak",
    "Plan and run it": "simulate estimate_power launch",
    "Get its data, or anybody's": "load_data read_dataset Inclusion Layout",
    "Analyse it": "report glmm fit",
    "Score what was typed or said": "score_production edit_distance variant_entropy",
    "Train a learner": "list_learners learner_named read_word_list read_features",
    "Learn words across situations": "Situation ReferentChoice NameChoice",
    "Compare learners": "read_corpus corpus_scores Text compare effects",
    "Add a learner": "Learner Options Reading testing.check_learner",
    "Add a task": "tasks.Phase tasks.ItemPhase tasks.KeyedPhase tasks.Content tasks.Trial "
    "tasks.TrialContext tasks.ScoredResponse tasks.Column tasks.TASKS Ask Starter "
    "testing.check_task",
    "Report a mistake": "UserError SettingError tasks.BadAnswer",
}
_VALUES = {
    "tasks.Column": "The type of a setting that names one of the items' columns.",
    "tasks.TASKS": "Every installed task's class, by its name in a study file.",
}
"""These can have no docstring of their own."""
_WITH_METHODS = ("Learner", "tasks.Phase")
_SECTION = re.compile(r"^(\w+)\n-{4,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\S.*)\n?((?: +.*\n?)*)", re.MULTILINE)
_WIDTH = 88


def python_reference() -> str:
    contents = (
        [job.lower(), ", ".join(f"[`{x}`](#{x.replace('.', '').lower()})" for x in names.split())]
        for job, names in JOBS.items()
    )
    blocks = [_INTRODUCTION, table(["to", "use"], contents), _CONVENTIONS]
    for job, names in JOBS.items():
        blocks += [f"## {job}", *(block for name in names.split() for block in _described(name))]
    return page(*blocks)


def _described(name: str) -> Iterator[str]:
    yield f"### `{name}`"
    if name in _VALUES:
        yield _VALUES[name]
        return
    public = attrgetter(name)(bidaku)
    is_only_a_base = inspect.isclass(public) and issubclass(public, bidaku.Options)
    if not is_only_a_base and (inspect.isfunction(public) or _has_parameters(public)):
        call = f"bidaku.{name}({_parameters(public)})"
        yield fenced("text", textwrap.fill(call, _WIDTH, subsequent_indent="    "))
    summary, *sections = _SECTION.split(inspect.cleandoc(public.__doc__))
    yield summary
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        yield _section(title, text.strip())
    if name in _WITH_METHODS:
        yield table(["method", "does"], _methods(public))


def _has_parameters(public: type) -> bool:
    return not issubclass(public, Exception) or "__init__" in vars(public)


def _parameters(function: Callable[..., Any]) -> str:
    """Leave out the annotations, since the docstring gives the types in a reader's words."""
    written = []
    for name, each in inspect.signature(function).parameters.items():
        if name == "self" or name.startswith("_"):
            continue
        if each.kind is each.KEYWORD_ONLY and "*" not in written:
            written.append("*")
        is_plain = isinstance(each.default, str | int | float | tuple | None)
        default = repr(each.default) if is_plain else "..."
        written.append(name if each.default is each.empty else f"{name}={default}")
    return ", ".join(written)


def _section(title: str, text: str) -> str:
    if title == "Examples":
        return fenced("pycon", text)
    if title == "References":
        return f"See {text}"
    if title == "Notes":
        return text
    entries = _ENTRY.findall(text)
    if title in ("Returns", "Raises"):
        return "\n".join(f"**{title}** {kind}. {' '.join(x.split())}" for kind, x in entries)
    rows = []
    for heading, meaning in entries:
        names, kind = heading.split(" : ")
        rows.append([", ".join(f"`{each}`" for each in names.split(", ")), kind, meaning])
    return table([title.lower().removesuffix("s"), "type", "meaning"], rows)


def _methods(public: type) -> Iterator[list[str]]:
    for name in vars(public):
        method = getattr(public, name, None)
        if not name.startswith(("_", "model_")) and inspect.isroutine(method) and method.__doc__:
            yield [f"`{name}({_parameters(method)})`", method.__doc__]
