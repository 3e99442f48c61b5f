"""The learners by name: our own, and those that other packages add. Each is imported on use."""

from typing import TYPE_CHECKING

from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.models.declaration import ABILITIES, LearnsFrom
from bidaku.models.learner import Learner
from bidaku.models.reading import Reading
from bidaku.models.trained import TrainedModel
from bidaku.options import Options, look_up
from bidaku.registry import Registry

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "LEARNERS",
    "Corpus",
    "Learner",
    "Options",
    "Reading",
    "TrainedModel",
    "learner_named",
    "list_learners",
]

_BUILT_IN = {
    "tp": "bidaku.models.segmentation.tp:TP",
    "parser": "bidaku.models.segmentation.parser:PARSER",
    "particle-filter": "bidaku.models.segmentation.particle_filter:PARTICLE_FILTER",
    "tracx": "bidaku.models.networks:TRACX",
    "srn": "bidaku.models.networks:SRN",
    "hebbian": "bidaku.models.networks:HEBBIAN",
    "baseline": "bidaku.models.segmentation.baseline:BASELINE",
    "tp-batch": "bidaku.models.segmentation.tp_batch:TP_BATCH",
    "dibs": "bidaku.models.segmentation.dibs:DIBS",
    "puddle": "bidaku.models.segmentation.puddle:PUDDLE",
    "unigram-gibbs": "bidaku.models.segmentation.gibbs:UNIGRAM_GIBBS",
    "bigram-gibbs": "bidaku.models.segmentation.gibbs:BIGRAM_GIBBS",
    "adaptor-grammar": "bidaku.models.segmentation.adaptor:ADAPTOR_GRAMMAR",
    "ngram": "bidaku.models.phonotactics.ngram:NGRAM",
    "mgl": "bidaku.models.phonotactics.mgl:MGL",
    "maxent": "bidaku.models.phonotactics.maxent:MAXENT",
    "stage": "bidaku.models.phonotactics.stage:STAGE",
    "mdl": "bidaku.models.morphophonology.mdl:MDL",
    "regularizer": "bidaku.models.production.regularizer:REGULARIZER",
    "generalizer": "bidaku.models.production.generalizer:GENERALIZER",
    "kachergis": "bidaku.models.referents:KACHERGIS",
    "fazly": "bidaku.models.referents:FAZLY",
    "propose-but-verify": "bidaku.models.referents:PROPOSE_BUT_VERIFY",
    "pursuit": "bidaku.models.referents:PURSUIT",
}

DEFAULT_LEARNERS: dict[LearnsFrom, str] = {"speech": "particle-filter", "words": "ngram"}
"""The learner that takes a study which names none."""


def _require_learner(name: str, entry: object) -> None:
    if not isinstance(entry, Learner):
        raise UserError(f"it should be a `Learner`, not {type(entry).__name__}.")
    if entry.name != name:
        raise UserError(f"the learner calls itself `{entry.name}`. Use one name for both.")


LEARNERS: Registry[Learner] = Registry("bidaku.learners", _BUILT_IN, _require_learner)


def learner_named(name: str) -> Learner:
    """Return a learner: one of bidaku's, or one that an installed package adds.

    Parameters
    ----------
    name : str
        One of those that `list_learners` gives.

    Returns
    -------
    Learner
        Its `train` returns a model that segments and scores, and whose `state` can be read.
        For one that produces, use `train_on_pairs`; for a cross-situational one,
        `train_on_situations`.

    Examples
    --------
    >>> heard = ["bi da ku pa do", "pa do go la", "go la bi da ku", "bi da ku go la"]
    >>> model = bidaku.learner_named("tp").train(heard, {"threshold": 0.8})
    >>> print(model.segment("bi da ku pa do"))
    bi.da.ku pa.do
    """
    return look_up("learner", name, LEARNERS)


def list_learners() -> "pd.DataFrame":
    """List the installed learners, and what each can do.

    Returns
    -------
    DataFrame
        A row for each learner, by name.

    Examples
    --------
    >>> bidaku.list_learners().loc["parser", "title"]
    'PARSER'
    """
    import pandas as pd

    columns = ["name", "title", "learns_from", *ABILITIES, "batch", "random"]
    rows = [[getattr(each, name) for name in columns] for each in LEARNERS.values()]
    return pd.DataFrame(rows, columns=columns).set_index("name")


def is_built_in(learner: Learner) -> bool:
    return learner.name in _BUILT_IN and LEARNERS[learner.name] is learner
