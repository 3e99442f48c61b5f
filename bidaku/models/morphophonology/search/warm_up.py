"""Has every kernel of the search compiled, or loaded, by solving a problem of one word."""

from dataclasses import replace
from functools import cache
from random import Random

from bidaku.language.features import Features
from bidaku.models.morphophonology.search.evidence import Evidence
from bidaku.models.morphophonology.search.rule_fitting import with_new_rule
from bidaku.models.morphophonology.search.slots import made_exact
from bidaku.models.morphophonology.search.task import Task
from bidaku.models.morphophonology.settings import MdlSettings


@cache
def warm_up() -> None:
    features = Features({"t": {"voice": "-"}, "d": {"voice": "+"}})
    task, rng = Task([("t",)], features, MdlSettings()), Random(0)
    voiced = replace(task.word_list(), slots=((bytes([task.inventory.numbers["d"]]),),))
    with_new_rule(Evidence(task, voiced, edit_price=1, rng=rng), (), rng)
    made_exact(task, voiced, rng)
