"""A participant who also fetches all that a browser does: its code, and sounds ahead of need."""

import re
from functools import cache
from html import unescape
from itertools import accumulate, islice
from math import ceil
from pathlib import Path

from benchmarks.serving.client import Client
from benchmarks.serving.person import Person
from benchmarks.serving.study_site import Site

# As in static/run/run.js and media/files.js.
TRIALS_AHEAD, TRIALS_TOGETHER, MOST_TOGETHER = 40, 16, 16
_DEVICE = {"input": "touch", "has_touchscreen": True, "webdriver": False}
_LINKED = re.compile(r'<(?:link|script)\b[^>]* (?:href|src)="([^"]+)"')


class Browser(Person):
    """It comes with an empty cache, and has one connection, as it would have with HTTP/2."""

    def __init__(self, site: Site, client: Client, seed: int) -> None:
        super().__init__(site, client, seed)
        client.headers["Accept-Encoding"] = "gzip, deflate, br"
        self.loaded: set[str] = set()
        self.downloaded_bytes = 0
        self._answered = 0
        """Of the trials that came together."""

    async def arrive(self) -> None:
        page = (await self.client.get(self.site.link)).body.decode()
        for address in _LINKED.findall(page):
            self.downloaded_bytes += await self.client.download(unescape(address))
        await self.agree(page)

    async def report_device(self) -> None:
        await self.client.send(f"{self.run}/device", _DEVICE)

    async def answer(self) -> None:
        self._answered = self._answered + 1 if len(self.trials) > 1 else 0
        await super().answer()

    async def load_ahead(self) -> None:
        horizon = TRIALS_TOGETHER * ceil((self._answered + TRIALS_AHEAD) / TRIALS_TOGETHER)
        coming = islice(self.trials, horizon - self._answered)
        names = dict.fromkeys(x for trial in coming for sound in trial["audio"] for x in sound)
        wanted = [name for name in names if name not in self.loaded]
        self.loaded.update(wanted)
        while asked := wanted[:MOST_TOGETHER]:
            is_one = len(asked) == 1
            path = asked[0] if is_one else f"together?names={','.join(asked)}"
            length = await self.client.download(f"/media/{path}")
            ends = accumulate(
                _size(self.site.lab.media.folder, x) + 4 * (not is_one) for x in asked
            )
            # This fails unless the reply had some number of them, whole.
            del wanted[: list(ends).index(length) + 1]
            self.downloaded_bytes += length


@cache
def _size(media: Path, name: str) -> int:
    return (media / name[:2] / name).stat().st_size
