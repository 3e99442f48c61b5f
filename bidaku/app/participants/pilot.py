"""Model learners take a launched study: straight into the database, or through HTTP."""

import json
import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from http.client import HTTPException
from random import uniform
from typing import Any, ClassVar, Protocol, TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from sqlalchemy import delete, select, update
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from bidaku.analysis.simulation import Simulator
from bidaku.app.lab import Lab
from bidaku.app.participants.answers import Answer, save_answer
from bidaku.app.participants.enrolment import TurnedAway, enrol, new_ticket
from bidaku.app.participants.links.waiting import attend
from bidaku.app.participants.runs import by_token, quit_run
from bidaku.app.participants.screens import screen
from bidaku.app.storage.disk_space import require_room
from bidaku.app.storage.schema import generations, jobs, plans, pools
from bidaku.app.studies import Launched
from bidaku.errors import UserError
from bidaku.study import Study
from bidaku.study.materials.rendering import Progress
from bidaku.tasks.trial import Trial

T = TypeVar("T")
_TRANSACTION_SECONDS = 0.003
_DELETED_AT_ONCE = 25
_MOST_OFFERS, _MOST_PARTNERS = 3, 20
_POLL_SECONDS = 0.05


class Route(Protocol):
    """How a simulated participant reaches the study."""

    at_once: ClassVar[int]

    def enrol(self, learner: str) -> str: ...
    def screen(self, token: str) -> dict[str, Any]: ...
    def attend(self, token: str) -> dict[str, Any]: ...
    def save(self, token: str, answers: list[dict[str, Any]]) -> None: ...
    def abandon(self, token: str) -> None: ...


@dataclass(frozen=True)
class Directly:
    lab: Lab
    launched: Launched
    at_once: ClassVar[int] = 1

    def enrol(self, learner: str) -> str:
        require_room(self.lab.home, 0, "a pilot")
        arrive = partial(enrol, self.lab, self.launched, new_ticket(), "simulated", learner=learner)
        return _again_if_cancelled(arrive)

    def screen(self, token: str) -> dict[str, Any]:
        with self.lab.database.read() as connection:
            return screen(connection, token)

    def attend(self, token: str) -> dict[str, Any]:
        _again_if_cancelled(lambda: self.lab.database.write_briefly(partial(attend, token=token)))
        return self.screen(token)

    def save(self, token: str, answers: list[dict[str, Any]]) -> None:
        _again_if_cancelled(partial(self._save, token, answers))

    def abandon(self, token: str) -> None:
        with self.lab.database.write() as connection:
            quit_run(connection, by_token(connection, token).id)

    def _save(self, token: str, answers: list[dict[str, Any]]) -> None:
        waiting = deque(map(Answer.read, answers))
        while waiting:
            # By the clock, since people's answers wait meanwhile, and a busy worker is slow.
            with self.lab.database.write() as connection:
                deadline = time.monotonic() + _TRANSACTION_SECONDS
                save_answer(connection, token, waiting.popleft())
                while waiting and time.monotonic() < deadline:
                    save_answer(connection, token, waiting.popleft())


def _again_if_cancelled(write: Callable[[], T]) -> T:
    """Repeat `write` if the server cancelled its transaction while the command was paused."""
    while True:
        try:
            return write()
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise


@dataclass(frozen=True)
class ThroughHttp:
    base: str
    pilot_key: str
    patience_seconds: float = 60
    at_once: ClassVar[int] = 16

    def enrol(self, learner: str) -> str:
        arrival = {"key": self.pilot_key, "ticket": new_ticket(), "learner": learner}
        if "turned_away" in (reply := self._request("/pilot", arrival)):
            raise TurnedAway(reply["turned_away"])
        return str(reply["token"])

    def screen(self, token: str) -> dict[str, Any]:
        return self._request(f"/run/{token}/screen")

    def attend(self, token: str) -> dict[str, Any]:
        # With a cue that is out of date, the server replies at once.
        return self._request(f"/run/{token}/wait", {"cue": "none"})

    def save(self, token: str, answers: list[dict[str, Any]]) -> None:
        for answer in answers:
            self._request(f"/run/{token}/answers", answer)

    def abandon(self, token: str) -> None:
        replace(self, patience_seconds=0)._request(f"/run/{token}/quit", {})

    def _request(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """Like a browser, try again until the server either confirms or refuses."""
        content = None if body is None else json.dumps(body).encode()
        request = Request(
            self.base.rstrip("/") + path, content, {"Content-Type": "application/json"}
        )
        deadline, pause = time.monotonic() + self.patience_seconds, 0.1
        while True:
            try:
                with urlopen(request, timeout=15) as reply:
                    return dict(json.load(reply))
            except HTTPError as error:
                with error:
                    if error.code < 500 and error.code != 429:
                        raise UserError(f"{self.base} refused: {_reason(error)}") from None
                trouble: Exception = error
            except (OSError, HTTPException, json.JSONDecodeError) as error:
                trouble = error
            if time.monotonic() > deadline:
                raise UserError(
                    f"{self.base} does not answer ({trouble}). Is bidaku serving there?"
                )
            time.sleep(uniform(0.5, 1) * pause)
            pause = min(2 * pause, 3)


def _reason(error: HTTPError) -> str:
    is_ours = error.headers.get_content_type() == "application/json"
    return str(json.load(error).get("error") if is_ours else f"{error}. Is this bidaku's address?")


def simulate(
    route: Route,
    study: Study,
    simulator: Simulator,
    participants: int | None,
    progress: Progress = lambda done, total: None,
) -> Counter[str]:
    """Return how many runs ended in each status. By default there are as many as the study plans.

    The last person's partner comes too, and chains take nobody once they have ended. If it is
    stopped, those under way are finished first.
    """
    planned = participants or sum(cell.design.participants_per_cell for cell in study.cells)
    endings: Counter[str] = Counter()
    if any(cell.design.run_columns for cell in study.cells):
        # Each depends on the one before. A place whose language is refused is offered again.
        most = planned if participants or not study.shared.chains else _MOST_OFFERS * planned
        while endings.total() < most and (ended := _take_next(route, study, simulator)):
            endings.update(ended)
            progress(min(endings.total(), planned), planned)
        if not endings:
            problem = "The simulated chains have all reached their end."
            raise UserError(f"{problem} Replace the earlier pilot, to start again.")
        return endings
    pool = ThreadPoolExecutor(route.at_once)
    try:
        for statuses in pool.map(lambda _: take_study(route, study, simulator), range(planned)):
            endings.update(statuses)
            progress(endings.total(), planned)
    finally:
        pool.shutdown(cancel_futures=True)
    return endings


def _take_next(route: Route, study: Study, simulator: Simulator) -> list[str]:
    """Take a place in a chain or a pair. There are no endings once every chain is full."""
    try:
        return take_study(route, study, simulator)
    except TurnedAway as refusal:
        if refusal.reason != "full":
            raise UserError("Another pilot has every chain in use. Try again soon.") from None
        return []


def take_study(route: Route, study: Study, simulator: Simulator) -> list[str]:
    """Take one run to its end, with any partner that it needs, and return how each ended."""
    party = [_Visitor(route, route.enrol(str(simulator)), study, simulator)]
    try:
        while under_way := [each for each in party if each.status == "active"]:
            if any([each.go_on() for each in under_way]):  # noqa: C419 (everybody gets a go)
                continue
            if len(under_way) == 1 and under_way[0].needs_partner and len(party) < _MOST_PARTNERS:
                party.append(_Visitor(route, route.enrol(str(simulator)), study, simulator))
            elif len(party) < _MOST_PARTNERS:
                # The partner is another pilot's.
                time.sleep(_POLL_SECONDS)
            else:
                route.abandon(under_way[0].token)
    except Exception:
        # Or they would look as if they were still under way.
        for each in party:
            with suppress(UserError, OSError, SQLAlchemyError):
                route.abandon(each.token)
        raise
    return [each.status for each in party]


@dataclass
class _Visitor:
    route: Route
    token: str
    study: Study
    simulator: Simulator
    status: str = "active"
    needs_partner: bool = False
    seen: dict[int, Trial] = field(default_factory=dict)

    def go_on(self) -> bool:
        """Answer until the run ends or must wait, and return whether anything happened."""
        before = len(self.seen), self.needs_partner
        while True:
            if "waiting" in (shown := self.route.screen(self.token)):
                shown = self.route.attend(self.token)
            self.status = shown["status"]
            self.needs_partner = shown.get("waiting", {}).get("for") == "partner"
            if not shown["trials"]:
                return self.status != "active" or before != (len(self.seen), self.needs_partner)
            self._answer(shown)

    def _answer(self, shown: dict[str, Any]) -> None:
        if (cell := self.study.cell_at(shown["levels"])) is None:
            raise UserError(f"The server's study has other conditions than {self.study.name}.")
        start = len(self.seen)
        settled = [each for each in shown.get("settled", ()) if each["number"] in self.seen]
        self.seen |= {each["number"]: Trial(**each) for each in (*settled, *shown["trials"])}
        answers = self.simulator.answers(list(self.seen.values()), cell, shown["plan"])
        given = [{"trial": n, "response": x} for n, x in zip(self.seen, answers, strict=True)]
        self.route.save(self.token, given[start:])


def clear_simulated(lab: Lab, launched: Launched) -> None:
    """Make way for another pilot. Its participants get the same plans as the last one's."""
    simulated = {"version_id": launched.version_id, "kind": "simulated"}
    own = select(pools.c.id).filter_by(**simulated)
    with lab.database.read() as connection:
        plan_ids = connection.scalars(select(plans.c.id).where(plans.c.pool_id.in_(own))).all()
    # A few at a time, so that people's answers are not kept waiting. A run goes with its plan.
    for start in range(0, len(plan_ids), _DELETED_AT_ONCE):
        with lab.database.write() as connection:
            some = plan_ids[start : start + _DELETED_AT_ONCE]
            connection.execute(delete(plans).where(plans.c.id.in_(some)))
    with lab.database.write() as connection:
        for table in (plans, generations):
            connection.execute(delete(table).where(table.c.pool_id.in_(own)))
        connection.execute(
            update(pools).filter_by(**simulated).values(drawn=0, claimed=0, filled=0)
        )
        drawn_from_them = jobs.c.topic.like(f"% {launched.version_id} simulated")
        connection.execute(delete(jobs).where(drawn_from_them))
