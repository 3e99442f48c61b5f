"""Gorilla's Task Builders 1 and 2: a row for each event, with a 0 in `Correct` by default."""

from collections.abc import Iterator

import pandas as pd

from bidaku.analysis.platforms.results import (
    ASIDE,
    HEADINGS,
    KIND,
    PERSON,
    TRIAL,
    Platform,
    cells,
    joined,
)

_IDS = ("participant_private_id", "participant_public_id")
_SCREENS = ("screen_name", "screen_number", "screen", "zone_type", "component_name")
_KINDS = (*_SCREENS, "attempt")
_TRIALS = ("tree_node_key", "repeat_key", "trial_number", "spreadsheet_row", "display")
_ENDS = r"(BEGIN|END) (TASK|QUESTIONNAIRE)"


def _recognises(frame: pd.DataFrame) -> bool:
    return any(name in frame for name in _IDS) or {"event_index", "zone_type"} <= {*frame}


def _tidied(frame: pd.DataFrame) -> pd.DataFrame:
    zones, types = cells(frame, "zone_type"), cells(frame, "response_type")
    aside = pd.Series("", frame.index, object)
    # A spreadsheet of the first builder may have a column of its own called `response_type`.
    if "zone_type" in frame:
        aside[~zones.str.startswith("response")] = "screens and events that are not responses"
    elif types.isin(["response", "info", "continue", "action"]).any():
        aside[types != "response"] = "screens and events that are not responses"
    is_late = cells(frame, "timed_out").isin(["1", "1.0"]) | (types.str.lower() == "timedout")
    aside[is_late & (aside != "")] = "screens that timed out"
    is_end = cells(frame, "trial_number", "question_key").str.fullmatch(_ENDS)
    aside[is_end] = "screens and events that are not responses"
    aside[frame.iloc[:, 0] == "END OF FILE"] = HEADINGS
    person = cells(frame, *_IDS)
    marks = {ASIDE: aside, PERSON: person}
    if "trial_number" in frame:
        marks |= {TRIAL: person + " " + joined(frame, _TRIALS), KIND: joined(frame, _KINDS)}
    return frame.assign(**marks)


def _remarks(rows: pd.DataFrame) -> Iterator[str]:
    if (unfinished := ~cells(rows, "participant_status").isin(["complete", ""])).any():
        yield (
            f"{rows[PERSON][unfinished].nunique():,} of the participants are not complete. To "
            "leave them out, add --only participant_status=complete."
        )
    if (tasks := cells(rows, "task_name").nunique()) > 1:
        yield f"the answers are from {tasks} tasks. To choose, add --only task_name=…."


GORILLA = Platform(
    "Gorilla",
    _recognises,
    _tidied,
    person="Gorilla's ID",
    has_ids=True,
    knows_people=True,
    aside_columns=["zone_type", "response_type"],
    kind_columns=[*_SCREENS, "zone_name", "object_name", "attempt"],
    remarks=_remarks,
)
