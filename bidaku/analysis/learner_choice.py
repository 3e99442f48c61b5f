"""Which learners can take a study, and which do so by default."""

from bidaku.errors import UserError
from bidaku.models import DEFAULT_LEARNERS, LEARNERS, is_built_in, learner_named
from bidaku.models.learner import Learner
from bidaku.options import SettingError, suggest, within
from bidaku.study import Study
from bidaku.study.cells import located
from bidaku.study.export.columns import has_referents
from bidaku.study.materials.tables import has_grammar
from bidaku.study.settings.links import LABEL
from bidaku.study.settings.mixed_phases import is_matched
from bidaku.tasks.base import Phase
from bidaku.tasks.item_phase import ItemPhase
from bidaku.tasks.presentation.episodes import PRODUCED_KINDS

LIMITS = "limits"
"""Among the settings that a fit searches, this stands for each limit in turn."""
_FOR_SPEECH = ("tp", "parser", "particle-filter")
"""Of our own learners of speech, these are fitted by default. More would make a fit slow."""
_NEEDS_REFERENTS = "learn without referents, and a choice among them or their names"
_PRODUCERS_KINDS = {*PRODUCED_KINDS, "category"}


def usual_search(learner: Learner) -> list[str]:
    """Return what a fit searches unless it is told. Only online learners of speech get limits."""
    is_limited = learner.kernel and learner.learns_from == "speech" and not learner.batch
    return [learner.free, LIMITS] if is_limited else [learner.free]


def able_learners(study: Study) -> list[Learner]:
    return [each for each in LEARNERS.values() if not inability_in(each, study)]


def fittable_learners(study: Study) -> list[Learner]:
    """A fit goes by each participant's trials as they were."""
    return [each for each in LEARNERS.values() if not _inability_to_fit(each, study)]


def learner_to_fit(study: Study, name: str) -> Learner:
    learner = learner_named(name)
    if inability := _inability_to_fit(learner, study):
        able = ", ".join(each.name for each in fittable_learners(study))
        raise UserError(f"`{learner.name}` cannot {inability}. Choose from: {able}.")
    return learner


def usual_learners(has_sentences: bool) -> list[Learner]:
    """Return the learners that are fitted unless others are named, for speech or for words."""
    kind = "speech" if has_sentences else "words"
    suited = (each for each in LEARNERS.values() if each.learns_from == kind and _is_usual(each))
    return [x for x in suited if kind == "words" or x.name in _FOR_SPEECH or not is_built_in(x)]


def usual_learners_for(study: Study) -> list[Learner]:
    """Return those that suit the study. For speech, others join if the study names them."""
    if _is_about_referents(study):
        return [each for each in LEARNERS.values() if each.associates and not each.slow]
    own = (LEARNERS[name] for name in study.shared.learners if name in LEARNERS)
    fittable = (each for each in own if each.kernel and not _inability_to_test(each, study))
    default = next(fittable, None) or LEARNERS[_default_judge(study)]
    if not _has_sentences(study) and not (default.learns_from == "speech" and _is_usual(default)):
        return usual_learners(has_sentences=False)
    usual = usual_learners(has_sentences=True)
    named = [x for x in LEARNERS.values() if x.name in study.shared.learners and _is_usual(x)]
    return [x for x in dict.fromkeys(usual + named) if not _inability_to_test(x, study)]


def learner_for(study: Study, wanted: str | Learner | None = None) -> Learner:
    """Return the learner that is wanted, if it can take the study, or else one that suits it."""
    named = (LEARNERS[name] for name in study.shared.learners if name in LEARNERS)
    chosen = (
        wanted
        or next((each for each in named if not inability_in(each, study)), None)
        or _default_producer(study)
        or _default_associator(study)
        or _default_judge(study)
    )
    learner = learner_named(chosen) if isinstance(chosen, str) else chosen
    if inability := inability_in(learner, study):
        able = ", ".join(each.name for each in able_learners(study))
        raise UserError(f"`{learner.name}` cannot {inability}. Choose from: {able}.")
    return learner


def _default_judge(study: Study) -> str:
    # The particle filter learns only between utterances, and a stream is just one.
    if _has_only_streams(study) or (_has_grammar(study) and not _marks_boundaries(study)):
        return "tp"
    return DEFAULT_LEARNERS["speech" if _has_sentences(study) else "words"]


def _default_producer(study: Study) -> str | None:
    """A chain of choices is about how often each variant is used, and not about new forms."""
    if not _is_linked(study) and not (
        any(map(_names_meanings, study.phases)) and _test_kinds(study) <= _PRODUCERS_KINDS
    ):
        return None
    is_free = _test_kinds(study).intersection(PRODUCED_KINDS) or _has_game(study)
    return "generalizer" if is_free else "regularizer"


def _default_associator(study: Study) -> str | None:
    """Where several items share a training trial, their referents have to be worked out."""
    training = (x for x in study.phases if isinstance(x, ItemPhase) and x.role == "exposure")
    is_ambiguous = any(x.has_referents and not x.has_one_item_a_trial for x in training)
    return "kachergis" if is_ambiguous and _suits_an_associator(study) else None


def _is_about_referents(study: Study) -> bool:
    """Return whether its choices are for cross-situational learners, not for judges of forms."""
    named = (LEARNERS[name].associates for name in study.shared.learners if name in LEARNERS)
    offers = (x.offers_referents for x in study.phases if isinstance(x, ItemPhase))
    is_about = any(named) or any(offers) or _default_associator(study) is not None
    return is_about and _suits_an_associator(study)


def _suits_an_associator(study: Study) -> bool:
    return has_referents(study.phases) and not (_marks_boundaries(study) or _is_linked(study))


def _is_linked(study: Study) -> bool:
    return _has_game(study) or any(cell.design.chains for cell in study.cells)


def _has_game(study: Study) -> bool:
    return any(map(is_matched, study.phases))


def _names_meanings(phase: Phase) -> bool:
    """Return whether it asks for a form, and presents none."""
    if not isinstance(phase, ItemPhase) or phase.response_kind not in PRODUCED_KINDS:
        return False
    forms = {"form", LABEL, getattr(phase, "key", None)}
    is_shown = phase.show_columns and forms.isdisjoint(phase.show_columns)
    return phase.role == "test" and bool(is_shown) and phase.play_columns == ()


def _test_kinds(study: Study) -> set[str]:
    return {phase.response_kind for phase in study.phases if phase.role == "test"}


def _is_usual(learner: Learner) -> bool:
    """Of the learners of speech, the batch ones are left out: a study retrains them many times."""
    suits = learner.learns_from == "words" or (learner.segments and not learner.batch)
    return suits and learner.judges and not learner.slow


def inability_in(learner: Learner, study: Study) -> str:
    """Return what the study asks that the learner cannot do, or "" if it can take the study."""
    if _is_linked(study):
        # Its forms are what matters. It guesses in any test that is beyond it.
        return "" if learner.produces else "produce a language, for a chain or a partner"
    if learner.produces and (any(map(_names_meanings, study.phases)) or _suits_a_producer(study)):
        return ""
    if learner.associates and _suits_an_associator(study):
        return ""
    if not (learner.kernel or learner.produces):
        return _NEEDS_REFERENTS
    return _inability_to_test(learner, study) or "learn forms with no meanings" * (
        not learner.kernel
    )


def _suits_a_producer(study: Study) -> bool:
    """Return whether training shows something, and every test is a choice or a production."""
    phases = (x for x in study.phases if isinstance(x, ItemPhase) and x.is_training)
    return any(x.show_columns for x in phases) and _test_kinds(study) <= _PRODUCERS_KINDS


def _inability_to_fit(learner: Learner, study: Study) -> str:
    if learner.associates and _suits_an_associator(study):
        return ""
    if learner.associates and not learner.kernel:
        return _NEEDS_REFERENTS
    return _inability_to_test(learner, study) or "be fitted" * (not learner.kernel)


def _inability_to_test(learner: Learner, study: Study) -> str:
    if _marks_boundaries(study) and not learner.segments:
        return "mark word boundaries"
    is_judged = _test_kinds(study) - {"segmentation", "presses"}
    return "judge items" if is_judged and not learner.judges else ""


def _marks_boundaries(study: Study) -> bool:
    return any(phase.response_kind == "segmentation" for phase in study.phases)


def _has_sentences(study: Study) -> bool:
    sets = (phase.item_set for phase in study.phases if phase.item_set)
    is_joined = any(each.sentences or each.stream for each in sets)
    return is_joined or _marks_boundaries(study) or _has_grammar(study)


def _has_only_streams(study: Study) -> bool:
    sets = [phase.item_set for phase in study.phases if phase.item_set]
    return any(each.stream for each in sets) and not any(each.sentences for each in sets)


def _has_grammar(study: Study) -> bool:
    """Its words may be letters or files, of which a learner of phones can make nothing."""
    return any(has_grammar(cell.design) for cell in study.cells)


def check_learner_settings(study: Study) -> None:
    for cell in study.cells:
        with located(cell.lines):
            if confederate := cell.design.pairs.confederate:
                with within(("pairs", "confederate")):
                    learner_for(study, confederate)
            for name, settings in cell.design.learners.items():
                if name not in LEARNERS:
                    hint = suggest(name, LEARNERS)
                    raise SettingError(("learners", name), f"there is no such learner. {hint}")
                with within(("learners", name)):
                    LEARNERS[name].checked(settings)
