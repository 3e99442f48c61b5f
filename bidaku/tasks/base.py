"""What a task declares. The rest of bidaku asks for these things, and never for a task's name."""

import inspect
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path as FilePath
from random import Random
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import AfterValidator, TypeAdapter, ValidationError, model_validator

from bidaku.asking import Ask, Starter
from bidaku.language.english import counted
from bidaku.language.learner_input import LearnerInput, Prediction
from bidaku.language.spelling import Spelling
from bidaku.options import Options, Path, first_problem, problem_at
from bidaku.stimuli.items import Item, identity
from bidaku.stimuli.media.audio import Delivery
from bidaku.stimuli.sets import ItemSet
from bidaku.stimuli.speech import Voice
from bidaku.tasks.pass_rule import COMMON_SHARES, PassRule
from bidaku.tasks.responses import FORMATS, BadAnswer, ResponseKind
from bidaku.tasks.trial import Content, ScoredResponse, Trial


def _plain_name(name: str) -> str:
    if not name.replace("-", "_").isidentifier() or len(name) > 60:
        raise ValueError(f"“{name:.60}” is no name. Use up to 60 letters, digits, _ or -.")
    return name


Name = Annotated[str, AfterValidator(_plain_name), Ask(control="name")]


class Question(Options):
    name: Annotated[Name, Ask("Name in the data", first=True, names="questions", hint="")]
    """Its column in `participants.csv`."""
    ask: Annotated[str, Ask("Question", first=True, hint="")]
    """The question."""
    options: Annotated[
        tuple[str, ...],
        Ask(
            "Answers to pick from",
            first=True,
            control="lines",
            when={"between": False},
            hint="One on each line. With none, the answer is typed.",
        ),
    ] = ()
    """Answers to pick one from. Without them, the answer is typed."""
    between: Annotated[
        tuple[int, int] | None,
        Ask("A number in a range", entry=("From", "To"), when={"options": False}, hint=""),
    ] = None
    """In place of `options`: the answer is a whole number in this range, such as `[18, 99]`."""
    required: Annotated[bool, Ask("It must be answered", first=True, hint="")] = False
    """Whether it must be answered."""

    worded: ClassVar[tuple[str, ...]] = ("ask", "options")

    @model_validator(mode="after")
    def _has_one_kind_of_answer(self) -> Self:
        if self.between and self.options:
            raise problem_at(("between",), "give either this or `options`.")
        if self.between and self.between[0] > self.between[1]:
            raise problem_at(("between",), "give the lowest number first.")
        return self


Role = Literal["consent", "instructions", "screening", "exposure", "test", "questionnaire"]
"""Only the answers of a `test` measure learning."""
_AFTER_CONSENT = get_args(Role)[1:]
OWN_MODULES = FilePath(__file__).parents[1] / "static/run/tasks"
"""The folder of the built-in tasks' browser modules."""
TIMED_OUT = {
    "timed_out": "1 if the time limit passed first. `response` then holds whatever had been typed "
    "or marked. That is not scored: `correct` is 0 if there is a right answer."
}


@dataclass(frozen=True)
class TrialContext:
    """What a task needs, besides its items, to make one participant's trials."""

    rng: Random
    path: Path
    delivery: Delivery
    spelling: Spelling
    ipa_columns: Collection[str]
    """The columns that are shown in that spelling."""
    page_pictures: Sequence[str] = ()
    """Those of the phase's Markdown. A version that an earlier release launched has none."""
    spaces_count: bool = True
    """Whether they can in a typed answer. They cannot in a version of the first release."""
    identity: Callable[[str], str] = identity
    """Gives a key that is equal for two ways of writing one form or file."""


class Phase(Options):
    """A task is a subclass, whose fields are its settings in the study file.

    It must declare its `role`, `response_kind` and `browser_module`, and make its `contents`.
    The rest has defaults, most of which follow from the response kind. Methods that are given a
    trial are class methods, since a stored trial is answered and scored without its settings.
    """

    name: Annotated[Name, Ask("Name of the phase", first=True, names="phases", hint="")]
    """Its name in the export."""
    task: Annotated[
        str,
        Ask(
            "Kind of task",
            "do",
            hint="Settings that the new task lacks stay until you remove them.",
        ),
    ]
    """The task type."""
    rule: Annotated[
        PassRule | None,
        Ask(
            "People must reach a mark to go on",
            "do",
            when={"role": ("screening", "exposure", "test")},
            hint="",
        ),
    ] = None
    """A mark to reach before going on."""
    skip: Annotated[
        bool, Ask("Leave this phase out", "order", when={"role": _AFTER_CONSENT}, hint="")
    ] = False
    """Leave it out, for everybody or for some: `{by: group, control: yes, otherwise: no}`."""

    role: ClassVar[Role]
    """What the task is for."""
    response_kind: ClassVar[ResponseKind] = "none"
    """What sort of thing its response is, which decides how it is drawn, modelled and fitted."""
    browser_module: ClassVar[str | FilePath]
    """The JavaScript file that shows a trial, or a folder with an `index.js`. The path starts at
    the folder of the file that declares it."""
    is_training: ClassVar[bool] = False
    """Whether its stimuli count as training, as those of an exposure do. A test's may too."""
    score_columns: ClassVar[dict[str, str]] = {}
    """The numbers that it adds to each row of the export, with their meanings."""
    made_columns: ClassVar[tuple[str, ...]] = ()
    """The columns that it adds to its items', which shared data therefore keeps."""
    shares: ClassVar[tuple[str, ...]] = ()
    """The scores that run from 0 to 1. A rule counts them as 0 where time ran out."""
    unrewarded: ClassVar[tuple[str, ...]] = ()
    """The scores that cannot earn a bonus, because higher is not better."""
    answer_type: ClassVar[Any] = None
    """The type of the answer that the browser sends."""
    answer_meaning: ClassVar[str] = "empty"
    """What the codebook says that `response` holds."""
    may_identify: ClassVar[bool] = False
    """Whether a response could tell who somebody is, and so is left out of anonymous data."""
    main_settings: ClassVar[tuple[str, ...]] = ()
    """Settings that the builder shows first, besides those whose `Ask` says so."""
    starters: ClassVar[tuple[Starter, ...]] = ()
    """How the builder offers to add it. By default, by the first sentence of its docstring."""
    worded: ClassVar[tuple[str, ...]] = ("prompt",)
    """The settings that are only wording, and can be corrected without a new version."""
    in_english: ClassVar[tuple[str, ...]] = ()
    """Other settings whose defaults are English, which no catalogue can translate."""

    def __init_subclass__(cls, **options: Any) -> None:
        """Fill in what follows from the declarations that this class makes itself."""
        super().__init_subclass__(**options)
        own, implied = vars(cls), dict[str, Any]()
        if own.get("response_kind") in FORMATS:
            usual = FORMATS[cls.response_kind]
            implied = {"answer_type": usual.answer_type, "answer_meaning": usual.meaning}
            implied["may_identify"] = cls.may_identify or usual.may_identify
        if own.get("role") == "exposure":
            implied["is_training"] = True
        if own.get("role") == "questionnaire":
            implied["may_identify"] = True
        for name in implied.keys() - own.keys():
            setattr(cls, name, implied[name])
        if "browser_module" in own and not FilePath(cls.browser_module).is_absolute():
            # A class in a notebook has no file, and its path starts at the working directory.
            file = getattr(inspect.getmodule(cls), "__file__", "notebook")
            cls.browser_module = (FilePath(file).parent / cls.browser_module).absolute()

    @model_validator(mode="after")
    def _rule_keeps_shares_in_range(self) -> Self:
        for bound in ("at_least", "at_most") if self.rule else ():
            for name, mark in getattr(self.rule, bound).items():
                if name in (*COMMON_SHARES, *self.shares) and not 0 <= mark <= 1:
                    problem = "this is a share from 0 to 1, such as 0.8."
                    raise problem_at(("rule", bound, name), problem)
        return self

    # Making trials

    def contents(self, items: Sequence[Item], context: TrialContext) -> list[Content]:
        """Return one participant's trials. Anything random is drawn from `context.rng`."""
        raise NotImplementedError

    def attempts(self, items: Sequence[Item], context: TrialContext) -> list[list[Content]]:
        """Return the trials of each attempt that the rule allows."""
        return [self.contents(items, context) for _ in range(self.attempt_count)]

    def has_key(self) -> bool:
        """Return whether its trials have right answers."""
        return False

    def delivery(self, study_voice: Voice) -> Delivery:
        """Return how its sounds are spoken, joined and faded."""
        return Delivery(study_voice)

    def possible_sounds(self, pool: Sequence[Item]) -> list[str]:
        """Return every sound that a trial could play, so that a launch can render them."""
        return []

    def possible_pictures(self, pool: Sequence[Item]) -> list[str]:
        """Return every picture that a trial could show."""
        return []

    @property
    def markdown(self) -> str:
        """The text that it shows as a page, whose pictures a launch must render."""
        return ""

    @property
    def attempt_count(self) -> int:
        return self.rule.attempts if self.rule else 1

    @property
    def interval(self) -> int:
        """If it interrupts the phase before it, how many of that one's trials come in between."""
        return 0

    @property
    def is_timed(self) -> bool:
        """Whether the browser measures its trials' onsets, for the export."""
        return False

    @property
    def item_set(self) -> ItemSet | None:
        return None

    # Describing it

    def describe(self, trials: Sequence[Trial]) -> str:
        """Return the end of the methods' sentence “In this phase, participants …”."""
        return f"did {counted(len(trials), f'{self.task} trial')}"

    @classmethod
    def answer_seconds(cls, trial: Trial) -> float:
        """Return how long the trial is expected to take, besides its sounds."""
        return FORMATS[cls.response_kind].seconds

    @property
    def scores(self) -> dict[str, str]:
        """Its `score_columns`, with any that its settings add."""
        return self.score_columns

    @property
    def asked(self) -> Sequence[Question]:
        """For `fields`: the question that each one answers."""
        return []

    # Answering

    @classmethod
    def score_response(cls, trial: Trial, answer: Any) -> ScoredResponse:
        """Score an answer of the `answer_type`, or raise `BadAnswer` if the trial rules it out."""
        return FORMATS[cls.response_kind].score(trial, answer)

    @classmethod
    def solution(cls, trial: Trial) -> dict[str, Any]:
        """Return the right answer for feedback: as `text`, or as the number of an `option`."""
        if trial.key in trial.options:
            return {"option": trial.options.index(trial.key) + 1}
        return {"text": trial.key} if cls.response_kind in ("number", "text") else {}

    @classmethod
    def left_blank(cls, trial: Trial, answer: Any) -> bool:
        """Return whether a well-formed answer has only spaces where text is required."""
        return False

    @classmethod
    def learner_input(cls, trial: Trial) -> LearnerInput:
        """Return the utterances that a learner is given."""
        return LearnerInput()

    @classmethod
    def simulate(cls, trial: Trial, predictions: Sequence[Prediction], rng: Random) -> Any:
        """Return a learner's answer, from its prediction for each utterance. There may be none."""
        if not predictions:
            return cls.guess(trial, rng)
        return FORMATS[cls.response_kind].simulate(trial, predictions, rng)

    @classmethod
    def guess(cls, trial: Trial, rng: Random) -> Any:
        """Return the answer of a simulated participant who has nothing to go on, or lapses."""
        return FORMATS[cls.response_kind].guess(trial, rng)

    @classmethod
    def read_answer(cls, trial: Trial, answer: Any) -> ScoredResponse:
        """Check and score whatever a browser sent. A task overrides `score_response`, not this.

        Where time ran out the answer is `{"timed_out": true}`, perhaps with a `draft` of what had
        been entered, which is kept but not scored.
        """
        if not trial.time_limit_ms and not (trial.is_paced and cls.response_kind != "none"):
            return cls._score_checked(trial, answer)
        match answer:
            case {"timed_out": True, **rest} if rest.keys() <= {"draft"}:
                draft = cls._score_checked(trial, rest["draft"]).response if rest else ""
                return ScoredResponse(draft, None if trial.key is None else False, {"timed_out": 1})
        scored = cls._score_checked(trial, answer)
        return replace(scored, scores=scored.scores | {"timed_out": 0})

    @classmethod
    def _score_checked(cls, trial: Trial, answer: Any) -> ScoredResponse:
        try:
            return cls.score_response(
                trial, _answer_adapter(cls).validate_python(answer, strict=True)
            )
        except ValidationError as error:
            problem = str(first_problem(error))
        except BadAnswer as error:
            problem = str(error)
        raise BadAnswer(f"The answer to trial {trial.number} is malformed: {problem}")


@cache
def _answer_adapter(task: type[Phase]) -> TypeAdapter[Any]:
    return TypeAdapter(task.answer_type)
