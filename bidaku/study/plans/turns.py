"""The trials of a pair's game.

A plan is drawn as for one person, with each director's trial followed by its matcher's. When two
people meet, they swap the matchers' trials. Each then has one trial for every turn.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bidaku.study.plans.gates import directs
from bidaku.study.settings.links import Pairs
from bidaku.tasks.trial import ScoredResponse, Trial

Move = tuple[Trial, ScoredResponse]


def paired(own: Sequence[Trial], other: Sequence[Trial], leads: bool, pairs: Pairs) -> list[Trial]:
    """Return one partner's trials of the game, given those that each had in their plan."""
    turns = []
    for turn in range(1, len(own) + 1):
        is_director, item = directs(turn, leads), (turn - 1) // 2
        trial = own[2 * item] if is_director else other[2 * item + 1]
        role = "director" if is_director else "matcher"
        about = {"number": turn, "of": len(own), "role": role, "seconds": pairs.turn_seconds}
        turns.append(
            replace(
                trial,
                number=own[turn - 1].number,
                display=trial.display | {"turn": about},
                properties=trial.properties | {"turn": str(turn), "role": role},
            )
        )
    return turns


def with_moves(trial: Trial, director: Move | None, matcher: Move | None) -> Trial:
    """Return either partner's trial of a turn, with the moves that have been made in it."""
    if director is None:
        return trial
    known = {"message": director[1].response}
    if matcher:
        known["success"] = str(int(bool(matcher[1].correct)))
    turn = trial.display["turn"] | {"message": message_in(director)}
    return replace(
        trial, display=trial.display | {"turn": turn}, properties=trial.properties | known
    )


def outcome_of(director: Move, matcher: Move) -> dict[str, Any]:
    """Return what both are shown of a turn. Its pictures are those of the matcher's trial."""
    trial, scored = matcher

    def shown(response: str | None) -> dict[str, Any] | None:
        options = trial.display.get("options")
        if not options:
            return {"text": response} if response else None
        option = options[trial.options.index(response)] if response in trial.options else {}
        return None if option.keys() <= {"sound", "turn"} else dict(option)

    made = {"success": bool(scored.correct), "message": message_in(director)}
    return made | {"target": shown(trial.key), "chosen": shown(scored.response)}


def message_in(director: Move) -> str:
    """Return the director's answer as it was written on their screen."""
    trial, scored = director
    options = trial.display.get("options")
    if options and scored.response in trial.options:
        return str(options[trial.options.index(scored.response)]["text"])
    return scored.response
