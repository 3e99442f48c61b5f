"""Something that is wrong with a study, before it is put in the builder's words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self

from bidaku.errors import UserError
from bidaku.fixes import Fix
from bidaku.language.english import listed
from bidaku.options import LocatedError, Path, SettingError
from bidaku.study.checks.findings import Finding

Severity = Literal["mistake", "unfinished", "warning"]
"""The first two keep a study from being launched."""


@dataclass(frozen=True)
class Fault:
    severity: Severity
    message: str
    path: Path = ()
    """Of its setting, with phases numbered as in the file."""
    line: int = 0
    fix: Fix | None = None
    title: str = ""
    warning: str = ""
    """The name by which it can be accepted."""
    details: Sequence[str] = ()
    levels: Sequence[str] = ()
    """Those of the first group that has it."""
    row: Mapping[str, str] = field(default_factory=dict)
    """The grid's address of the row that it is in."""
    needs_review: bool = False
    """Whether only the full check finds it, and so can tell that it has been mended."""

    @classmethod
    def of_error(cls, error: UserError) -> Self:
        if not isinstance(error, LocatedError | SettingError):
            return cls("mistake", str(error))
        line, fix = getattr(error, "line", 0), getattr(error, "fix", None)
        return cls("mistake", error.problem, error.path, line, fix)

    @classmethod
    def of_finding(cls, finding: Finding) -> Self:
        is_warning = finding.severity == "warning"
        return cls(
            "warning" if is_warning else "mistake",
            " ".join(filter(None, [finding.message, in_groups(finding.cells), finding.remedy])),
            finding.path,
            fix=finding.fix,
            title=finding.title,
            warning=finding.name * is_warning,
            details=finding.figures,
        )

    def stored(self, phases: Sequence[str]) -> dict[str, Any]:
        """Return it as JSON. Its phases go by their names, since they may be moved meanwhile."""
        named = self._with_phases(dict(enumerate(phases))) or replace(self, path=(), fix=None)
        fix = named.fix and vars(named.fix) | {"changes": list(named.fix.changes.items())}
        return vars(named) | {"fix": fix, "line": 0}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any], phases: Sequence[str]) -> Self | None:
        """Return None if its phase has gone."""
        if fix := stored["fix"]:
            fix = Fix(**fix | {"changes": {tuple(path): x for path, x in fix["changes"]}})
        known = {each.name: stored[each.name] for each in fields(cls) if each.name in stored}
        fault = cls(**{**known, "path": tuple(stored["path"]), "fix": fix})
        return fault._with_phases({name: index for index, name in enumerate(phases)})

    def _with_phases(self, steps: Mapping[Any, str | int]) -> Self | None:
        def moved(path: Path) -> Path:
            return ("phases", steps[path[1]], *path[2:]) if phase_of(path) is not None else path

        try:
            changes = {moved(at): x for at, x in (self.fix.changes if self.fix else {}).items()}
            fix = self.fix and replace(self.fix, changes=changes)
            return replace(self, path=moved(self.path), fix=fix)
        except KeyError:
            return None


def in_groups(names: Sequence[str]) -> str:
    shown = [f"“{name}”" for name in names[:3]] + [f"{len(names) - 3} more"] * (len(names) > 3)
    return f"This is in the group{'s' * (len(names) > 1)} {listed(shown)}." * bool(names)


def phase_of(path: Path) -> str | int | None:
    return path[1] if len(path) > 1 and path[0] == "phases" else None
