"""A remedy that is mechanical, as the settings to change. The builder makes it a button."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

_Path = tuple[str | int, ...]


@dataclass(frozen=True)
class Fix:
    label: str
    """What it does, in a few words: “Fade it in and out”."""
    changes: Mapping[_Path, Any]
    """The text, list or dictionary that each setting is to have. None removes the setting."""
    inserts: bool = False
    """Whether each is a new entry of a list, which goes before the one at its path."""

    def under(self, path: _Path) -> "Fix":
        """Return the same remedy, for settings that are in the group at `path`."""
        return replace(self, changes={(*path, *at): value for at, value in self.changes.items()})
