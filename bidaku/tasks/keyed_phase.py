"""Tasks that take their right answers from a column of the items."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import PrivateAttr

from bidaku.asking import Ask
from bidaku.language.phones import without_voice
from bidaku.options import Path, SettingError
from bidaku.stimuli.items import Column as Column  # Plug-ins take it from `bidaku.tasks`.
from bidaku.stimuli.items import (
    Item,
    require_columns,
)
from bidaku.tasks.item_phase import ItemPhase

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)")
_YES_OR_NO = {"1": "yes", "true": "yes", "y": "yes", "0": "no", "false": "no", "n": "no"}
_YES_OR_NO |= {"yes": "yes", "no": "no"}


class KeyedPhase(ItemPhase):
    """A task whose right answers, if it has any, are in one of the items' columns."""

    key: Annotated[
        Column | None,
        Ask(
            "Right answer",
            "do",
            first=True,
            words={"": "None is right or wrong"},
            hint="The column that holds it.",
        ),
    ] = None
    """The column that holds the right answer. Where it is blank, none is right or wrong."""

    _own_yes_and_no: dict[str, str] = PrivateAttr(default_factory=dict)

    is_probe = True

    def take_as_answers(self, yes: str, no: str) -> None:
        """Let the key be written in the study's own words for yes and no."""
        if yes.lower() != no.lower():
            self._own_yes_and_no = {yes.lower(): "yes", no.lower(): "no"}

    def has_key(self) -> bool:
        return self.key is not None

    def key_of(self, item: Item) -> str | None:
        key = item.get(self.key or "") or None
        if key and self.response_kind == "binary":
            return (self._own_yes_and_no | _YES_OR_NO).get(key.lower(), key.lower())
        return without_voice(key) if key and self.fixed_options() else key

    def require_usable(self, pool: Sequence[Item], path: Path) -> None:
        super().require_usable(pool, path)
        require_columns(pool, [self.key] if self.key else (), (*path, "key"))
        keys = {key for item in pool if (key := self.key_of(item))}
        if (allowed := self.fixed_options()) and (odd := keys - set(allowed)):
            raise SettingError(
                (*path, "key"), f"it holds “{min(odd)}”. Use only: {', '.join(allowed)}."
            )
        odd = {key for key in keys if not _NUMBER.fullmatch(key)}
        if odd and self.response_kind == "number":
            raise SettingError((*path, "key"), f"it holds “{min(odd):.60}”. Use only numbers.")
