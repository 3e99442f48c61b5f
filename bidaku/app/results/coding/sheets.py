"""A coding sheet: sent out with its recordings, and read back once it is filled in."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED

from sqlalchemy import select

from bidaku.app.lab import Lab
from bidaku.app.participants.recordings import wav_of
from bidaku.app.results.coding.judgments import add_codes, coder_named, value_of
from bidaku.app.results.coding.labels import AnswerId, answer_of
from bidaku.app.results.coding.queues import Codable, Queue, StudyCoding
from bidaku.app.results.zip_stream import zip_stream
from bidaku.app.storage.schema import runs
from bidaku.errors import UserError
from bidaku.language.english import counted, listed
from bidaku.notes import note
from bidaku.study.export.codes import NOTHING_SAID, UNINTELLIGIBLE
from bidaku.study.settings.coding import TRANSCRIPTION, Code
from bidaku.tables import Table, csv_chunks, parse_table

SHEET_QUEUES: tuple[Queue, ...] = ("new", "second", "all")
MAX_MEGABYTES = 20
LABEL, FILE, TYPED = "answer_id", "audio_file", "typed_answer"
_PROBLEMS_NAMED = 5


def sheet_zip(lab: Lab, study_id: int, name: str | None, queue: Queue) -> Iterator[bytes]:
    """Return a zip of the sheet, its recordings and the instructions, none of which says whose."""
    with lab.database.snapshot() as connection:
        coding = StudyCoding.of(connection, lab.secret, study_id)
        code = coding.code_named(name)
        answers = [x for x in coding.offered()[code.name] if x.is_in(queue)]
    if not answers:
        lack = {"new": "lacks a code", "second": "has just one coder"}.get(queue, "has come in")
        raise UserError(f"The sheet for `{code.name}` would be empty: no person's answer {lack}.")
    labelled = dict(sorted({coding.label(x.id): x for x in answers}.items()))
    return zip_stream(_files(lab, code, labelled))


def _files(
    lab: Lab, code: Code, labelled: dict[str, Codable]
) -> Iterator[tuple[str, int, Iterable[bytes]]]:
    heard = {x: f"audio/{x}.wav" for x, answer in labelled.items() if answer.typed is None}
    columns = [LABEL, *[FILE] * bool(heard), *[TYPED] * (len(heard) < len(labelled))]
    columns += [*code.show, code.name]
    records = (
        {**answer.shown, LABEL: label, FILE: heard.get(label), TYPED: answer.typed}
        for label, answer in labelled.items()
    )
    rows = (list(map(each.get, columns)) for each in records)
    yield f"{code.name}.csv", ZIP_DEFLATED, csv_chunks(columns, rows)
    yield "instructions.txt", ZIP_DEFLATED, [_instructions(code).encode()]
    for label, file in heard.items():
        with lab.database.read() as connection:
            sound = wav_of(connection, *labelled[label].id)
        # Its participant may have been erased since the download began.
        if sound is not None:
            yield file, ZIP_STORED, [sound]


def _instructions(code: Code) -> str:
    how = f"Write one of these: {', '.join(code.categories)}." if code.categories else ""
    if code.name == TRANSCRIPTION:
        how = (
            f"Write what was said: {NOTHING_SAID} if nothing was, and {UNINTELLIGIBLE} if you "
            "cannot make it out."
        )
    lines = [
        f"Open {code.name}.csv, and fill in the column “{code.name}”.",
        code.question,
        how,
        "The rows are in a random order. Leave blank any that you do not get to.",
        f"Do not change the column “{LABEL}”. If you sort the sheet, sort whole rows.",
        "Save it as .xlsx or “CSV UTF-8”, and send back that file alone.",
    ]
    return "".join(f"{line}\r\n" for line in lines if line)


@dataclass
class Imported:
    coder: str
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    erased: int = 0

    def __str__(self) -> str:
        others = {
            "in place of earlier ones": self.replaced,
            "that were there already": self.unchanged,
            "left out, since their participants have been erased": self.erased,
        }
        more = "".join(f"; {count:,} {what}" for what, count in others.items() if count)
        return f"{counted(self.added, 'new code')} by {self.coder}{more}."


@dataclass
class _Reading:
    """The codes of a sheet, and all that is wrong with it."""

    codes: dict[tuple[AnswerId, str], tuple[int, str]] = field(default_factory=dict)
    """By answer and code: the line, and the value."""
    problems: list[tuple[int, str]] = field(default_factory=list)


def import_sheet(
    lab: Lab, study_id: int, content: bytes, path: str | Path, coder: str, *, replace: bool = False
) -> Imported:
    """Store all of a sheet's codes as one coder's, or none. A blank cell changes nothing."""
    result = Imported(coder_named(coder))
    if Path(path).suffix.lower() == ".zip":
        raise UserError(f"{path} is a zip. Give the sheet alone, as it was saved after the coding.")
    table = parse_table(content, path, needs=[LABEL], exported=True)
    with lab.database.snapshot() as connection:
        coding = StudyCoding.of(connection, lab.secret, study_id)
        reading = _read(table, _codes_in(table, coding, path), lab.secret)
        known = coding.among({answer for answer, _ in reading.codes})
        still_here = set(connection.scalars(select(runs.c.id)))
    new = []
    for (answer, name), (line, value) in reading.codes.items():
        if answer.run_id not in still_here:
            result.erased += 1
        elif (answer, name) not in known:
            problem = f"this is no answer that gets `{name}` here. Is it another study's sheet?"
            reading.problems.append((line, problem))
        elif (before := known[answer, name].judgments.by_coder.get(result.coder)) == value:
            result.unchanged += 1
        elif before is None or replace:
            result.added += before is None
            result.replaced += before is not None
            new.append((answer, name, value))
        else:
            problem = (
                f"{result.coder} has already given this answer “{before:.60}”, and the sheet has "
                f"“{value:.60}”. Check the coder's name, or choose to replace their codes."
            )
            reading.problems.append((line, problem))
    _refuse(reading.problems, path)
    if not reading.codes:
        raise UserError(f"{path} has no code filled in. Was it saved after the coding?")
    with lab.database.write() as connection:
        add_codes(connection, result.coder, new)
    return result


def _codes_in(table: Table, coding: StudyCoding, path: str | Path) -> list[Code]:
    coding.require_codes()
    known = coding.scheme.codes
    if not (present := [code for name, code in known.items() if name in table.columns]):
        wanted = listed((f"`{name}`" for name in known), "or")
        raise UserError(
            f"{path} has no column named {wanted}. Its header has: {', '.join(table.columns):.300}."
        )
    ours = {LABEL, FILE, TYPED, *known}.union(*(code.show for code in known.values()))
    if others := [f"`{name}`" for name in table.columns if name not in ours]:
        note(f"{path}: no code is named {listed(others, 'or'):.300}, so that was not read.")
    return present


def _read(table: Table, codes: Sequence[Code], secret: str) -> _Reading:
    reading = _Reading()
    for line, cells in zip(table.lines, table.rows, strict=True):
        row = dict(zip(table.columns, cells, strict=True))
        for code in (code for code in codes if row[code.name]):
            try:
                _require_whole(code, row[code.name])
                key, value = (_answer_in(row, secret), code.name), value_of(code, row[code.name])
                first, earlier = reading.codes.setdefault(key, (line, value))
                if earlier != value:
                    raise UserError(f"line {first} gives this answer another code. Keep one.")
            except UserError as error:
                reading.problems.append((line, str(error)))
    return reading


def _require_whole(code: Code, cell: str) -> None:
    if "\ufffd" in cell or (code.name == TRANSCRIPTION and "?" in cell):
        raise UserError(
            f"“{cell:.60}” seems to have lost a letter in saving. Put it back, and save the sheet "
            f"as .xlsx or “CSV UTF-8”. For an answer that is unclear, write {UNINTELLIGIBLE}."
        )


def _answer_in(row: dict[str, str], secret: str) -> AnswerId:
    label = row[LABEL]
    if (answer := answer_of(secret, label)) is None:
        what = f"“{label:.40}” is no answer's label" if label else "this code has no label"
        raise UserError(f"{what}. Copy `{LABEL}` from the sheet as it was sent out.")
    if row.get(FILE) and label.lower() not in row[FILE].lower():
        raise UserError(
            f"`{FILE}` is not the file of `{LABEL}`, so it is not clear which was coded. "
            "Were some columns sorted without the others?"
        )
    return answer


def _refuse(problems: Sequence[tuple[int, str]], path: str | Path) -> None:
    if problems:
        lines = [f"{path}:{line}: {problem}" for line, problem in sorted(problems)]
        if (more := len(lines) - _PROBLEMS_NAMED) > 0:
            lines[_PROBLEMS_NAMED:] = [f"And {more:,} more."]
        raise UserError("\n".join([*lines, "Nothing was stored."]))
