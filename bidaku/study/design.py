"""The settings of a study file, as they stand in one cell."""

from collections.abc import Mapping
from itertools import pairwise
from math import lcm
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from bidaku.asking import Ask
from bidaku.errors import UserError
from bidaku.fixes import Fix
from bidaku.options import Options, SettingError, problem_at, removal, suggest
from bidaku.stimuli.invented_script import Script
from bidaku.stimuli.item_tables import Table
from bidaku.stimuli.items import Columns
from bidaku.stimuli.lexicon import MAX_VARIANTS, Language
from bidaku.stimuli.speech import Voice
from bidaku.study import links
from bidaku.study.analyses import Analysis, Exclusion
from bidaku.study.check_settings import CheckSettings
from bidaku.study.coding import Code
from bidaku.study.links import Chains, Pairs
from bidaku.study.mixed_phases import FIRST_ANSWER, is_matched, is_second_response, require_mixable
from bidaku.study.recruitment import Bonus, Recruitment
from bidaku.study.sittings import SITTING_COLUMNS, Sitting, require_in_order
from bidaku.study.within import Blocks, column_meanings, require_blocks
from bidaku.study.wording import Wording
from bidaku.tables import CODE_PAGES, known_encoding
from bidaku.tasks import TASKS
from bidaku.tasks.base import Name, Phase
from bidaku.tasks.item_phase import ItemPhase, KeyedPhase
from bidaku.tasks.pass_rule import RECORDED_MEASURES
from bidaku.tasks.stored import stored_phase


def _as_its_task(given: Any) -> Any:
    if not isinstance(given, Mapping):
        return given
    if stored := stored_phase(given):
        return stored
    task = given.get("task")
    if task is None:
        raise problem_at((), f"a phase needs a `task`. {suggest('', TASKS)}")
    if not isinstance(task, str) or task not in TASKS:
        hint = f"{suggest(str(task), TASKS)} If another package adds it, install that."
        raise problem_at(("task",), f"there is no such task. {hint}")
    return TASKS[task].model_validate(given)


def _distinct_levels(levels: tuple[str, ...]) -> tuple[str, ...]:
    first: dict[str, int] = {}
    for index, level in enumerate(levels):
        if first.setdefault(level, index) != index:
            raise problem_at((index,), f"“{level}” is listed twice. Remove one.")
        if level in ("", "by", "otherwise") or "," in level or len(level) > 60:
            raise problem_at((index,), f"“{level:.60}” cannot name a level. Rename it.")
    return levels


def _known_encoding(name: str) -> str:
    try:
        return known_encoding(name)
    except UserError as error:
        raise problem_at((), str(error)) from None


def _bonus_measures(phase: Phase) -> list[str]:
    return ["correct", *["success"] * is_matched(phase), *phase.scores]


_LearnerSettings = dict[
    str, Annotated[dict[str, str], Ask(keys="learner settings", entry="setting")]
]
Levels = Annotated[tuple[str, ...], Field(min_length=1), AfterValidator(_distinct_levels)]


class Crossing(Options):
    factors: dict[Name, Levels] = Field(default_factory=dict)
    """Between-participant factors and their levels. Each combination is a cell."""
    within: Annotated[
        dict[Name, Blocks],
        Ask(
            "Within-participant factors",
            first=True,
            entry="within-participant factor",
            names="within",
            start={"first": [], "second": []},
            hint="Each level has a block of phases, whose order is counterbalanced.",
        ),
    ] = Field(default_factory=dict)
    """[Within-participant factors](mixing.md#a-within-participant-factor), with the phases of each
    of 2 to 12 levels: `{talker: {same: [learn-1, test-1], new: [learn-2, test-2]}}`. The order of
    these blocks is counterbalanced by a Latin square, as the factor `talker_order`."""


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
    phases: tuple[Annotated[Phase, BeforeValidator(_as_its_task)], ...] = Field(
        min_length=1, max_length=100
    )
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
        tables = [*self.tables.values(), *([self.items] if self.items else [])]
        own = self.language.words.variants if self.language else 1
        return lcm(own, *(table.variants or 1 for table in tables))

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
        for index, phase in enumerate(self.phases):
            if problem := self._problem_with(phase, index):
                raise problem_at(("phases", index), problem)
            if isinstance(phase, ItemPhase) and phase.feedback and not phase.has_key():
                problem = "`feedback` needs right answers, and the phase has none. Add a `key`."
                fix = Fix("Give no feedback", {("phases", index, "feedback"): None})
                raise problem_at(("phases", index), problem, fix)
            try:
                phase.delivery(self.voice)
            except SettingError as error:
                raise problem_at(("phases", index, "voice", *error.path), error.problem) from None
        if self.script and self.spelling:
            raise problem_at(("script",), "this takes the place of `spelling`. Remove one of them.")
        if taken := self.tables.keys() & {"items", "language"}:
            raise problem_at(("tables", min(taken)), "this name is taken. Choose another.")
        if self.variants > MAX_VARIANTS:
            problem = f"their `variants` make over {MAX_VARIANTS} in all. Give each the same."
            raise problem_at(("tables" if self.tables else "items",), problem)
        if self.consent and len(self.phases) == 1:
            raise problem_at(("phases",), "there is nothing to do after consent. Add a phase.")
        require_mixable(self.phases)
        require_blocks(self.within, self.phases)
        return self

    @model_validator(mode="after")
    def _links_can_be_made(self) -> Self:
        links.require_playable(self.phases)
        require_in_order(self.sittings, self.phases)
        tables = self.tables | ({"items": self.items} if self.items else {})
        is_dealt = any(x.deal for x in tables.values()) or (self.script and self.script.deal)
        if self.matcher and is_dealt:
            problem = "partners need the same language, and `deal` gives each their own."
            raise problem_at(("phases", self.phases.index(self.matcher), "mix"), problem)
        people = self._people_in(self.chains, tables) if self.chains else self.participants_per_cell
        if not people:
            fix = Fix("Take 20 in each group", {("participants_per_cell",): "20"})
            raise problem_at(("participants_per_cell",), "this setting is needed. Add it.", fix)
        # The settings are frozen, but these follow from others.
        vars(self).update(participants_per_cell=people)
        vars(self).update(phases=links.with_prompts(self.phases, self.chains))
        return self

    def _people_in(self, chains: Chains, tables: Mapping[str, Table]) -> int:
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

    @model_validator(mode="after")
    def _bonuses_can_be_scored(self) -> Self:
        scored = {phase.name: phase for phase in self.phases if phase.has_key()}
        for index, bonus in enumerate(self.bonuses):
            if bonus.phase not in scored:
                problem = f"no phase of this name has right answers. {suggest(bonus.phase, scored)}"
                raise problem_at(("bonuses", index, "phase"), problem)
            if scored[bonus.phase].response_kind == "recording":
                problem = "a spoken answer is not scored during the run. Choose another phase."
                raise problem_at(("bonuses", index, "phase"), problem)
            if bonus.measure in ("timed_out", *scored[bonus.phase].unrewarded):
                problem = (
                    "a bonus goes to the highest scores, so choose one where higher is better."
                )
                raise problem_at(("bonuses", index, "measure"), problem)
            if bonus.measure not in (measures := _bonus_measures(scored[bonus.phase])):
                problem = f"the phase has no such measure. {suggest(bonus.measure, measures)}"
                raise problem_at(("bonuses", index, "measure"), problem)
        return self

    def _problem_with(self, phase: Phase, index: int) -> str | None:
        if any(earlier.name == phase.name for earlier in self.phases[:index]):
            return f"an earlier phase is also named `{phase.name}`. Rename one."
        if phase.role == "consent" and index > 0:
            return "consent comes before anything else. Make it the first phase."
        measures = [*["correct"] * phase.has_key(), *phase.scores, *RECORDED_MEASURES]
        for name in phase.rule.bounds if phase.rule else ():
            if name == "correct" and not phase.has_key():
                return "this `rule` needs right answers, and the phase has none. Add a `key`."
            if name not in measures:
                return f"its `rule` has no measure `{name}`. {suggest(name, measures)}"
        return None
