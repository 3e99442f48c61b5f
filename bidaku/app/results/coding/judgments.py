"""What coders have said. Rows are only added, and each coder's latest counts."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection, func, insert, select
from sqlalchemy.exc import IntegrityError

from bidaku.app.results.coding.labels import AnswerId
from bidaku.app.storage.database import now
from bidaku.app.storage.schema import codes, runs, studies, variants, versions
from bidaku.errors import UserError
from bidaku.language.english import listed
from bidaku.stimuli.items import label_of
from bidaku.study import Study
from bidaku.study.export.codes import NOTHING_SAID, UNINTELLIGIBLE, CodingScheme, Judgments
from bidaku.study.settings.coding import TRANSCRIPTION, Code
from bidaku.tasks.responses import MAX_TYPED, is_blank

WITHDRAWN = ""
_LONGEST_NAME = 80
ByAnswer = Mapping[AnswerId, Mapping[str, Judgments]]
"""And then by the code's name."""


def scheme_of(connection: Connection, frozen: Mapping[int, Study]) -> CodingScheme:
    """Return the codes of these versions. The current one has the say, if it is among them."""
    if not (scheme := CodingScheme.of(frozen.values())).codes:
        return scheme
    if len(frozen) > 1:
        by_say = select(versions.c.id).join(studies).where(versions.c.id.in_(frozen))
        by_say = by_say.order_by(versions.c.number == studies.c.version, versions.c.number)
        scheme = CodingScheme.of(frozen[each] for each in connection.scalars(by_say))
    if not scheme.has_templates:
        return scheme
    firsts = variants.c.version_id.in_(frozen), variants.c.number == 1
    stored = connection.scalars(select(variants.c.materials["spelling"]).where(*firsts))
    return scheme.spelt_by(stored)


def judgments_of(
    connection: Connection, scheme: CodingScheme, chosen: ColumnElement[bool]
) -> ByAnswer:
    """Return the codes in force for the chosen runs.

    A settlement lasts until one of the codes that it decided between is changed or added to. A
    category that the study no longer lists counts as no code, until it is listed again.
    """
    query = select(codes).join(runs).where(chosen, codes.c.name.in_(scheme.codes))
    found: dict[AnswerId, dict[str, Judgments]] = defaultdict(dict)
    for row in connection.execute(query.order_by(codes.c.id)):
        own = found[AnswerId(row.run_id, row.trial)].setdefault(row.name, Judgments())
        listed_now = scheme.codes[row.name].categories
        value = row.value if row.value in (listed_now or [row.value]) else WITHDRAWN
        if row.settles:
            own.settlement = value or None
        elif value != own.by_coder.get(row.coder, WITHDRAWN):
            own.settlement = None
            own.by_coder = {x: v for x, v in (own.by_coder | {row.coder: value}).items() if v}
    return dict(found)


def coder_numbers(connection: Connection, version_ids: Collection[int]) -> dict[str, int]:
    """Number a study's coders as they began. Exports and reports give these, and no names."""
    of_study = select(versions.c.study_id).where(versions.c.id.in_(version_ids))
    every_version = select(versions.c.id).where(versions.c.study_id.in_(of_study))
    query = select(codes.c.coder).join(runs).where(runs.c.version_id.in_(every_version))
    query = query.where(~codes.c.settles).group_by(codes.c.coder).order_by(func.min(codes.c.id))
    return {coder: number for number, coder in enumerate(connection.scalars(query), 1)}


def count_codes(connection: Connection, version_ids: Collection[int], run_ids: set[int]) -> int:
    """Return how many rows these runs have. Any change to their coding raises it."""
    query = select(codes.c.run_id, func.count()).join(runs).group_by(codes.c.run_id)
    counts = connection.execute(query.where(runs.c.version_id.in_(version_ids)))
    return sum(count for run_id, count in counts if run_id in run_ids)


def numbered(judged: Mapping[str, Judgments], numbers: Mapping[str, int]) -> dict[str, Judgments]:
    return {
        name: replace(each, by_coder={numbers[x]: value for x, value in each.by_coder.items()})
        for name, each in judged.items()
    }


def coder_named(name: str) -> str:
    """Spell a name as an account's is, so that `Ada` and `ada` do not pass for two coders."""
    name = unicodedata.normalize("NFC", " ".join(name.casefold().split()))
    if not name or len(name) > _LONGEST_NAME or not name.isprintable():
        raise UserError(f"Give the coder's name, in up to {_LONGEST_NAME} characters.")
    return name


def value_of(code: Code, given: str) -> str:
    """Return a code as it is stored, or say why it is none."""
    text = unicodedata.normalize("NFC", " ".join(given.split()))
    if code.categories:
        spelt = {name.casefold(): name for name in code.categories}
        if category := spelt.get(text.casefold()) or spelt.get(label_of(text)):
            return category
        raise UserError(
            f"“{text:.60}” is no category of `{code.name}`. Use {listed(code.categories, 'or')}."
        )
    marks = f"Write {NOTHING_SAID} if nothing was said, or {UNINTELLIGIBLE} if it is unclear."
    is_transcription = code.name == TRANSCRIPTION
    if is_blank(text):
        raise UserError(f"There is nothing to save. {marks if is_transcription else ''}".strip())
    if len(text) > MAX_TYPED:
        raise UserError(f"A code has at most {MAX_TYPED:,} characters. Shorten it.")
    if odd := next((x for x in text if x == "|" or unicodedata.category(x) in ("Cc", "Cs")), None):
        raise UserError(f"A code cannot have the character {odd!a}. Remove it.")
    if is_transcription and "?" in text:
        raise UserError(f"A transcription has no question marks. {marks}")
    is_mark = is_transcription and text.lower() in (UNINTELLIGIBLE, f"{NOTHING_SAID}.0")
    return text.lower().removesuffix(".0") if is_mark else text


def add_codes(
    connection: Connection,
    coder: str,
    given: Iterable[tuple[AnswerId, str, str]],
    *,
    settles: bool = False,
) -> None:
    """Store values that have been checked. Each comes after its answer and its code's name."""
    common = {"coder": coder, "settles": settles, "coded_at": now()}
    rows = [x._asdict() | common | {"name": name, "value": value} for x, name, value in given]
    if rows:
        try:
            connection.execute(insert(codes), rows)
        except IntegrityError:
            raise UserError("A participant has just been erased. Try again.") from None
