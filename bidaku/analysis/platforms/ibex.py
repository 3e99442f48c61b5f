"""Ibex and PCIbex: a row for each event, whose columns are named in the comments above it."""

import re
from collections.abc import Iterator
from functools import lru_cache

import pandas as pd

from bidaku.analysis.platforms.jspsych import asked_once
from bidaku.analysis.platforms.results import (
    ASIDE,
    KIND,
    PERSON,
    SUBMISSION,
    TRIAL,
    Platform,
    cells,
    joined,
)
from bidaku.errors import UserError
from bidaku.tables import column_name

_SIGNATURE = re.compile(
    r"(?:^|[\r\n])\"?# (Columns below this comment|The lines below this comment|\.\.\.First 7"
    r"|Design number was|1\. (Results reception time|Time results were received))"
)
_COLUMN = re.compile(r"#\s*(?:Col\. )?([1-9]\d{0,3})[.:] (.*)")
_LINE_OF_GROUP = re.compile(r"# Line (\d+):")
_AFTER_SEVEN = "# ...First 7..."
_FIRST_SEVEN = (
    *("time_results_were_received", "md5_hash_of_participant's_ip_address", "controller_name"),
    *("item_number", "element_number", "type", "group"),
)
_SHORT_NAMES = {"whether_or_not_answer_was_correct": "answer_correct"}
_ESCAPE = re.compile(r"%(2C|25|0A|0D)")
_ELEMENTS = ("controller_name", "pennelementtype", "pennelementname")
_ITEM_NUMBERS = ("order_number_of_item", "item_number")


def is_ibex(head: str) -> bool:
    return _SIGNATURE.search(head) is not None


def read_ibex(text: str, path: str) -> pd.DataFrame:
    """Return one table with every column that any row has."""
    events = list(_events(text, path))
    layouts = dict.fromkeys(names for _, _, names, _ in events)
    logged = {name for names in layouts for name in names[len(_FIRST_SEVEN) :]}
    spelt = {names: _distinct(names, logged) for names in layouts}
    columns = list(dict.fromkeys(name for names in spelt.values() for name in names))
    rows = (dict(zip(spelt[names], values, strict=True)) for _, _, names, values in events)
    table = [[row.get(name, "") for name in columns] for row in rows]
    index = pd.Index([line for line, *_ in events], name="line")
    frame = pd.DataFrame(table, index, columns, object)
    # A hash alone is shared by all who sat at one computer, and a time by all who finished at once.
    sender = [name for name in columns[:2] if re.search("time|md5", name)]
    keys = pd.Series([str(block) for _, block, *_ in events], index) + " " + joined(frame, sender)
    frame[PERSON] = pd.Series(pd.factorize(keys)[0] + 1, index).astype(str).astype(object)
    return frame


def _events(text: str, path: str) -> Iterator[tuple[int, int, tuple[str, ...], list[str]]]:
    """Yield each row's line, submission, column names and values.

    Ibex declares one layout, or several that the rows take in turn. PCIbex declares again only
    from the first column that changes.
    """
    layouts: list[tuple[str, ...]] = [()]
    turn = submission = 0
    for line, written in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        content = written.lstrip("\ufeff")
        if content.startswith(("#", '"#')):
            comment = content.rstrip(", ").strip('"')
            submission += comment.startswith("# Results on")
            layouts, turn = _declared(comment, layouts), 0
        elif content.strip(", \t"):
            names, values = layouts[turn % len(layouts)], content.split(",")
            turn += 1
            if len(values) < len(names) or any(values[len(names) :]):
                raise UserError(_misfit(f"{path}:{line}", content, len(values), len(names)))
            yield line, submission, names, [_value(each) for each in values[: len(names)]]


def _declared(comment: str, layouts: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    if comment.startswith("# Columns below"):
        return [()]
    if group := _LINE_OF_GROUP.match(comment):
        return [*layouts[: int(group[1]) - 1], ()]
    if comment.startswith(_AFTER_SEVEN):
        return [(*_FIRST_SEVEN, *map(_name, re.split(r"(?: --)? \[\d+\] ", comment)[1:]))]
    if column := _COLUMN.fullmatch(comment):
        return [*layouts[:-1], (*layouts[-1][: int(column[1]) - 1], _name(column[2]))]
    return layouts


def _misfit(place: str, content: str, found: int, declared: int) -> str:
    if content.startswith(("[true,", "[false,")):
        return f"{place}: this is Ibex's raw_results file. Name the file `results` beside it."
    return (
        f"{place}: this row of Ibex's results has {found} values, but the comments above it name "
        f"{declared} columns. If a value has a comma in it, write that as %2C. If the row is cut "
        "short, or its comments were removed, download the results again."
    )


@lru_cache(maxsize=1024)
def _name(heading: str) -> str:
    name = column_name(re.sub(r" \((NULL if|or sentence).*\)", "", heading).rstrip(".?! "))
    return _SHORT_NAMES.get(name, name)


def _distinct(names: tuple[str, ...], logged: set[str]) -> list[str]:
    """Make names distinct. An experimenter's `group` keeps it, and Ibex's is `ibex_group`."""
    spelt: list[str] = []
    for place, name in enumerate(names):
        is_shadowed = place < len(_FIRST_SEVEN) and name in logged and name in _FIRST_SEVEN
        repeats = names[:place].count(name) - (f"ibex_{name}" in spelt)
        spelt.append(
            f"ibex_{name}" if is_shadowed else f"{name}_{repeats + 1}" if repeats else name
        )
    return spelt


def _value(written: str) -> str:
    if written == " ":
        return "space"
    value = written.strip()
    if "%" in value:
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
    return "" if value == "NULL" else value


def _tidied(frame: pd.DataFrame) -> pd.DataFrame:
    parameters = cells(frame, "parameter")
    is_mark = parameters.str.fullmatch(r"_\w+_")
    # A text box logs its first and its final text. A sentence's numbered words are all one kind.
    events = frame.assign(parameter=parameters.mask(parameters.str.isdecimal(), ""))
    marks = {
        ASIDE: is_mark.map({True: "marks of a trial's start or end", False: ""}),
        KIND: joined(events, [*_ELEMENTS, "parameter"]).mask(
            is_mark, joined(frame, ["parameter", "value"])
        ),
        TRIAL: joined(frame, [PERSON, *_ITEM_NUMBERS]),
        SUBMISSION: cells(frame, SUBMISSION, PERSON),
    }
    if not any(name in frame for name in _ITEM_NUMBERS):
        del marks[TRIAL]
    fields = cells(frame, "field_name")
    for field in filter(None, fields.unique()[:200]):
        answers = asked_once(cells(frame, "field_value").where(fields == field, ""), frame[PERSON])
        if answers is not None and field != "_REACTION_TIME_":
            marks[f"form.{column_name(field)}"] = answers
    added = pd.DataFrame(marks, dtype=object)
    return pd.concat([frame.drop(columns=added.columns, errors="ignore"), added], axis=1)


IBEX = Platform(
    "Ibex",
    lambda _: False,
    _tidied,
    person="each submission",
    aside_columns=["parameter"],
    kind_columns=[*reversed(_ELEMENTS), "parameter"],
    roles={"response": "value|answer", "correct": "answer_correct"},
)
