"""Write the reference pages from the declarations: python -m scripts.write_reference"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from pydantic.fields import FieldInfo

from bidaku.cli import main
from bidaku.models import LEARNERS
from bidaku.models.learner import spelled
from bidaku.options import Options
from bidaku.stimuli.foils import Foils
from bidaku.stimuli.forms import FormConstraint
from bidaku.stimuli.item_tables import Derived, ItemTable
from bidaku.stimuli.lexicon import Language, Words
from bidaku.stimuli.ordering import Order
from bidaku.stimuli.sequences import Stream
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.speech import Voice
from bidaku.study.analyses import Analysis
from bidaku.study.check_settings import CheckSettings
from bidaku.study.declarations import SettingType, declarations
from bidaku.study.design import Design
from bidaku.study.recruitment import (
    Bonus,
    MechanicalTurkSettings,
    OtherRecruiter,
    ProlificSettings,
    Recruitment,
    SonaSettings,
)
from bidaku.study.wording import Wording
from bidaku.tasks import TASKS
from bidaku.tasks.base import Phase, Question
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.pass_rule import PassRule

ELSEWHERE = (Voice, Analysis, CheckSettings, Wording)
DOCS = Path(__file__).parents[1] / "docs"
GUIDES = ("how-to", "explanation")
INTRODUCTION = """# Every setting of a study file

[The study file](study-file.md) explains how these fit together. The settings under `voice` are in
[Speech](speech.md), under `analyses` in [Analysis](../how-to/analysis.md), and under `checks` in
[The design check](design-check.md). This page is written by `python -m scripts.write_reference`.

A setting's own limits are beside it. Others are with
[files and whole studies](study-file.md#your-own-files),
[deals](study-file.md#a-mapping-for-each-participant), [grammars](../how-to/grammars.md#limits),
[recordings](recordings.md#preparing-them), [speech](../explanation/speech.md#limits), and
[scenes and video](pictures.md#scenes).
"""
LEARNERS_INTRODUCTION = """# Every setting of a learner

[Learners](learners.md) says what each is. Give a setting as `--set name=value`, or under `learners`
in a study file. This page is written by `python -m scripts.write_reference`.
"""
COMMANDS_INTRODUCTION = """# Every command

STUDY is a study file, a built-in study's name, or the name of a launched study. Results go to
standard output, and all else to standard error. This page is written by
`python -m scripts.write_reference`.
"""


def sections() -> dict[str, type[Options]]:
    return {
        "The top level": Design,
        "`language`": Language,
        "`language.words`": Words,
        "A table: `items`, or one of `tables`": ItemTable,
        "One of a table's `constraints`": FormConstraint,
        "One of a table's `columns`": Derived,
        "Every phase": Phase,
        "A phase's `rule`": PassRule,
        "Every phase with items": ItemPhase,
        "A phase's `items`": ItemSet,
        "`items.stream`": Stream,
        "`items.foils`": Foils,
        "A phase's `order`": Order,
        **{f"`task: {name}`": task for name, task in TASKS.items()},
        "One of a form's `questions`": Question,
        "`recruitment`": Recruitment,
        "`recruitment.prolific`": ProlificSettings,
        "`recruitment.sona`": SonaSettings,
        "`recruitment.other`": OtherRecruiter,
        "`recruitment.mturk`": MechanicalTurkSettings,
        "One of `bonuses`": Bonus,
    }


def with_nested(named: dict[str, type[Options]]) -> Iterator[tuple[str, type[Options]]]:
    """Follow each section with the groups of settings in it that have no section of their own."""
    written = {*named.values(), *ELSEWHERE}

    def visit(title: str, options: type[Options]) -> Iterator[tuple[str, type[Options]]]:
        yield title, options
        for name, declared in declarations(options).items():
            for group in groups_in(declared.kind):
                if group not in written:
                    written.add(group)
                    yield from visit(f"`{name}`, in {title[0].lower()}{title[1:]}", group)

    for title, options in named.items():
        yield from visit(title, options)


def groups_in(kind: SettingType) -> list[type[Options]]:
    inner = (group for each in kind.arguments for group in groups_in(SettingType.of(each)))
    return [kind.type] if kind.is_group else list(inner)


def cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def default_of(field: FieldInfo) -> str:
    value: Any = field.default
    if field.is_required():
        return "needed"
    if field.default_factory or (value in (None, "", ()) and value is not False):
        return ""
    if isinstance(value, bool):
        return "`yes`" if value else "`no`"
    return f"`{', '.join(map(str, value)) if isinstance(value, tuple) else value}`"


def limits_of(field: FieldInfo) -> str:
    """Return its range, or how long it can be."""
    kind = SettingType.of(field.annotation, field.metadata)
    least, most, longest = (
        next((getattr(mark, name) for mark in kind.marks if hasattr(mark, name)), None)
        for name in ("ge", "le", "max_length")
    )
    if longest:
        return f"up to {longest:,}" + " characters" * (kind.type is str)
    if most is None:
        return ""
    return f"up to {most:,}" if least is None else f"{least:,} to {most:,}"


def section(title: str, options: type[Options]) -> Iterator[str]:
    yield f"\n## {title}\n"
    if options.__doc__ and options is not Phase:
        yield inspect.cleandoc(options.__doc__) + "\n"
    base = next((each for each in (ItemPhase, Phase) if each in options.__mro__[1:]), Options)
    inherited = base.model_fields
    rows = [
        f"| `{field.alias or name}` | {cell(default_of(field))} | {cell(field.description or '')} "
        f"| {limits_of(field)} |"
        for name, field in options.model_fields.items()
        if name not in inherited or field.description != inherited[name].description
    ]
    if rows:
        yield from ("| setting | default | meaning | limits |", "| --- | --- | --- | --- |", *rows)
    if issubclass(options, Phase) and options.score_columns:
        yield from ("", "| score | meaning |", "| --- | --- |")
        yield from (f"| `{name}` | {cell(text)} |" for name, text in options.score_columns.items())


def linked(text: str) -> str:
    """Docstrings name a guide by its file alone, whichever part of the manual it is in."""
    parts = {x.name: x.parent.name for part in GUIDES for x in (DOCS / part).glob("*.md")}
    return re.sub(r"\]\(([\w-]+\.md)", lambda link: f"](../{parts[link[1]]}/{link[1]}", text)


def study_reference() -> str:
    lines = [line for title, options in with_nested(sections()) for line in section(title, options)]
    lines += ["\n## `wording`\n", "| setting | default |", "| --- | --- |"]
    lines += [f"| `{name}` | {cell(text)} |" for name, text in Wording()]
    return linked(INTRODUCTION + "\n".join(lines).replace("\n\n\n", "\n\n") + "\n")


def learner_reference() -> str:
    lines = []
    for name, learner in LEARNERS.items():
        lines += [f"\n## `{name}`\n", "| setting | default | meaning | a fit can try |"]
        lines.append("| --- | --- | --- | --- |")
        for setting, field in learner.settings.model_fields.items():
            grid = ", ".join(map(spelled, learner.grids.get(setting, ())))
            label = f"**`{setting}`**" if setting == learner.free else f"`{setting}`"
            meaning = cell(field.description or "")
            lines.append(f"| {label} | {cell(default_of(field))} | {meaning} | {grid} |")
    note = "The setting in bold is the one that a fit searches, unless it is told which.\n"
    return linked(LEARNERS_INTRODUCTION + note + "\n".join(lines) + "\n")


def command_reference() -> str:
    top, lines = click.Context(main, info_name="bidaku"), []
    for name, command in sorted(main.commands.items()):
        context = click.Context(command, top, name, terminal_width=96)
        lines.append(f"\n## `bidaku {name}`\n\n```text\n{command.get_help(context)}\n```\n")
    return COMMANDS_INTRODUCTION + "".join(lines)


PAGES = {
    DOCS / "reference/study-file.md": study_reference,
    DOCS / "reference/learners.md": learner_reference,
    DOCS / "reference/commands.md": command_reference,
}

if __name__ == "__main__":
    for page, write in PAGES.items():
        page.write_text(write(), "utf-8")
