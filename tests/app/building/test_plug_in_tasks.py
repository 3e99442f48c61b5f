import json
from typing import Annotated, Literal

import pytest
from pydantic import Field

from bidaku import Ask
from bidaku.options import Options
from bidaku.study.json_schema import study_schema
from bidaku.tasks import TASKS
from bidaku.tasks.base import Phase
from tests.support.form import Filler
from tests.support.studies import TINY


class Order(Options):
    backwards: bool = False


class Sums(Phase):
    """Adding up. It is a distraction."""

    questions: int = 5
    """How many sums."""
    digits: Literal["one", "two"] = "one"
    signs: list[str] = Field(default_factory=list)
    order: Order | None = None
    after: Annotated[str, Ask("Comes after", first=True, offers="phases")] = ""

    role = "test"
    response_kind = "number"
    browser_module = TASKS["yes-no"].browser_module
    main_settings = ("digits",)

    def has_key(self):
        return True


@pytest.fixture(autouse=True)
def _sums():
    with TASKS.adding("sums", Sums):
        yield


def test_a_plug_ins_task_can_be_added_set_and_rewarded_in_the_form():
    filler = Filler(TINY).add("Sums")
    assert filler.shown() == ["Name of the phase", "Digits", "Comes after"]
    assert filler.control("Questions").hint == "How many sums."
    filler.fill("Signs", "+, -").fill("Digits", "Two").fill("Comes after", "segment")
    filler.fill("Order", "yes").fill("Backwards", "yes")
    filler.open("segment").fill("Name of the phase", "words")
    design = filler.open("Bonuses").press("Add a bonus").study.shared
    sums = design.phases[2]
    assert (sums.signs, sums.digits, sums.order.backwards) == (["+", "-"], "two", True)
    assert (sums.after, design.bonuses[0].phase) == ("words", "sums")


def test_a_plug_ins_task_is_in_the_schema_with_its_own_groups_of_settings():
    text = json.dumps(schema := study_schema())
    assert '"const": "sums", "description": "Adding up. It is a distraction."' in text
    orders = [each for name, each in schema["definitions"].items() if name.startswith("Order")]
    assert ["backwards" in each["properties"] for each in orders] == [False, True]
