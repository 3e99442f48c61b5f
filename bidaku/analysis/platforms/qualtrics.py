"""Qualtrics: a row for each respondent, under two or three rows of headings."""

import re
from collections.abc import Iterator

import pandas as pd

from bidaku.analysis.platforms.results import ASIDE, HEADINGS, PERSON, Platform, cells, find_column
from bidaku.tables import column_name

_IMPORT_ID = re.compile(r"""\{["']+ImportId""")
_RESPONSE_ID = re.compile(r"R_\w+")
_OLD_NAME = re.compile(r"v\d+")
_TRIED_OUT = ("survey preview", "survey test", "preview", "test")
_TRIED_OUT_CODES = ("1", "2")
"""The `status` of a preview and of a test, which is all that the legacy format has to show them."""


def _recognises(frame: pd.DataFrame) -> bool:
    top = frame.head(2).to_numpy().ravel().tolist()
    return bool(
        any(map(_IMPORT_ID.match, top))
        or ("responseid" in frame and not {"startdate", "recordeddate"}.isdisjoint(frame.columns))
        or cells(frame, "responseid", "v1").head(1).isin(["Response ID", "ResponseID"]).any()
    )


def _tidied(frame: pd.DataFrame) -> pd.DataFrame:
    if is_legacy := cells(frame, "v1").head(1).eq("ResponseID").any():
        # The legacy format numbers its own columns, and names them in the second row.
        names = {x: column_name(frame[x].iloc[0]) for x in frame if _OLD_NAME.fullmatch(str(x))}
        frame = frame.rename(columns={x: new for x, new in names.items() if new not in frame})
    ids = cells(frame, find_column("responseid", frame.columns) or "")
    is_import = frame.iloc[:, 0].str.match(_IMPORT_ID)
    is_heading = is_import | is_import.shift(-1, fill_value=False)
    is_heading |= ids.isin(["Response ID", "ResponseID"])
    # A workbook has no row of ImportIds, and its questions may be in any language.
    is_known = ids.str.fullmatch(_RESPONSE_ID)
    if len(frame) > 1 and is_known.iloc[1:].all() and not is_known.iloc[0]:
        is_heading.iloc[0] = True
    is_trial_run = cells(frame, "distributionchannel").str.lower().isin(_TRIED_OUT)
    is_trial_run |= cells(frame, "status").str.lower().isin(_TRIED_OUT[:2])
    if is_legacy:
        is_trial_run |= cells(frame, "status").isin(_TRIED_OUT_CODES)
    aside = is_trial_run.map({True: "previews and generated test responses", False: ""})
    aside = aside.mask(is_heading, HEADINGS)
    return frame.assign(**{ASIDE: aside.astype(object), PERSON: ids})


def _remarks(rows: pd.DataFrame) -> Iterator[str]:
    for name, values, what in (
        ("finished", ["0", "False", "FALSE", "false"], "did not finish"),
        ("status", ["8", "Spam"], "are marked as spam"),
    ):
        if (found := cells(rows, name).isin(values)).any():
            yield (
                f"{rows[PERSON][found].nunique():,} of the respondents {what}. To leave them "
                f"out, add --only '{name}!={rows[name][found].iloc[0]}'."
            )


QUALTRICS = Platform(
    "Qualtrics",
    _recognises,
    _tidied,
    person="responseid",
    has_ids=True,
    aside_columns=["status", "distributionchannel"],
    remarks=_remarks,
)
