"""The settings that link runs: chains that pass a language on, and pairs that use it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from bidaku.asking import Ask
from bidaku.options import Options, problem_at, suggest
from bidaku.stimuli.lexicon import MAX_VARIANTS
from bidaku.study.settings.mixed_phases import group_of, is_matched
from bidaku.tasks.base import Phase
from bidaku.tasks.item_phase import ItemPhase

MEANING, LABEL = "meaning", "label"
"""The items' columns that make a language."""
CHAIN_RUN_COLUMNS = {
    "chain": "The chain's number in its version of the study, from 1.",
    "generation": "The run's generation in its chain, from 1.",
    "passed_on": "1 if the run is its chain's generation, and 0 if not.",
    "chain_place": "`passed`, or why not: `held` (still under way, or left unfinished), `late` "
    "(the place went to somebody else), `failed` (a rule, or excluded), `few-labels`, "
    "`unteachable` (the study could make no trials of the language) or `rerun`.",
}
CHAIN_COLUMNS = CHAIN_RUN_COLUMNS | {"seen": "yes if the run was trained on the item's meaning."}
PAIR_RUN_COLUMNS = {
    "pair": "A number that two partners share.",
    "partner": "The partner's `participant`; empty if there was none, or it was a learner.",
}
PAIR_COLUMNS = PAIR_RUN_COLUMNS | {
    "turn": "The turn of the pair's game, from 1. Each of the two has a row for it.",
    "role": "`director` or `matcher`.",
    "message": "What the director sent.",
    "success": "1 if the matcher was right, and 0 if not; on the rows of both.",
}
_WRITTEN = ("text", "category")


class Chains(Options):
    """Each generation learns the `label` that the one before it gave to each `meaning`."""

    count: Annotated[int, Ask("Chains in each group", hint="")] = Field(ge=1, le=MAX_VARIANTS)
    """How many chains each cell has. Each starts from its own variant of the language."""
    generations: Annotated[int, Ask("Generations", hint="")] = Field(ge=1, le=1000)
    """How long each chain is. It can be raised while the study runs."""
    source: Annotated[str, Ask("Phase whose answers are passed on", offers="tests", hint="")] = (
        Field(alias="from")
    )
    """The phase whose answers are passed on."""
    table: Annotated[
        str,
        Ask(
            "Items that are passed on",
            offers="tables",
            hint="They need the columns meaning and label.",
        ),
    ] = "items"
    """The table that has the columns `meaning` and `label`."""
    sample: Annotated[
        int | None,
        Ask("Meanings in training (the bottleneck)", first=True, hint="By default, all."),
    ] = Field(None, ge=1)
    """The bottleneck: training has only this many of the meanings, drawn for each generation."""
    homonyms: Annotated[
        Literal["keep", "drop"],
        Ask(
            "Meanings that share a label",
            hint="",
            offers={"keep": "All are trained", "drop": "Only one is trained"},
        ),
    ] = "keep"
    """With `drop`, training has only one of the sampled meanings that share a label."""
    fewest_labels: Annotated[int, Ask("Fewest different labels to pass on")] = Field(1, ge=1)
    """A language with fewer different labels is not passed on, and its place is offered again."""
    approve: Annotated[bool, Ask("Hold each language until I approve it", hint="")] = False
    """Hold each language until you have approved it on the dashboard."""

    adjustable: ClassVar = ("generations", "approve")


class Pairs(Options):
    """How a game is played, if a phase has `mix: partner`."""

    wait_minutes: Annotated[float, Ask("Longest wait for a partner (minutes)", first=True)] = Field(
        5, gt=0, le=120
    )
    """After this long in the waiting room, somebody with no partner is let go, and paid."""
    turn_seconds: Annotated[float, Ask("Longest turn (s)", first=True)] = Field(90, ge=1, le=3600)
    """Somebody who keeps their partner waiting this long has left. The partner is paid."""
    outcome_seconds: Annotated[float, Ask("Outcome is shown for (s)", hint="")] = Field(
        2, ge=0, le=60
    )
    """How long both see the outcome of each turn."""
    confederate: Annotated[
        str | None, Ask("A model plays the partner", first=True, offers="learners", hint="")
    ] = None
    """A learner that plays everybody's partner. Nobody then waits for another person."""
    confederate_seconds: Annotated[
        float, Ask("The model seems to think for (s)", when={"confederate": True}, hint="")
    ] = Field(2, ge=0, le=60)
    """How long that learner seems to take over each move."""

    adjustable: ClassVar = ("wait_minutes",)


def with_prompts(phases: Sequence[Phase], chains: Chains | None) -> tuple[Phase, ...]:
    """Give the phases of a chain or a game prompts that fit, where the file gives none."""
    prompts = {chains.source: "What is this called?"} if chains else {}
    for director, matcher in pairwise(phases):
        if is_matched(matcher):
            prompts[director.name] = "Name this for your partner."
            prompts[matcher.name] = "Which one does your partner mean?"
    return tuple(
        phase.model_copy(update={"prompt": prompts[phase.name]})
        if phase.name in prompts and "prompt" not in phase.model_fields_set
        else phase
        for phase in phases
    )


def require_source(chains: Chains, phases: Sequence[Phase]) -> None:
    """Raise a validator's error unless the chains' phase has answers that can be passed on."""
    names = [phase.name for phase in phases]
    if chains.source not in names:
        problem = f"there is no such phase. {suggest(chains.source, names)}"
        raise problem_at(("chains", "from"), problem)
    index = names.index(chains.source)
    if is_matched(phases[index]):
        problem = f"these are a matcher's answers. Name the director's: `{names[index - 1]}`."
        raise problem_at(("chains", "from"), problem)
    _require_written(phases[index], index, "the next generation")


def require_playable(phases: Sequence[Phase]) -> None:
    """Raise a validator's error unless any game is a director's phase and a matcher's."""
    games = [index for index, phase in enumerate(phases) if is_matched(phase)]
    if games[1:]:
        problem = "a study has one game. For more rounds, give its director `order: {repeats: 2}`."
        raise problem_at(("phases", games[1], "mix"), problem)
    for index in games:
        director, matcher = phases[index - 1 : index + 1]
        assert isinstance(director, ItemPhase)
        assert isinstance(matcher, ItemPhase)
        if len(group_of(phases, index)) > 2:
            problem = "a partner would be kept waiting. Mix no third phase with these two."
            raise problem_at(("phases", index, "mix"), problem)
        _require_written(director, index - 1, "a partner")
        if not matcher.has_key():
            problem = "the matcher needs right answers. Give it `foils` or a `key`."
            raise problem_at(("phases", index), problem)
        for at, phase in ((index - 1, director), (index, matcher)):
            if odd := next((x for x in ("rule", "feedback", "paced") if getattr(phase, x)), None):
                problem = "a game goes on turn by turn, and shows each outcome. Remove this."
                raise problem_at(("phases", at, odd), problem)
        if matcher.items.where or matcher.items.count:
            problem = "the partner matches every item. Choose them in the director's phase."
            raise problem_at(("phases", index, "items"), problem)
        if any(x.heard and not x.count for x in director.items.parts):
            problem = "both partners must have as many turns. Add a `count`."
            raise problem_at(("phases", index - 1, "items"), problem)


def _require_written(phase: Phase, index: int, reader: str) -> None:
    if not isinstance(phase, ItemPhase) or phase.response_kind not in _WRITTEN:
        problem = f"its answers go to {reader}, so they must be typed, or chosen from written ones."
        raise problem_at(("phases", index, "task"), problem)
    if phase.response_kind == "text" and not getattr(phase, "alphabet", None):
        problem = f"what is typed here is shown to {reader}. Limit it with an `alphabet`, such as "
        raise problem_at(("phases", index), f"{problem}`alphabet: aeiouklmnpw`.")
