"""Pictures of a design: its language, its transitional probabilities and its sounds."""

import io
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bidaku.analysis.figures.charts import INK, PAGE_WIDTH, Chart, look
from bidaku.analysis.trial_table import Sample
from bidaku.stimuli.items import is_recording
from bidaku.stimuli.media.audio import Delivery, in_pieces, render
from bidaku.stimuli.speech.voice_marks import with_brief_marks
from bidaku.study import Cell, Materials
from bidaku.study.checks.leakage import sounds_of
from bidaku.study.checks.planned_runs import planned_runs
from bidaku.study.checks.transitions import Transitions
from bidaku.study.materials import WORDS_ALONE, possible_sounds

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_COLUMNS, _MOST_NODES, _MOST_UNITS = 8, 20, 48
_MOST_WORDS, _MOST_OF_A_PHASE = 12, 6
_BINS = 240
_Rows = Mapping[tuple[str, ...], int]


class _Design(Sample):
    """These pictures are of no participants, so they carry no count of them."""

    def __str__(self) -> str:
        return ""


def language_charts(cell: Cell, materials: Materials, variant: int) -> list[Chart]:
    """Return charts of what the variant's first participant meets in the longest training."""
    stages = next(planned_runs(cell, materials, variant)).phases
    heard = {
        stage.phase.name: {
            with_brief_marks(u): n for u, n in stage.utterances.items() if not is_recording(u)
        }
        for stage in [each for each in stages if each.teaches] or stages
    }
    name = max(heard, key=lambda x: sum(len(u) * n for u, n in heard[x].items()), default="")
    if not (utterances := heard.get(name)):
        return []
    rows = Counter[tuple[str, ...]]()
    has_sentences = any(" " in utterance for utterance in utterances)
    for utterance, count in utterances.items():
        rows[tuple(utterance.split() if has_sentences else sounds_of(utterance))] += count
    if not has_sentences:
        utterances = {".".join(row): count for row, count in rows.items()}
    node, unit = ("word", "syllable") if has_sentences else ("sound", "sound")
    where = f"in “{name}”, for the first participant of variant {variant}"
    places = _in_columns(rows, are_words=has_sentences)
    layout = "Each box is a place in the utterance" if places else f"The {node}s are set in a ring"
    caption = (
        f"Which {node} follows which {where}. {layout}, and a thicker arrow is a more probable "
        f"step. At most {_MOST_NODES} of the commonest {node}s are shown in one place."
    )
    diagram = partial(_draw_language, rows, places)
    charts = [Chart("language", "The language", caption, _Design(0, 0), diagram)]
    if (pairs := Transitions.of(utterances)).forward:
        caption = f"Transitional probabilities from {unit} to {unit} {where}. "
        caption += "A dot marks a step inside a word. " * has_sentences
        caption += f"Blank pairs never occur. At most {_MOST_UNITS} {unit}s are shown."
        heat_map = partial(_draw_transitions, pairs, unit, has_sentences)
        charts.append(Chart("transitions", "Transitions", caption, _Design(0, 0), heat_map))
    return charts


def _in_columns(rows: _Rows, *, are_words: bool) -> list[Counter[str]]:
    """Count what fills each place, unless utterances are long or their words can go anywhere."""
    if (longest := max(map(len, rows))) > _MOST_COLUMNS * (1 if are_words else 2):
        return []
    places = [Counter[str]() for _ in range(longest)]
    for row, count in rows.items():
        for place, node in zip(places, row, strict=False):
            place[node] += count
    is_free = sum(map(len, places)) > 1.5 * len({node for place in places for node in place})
    return [] if are_words and is_free else places


def _commonest(counts: Counter[str], most: int) -> list[str]:
    kept = dict(counts.most_common(most))
    return [each for each in counts if each in kept]


def _draw_language(rows: _Rows, places: Sequence[Counter[str]], figure: "Figure") -> None:
    from matplotlib.patches import FancyArrowPatch, Rectangle

    axes, colour = figure.subplots(), look(0).colour
    axes.set_axis_off()
    steps, tokens = Counter[tuple[Any, Any]](), Counter[str]()
    for row, count in rows.items():
        nodes = list(enumerate(row) if places else ((0, word) for word in row))
        steps.update(
            dict.fromkeys(pairwise(nodes), count) if places else [*pairwise(nodes)] * count
        )
        tokens.update(row * count)
    spots: dict[Hashable, tuple[float, float]] = {}
    if places:
        columns = [sorted(_commonest(place, _MOST_NODES)) for place in places]
        tallest = max(map(len, columns))
        for x, column in enumerate(columns):
            spots |= {(x, w): (x, (len(column) - 1) / 2 - y) for y, w in enumerate(column)}
            corner, height = (x - 0.28, -len(column) / 2 - 0.1), len(column) + 0.2
            axes.add_patch(Rectangle(corner, 0.56, height, color=colour, alpha=0.12, lw=0))
        axes.set(xlim=(-0.4, len(columns) - 0.6), ylim=(-tallest / 2 - 0.2, tallest / 2 + 0.2))
        figure.set_size_inches(PAGE_WIDTH, 0.8 + 0.34 * tallest)
    else:
        words = sorted(_commonest(tokens, _MOST_NODES))
        angles = np.linspace(0, 2 * np.pi, len(words), endpoint=False)
        spots = {(0, w): (np.sin(a), np.cos(a)) for w, a in zip(words, angles, strict=True)}
        axes.set(xlim=(-1.3, 1.3), ylim=(-1.12, 1.12))
        figure.set_size_inches(PAGE_WIDTH, min(2.4 + 0.2 * len(words), 5.6))
    box = {"boxstyle": "round,pad=0.35", "fc": "none", "ec": "none" if places else colour}
    labels = {
        node: axes.text(x, y, f"{node[1]:.24}", ha="center", va="center", bbox=box)  # type: ignore[index]
        for node, (x, y) in spots.items()
    }
    leaving = Counter[Hashable]()
    for (start, _), count in steps.items():
        leaving[start] += count
    for (start, end), count in steps.items():
        if start == end or start not in spots or end not in spots:
            continue
        (from_x, from_y), (to_x, to_y), inset = spots[start], spots[end], 0.28 * bool(places)
        ring = {"patchA": labels[start].get_bbox_patch(), "patchB": labels[end].get_bbox_patch()}
        curve: dict[str, Any] = {} if places else {**ring, "connectionstyle": "arc3,rad=0.08"}
        share = count / leaving[start]
        style: dict[str, Any] = {"lw": 0.4 + 2 * share, "alpha": 0.6 + 0.4 * share, "color": colour}
        tail, head = (from_x + inset, from_y), (to_x - inset, to_y)
        arrow = FancyArrowPatch(tail, head, arrowstyle="-|>", mutation_scale=8, **curve, **style)
        # Labels must be placed before the arrows that stop at them.
        arrow.set(zorder=4, in_layout=False)
        axes.add_artist(arrow)


def _draw_transitions(pairs: Transitions, unit: str, has_words: bool, figure: "Figure") -> None:
    from matplotlib.colors import LinearSegmentedColormap

    counts = Counter[str]()
    for pair, count in (pairs.within + pairs.between).items():
        counts.update(dict.fromkeys(pair, count))
    units = _commonest(counts, _MOST_UNITS)
    units = units if has_words else sorted(units)
    # Fading to clear, and not to white, suits a dark page too.
    shades = LinearSegmentedColormap.from_list("", [f"{look(0).colour}26", look(0).colour])
    dots = [(units.index(b), units.index(a)) for a, b in pairs.within if {a, b} <= set(units)]
    ticks, size = np.arange(len(units)), min(8.5, 190 / len(units))
    figure.set_size_inches(PAGE_WIDTH, 3.9)
    both = figure.subplots(1, 2)
    ways = {
        "Forward: P(second | first)": pairs.forward,
        "Backward: P(first | second)": pairs.backward,
    }
    for axes, (title, probability) in zip(both, ways.items(), strict=True):
        cells = np.array([[probability.get((a, b), np.nan) for b in units] for a in units])
        mesh = axes.pcolor(ticks, ticks, np.ma.masked_invalid(cells), cmap=shades, vmin=0, vmax=1)
        if has_words and dots:
            axes.scatter(*zip(*dots, strict=True), s=size**2 / 8, color=look(4).colour, lw=0)
        axes.set_xticks(ticks, units, size=size, rotation=90 * has_words)
        axes.set_yticks(ticks, units, size=size)
        axes.set(title=title, xlabel=f"second {unit}", ylabel=f"first {unit}", aspect="equal")
        axes.set(xlim=(-0.5, len(units) - 0.5), ylim=(len(units) - 0.5, -0.5))
        axes.tick_params(length=0)
        axes.grid(visible=False)
    bar = figure.colorbar(mesh, ax=both, shrink=0.6, aspect=25)
    bar.solids.set_rasterized(False)  # type: ignore[union-attr]
    bar.set_label("Probability")


@dataclass(frozen=True)
class Waveform:
    seconds: float
    peaks: NDArray[np.float64]
    """The greatest amplitude in each of a few hundred equal bins, where full scale is 1."""

    @classmethod
    def of(cls, wav: bytes) -> "Waveform":
        import soundfile

        samples, rate = soundfile.read(io.BytesIO(wav), always_2d=True)
        bins = np.array_split(abs(samples).max(axis=1), min(_BINS, len(samples)))
        return cls(len(samples) / rate, np.array([each.max() for each in bins]))

    def outline(self, loudest: float) -> str:
        """Return an SVG polygon's points, in a box from 0 to 1000 across and -100 to 100 down."""
        xs, ys = np.linspace(0, 1000, len(self.peaks)), np.maximum(100 * self.peaks / loudest, 1)
        points = zip([*xs, *xs[::-1]], [*-ys, *ys[::-1]], strict=True)
        return " ".join(f"{x:.0f},{y:.0f}" for x, y in points)


def loudest(waves: Iterable[Waveform]) -> float:
    """Return one scale for all the waves, so that differences in level show."""
    return max([1e-3, *(float(wave.peaks.max()) for wave in waves)])


def some_sounds(cell: Cell, materials: Materials) -> list[tuple[str, Delivery, str]]:
    """Return the phase, delivery and sound of the first words and each phase's first stimuli."""
    names = {WORDS_ALONE, *(phase.name for phase in cell.design.phases if phase.item_set)}
    chosen, taken = [], Counter[str]()
    for name, delivery, sound in possible_sounds(cell, materials):
        taken[name] += 1
        most = _MOST_WORDS if name == WORDS_ALONE else _MOST_OF_A_PHASE
        if name in names and taken[name] <= most:
            chosen.append((name, delivery, sound))
    return chosen


def waveform_charts(cell: Cell, materials: Materials) -> list[Chart]:
    """Return one chart, or none for a silent study."""
    waves = {}
    for name, delivery, sound in some_sounds(cell, materials)[: 3 * _MOST_WORDS]:
        first, *rest = in_pieces(render(sound, delivery, cell.folder))
        waves[name, sound, bool(rest)] = Waveform.of(first)

    def draw(figure: "Figure") -> None:
        lines, top = -(-len(waves) // 3), loudest(waves.values())
        figure.set_size_inches(PAGE_WIDTH, 0.3 + 0.85 * lines)
        for number, ((name, sound, is_cut), wave) in enumerate(waves.items(), 1):
            axes = figure.add_subplot(lines, 3, number, ylim=(-top, top), yticks=[])
            times = np.linspace(0, wave.seconds, len(wave.peaks))
            axes.fill_between(times, -wave.peaks, wave.peaks, color=look(0).colour, lw=0)
            title = f"{name}{', its start' * is_cut}: {with_brief_marks(sound)}"
            axes.set_title(title if len(title) < 38 else f"{title:.36}…", size=7.5, color=INK)
            axes.tick_params(labelsize=6.5)
        figure.supxlabel("seconds")

    caption = "The first sounds of each phase, all on the same scale of amplitude."
    return [Chart("waveforms", "Sounds", caption, _Design(0, 0), draw)] if waves else []
