"""The answers that there are to code, and which of them a coder is offered."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal, NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, select

from bidaku.analysis.coding.agreement import Agreement, agreements
from bidaku.app import studies
from bidaku.app.participants.answers import UNSCORED
from bidaku.app.participants.pools import ANSWERED_TRIALS, stored_trial
from bidaku.app.participants.runs import Kind
from bidaku.app.results.coding.judgments import judgments_of, scheme_of
from bidaku.app.results.coding.labels import AnswerId, answer_of, label_of
from bidaku.app.storage.schema import codes, responses, runs, trials
from bidaku.errors import UserError
from bidaku.options import suggest
from bidaku.study.export.codes import CodingScheme, Judgments, Verdict, item_values
from bidaku.study.settings.coding import Code
from bidaku.tasks.responses import is_blank

Queue = Literal["new", "second", "all", "mine", "disputed", "settled"]
_IDS_PER_QUERY = 500


class Codable(NamedTuple):
    """An answer, as one of its codes stands."""

    id: AnswerId
    typed: str | None
    """None for a recording."""
    shown: Mapping[str, str]
    judgments: Judgments
    verdict: Verdict

    def is_in(self, queue: Queue, coder: str | None = None) -> bool:
        coders, status = self.judgments.by_coder, self.verdict.status
        if queue in ("disputed", "settled"):
            return status == queue
        if queue == "mine" or coder in coders:
            return queue == "mine" and coder in coders
        return queue == "all" or status == {"new": "uncoded", "second": "single"}[queue]


class Progress(NamedTuple):
    code: Code
    answers: Sequence[Codable]
    statuses: Counter[str]
    coders: Counter[str]
    agreements: list[Agreement]


@dataclass(frozen=True)
class StudyCoding:
    """One study's coding, over all its versions, since a coder must not tell them apart."""

    connection: Connection
    secret: str
    version_ids: Sequence[int]
    scheme: CodingScheme

    @classmethod
    def of(cls, connection: Connection, secret: str, study_id: int) -> Self:
        frozen = studies.all_versions(connection, study_id)
        return cls(connection, secret, list(frozen), scheme_of(connection, frozen))

    def require_codes(self) -> None:
        if not self.scheme.codes:
            raise UserError("This study has no spoken answers, and declares no `coding`.")

    def code_named(self, name: str | None) -> Code:
        """Return the code, which need not be named if there is only one."""
        self.require_codes()
        known = self.scheme.codes
        if name is None and len(known) > 1:
            raise UserError(f"Say which code: {', '.join(known)}.")
        if name is not None and name not in known:
            raise UserError(f"The study has no code `{name:.60}`. {suggest(name, known)}")
        return known[name or next(iter(known))]

    def label(self, answer: AnswerId) -> str:
        return label_of(self.secret, answer)

    def offered(self, kind: Kind = "person") -> dict[str, list[Codable]]:
        """Return the answers of each code, less those of runs that can never count."""
        counts = runs.c.excluded.is_(None) & (runs.c.status != "screened-out")
        found: dict[str, list[Codable]] = {name: [] for name in self.scheme.codes}
        for name, answer in self._answers(counts & (runs.c.kind == kind)):
            found[name].append(answer)
        return found

    def among(self, answers: Collection[AnswerId]) -> dict[tuple[AnswerId, str], Codable]:
        """Return those that the study has, by answer and code."""
        ids, numbers = sorted({x.run_id for x in answers}), {x.trial for x in answers}
        return {
            (answer.id, name): answer
            for start in range(0, len(ids), _IDS_PER_QUERY)
            for name, answer in self._answers(
                runs.c.id.in_(ids[start : start + _IDS_PER_QUERY]),
                *[responses.c.trial == min(numbers)] * (len(numbers) == 1),
            )
        }

    def labelled(self, label: str, code: Code) -> Codable | None:
        answer = answer_of(self.secret, label)
        return self.among([answer]).get((answer, code.name)) if answer else None

    def coded_by(self, coder: str, code: Code, kind: Kind) -> list[AnswerId]:
        chosen = runs.c.version_id.in_(self.version_ids) & (runs.c.kind == kind)
        judged = judgments_of(self.connection, self.scheme, chosen)
        return [x for x, own in judged.items() if coder in own.get(code.name, Judgments()).by_coder]

    def progress(self, kind: Kind = "person") -> Iterator[Progress]:
        for name, answers in self.offered(kind).items():
            code, values = self.scheme.codes[name], [x.judgments.by_coder for x in answers]
            statuses = Counter[str](x.verdict.status for x in answers)
            coders = Counter(coder for each in values for coder in each)
            yield Progress(code, answers, statuses, coders, agreements(code, values))

    def unlisted(self, code: Code) -> list[str]:
        """Return the values that coders once gave, and that are no longer its categories."""
        query = select(codes.c.value).distinct().join(runs).where(codes.c.name == code.name)
        query = query.where(runs.c.version_id.in_(self.version_ids))
        query = query.where(codes.c.value.not_in(["", *code.categories]))
        return sorted(self.connection.scalars(query)) if code.categories else []

    def in_order(self, answers: Sequence[Codable], coder: str, after: str = "") -> list[Codable]:
        """Shuffle them, in a way that stays the same for one coder as more answers come in."""

        def rank(label: str) -> bytes:
            return sha256(f"{label} {coder}".encode()).digest()

        ranked = sorted((rank(self.label(x.id)), index) for index, x in enumerate(answers))
        start = rank(after) if after else b""
        return [answers[index] for place, index in ranked if place > start]

    def _answers(
        self, chosen: ColumnElement[bool], *narrowing: ColumnElement[bool]
    ) -> Iterator[tuple[str, Codable]]:
        scheme, chosen = self.scheme, chosen & runs.c.version_id.in_(self.version_ids)
        judged = judgments_of(self.connection, scheme, chosen)
        phases = {phase for code in scheme.codes.values() for phase in code.phase}
        query = ANSWERED_TRIALS.where(chosen, trials.c.phase.in_(phases), *narrowing)
        for row in self.connection.execute(query):
            if row.scores.get("timed_out") or UNSCORED in row.scores:
                continue
            answer, trial = AnswerId(row.run_id, row.trial), stored_trial(row)
            own, values = judged.get(answer, {}), item_values(trial)
            for name, verdict in scheme.verdicts(trial, row.response, own).items():
                is_heard = scheme.is_spoken(trial) and is_blank(row.response)
                shown = {column: values.get(column, "") for column in scheme.codes[name].show}
                typed = None if is_heard else row.response
                yield name, Codable(answer, typed, shown, own.get(name, Judgments()), verdict)
