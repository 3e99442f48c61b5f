"""A working copy's earlier states, for undoing a change and for merging it with a colleague's.

A browser holds only a state's name. Its contents are among the media, where nothing else names
them, so they are swept away a day after they were last shown.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from itsdangerous import BadSignature, Signer

from bidaku.app import studies
from bidaku.app.building import drafts
from bidaku.app.building.drafts import EditConflict, WorkingCopy
from bidaku.app.building.merging import Clash, keeps_the_rest, merged, merged_text
from bidaku.app.lab import Lab
from bidaku.app.storage.media import name_for
from bidaku.errors import UserError
from bidaku.study.files.editing import parsed, plain
from bidaku.study.files.source import MAX_MEGABYTES
from bidaku.tables import require_size

_SUFFIX = ".upload"
_TRIES = 10
_LISTS_OF_LINES = (".csv", ".tsv", ".txt")


class Forgotten(UserError):
    """A state is no longer stored."""


class Saved(NamedTuple):
    before: WorkingCopy
    own: WorkingCopy
    """The copy with this change alone, as its author knows it."""
    after: WorkingCopy
    result: Any


def remember(lab: Lab, copy: WorkingCopy) -> str:
    """Store the copy's texts and the names of its uploads, and return the name of that state."""
    names = []
    for part in (copy.files, copy.assets):
        content = json.dumps(part, sort_keys=True).encode()
        if not lab.media.keeps(name := name_for(content, _SUFFIX), content):
            # A full disk must not keep anybody from reading a study.
            with suppress(UserError, OSError):
                lab.media.store(content, _SUFFIX)
        names.append(name.removesuffix(_SUFFIX))
    return _signer(lab, copy).sign("-".join(names)).decode()


def recall(lab: Lab, copy: WorkingCopy, state: str) -> WorkingCopy:
    """Return the copy as it was in that state."""
    try:
        names = _signer(lab, copy).unsign(state).decode().split("-")
        files, assets = (json.loads(lab.media.read(name + _SUFFIX)) for name in names)
    except (BadSignature, UserError):
        raise Forgotten("That state of the study is too old, and is no longer kept.") from None
    return replace(copy, files=files, assets=assets)


def restore(lab: Lab, state: str, copy: WorkingCopy) -> None:
    """Make the copy what it was in that state."""
    earlier = recall(lab, copy, state)
    if not all(map(lab.media.find, set(earlier.assets.values()) - set(copy.assets.values()))):
        raise Forgotten("The files that the study had then are no longer kept.")
    _fill(copy, earlier)


def save(lab: Lab, study_id: int, base: str | None, change: Callable[[WorkingCopy], Any]) -> Saved:
    """Make a change to the state that its author saw, and keep what others have done since.

    With no `base` it is made to the latest state, whatever that has. Sending it twice is harmless.
    """
    for _ in range(_TRIES):
        with lab.database.read() as connection:
            latest = drafts.working_copy(connection, studies.with_id(connection, study_id))
        seen = latest if base in (remember(lab, latest), None) else _seen(lab, latest, str(base))
        # Worked out before the lock is taken, which participants' answers also wait for.
        own = replace(seen, files=dict(seen.files), assets=dict(seen.assets))
        result = change(own)
        for name, text in own.files.items() - seen.files.items():
            require_size(len(text.encode()), name, MAX_MEGABYTES)
        wanted = own if seen is latest else _joined(lab, seen, own, latest)
        with drafts.editing(lab, study_id) as copy:
            if is_current := copy.stamp == latest.stamp:
                _fill(copy, wanted)
        if is_current:
            return Saved(latest, own, wanted, result)
    raise EditConflict("Somebody else keeps saving this study.")


def _seen(lab: Lab, latest: WorkingCopy, base: str) -> WorkingCopy:
    try:
        return recall(lab, latest, base)
    except Forgotten:
        raise EditConflict("The study has been changed since this page showed it.") from None


def _joined(lab: Lab, seen: WorkingCopy, own: WorkingCopy, latest: WorkingCopy) -> WorkingCopy:
    try:
        files = merged(seen.files, own.files, latest.files, partial(_joined_text, own.file))
        assets = merged(seen.assets, own.assets, latest.assets, partial(_joined_list, lab))
    except Clash:
        raise EditConflict("Somebody else has just changed the same part of the study.") from None
    return replace(latest, files=files, assets=assets)


def _joined_text(study_file: str, name: str, base: str, mine: str, theirs: str) -> str:
    text = merged_text(base, mine, theirs)
    if name == study_file:
        before, own, other, joined = map(_settings_in, (base, mine, theirs, text))
        # Both may also have added the same setting, at different lines, which is not valid YAML.
        if own and other and not (joined and keeps_the_rest(before, own, other, joined)):
            raise Clash
    return text


def _settings_in(text: str) -> Any:
    try:
        return plain(parsed(text))
    except UserError:
        return None


def _joined_list(lab: Lab, name: str, *stored: str) -> str:
    """Join changes to different rows, unless the columns have changed."""
    if not name.lower().endswith(_LISTS_OF_LINES):
        raise Clash
    try:
        texts = [lab.media.read(each).decode() for each in stored]
    except (UnicodeDecodeError, UserError):
        raise Clash from None
    if len({text.partition("\n")[0] for text in texts}) > 1:
        raise Clash
    return lab.media.store(merged_text(*texts).encode())


def _fill(copy: WorkingCopy, source: WorkingCopy) -> None:
    for own, contents in ((copy.files, source.files), (copy.assets, source.assets)):
        own.clear()
        own.update(contents)


def _signer(lab: Lab, copy: WorkingCopy) -> Signer:
    """A state names stored files, so nobody may make one up, or take it to another study."""
    return Signer(lab.secret, salt=f"state {copy.launched.id}")
