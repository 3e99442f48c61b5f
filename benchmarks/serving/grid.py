"""What the Design page's grid costs the server on a long list, with a recording for each row.

python -m benchmarks.serving.grid [ROWS]
"""

import sys
import tempfile
from collections.abc import Callable
from itertools import islice, product
from pathlib import Path
from time import process_time

from bidaku.app.building.grid.examples import sound_of
from bidaku.app.building.grid.marks import marks_of
from bidaku.app.storage.media import Media
from tests.support.grid_files import GridEditor
from tests.support.media import recording


def report(name: str, work: Callable[[], object]) -> None:
    started = process_time()
    work()
    print(f"{name:45} {1000 * (process_time() - started):6.0f} ms of CPU")


def main(count: int) -> None:
    syllables = [c + v for c, v in product("ptkbdgmnlf", "aeiou")]
    forms = [".".join(each) for each in islice(product(syllables, repeat=3), count)]
    text = "ipa\taudio\tkind\tlist\n" + "".join(
        f"{form}\t{n}.wav\t{'ab'[n % 2]}\t{n % 4}\n" for n, form in enumerate(forms)
    )
    with tempfile.TemporaryDirectory() as folder:
        grid = GridEditor(media := Media(Path(folder)), "")
        with media.batch() as batch:
            # One in a hundred is missing.
            held = (n for n in range(count) if n % 100)
            grid.assets = {f"{n}.wav": batch.store(recording(200 + n / 10, 0.6)) for n in held}
        grid.do("new-list")
        grid.flaws()
        report("paste", lambda: grid.do("paste", row="0", column="0", text=text, header="yes"))

        def try_every_file() -> None:
            while any(flaw.kind == "unread" for flaw in grid.flaws()):
                pass

        report("list the flaws, decoding every file once", try_every_file)
        report("save a cell", lambda: grid.set(count // 2, "kind", "c"))
        report("list the flaws after that", grid.flaws)
        report("mark the grid after that", lambda: marks_of(grid.contents, {}, "items"))
        sound_of(grid.contents, {}, "items", 1, "")
        report("hear a row", lambda: sound_of(grid.contents, {}, "items", count - 1, ""))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
