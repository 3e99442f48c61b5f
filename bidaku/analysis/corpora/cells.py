"""One run of one learner on one corpus, and where finished runs are kept."""

import secrets
import zlib
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

import numpy as np

import bidaku
from bidaku.errors import UserError, prefixed
from bidaku.language.corpus import Corpus, WordEnds
from bidaku.models import is_built_in
from bidaku.models.progress import Watcher, watching
from bidaku.models.variant import LearnerVariant

_SOURCES = ("models/**/*.py", "language/**/*.py")


class RunStore(Protocol):
    """Where finished runs are kept, by key. A dict will do."""

    def get(self, key: str, /) -> bytes | None: ...

    def __setitem__(self, key: str, content: bytes, /) -> None: ...


@dataclass(frozen=True)
class FolderStore:
    """Keeps each finished run in a file, so that an interrupted comparison can resume."""

    folder: Path

    def get(self, key: str) -> bytes | None:
        path = self.folder / key
        return path.read_bytes() if path.is_file() else None

    def __setitem__(self, key: str, content: bytes) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        partial = self.folder / f"{secrets.token_hex(8)}.partial"
        partial.write_bytes(content)
        partial.replace(self.folder / key)


@dataclass(frozen=True, eq=False)
class GridCell:
    place: str
    """The corpus and tier, for messages."""
    corpus: Corpus
    variant: LearnerVariant
    seed: int

    @cached_property
    def key(self) -> str:
        """A hash of all that determines the result, the learners' code included, but no name."""
        corpus, variant = self.corpus, self.variant
        settings = variant.settings.model_dump_json()
        # Nothing tells whether a learner from outside bidaku has been edited since its last run.
        code = code_version() if is_built_in(variant.learner) else secrets.token_hex()
        words = (code, variant.learner.name, settings, self.seed, corpus.alphabet)
        digest = sha256(repr((*words, len(corpus), len(corpus.units))).encode())
        for array in (corpus.units, corpus.offsets, corpus.probes, corpus.gold):
            digest.update(b"" if array is None else array.tobytes())
        return digest.hexdigest()[:40]

    def run(self, expected_code: str, watcher: Watcher | None) -> bytes:
        if code_version() != expected_code:
            raise UserError(
                "A worker has other versions of bidaku, numpy or numba, so its results could "
                "differ. Install the same ones on every machine, and start the workers again."
            )
        with prefixed(f"{self.variant.label} on {self.place}"), watching(watcher):
            ends = self.variant.learner.learn(self.corpus, self.variant.settings, self.seed).ends
        return zlib.compress(np.packbits(ends).tobytes())

    def ends_in(self, content: bytes | None) -> WordEnds | None:
        """Decode what `run` returned. Return None if it is missing, or was damaged on the disk."""
        try:
            bits = np.frombuffer(zlib.decompress(content or b""), np.uint8)
        except zlib.error:
            return None
        return np.unpackbits(bits, count=len(self.corpus.units)).astype(np.bool_)


@cache
def code_version() -> str:
    digest = sha256(f"{version('numpy')} {version('numba')}".encode())
    for pattern in _SOURCES:
        for path in sorted(Path(bidaku.__file__).parent.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()
