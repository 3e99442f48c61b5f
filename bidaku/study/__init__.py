"""The study file, its variants' materials, its participants' plans, and the design check."""

from bidaku.study.cells import Cell
from bidaku.study.checks.review import Review, check_study, review
from bidaku.study.materials import Materials
from bidaku.study.materials.making import draw_materials
from bidaku.study.plans.plan import Plan, draw_plan
from bidaku.study.study import Study, load_study

__all__ = [
    "Cell",
    "Materials",
    "Plan",
    "Review",
    "Study",
    "check_study",
    "draw_materials",
    "draw_plan",
    "load_study",
    "review",
]
