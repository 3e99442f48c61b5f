"""What a learner declares: its settings, the values that a fit tries, and what it can do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args, get_origin

from bidaku.errors import UserError
from bidaku.language.features import Features, built_in_features, features_from_text
from bidaku.language.segmentation import Units
from bidaku.models.associator import MakeAssociator
from bidaku.models.limits import GRIDS, Limits, limit_names, split_limits, with_limits
from bidaku.models.producer import MakeProducer
from bidaku.models.reading import Kernel, LearnedState
from bidaku.options import Options, suggest

Value = float | bool | str
"""What a setting can be searched over."""
Settings = Options | Mapping[str, Any] | None
LearnsFrom = Literal["speech", "words"]
ABILITIES = ("segments", "judges", "produces", "associates")


class ListTraining(NamedTuple):
    """How a learner takes a word list, if it can weigh counts and need not hear each token."""

    train: Callable[[Mapping[Units, float], Any], LearnedState]
    """Called as `train(counts, settings)`."""
    defaults: Mapping[str, Any] = {}
    """Where a lexicon calls for another default than a study's small language does."""


@dataclass(frozen=True, repr=False)
class Declaration:
    """All that commands, forms and fits can know of a `Learner` without running it."""

    name: str
    title: str
    """Its name in tables and figures."""
    settings: type[Options]
    kernel: Kernel | str | None
    """Called as `kernel(corpus, settings, rng)` for a `Reading`.

    A compiled one is named as `module:function`, so that listing the learners never loads numba.
    With None, the learner neither segments nor judges.
    """
    free: str
    """The setting that a fit searches, unless it is told which."""
    grid: tuple[Value, ...]
    segments: bool = True
    """Whether it marks word boundaries."""
    random: bool = True
    """Whether its output depends on the seed."""
    other_grids: Mapping[str, tuple[float, ...]] = field(default_factory=dict, hash=False)
    """The values to try for its other numeric settings, when a fit is asked to search them."""
    batch: bool = False
    """Whether the kernel learns from all training utterances at once. Its probes come last.

    If not, it goes through them in order, and nothing that it gives depends on a later one.
    """
    supervised: Callable[[Any], bool] = lambda settings: False
    """Whether, with these settings, it reads the true boundaries of what it is trained on."""
    random_only_in_cuts: bool = False
    """Whether the seed decides only where it cuts, so that one run gives its judgments exactly."""
    judges: bool = True
    """Whether it gives each probe a familiarity."""
    learns_from: LearnsFrom = "speech"
    """Whether it is meant for running speech, or takes each utterance for one word."""
    slow: bool = False
    """Whether a run takes seconds, so that the learner is fitted only if it is asked for."""
    attends_to_tier: bool = False
    """Whether a study should set its setting `tier` to the tier that the test is about."""
    on_lists: ListTraining | None = field(default=None, hash=False)
    unsupervised_with: str = ""
    """The settings that make it unsupervised, as advice for a text that marks no boundaries."""
    producer: MakeProducer | None = None
    """Called as `producer(settings, rng)` for one participant, if the learner produces."""
    associator: MakeAssociator | str | None = None
    """Called likewise, if it learns across situations. A compiled one is named, as a kernel is."""
    learns_at_pauses: bool = field(default=False, kw_only=True)
    """Whether it learns nothing until an utterance ends. A study's streams then get pauses."""
    own_limits: Sequence[Mapping[str, Value]] = field(default=(), hash=False, kw_only=True)
    """Settings that hold it back, which a fit tries in turn after the limits of every learner."""

    def __post_init__(self) -> None:
        if self.kernel is None:
            if not (self.produces or self.associates):
                remedy = "Give it a `kernel` or a `producer`, or else an `associator`."
                raise UserError(f"`{self.name}` can do nothing. {remedy}")
            for ability in ("segments", "judges"):
                object.__setattr__(self, ability, False)
        known = self.settings.model_fields
        for name in (self.free, *self.other_grids, *["tier"] * self.attends_to_tier):
            if name not in known:
                raise UserError(f"`{self.name}` has no setting `{name}`. {suggest(name, known)}")

    def __repr__(self) -> str:
        abilities = " and ".join(each for each in ABILITIES if getattr(self, each))
        source = "forms with meanings" if self.produces else "words with referents"
        source = self.learns_from if self.kernel else source
        manner = "in batch" if self.batch else "online"
        return (
            f"<Learner {self.name}: {self.title}. Learns {manner} from {source}; "
            f"{abilities}. Settings: {', '.join(self.settings.model_fields)}>"
        )

    @property
    def produces(self) -> bool:
        """Whether it gives a form for a meaning, and a meaning for a form."""
        return self.producer is not None

    @property
    def associates(self) -> bool:
        """Whether it works out words' referents across ambiguous situations."""
        return self.associator is not None

    @property
    def grids(self) -> dict[str, tuple[Value, ...]]:
        """Each setting that has values to search, `free` first. A choice has all its options."""
        grids: dict[str, tuple[Value, ...]] = {self.free: self.grid, **self.other_grids}
        for name, declared in self.settings.model_fields.items():
            if declared.annotation is bool:
                grids[name] = (False, True)
            elif get_origin(declared.annotation) is Literal:
                grids[name] = get_args(declared.annotation)
        return grids

    @property
    def all_settings(self) -> type[Options]:
        """Its own settings, and then the limits on attention, capacity and decay."""
        return with_limits(self.settings)

    @property
    def limit_grids(self) -> dict[str, tuple[Value, ...]]:
        """The values to search for each limit."""
        return {called: GRIDS[name] for name, called in limit_names(self.settings).items()}

    def checked(self, settings: Settings) -> Options:
        """Return the settings, checked. They may include limits."""
        if isinstance(settings, Mapping):
            if isinstance(settings.get("features"), Features):
                settings = {**settings, "features": settings["features"].as_text()}
            if not settings.keys() <= self.settings.model_fields.keys():
                return self.all_settings.read(settings)
        return self.settings.read({} if settings is None else settings)

    def is_random(self, settings: Settings = None) -> bool:
        """Return whether, with these settings and limits, its output depends on the seed."""
        limits = self._split(settings)[1]
        return self.random or bool(limits and limits.are_random)

    def judges_at_random(self, settings: Settings = None) -> bool:
        """Return whether, with these settings and limits, its judgments depend on the seed."""
        limits = self._split(settings)[1]
        return (self.random and not self.random_only_in_cuts) or bool(limits and limits.are_random)

    def list_settings(self, settings: Settings) -> Options:
        """Return the settings, checked, with the defaults that the learner has for word lists."""
        if self.on_lists and not isinstance(settings, Options):
            settings = {**self.on_lists.defaults, **(settings or {})}
        return self.checked(settings)

    def _split(self, settings: Settings) -> tuple[Options, Limits | None]:
        return split_limits(self.settings, self.checked(settings))


def feature_table(settings: Options) -> Features:
    """Return the table whose text is the setting `features`, or else the built-in one."""
    text = getattr(settings, "features", None)
    is_table = text and isinstance(text, str)
    return features_from_text(str(text), "the table") if is_table else built_in_features()
