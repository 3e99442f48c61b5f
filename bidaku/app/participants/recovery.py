"""Getting back into a run by its ID, with something that only the experimenter can give."""

import time

from sqlalchemy import Connection

from bidaku.app.lab import Lab
from bidaku.app.participants.enrolment import earlier_runs, recruited_by, signed
from bidaku.app.participants.recruiters import Identity
from bidaku.app.participants.runs import CODE_LETTERS, UNDER_WAY, is_same_secret
from bidaku.app.storage.database import Record
from bidaku.app.studies import Launched

_PERIOD_SECONDS = 15 * 60


def unfinished_sittings(
    lab: Lab, connection: Connection, launched: Launched
) -> list[tuple[Record, str]]:
    """Return each supervised run that is under way, latest first, with its recovery code."""
    sittings = reversed(recruited_by(connection, launched, "supervised"))
    return [(run, _code(lab, run.token)) for run in sittings if run.status in UNDER_WAY]


def recovered(
    lab: Lab, connection: Connection, launched: Launched, who: Identity, typed: str
) -> str | None:
    """Return the token of this ID's run, if `typed` is its own link or its recovery code."""
    for run in earlier_runs(connection, launched, who):
        keys = [run.token]
        if run.status in UNDER_WAY:
            keys += [_code(lab, run.token, periods_ago) for periods_ago in (0, 1)]
        given = typed.strip().rpartition("/")[2].upper()
        fits = any(is_same_secret(key.upper(), given) for key in keys)
        if fits and run.name == launched.name:
            return str(run.token)
    return None


def _code(lab: Lab, token: str, periods_ago: int = 0) -> str:
    """Return a recovery code, which is short enough to type and soon expires."""
    period = int(time.time() // _PERIOD_SECONDS) - periods_ago
    digest = bytes.fromhex(signed(lab, "recovery", token, period))
    return "".join(CODE_LETTERS[byte % len(CODE_LETTERS)] for byte in digest[:8])
