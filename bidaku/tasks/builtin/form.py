import re
from collections.abc import Sequence
from random import Random
from typing import Annotated, Any

from pydantic import Field, field_validator

from bidaku.asking import Ask, Starter
from bidaku.language.english import listed
from bidaku.options import problem_at, suggest
from bidaku.stimuli.items import Item
from bidaku.tasks.base import OWN_MODULES, Phase, Question, TrialContext
from bidaku.tasks.responses import (
    SECONDS_PER_ANSWER,
    SECONDS_PER_QUESTION,
    SIMULATED_TEXT,
    BadAnswer,
    is_blank,
)
from bidaku.tasks.trial import Content, ScoredResponse, Trial

QUESTIONNAIRES = {
    "language-background": (
        {
            "name": "first_language",
            "ask": "Which language or languages did you grow up speaking?",
            "required": True,
        },
        {"name": "other_languages", "ask": "Which other languages do you speak?"},
        {
            "name": "hearing_difficulty",
            "ask": "Do you have any difficulty with hearing?",
            "options": ["No", "Yes", "I would rather not say"],
        },
        {
            "name": "listened_on",
            "ask": "What did you listen on?",
            "options": ["Headphones or earbuds", "Loudspeakers"],
        },
        {"name": "comments", "ask": "Is there anything else that you would like to tell us?"},
    )
}


class Form(Phase):
    """A page of questions."""

    prompt: Annotated[str, Ask("Heading", "get", first=True, hint="")] = "A few questions about you"
    """The heading."""
    questions: Annotated[
        tuple[Question, ...],
        Ask(
            "Questions",
            "do",
            first=True,
            entry="question",
            start={"name": "question", "ask": ""},
            hint="",
        ),
    ] = Field(min_length=1, max_length=30)
    """A list of questions, or `language-background` for a ready-made one."""

    role = "questionnaire"
    response_kind = "fields"
    browser_module = OWN_MODULES / "form.js"
    starters = (
        Starter(
            "Give their language background",
            "background",
            {"questions": "language-background"},
            about="Ready-made questions, which you can edit.",
        ),
        Starter(
            "Answer your own questions",
            "questions",
            {"questions": [{"name": "age", "ask": "How old are you?"}]},
            about="Typed answers, numbers, or one of several.",
        ),
    )

    @field_validator("questions", mode="before")
    @classmethod
    def _ready_made(cls, given: Any) -> Any:
        if isinstance(given, str) and given not in QUESTIONNAIRES:
            raise problem_at((), f"there are no such questions. {suggest(given, QUESTIONNAIRES)}")
        return QUESTIONNAIRES[given] if isinstance(given, str) else given

    def contents(self, items: Sequence[Item], context: TrialContext) -> list[Content]:
        questions = [
            question.model_dump(mode="json", exclude_none=True) for question in self.questions
        ]
        return [Content(display={"prompt": self.prompt, "questions": questions})]

    def describe(self, trials: Sequence[Trial]) -> str:
        return f"were asked {listed(f'“{question.ask}”' for question in self.questions)}"

    @property
    def asked(self) -> Sequence[Question]:
        return self.questions

    @classmethod
    def answer_seconds(cls, trial: Trial) -> float:
        return SECONDS_PER_ANSWER + SECONDS_PER_QUESTION * len(trial.display["questions"])

    @classmethod
    def score_response(cls, trial: Trial, answer: dict[str, str]) -> ScoredResponse:
        questions = {question["name"]: question for question in trial.display["questions"]}
        if answer.keys() - questions.keys():
            raise BadAnswer("it answers a question that was not asked.")
        for name, question in questions.items():
            given = answer.get(name, "")
            if question["required"] and not given:
                raise BadAnswer(f"`{name}` must be answered.")
            if given and question["options"] and given not in question["options"]:
                raise BadAnswer(f"`{name}` should be one of its options.")
            if given and (ends := question.get("between")) and not _is_between(given, *ends):
                raise BadAnswer(f"`{name}` should be a whole number in its range.")
        return super().score_response(trial, {name: answer.get(name, "") for name in questions})

    @classmethod
    def left_blank(cls, trial: Trial, answer: dict[str, str]) -> bool:
        typed = (each for each in trial.display["questions"] if not each["options"])
        return any(each["required"] and is_blank(answer[each["name"]]) for each in typed)

    @classmethod
    def guess(cls, trial: Trial, rng: Random) -> dict[str, str]:
        return {
            question["name"]: str(rng.randint(*question["between"]))
            if "between" in question
            else rng.choice(question["options"] or [SIMULATED_TEXT])
            for question in trial.display["questions"]
            if question["required"]
        }


def _is_between(text: str, lowest: int, highest: int) -> bool:
    return bool(re.fullmatch(r"-?[0-9]{1,20}", text)) and lowest <= int(text) <= highest
