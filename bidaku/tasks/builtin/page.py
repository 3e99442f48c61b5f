from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar

from pydantic import Field

from bidaku.asking import Ask, Starter
from bidaku.stimuli.items import Item
from bidaku.tasks.base import OWN_MODULES, Phase, Role, TrialContext
from bidaku.tasks.item_settings import UNLIMITED
from bidaku.tasks.presentation.markdown import reading_seconds, to_html
from bidaku.tasks.responses import SECONDS_PER_ANSWER
from bidaku.tasks.trial import Content, ScoredResponse, Trial


class _Text(Phase):
    text: Annotated[
        str,
        Ask(
            "Text",
            "get",
            first=True,
            control="prose",
            hint="A blank line starts a paragraph, and **two stars** make bold.",
        ),
    ] = Field(min_length=1)
    """Markdown, or the name of a `.md` file in the study's folder. `![A cup](cup.png)` shows one of
    the study's pictures or videos."""

    worded = ("text",)

    def contents(self, items: Sequence[Item], context: TrialContext) -> list[Content]:
        pictures = tuple(context.page_pictures)
        html = to_html(self.text, tuple((name, index) for index, name in enumerate(pictures)))
        return [Content(display={"html": html}, pictures=pictures)]

    @property
    def markdown(self) -> str:
        return self.text

    @classmethod
    def answer_seconds(cls, trial: Trial) -> float:
        reading = reading_seconds(trial.display["html"])
        return SECONDS_PER_ANSWER + max(reading, float(trial.display.get("wait_ms", 0)) / 1000)


class Page(_Text):
    """Text to read, such as instructions."""

    play: Annotated[
        str | None,
        Ask(
            "A sound to play",
            "get",
            offers="files",
            control="commas",
            hint="A recording, or a word in IPA. It is no part of training.",
        ),
    ] = Field(None, min_length=1)
    """A recording or a form, such as an example or a sound to set the volume by. It must be played
    once, and can be played again. It is no part of training."""
    wait_s: Annotated[float, Ask("Shortest stay (s)", "do", hint="")] = Field(0, ge=0, le=600)
    """The page cannot be left for this long, up to 600."""
    every: Annotated[
        int | None,
        Ask("As a rest, after every so many trials", "order", hint="Those of the phase before it."),
    ] = Field(None, ge=1)
    """Make it a rest in the phase before it, after every so many of that phase's trials."""
    fullscreen: Annotated[bool, Ask("Go to full screen", "do", hint="")] = False
    """Leaving the page asks the browser to fill the screen. The participant can undo that."""

    role: ClassVar[Role] = "instructions"
    browser_module = OWN_MODULES / "page.js"
    starters = (Starter("Read instructions", "instructions", about="A page of text, or a rest."),)

    @property
    def interval(self) -> int:
        return self.every or 0

    def possible_sounds(self, pool: Sequence[Item]) -> list[str]:
        return [self.play] if self.play else []

    def contents(self, items: Sequence[Item], context: TrialContext) -> list[Content]:
        extras = {"wait_ms": round(1000 * self.wait_s), "fullscreen": self.fullscreen}
        display: dict[str, Any] = {name: value for name, value in extras.items() if value}
        display |= {"start": "button", "replay": UNLIMITED} if self.play else {}
        sounds = tuple(self.possible_sounds(items))
        [page] = super().contents(items, context)
        return [replace(page, display=page.display | display, sounds=sounds)]


class Consent(_Text):
    """The page that a study's link opens. Agreeing starts the run and assigns its condition."""

    role = "consent"
    browser_module = OWN_MODULES / "consent.js"
    starters = (Starter("Give consent", "consent", about="The page that the study's link opens."),)
    answer_meaning = "`agreed`"

    @classmethod
    def score_response(cls, trial: Trial, answer: Any) -> ScoredResponse:
        return ScoredResponse("agreed")
