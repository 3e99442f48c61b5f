"""Reading and changing one group's value of a setting that may depend on a factor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bidaku.app.building.form.contents import OTHERWISE, is_varied
from bidaku.language.english import comma_separated
from bidaku.options import Path


@dataclass(frozen=True)
class Group:
    """The participants who have one level of each factor."""

    factors: Mapping[str, Sequence[str]]
    levels: Mapping[str, str]

    def value(self, written: Any) -> Any:
        while is_varied(written):
            written = self._spelt_out(written)[self._branch(written)]
        return written

    def with_value(self, written: Any, value: Any) -> Any:
        """Return the setting with another value in this group's branch."""
        if not is_varied(written):
            return value
        branches, key = self._spelt_out(written), self._branch(written)
        return branches | {key: self.with_value(branches[key], value)}

    def locate(self, settings: Any, path: Path) -> tuple[Path, Any]:
        """Return where this group's value of a setting is written, and what is written there."""
        found: Path = ()
        for step in path:
            found += (step,)
            is_there = isinstance(settings, list) or (
                isinstance(settings, dict) and step in settings
            )
            settings = settings[step] if is_there else None
            while is_varied(settings) and len(settings) > 1:
                found += (key := self._branch(settings),)
                settings = settings[key]
        return found, settings

    def _spelt_out(self, varied: dict[str, Any]) -> dict[str, Any]:
        """A bare `{by: factor}` stands for the level itself."""
        own = {level: level for level in self.factors[varied["by"]]}
        return varied if len(varied) > 1 else varied | own

    def _branch(self, varied: dict[str, Any]) -> str:
        level = self.levels[varied["by"]]
        keys = (x for x in self._spelt_out(varied) if level in comma_separated(x))
        return next(keys, OTHERWISE)
