"""The model that a form offers before its user has written one."""

from collections.abc import Iterable, Sequence

from bidaku.tasks.base import Phase


def usual_phase(phases: Sequence[Phase]) -> Phase | None:
    """Return the last test that is scored or asks yes or no; else the last that has an outcome."""
    tests = [phase for phase in phases if phase.role == "test"]
    logistic = [phase for phase in tests if phase.has_key() or phase.response_kind == "binary"]
    measured = [phase for phase in tests if usual_outcome(phase) != "response"]
    return next(reversed(logistic or measured or tests), None)


def usual_outcome(phase: Phase | None) -> str:
    """Return what a phase is there to measure, as the left side of a formula."""
    if phase is None:
        return "correct"
    if phase.response_kind in ("ordinal", "number"):
        return next(iter(phase.score_columns), "response")
    times = [name for name in phase.score_columns if name.endswith("_ms")]
    if phase.response_kind == "presses" and times:
        return times[0]
    if phase.has_key():
        return "correct"
    has_no_choice = phase.response_kind == "category" and phase.is_training
    return "log(rt_ms)" if has_no_choice else "response"


def usual_formula(outcome: str, factors: Iterable[str], within: Iterable[str] = ()) -> str:
    """Cross the factors. Those that vary `within` a participant get random slopes."""
    fixed, slopes = (" * ".join(map(as_term, each)) or "1" for each in (factors, within))
    return f"{outcome} ~ {fixed} + ({slopes} | participant)"


def as_term(column: str) -> str:
    """Return a column's name as a formula must spell it."""
    return column if column.isidentifier() else f"`{column}`"
