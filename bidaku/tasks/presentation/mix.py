"""How a phase's trials come among those of the phase before it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bidaku.asking import Ask
from bidaku.options import Options, problem_at, shorthand
from bidaku.stimuli.items import Column
from bidaku.stimuli.ordering import MAX_TRIALS

_IN_ROUNDS = ("alternate", "shuffle", "same-item")


class Mix(Options):
    """The trials of both phases are shared out among rounds, in their own order."""

    how: Annotated[
        Literal["alternate", "shuffle", "same-item", "partner"],
        Ask(
            hint="",
            offers={
                "alternate": "The two take turns",
                "shuffle": "Shuffled together",
                "same-item": "A second question about each item",
                "partner": "A partner answers each item",
            },
        ),
    ] = "alternate"
    """`alternate`: in each round, the earlier phase's trials come first. `shuffle`: the two are
    shuffled together. `same-item`: this phase then asks about that round's very items.
    `partner`: a [partner](pairs.md) is asked about each item, and the two take turns."""
    rounds: Annotated[
        int | None, Ask("Number of rounds", when={"how": _IN_ROUNDS, "column": False}, hint="")
    ] = Field(None, ge=1, le=MAX_TRIALS)
    """How many rounds. By default one for `shuffle`, and otherwise as many as can be."""
    column: Annotated[
        Column | None, Ask("Column that gives each item's round", when={"how": _IN_ROUNDS}, hint="")
    ] = None
    """In place of `rounds`: the items' column that has the number of each one's round."""
    shuffle_rounds: Annotated[
        bool, Ask("Shuffle the rounds", when={"how": _IN_ROUNDS}, hint="")
    ] = False
    """Give each participant the rounds in an order of their own. `column` can then hold names."""

    @model_validator(mode="after")
    def _has_one_kind_of_round(self) -> Self:
        if self.rounds and self.column:
            raise problem_at(("rounds",), "`column` gives the rounds already. Remove one of them.")
        if self.how == "partner" and (self.rounds or self.column or self.shuffle_rounds):
            raise problem_at(("how",), "partners take turns item by item. Remove the rounds.")
        return self

    @property
    def is_same_item(self) -> bool:
        return self.how in ("same-item", "partner")


AnyMix = Annotated[Mix, shorthand(lambda how: {"how": how})]
