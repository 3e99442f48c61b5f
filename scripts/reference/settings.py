"""The settings of a study file and of the learners, from their declarations."""

import inspect
from collections.abc import Iterator
from typing import Any, Literal

from pydantic.fields import FieldInfo

from bidaku.language.english import listed
from bidaku.models import LEARNERS
from bidaku.models.learner import Learner, spelled
from bidaku.options import Options
from bidaku.stimuli.item_tables import Derived, ItemTable
from bidaku.stimuli.item_tables.forms import FormConstraint
from bidaku.stimuli.lexicon import Language, Words
from bidaku.stimuli.ordering import Order
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.sets.foils import Foils
from bidaku.stimuli.sets.sequences import Stream
from bidaku.stimuli.speech import Voice
from bidaku.study.declarations import SettingType, declarations
from bidaku.study.settings.analyses import Analysis
from bidaku.study.settings.bonuses import Bonus
from bidaku.study.settings.check_settings import CheckSettings
from bidaku.study.settings.design import Design
from bidaku.study.settings.exclusions import Exclusion
from bidaku.study.settings.recruitment import (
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
from scripts.reference.markdown import page, table

_STUDY = """# Every setting of a study file

To see how these fit together, read [Write a study file](study-file.md), or any study in the
[gallery](../gallery/index.md).

A setting's own limits are beside it. Others are with
[files and whole studies](files.md#formats-and-limits), [deals](trials.md#deals),
[grammars](trials.md#limits), [recordings](speech.md#joined-recordings),
[speech](speech.md#limits), and [scenes and video](pictures.md#scenes).
"""
_LEARNERS = """# Every setting of a learner

[Learners](../explanation/learners.md) says what each is. Give a setting as `--set name=value`, or
under `learners` in a study file. The setting in bold is the one that a fit searches, unless it is
told which.
"""


def study_reference() -> str:
    blocks = (block for named in _with_nested(_sections()) for block in _section(*named))
    phrases = table(["setting", "default"], ([f"`{name}`", text] for name, text in Wording()))
    return page(_STUDY, *blocks, "## `wording`", phrases)


def learner_reference() -> str:
    headings = ["setting", "default", "meaning", "a fit can try"]
    sections = (
        f"## `{name}`\n\n{table(headings, _learner_rows(learner))}"
        for name, learner in LEARNERS.items()
    )
    return page(_LEARNERS, *sections)


def _learner_rows(learner: Learner) -> Iterator[list[str]]:
    for setting, field in learner.settings.model_fields.items():
        label = f"**`{setting}`**" if setting == learner.free else f"`{setting}`"
        grid = ", ".join(map(spelled, learner.grids.get(setting, ())))
        yield [label, _default_of(field), learner.settings.help_for(setting), grid]


def _sections() -> dict[str, type[Options]]:
    return {
        "The top level": Design,
        "`language`": Language,
        "`language.words`": Words,
        "A table: `items`, or one of `tables`": ItemTable,
        "One of a table's `constraints`": FormConstraint,
        "One of a table's `columns`": Derived,
        "`voice`": Voice,
        "Every phase": Phase,
        "A phase's `rule`": PassRule,
        "Every phase with items": ItemPhase,
        "A phase's `items`": ItemSet,
        "`items.stream`": Stream,
        "`items.foils`": Foils,
        "A phase's `order`": Order,
        **{f"`task: {name}`": task for name, task in TASKS.items()},
        "One of a form's `questions`": Question,
        "One of `analyses`": Analysis,
        "One of `exclude`": Exclusion,
        "`checks`": CheckSettings,
        "`recruitment`": Recruitment,
        "`recruitment.prolific`": ProlificSettings,
        "`recruitment.sona`": SonaSettings,
        "`recruitment.other`": OtherRecruiter,
        "`recruitment.mturk`": MechanicalTurkSettings,
        "One of `bonuses`": Bonus,
    }


def _with_nested(named: dict[str, type[Options]]) -> Iterator[tuple[str, type[Options]]]:
    """Follow each section with the groups of settings in it that have no section of their own."""
    written = {*named.values(), Wording}

    def visit(title: str, options: type[Options]) -> Iterator[tuple[str, type[Options]]]:
        yield title, options
        for name, declared in declarations(options).items():
            for group in _groups_in(declared.kind):
                if group not in written:
                    written.add(group)
                    yield from visit(f"`{name}`, in {title[0].lower()}{title[1:]}", group)

    for title, options in named.items():
        yield from visit(title, options)


def _groups_in(kind: SettingType) -> list[type[Options]]:
    inner = (group for each in kind.arguments for group in _groups_in(SettingType.of(each)))
    return [kind.type] if kind.is_group else list(inner)


def _section(title: str, options: type[Options]) -> Iterator[str]:
    yield f"## {title}"
    if options.__doc__ and options is not Phase:
        yield inspect.cleandoc(options.__doc__)
    base = next((each for each in (ItemPhase, Phase) if each in options.__mro__[1:]), Options)
    rows = (
        [f"`{field.alias or name}`", _default_of(field), options.help_for(name), _limits_of(field)]
        for name, field in options.model_fields.items()
        if name not in base.model_fields or options.help_for(name) != base.help_for(name)
    )
    yield table(["setting", "default", "meaning", "can be"], rows)
    if issubclass(options, Phase):
        scores = ([f"`{name}`", text] for name, text in options.score_columns.items())
        yield table(["score", "meaning"], scores)


def _default_of(field: FieldInfo) -> str:
    value: Any = field.default
    if field.is_required():
        return "needed"
    if field.default_factory or (value in (None, "", ()) and value is not False):
        return ""
    if isinstance(value, bool):
        return "`yes`" if value else "`no`"
    return f"`{', '.join(map(str, value)) if isinstance(value, tuple) else value}`"


def _limits_of(field: FieldInfo) -> str:
    """Return its values, its range, or how long it can be."""
    kind = SettingType.of(field.annotation, field.metadata)
    if (choice := kind.entry or kind).origin is Literal:
        return listed([f"`{spelled(each)}`" for each in choice.arguments], "or")
    least, most, longest = (
        next((getattr(mark, name) for mark in kind.marks if hasattr(mark, name)), None)
        for name in ("ge", "le", "max_length")
    )
    if longest:
        return f"up to {longest:,}" + " characters" * (kind.type is str)
    if most is None:
        return ""
    return f"up to {most:,}" if least is None else f"{least:,} to {most:,}"
