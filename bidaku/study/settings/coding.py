"""The codes that a study declares: how its spoken and typed answers are classified."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from bidaku.asking import Ask
from bidaku.options import Options, problem_at, shorthand
from bidaku.stimuli.item_tables.made_columns import as_template
from bidaku.stimuli.items import Column, Columns, OneOrMore
from bidaku.tables import column_name

CODED_KINDS = ("recording", "text")
TRANSCRIPTION = "transcription"
"""The code that says what was said. Every spoken phase has it, declared or not."""
_FIELD = re.compile(r"\{(.*?)\}")
_CATEGORY = re.compile(r"\w[\w +/.-]{0,59}")
Templates = Annotated[tuple[str, ...], shorthand(lambda one: [one] if one else [])]


@lru_cache(maxsize=1024)
def _parsed(template: str) -> tuple[list[str], list[str]]:
    """Return the texts around a template's fields, and the fields' columns."""
    parts = _FIELD.split(template)
    return parts[::2], list(map(column_name, parts[1::2]))


def filled(template: str, item: Mapping[str, str]) -> str | None:
    """Return the template for an item, or None if the item lacks one of its columns."""
    (first, *texts), columns = _parsed(template)
    if not all(map(item.get, columns)):
        return None
    return first + "".join(item[name] + text for name, text in zip(columns, texts, strict=True))


def _with_templates(given: Any) -> Any:
    """Take a plain list of categories, and a template such as `{noun}` that YAML took apart."""
    if isinstance(given, list | tuple) and all(isinstance(each, str) for each in given):
        if twice := next((each for each in given if given.count(each) > 1), None):
            raise problem_at((), f"“{twice:.60}” is listed twice. Remove one.")
        return dict.fromkeys(given, ())
    if not isinstance(given, Mapping):
        return given
    return {name: as_template(each) for name, each in given.items()}


_Categories = Annotated[
    dict[
        str,
        Annotated[
            tuple[Annotated[str, Ask(control="template", offers="columns")], ...],
            shorthand(lambda one: [one] if one else []),
            Ask(entry="pattern"),
        ],
    ],
    BeforeValidator(_with_templates),
]


class Code(Options):
    """One thing that coders say about each answer of some phases."""

    name: Annotated[
        Column,
        Ask(
            "Name of the code",
            control="name",
            names="codes",
            hint="One named “transcription” is scored against the right answer.",
        ),
    ]
    """Its column in the export. A code named `transcription` is scored against the phase's key."""
    phase: Annotated[OneOrMore, Ask("Answers from", offers="tests", hint="")]
    """The spoken or typed phase whose answers get it; or several, which are shuffled together."""
    question: Annotated[str, Ask("What coders are asked", first=True, hint="")] = Field(
        "", max_length=2000
    )
    """What coders are asked."""
    categories: Annotated[
        dict[str, Templates],
        BeforeValidator(_with_templates),
        Ask(
            "Categories",
            first=True,
            entry="category",
            names="categories",
            like=_Categories,
            hint="With none, coders type. An answer that fits a category's pattern needs no coder.",
        ),
    ] = Field(default_factory=dict, max_length=20)
    """Up to 20, as a list. Or give each the texts that belong in it, so that a typed or transcribed
    answer needs no coder: `{noun-first: "{noun} {adjective}", other: "*"}`. With no categories,
    coders type their code."""
    show: Annotated[Columns, Ask("Coders also see", first=True, hint="")] = ()
    """The items' columns that coders see beside an answer. They see nothing else about it."""
    symbols: Annotated[
        tuple[str, ...],
        Ask("Buttons for special letters", when={"categories": False}, hint="Such as: ʃ, ŋ, ə"),
    ] = Field((), max_length=30)
    """With no categories: up to 30 buttons that type these, such as `[ʃ, ŋ, ə]`."""

    @property
    def has_templates(self) -> bool:
        return any(self.categories.values())

    def fields_of(self, category: str) -> list[str]:
        """Return the columns that a category's templates name."""
        return [name for each in self.categories[category] for name in _parsed(each)[1]]

    @property
    def columns(self) -> set[str]:
        """The items' columns that it reads, as the export and as their lists may name them."""
        named = set(self.show).union(*map(self.fields_of, self.categories))
        return named | {name.removeprefix("item_") for name in named}

    @model_validator(mode="after")
    def _can_be_given(self) -> Self:
        seen: set[str] = set()
        for name in self.categories:
            if not _CATEGORY.fullmatch(name):
                problem = f"“{name:.60}” cannot name a category. Use letters, digits, _ or -."
                raise problem_at(("categories", name), problem)
            # A spreadsheet may change their case.
            if name.casefold() in seen:
                problem = "another category differs from this only in case. Rename one."
                raise problem_at(("categories", name), problem)
            seen.add(name.casefold())
        if len(self.categories) == 1:
            raise problem_at(("categories",), "there is nothing to choose between. Add another.")
        if self.categories and self.name == TRANSCRIPTION:
            raise problem_at(("name",), "a transcription has no `categories`. Rename this code.")
        if self.categories and self.symbols:
            raise problem_at(("symbols",), "coders choose a category and type nothing. Remove it.")
        if self.name in self.show:
            raise problem_at(("show",), "coders do not see each other's codes. Remove this one.")
        return self
