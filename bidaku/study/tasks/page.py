from collections.abc import Sequence
from typing import Any

from pydantic import Field

from bidaku.stimuli.items import Item
from bidaku.study.markdown import to_html
from bidaku.study.tasks.base import Phase, Staging
from bidaku.study.trial import Content, Marked, Trial


class Page(Phase):
    """Text to read, such as instructions."""

    text: str = Field(min_length=1)
    """Markdown, or the name of a `.md` file in the study's folder."""

    worded = ("text",)

    def contents(self, items: Sequence[Item], staging: Staging) -> list[Content]:
        return [Content(display={"html": to_html(self.text)})]


class Consent(Page):
    """The page that a study's link opens. Agreeing starts the run and assigns its condition."""

    answer_meaning = "`agreed`"

    @classmethod
    def mark(cls, trial: Trial, answer: Any) -> Marked:
        return Marked("agreed")
