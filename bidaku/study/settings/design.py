"""The settings of a study file, as they stand in one cell."""

from itertools import pairwise
from math import lcm
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from bidaku.asking import Ask
from bidaku.errors import UserError
from bidaku.fixes import Fix
from bidaku.options import Options, problem_at, removal, suggest
from bidaku.stimuli.invented_script import Script
from bidaku.stimuli.item_tables import Table
from bidaku.stimuli.items import Columns
from bidaku.stimuli.lexicon import MAX_VARIANTS, Language
from bidaku.stimuli.speech import Voice
from bidaku.study.settings import links
from bidaku.study.settings.analyses import Analysis
from bidaku.study.settings.bonuses import Bonus, require_scored
from bidaku.study.settings.check_settings import CheckSettings
from bidaku.study.settings.coding import Code
from bidaku.study.settings.exclusions import Exclusion
from bidaku.study.settings.factors import Crossing
from bidaku.study.settings.links import Chains, Pairs
from bidaku.study.settings.mixed_phases import (
    FIRST_ANSWER,
    is_matched,
    is_second_response,
    require_mixable,
)
from bidaku.study.settings.phases import AnyPhase, require_runnable
from bidaku.study.settings.recruitment import Recruitment
from bidaku.study.settings.sittings import SITTING_COLUMNS, Sitting, require_in_order
from bidaku.study.settings.within import column_meanings, require_blocks
from bidaku.study.wording import Wording
from bidaku.tables import CODE_PAGES, known_encoding
from bidaku.tasks.base import Name, Phase
from bidaku.tasks.keyed_phase import KeyedPhase


def _known_encoding(name: str) -> str:
    try:
        return known_encoding(name)
    except UserError as error:
        raise problem_at((), str(error)) from None


_LearnerSettings = dict[
    str, Annotated[dict[str, str], Ask(keys="learner settings", entry="setting")]
]


class Encoded(Options):
    encoding: Annotated[
        str,
        AfterValidator(_known_encoding),
        Ask(
            "Encoding of lists that are not Unicode",
            offers=lambda: {name: name for name in CODE_PAGES},
            words={"": "Detected"},
            hint="",
        ),
    ] = ""
    """The encoding of those of the study's files that are not Unicode, such as `windows-1251`.
    By default it is detected, and the check shows you the words that depend on it."""


class Design(Encoded, Crossing):
    title: Annotated[str, Ask("Title", first=True)] = Field(min_length=1, max_length=200)
    """Shown to participants."""
    description: Annotated[str, Ask("Description", first=True, control="prose")] = ""
    """For experimenters: what the study is, and where it comes from."""
    departures: Annotated[
        tuple[str, ...],
        Ask("Departures from the original study", control="lines", hint="One on each line."),
    ] = ()
    """Where it differs from the study that it follows."""
    references: Annotated[
        tuple[str, ...],
        Ask("References", control="lines", hint="One on each line. Asterisks make italics."),
    ] = ()
    """Works for the [report](report.md#references) to list, in full. Asterisks make italics."""
    contact: Annotated[str, Ask("Contact", first=True)] = ""
    """Whom participants can turn to when something goes wrong."""
    seed: Annotated[int, Ask("Random seed")] = Field(0, ge=0)
    """The same seed gives the same languages, lists and orders."""
    participants_per_cell: Annotated[
        int,
        Ask(
            "Participants in each group",
            first=True,
            hint="With several factors, in each combination of their levels.",
        ),
    ] = Field(0, ge=1, le=100_000)
    """A cell takes no more people once this many have finished or are under way. It is needed,
    unless there are `chains`, which give the number."""
    timeout_minutes: Annotated[
        float, Ask("Minutes until an idle place is offered again", hint="")
    ] = Field(30, gt=0, le=100_000)
    """After this long with no answer, a participant's place is offered to somebody else.
    They can still finish, and their answers are kept."""
    language: Annotated[
        Language | None,
        Ask(
            "Generate a language",
            first=True,
            start={"words": {"lengths": ["3", "3", "3", "3"]}},
            hint="Words made of syllables, for streams and sentences.",
        ),
    ] = None
    """A generated language."""
    items: Annotated[
        Table | None,
        Ask(
            "A main list of items",
            first=True,
            start={"rows": [{"form": "ba.ku"}]},
            hint="Typed or uploaded; or generated, from a shape such as CV.CV or a grammar.",
        ),
    ] = None
    """A table of items, or just the name of a list's file."""
    tables: Annotated[
        dict[Name, Table],
        Ask(
            "Other lists",
            first={"tables": True},
            entry="named list",
            names="tables",
            start={"rows": [{"form": "ba.ku"}]},
            hint="",
        ),
    ] = Field(default_factory=dict, max_length=100)
    """More tables, by name."""
    features: Annotated[str | None, Ask("Your own table of features", offers="lists", hint="")] = (
        None
    )
    """A feature table's file, in place of the built-in one."""
    spelling: Annotated[
        dict[str, str] | str,
        Ask(
            "Spelling on the screen",
            entry="spelling",
            offers="lists",
            hint="A phone, syllable or word in IPA, and how it is written or pictured.",
        ),
    ] = Field(default_factory=dict)
    """How to write phones on the screen, as in `{ʃ: sh}`; or a two-column table's file. A phone,
    syllable or word can also be written as a picture: `{ʃ: hook.png}`."""
    script: Annotated[
        Script | None, Ask("Write forms in an invented script", start="glyphs", hint="")
    ] = None
    """In place of a `spelling`: pictures that are dealt to the phones or syllables at random; or
    just `glyphs`."""
    ipa_columns: Annotated[
        Columns, Ask("Other columns that hold IPA", hint="They are shown in the study's spelling.")
    ] = ()
    """Columns that hold IPA, and so are shown in that spelling. `form`, and any column that a
    phase plays, need not be named."""
    voice: Voice = Field(default_factory=Voice)
    """How the items are spoken."""
    phases: tuple[AnyPhase, ...] = Field(min_length=1, max_length=100)
    """What a participant does, in order."""
    chains: Annotated[
        Chains | None,
        Ask(
            "Each person learns what the last produced (chains)",
            first=True,
            start={"count": "4", "generations": "5"},
            hint="",
        ),
    ] = None
    """[Chains](chains.md), in which each person learns the language that the last produced."""
    pairs: Annotated[Pairs, Ask("Pairs", hint="These apply if a partner answers a phase.")] = Field(
        default_factory=Pairs
    )
    """How [pairs](pairs.md) meet and play, if a phase has `mix: partner`."""
    sittings: Annotated[
        tuple[Sitting, ...],
        Ask("Later sittings", first=True, entry="sitting", start={"hours": ["20", "28"]}, hint=""),
    ] = Field((), max_length=30)
    """[Later sittings](sittings.md), such as one on the next day."""
    debrief: Annotated[
        str,
        Ask(
            "Text at the end",
            first=True,
            control="prose",
            hint="It is shown with the completion code.",
        ),
    ] = ""
    """Shown at the end, with the completion code: Markdown, or the name of a `.md` file."""
    wording: Wording = Field(default_factory=Wording)
    """Replacements for fixed phrases, such as `next`."""
    learners: Annotated[
        dict[str, dict[str, str]],
        Ask(
            "Model learners",
            entry="learner",
            keys="learners",
            like=_LearnerSettings,
            hint="The first one simulates by default.",
        ),
    ] = Field(default_factory=dict)
    """Settings that each named learner keeps when it takes this study or is fitted to it.
    The first one named is the one that simulates by default."""
    coding: Annotated[
        tuple[Code, ...],
        Ask(
            "Codes",
            first=True,
            entry="code",
            start={"name": "code", "categories": ["right", "wrong"]},
            hint="How coders classify or transcribe spoken and typed answers.",
        ),
    ] = Field((), max_length=50)
    """How coders [classify or transcribe](coding.md) spoken and typed answers. Each code becomes a
    column."""
    analyses: Annotated[
        tuple[Analysis, ...],
        Ask("Analyses", first=True, entry="analysis", start={"name": "analysis"}, hint=""),
    ] = ()
    """The models that the report fits."""
    exclude: Annotated[
        tuple[Exclusion, ...],
        Ask(
            "Exclusions",
            first=True,
            entry="exclusion",
            start={"reason": "Too fast", "phase": "", "measure": "rt_ms", "below": "200"},
            hint="Whom the analyses leave out.",
        ),
    ] = Field((), max_length=30)
    """Whom [the analyses leave out](analyses.md#who-counts), for an answer or a score."""
    checks: CheckSettings = Field(default_factory=CheckSettings)
    """What the design check is to assume, and the warnings that are expected."""
    recruitment: Recruitment = Field(default_factory=Recruitment)
    """Recruiting services, and who may not take part."""
    bonuses: Annotated[
        tuple[Bonus, ...],
        Ask("Bonuses", first=True, entry="bonus", start={"amount": "1.00", "top": "0.25"}),
    ] = ()
    """Who is paid extra. A participant who meets several rules gets their sum."""

    @property
    def declared(self) -> tuple[Analysis | Exclusion, ...]:
        """What a report dates, since it should have been fixed before the data came in."""
        return *self.analyses, *self.exclude

    @property
    def all_tables(self) -> dict[str, Table]:
        """The main `items` and the other `tables`, by name."""
        return ({"items": self.items} if self.items else {}) | self.tables

    @property
    def consent(self) -> Phase | None:
        return self.phases[0] if self.phases[0].role == "consent" else None

    @property
    def matcher(self) -> Phase | None:
        """The phase that a partner answers, if there is a game."""
        return next(filter(is_matched, self.phases), None)

    @property
    def game(self) -> tuple[Phase, ...]:
        """The director's phase and the matcher's, if there is a game."""
        return next((pair for pair in pairwise(self.phases) if is_matched(pair[1])), ())

    @property
    def group_size(self) -> int:
        """How many people take the study together."""
        return 2 if self.matcher and not self.pairs.confederate else 1

    @property
    def is_linked(self) -> bool:
        """Whether any block waits for a predecessor, a partner or the clock."""
        return bool(self.chains or self.sittings or self.matcher)

    @property
    def variants(self) -> int:
        """Enough for the language and each table to go through its own equally often.

        With chains, each is a variant.
        """
        if self.chains:
            return self.chains.count
        own = self.language.words.variants if self.language else 1
        return lcm(own, *(table.variants or 1 for table in self.all_tables.values()))

    @property
    def added_columns(self) -> dict[str, str]:
        """The columns that blocks, second responses and links add to the export, with meanings."""
        return {
            **column_meanings(self.within),
            **(FIRST_ANSWER if any(map(is_second_response, self.phases)) else {}),
            **(links.CHAIN_COLUMNS if self.chains else {}),
            **(links.PAIR_COLUMNS if self.matcher else {}),
            **(SITTING_COLUMNS if self.sittings else {}),
        }

    @property
    def run_columns(self) -> dict[str, str]:
        """Those of the `added_columns` that describe a whole run."""
        chains = links.CHAIN_RUN_COLUMNS if self.chains else {}
        return chains | (links.PAIR_RUN_COLUMNS if self.matcher else {})

    @property
    def taken_names(self) -> list[str]:
        """An item's column of such a name is exported with `item_` in front."""
        return [*self.factors, *self.added_columns]

    @model_validator(mode="after")
    def _phases_have_what_they_need(self) -> Self:
        require_runnable(self.phases, self.voice)
        if self.script and self.spelling:
            raise problem_at(("script",), "this takes the place of `spelling`. Remove one of them.")
        if taken := self.tables.keys() & {"items", "language"}:
            raise problem_at(("tables", min(taken)), "this name is taken. Choose another.")
        if self.variants > MAX_VARIANTS:
            problem = f"their `variants` make over {MAX_VARIANTS} in all. Give each the same."
            raise problem_at(("tables" if self.tables else "items",), problem)
        require_mixable(self.phases)
        require_blocks(self.within, self.phases)
        require_scored(self.bonuses, self.phases)
        return self

    @model_validator(mode="after")
    def _links_can_be_made(self) -> Self:
        links.require_playable(self.phases)
        require_in_order(self.sittings, self.phases)
        if self.matcher and any(x and x.deal for x in (*self.all_tables.values(), self.script)):
            problem = "partners need the same language, and `deal` gives each their own."
            raise problem_at(("phases", self.phases.index(self.matcher), "mix"), problem)
        people = self._people_in(self.chains) if self.chains else self.participants_per_cell
        if not people:
            fix = Fix("Take 20 in each group", {("participants_per_cell",): "20"})
            raise problem_at(("participants_per_cell",), "this setting is needed. Add it.", fix)
        # The settings are frozen, but these follow from others.
        vars(self).update(participants_per_cell=people)
        vars(self).update(phases=links.with_prompts(self.phases, self.chains))
        return self

    def _people_in(self, chains: Chains) -> int:
        tables = self.all_tables
        links.require_source(chains, self.phases)
        if (table := tables.get(chains.table)) is None or table.deal:
            problem = f"there is no such table. {suggest(chains.table, tables)}"
            dealt = "a chain passes this table on, so it cannot have `deal`. Remove that."
            raise problem_at(("chains", "table"), dealt if table else problem)
        people = chains.count * chains.generations * self.group_size
        if self.participants_per_cell not in (0, people):
            problem = f"the chains take {people:,} people in each cell. Remove this."
            raise problem_at(("participants_per_cell",), problem, removal("participants_per_cell"))
        return people

    @model_validator(mode="after")
    def _keys_can_be_in_its_own_words(self) -> Self:
        for phase in self.phases:
            if isinstance(phase, KeyedPhase) and phase.response_kind == "binary":
                phase.take_as_answers(self.wording.yes, self.wording.no)
        return self
