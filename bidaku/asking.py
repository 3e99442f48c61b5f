"""How the builder asks for a setting, declared beside the setting itself."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

Heading = Literal["get", "do", "many", "order"]
"""What people get, what they do, how many, and in what order."""
OfTheStudy = Literal[
    "columns",
    "new columns",
    "values",
    "predictors",
    "tables",
    "lists",
    "files",
    "pictures",
    "phases",
    "tests",
    "measures",
    "questions",
    "answers",
    "learners",
    "learner settings",
]
"""`predictors` are factors and columns. `values` are those of the column or predictor in hand."""
Offers = OfTheStudy | Mapping[str, str] | Callable[[], Mapping[str, str]]
Condition = Mapping[str, bool | str | tuple[str, ...]]
"""Settings, each with the value or values that it must have; or with whether it must be set.

A name is looked for in the setting's own group, then in those around it, and then among what the
task declares, such as `role`. `a|b` holds if either does.
"""


@dataclass(frozen=True, eq=False)
class Ask:
    """Annotates a setting with how the builder asks for it. All of it has defaults.

    Parameters
    ----------
    label : str
        What its control is called. By default, the setting's name.
    under : {"get", "do", "many", "order"}
        The heading that it comes under in a phase.
    first : bool or dict
        Whether it shows without a click on More, or the condition on which it does so
        before it is set.
    when : dict
        The condition on which it applies, such as ``{"paced": False, "kind": ("a", "b")}``.
    offers : str or dict
        Something of the study's own, such as ``"columns"`` or ``"phases"``, whose renaming then
        carries through to this setting. Or values, each with what it is called.

    Examples
    --------
    >>> from typing import Annotated
    >>> class Settings(bidaku.Options):
    ...     window_ms: Annotated[int, bidaku.Ask("Time to press (ms)", "do", first=True)] = 2000
    """

    label: str = ""
    under: Heading | None = None
    _: KW_ONLY
    first: bool | Condition = False
    when: Condition | None = None
    hint: str | None = None
    """Its help, where the docstring speaks of the file."""
    offers: Offers | None = None
    keys: Offers | None = None
    """What a mapping offers as its keys."""
    words: Mapping[str, str] | None = None
    """Words that stand for a whole list, and what they are called. The word "" is no value."""
    control: Literal["name", "prose", "lines", "commas", "template", "formula"] | None = None
    """In place of the control that its type suggests."""
    entry: str | tuple[str, str] = ""
    """What one entry of a list or mapping is called, or each half of a pair."""
    start: Any = None
    """What it is when it is turned on; or a list's new entry, or a mapping's first key."""
    one_of: tuple[str, str] | None = None
    """A question that it shares with its alternatives, and the answer that chooses it."""
    names: Literal["phases", "tables", "questions", "within", "codes", "categories"] | None = None
    """What it gives a name to, or a mapping's keys do."""
    like: Any = None
    """The type to ask for, where its own says too little."""


@dataclass(frozen=True)
class Starter:
    """One way in which the builder offers to add a phase of a task.

    Of several with one title, it takes the first that suits the study's items.

    Examples
    --------
    >>> starters = (bidaku.Starter("Press or wait", "test", {"key": "is_word"}),)
    """

    title: str
    """What people do, in plain words."""
    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    """As a study file would have them, in text."""
    _: KW_ONLY
    about: str = ""
    suits: Literal["any", "language", "grammar", "foils"] = "any"
    """The items that it is for: generated words, a grammar's sentences, or a list with foils."""
    needs_pictures: bool = False
    """Items that have none are then dealt generated ones."""
