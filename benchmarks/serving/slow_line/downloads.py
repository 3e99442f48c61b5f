"""What a participant downloads in each built-in study, and whether a slow line keeps up.

The waits are worked out from one plan's files and timing, for somebody who answers at once.
Run from the repository's root: python -m benchmarks.serving.slow_line.downloads [STUDY ...]
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.serving.browser import MOST_TOGETHER, TRIALS_AHEAD
from benchmarks.serving.report import Report
from bidaku.app.building.launch_size import files_of
from bidaku.app.storage.media import is_sound, name_for
from bidaku.stimuli.media.audio import PIECE_SECONDS, Delivery, duration_ms, in_pieces
from bidaku.study import Cell, Study, builtin, draw_plan, load_study
from bidaku.study.materials.making import draw_materials
from bidaku.study.materials.rendering import needs_of, render_one

BYTES_PER_SECOND, ROUND_TRIP = 50_000, 0.4
_HEADER_BYTES = 900
_ANSWER_SECONDS = 0.3
_HEAD_START = 4


@dataclass(frozen=True)
class Rendered:
    files: tuple[tuple[str, int], ...]
    """Each one's name and size."""
    plain_bytes: int
    seconds: float

    @property
    def stored_bytes(self) -> int:
        return sum(size for _, size in self.files)


@dataclass(frozen=True)
class Turn:
    media: list[Rendered]
    seconds: float
    is_paced: bool
    opens_block: bool


def turns_in(study: Study, cell: Cell) -> list[Turn]:
    @cache
    def rendered(delivery: Delivery | None, name: str) -> Rendered:
        suffix, content = render_one(study, delivery, name)
        files = tuple((name_for(*x), len(x[0])) for x in files_of(suffix, content))
        if not delivery:
            return Rendered(files, 0, 0)
        seconds = duration_ms(name, delivery, study.folder) / 1000
        return Rendered(files, sum(map(len, in_pieces(content))), seconds)

    materials = draw_materials(cell, 1)
    deliveries = {(phase, name): delivery for phase, delivery, name in needs_of(cell, materials)}
    plan, turns, has_closed = draw_plan(cell, materials), [], True
    for place, content in plan.placed:
        if place["attempt"] > 1:
            continue
        sounds = [rendered(deliveries[place["phase"], x], x) for x in content.sounds]
        steps = content.display.get("steps", [{"sounds": range(len(sounds))}])
        seconds = sum(
            step["ms"] / 1000
            if "ms" in step
            else sum(sounds[index].seconds for index in step.get("sounds", ()))
            for step in steps
        )
        is_paced = bool(content.display.get("paced"))
        seconds += content.display.get("trial_gap_ms", 0) / 1000 + _ANSWER_SECONDS * (not is_paced)
        pictures = [rendered(None, name) for name in content.pictures]
        turns.append(Turn([*pictures, *sounds], seconds, is_paced, has_closed))
        has_closed = any(each.last == place["number"] for each in plan.checkpoints)
    return turns


def waits(turns: Sequence[Turn]) -> tuple[float, float]:
    """Return the least time to spare where a wait would be a stall, and the longest other wait."""
    arrived: dict[str, float] = {}
    clock = line = longest = 0.0
    spare = float("inf")
    for index, turn in enumerate(turns):
        block = [turn]
        for later in turns[index + 1 : index + TRIALS_AHEAD]:
            if later.opens_block:
                break
            block.append(later)
        wanted = {x: size for each in block for one in each.media for x, size in one.files}
        missing = [name for name in wanted if name not in arrived]
        # A block's trials come after the last answer has been saved.
        line = max(line, clock + 2 * ROUND_TRIP * turn.opens_block)
        while missing:
            line += ROUND_TRIP + _HEADER_BYTES / BYTES_PER_SECOND
            for _ in range(MOST_TOGETHER):
                line += wanted[name := missing.pop(0)] / BYTES_PER_SECOND
                arrived[name] = line
                if not (missing and is_sound(name) and is_sound(missing[0])):
                    break
        needed = [arrived[name] for one in turn.media for name, _ in one.files[:_HEAD_START]]
        wait = max(needed, default=float("-inf")) - clock
        if turn.is_paced and turns[index - 1].is_paced and not turn.opens_block:
            spare = min(spare, -wait)
        else:
            longest = max(longest, wait)
        clock += max(wait, 0)
        for one in turn.media:
            for number, (name, _) in list(enumerate(one.files))[_HEAD_START:]:
                spare = min(spare, clock + number * PIECE_SECONDS - arrived[name])
        clock += turn.seconds
    return spare, longest


def main() -> None:
    report, streams, shares, spares = Report(), [0.0], [], []
    names = sys.argv[1:] or sorted(x.stem for x in Path(builtin.__path__[0]).glob("*.yaml"))
    plain_in_all = stored_in_all = 0
    print(f"{'':26}{'WAV, kB':>9}{'now':>7}{'share':>7}{'stream':>8}{'spare, s':>10}{'wait, s':>9}")
    for name in names:
        study = load_study(name)
        turns = turns_in(study, study.cells[-1])
        sounds = {one for turn in turns for one in turn.media if one.plain_bytes}
        plain, stored = (
            sum(getattr(x, y) for x in sounds) for y in ("plain_bytes", "stored_bytes")
        )
        plain_in_all, stored_in_all = plain_in_all + plain, stored_in_all + stored
        own = [one.stored_bytes / one.plain_bytes for one in sounds if len(one.files) > 1]
        spare, longest = waits(turns)
        streams, shares, spares = streams + own, [*shares, stored / (plain or 1)], [*spares, spare]
        print(
            f"{name:26}{plain / 1000:9.0f}{stored / 1000:7.0f}{shares[-1]:7.3f}"
            f"{max(own, default=float('nan')):8.3f}{spare:10.1f}{longest:9.1f}"
        )
    report.at_most("all the audio, as a share of its WAV", stored_in_all / plain_in_all, 0.55)
    report.at_most("the largest share in one study", max(shares), 0.55)
    report.at_most("the largest share of a long stream", max(streams), 0.2)
    report.at_most("studies that stall", sum(spare < 0 for spare in spares), 0)
    report.finish()


if __name__ == "__main__":
    main()
