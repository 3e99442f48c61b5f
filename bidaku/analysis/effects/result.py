"""Which effects each learner reproduces, as tables, pictures and files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bidaku import __version__
from bidaku.analysis.effects.catalogue import Effect, Experiment, experiments
from bidaku.analysis.effects.record import Record
from bidaku.analysis.effects.settings import EffectsSettings
from bidaku.analysis.effects.verdicts import (
    CONFIDENCE,
    MARGIN,
    SMALLEST,
    Estimate,
    Outcome,
    Verdict,
)
from bidaku.analysis.result import Files, ListedResult, Part, as_json
from bidaku.analysis.result_table import ResultTable, Row, ShownColumn

if TYPE_CHECKING:
    import pandas as pd

    from bidaku.analysis.figures.charts import Chart

_SIGNS: dict[Verdict, str] = {
    "reproduced": "+",
    "too small": "~",
    "absent": "0",
    "contradicted": "x",
    "undecided": "?",
    "cannot take": "",
}
RULE = (
    f"An effect is reproduced if its {CONFIDENCE:.0%} interval over simulated participants is "
    f"above zero and it is at least {100 * SMALLEST:.0f} points. It is absent if the interval is "
    f"below {100 * MARGIN:.0f} points, and a null effect is reproduced if it is that close to zero."
)


@dataclass(frozen=True, eq=False, repr=False)
class EffectsComparison(ListedResult):
    """Simulated participants' results in the classic experiments, beside people's."""

    listing = "effects-files.json"
    design: EffectsSettings
    records: Sequence[Record]

    @property
    def verdicts(self) -> "pd.DataFrame":
        """A row for each effect, and a column for each learner."""
        import pandas as pd

        return pd.DataFrame(
            {
                label: {name: outcome.verdict for name, outcome in found.items()}
                for label, found in self._outcomes.items()
            }
        )

    @property
    def chart(self) -> "Chart":
        """Which effects each learner reproduces."""
        return self.charts[0]

    @cached_property
    def charts(self) -> list["Chart"]:
        from bidaku.analysis.effects.figures import charts

        return charts(self.tables, RULE)

    def overview(self) -> list[Part]:
        return [self.tables["learners"], self._grid(), *self.notes]

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self.overview()))

    @property
    def notes(self) -> list[str]:
        rows, notes = self.tables["effects"].rows, []
        for record in (each for each in self.records if not each.taken):
            reason = next(iter(record.obstacles.values()))
            notes.append(f"{record.variant.short_label} could take no experiment. {reason}")
        if undecided := sum(row["verdict"] == "undecided" for row in rows):
            notes.append(
                f"Undecided after {self.design.participants} participants in a cell: {undecided} "
                f"of {len(rows):,}. More participants can settle them."
            )
        if len(self.design.needed()) < len(experiments()) and not self.design.temperature:
            notes.append(
                "Temperatures were set by these experiments alone, and are 1 if none of them has "
                "published means. So a verdict may differ from that of a full run."
            )
        return notes

    @cached_property
    def tables(self) -> dict[str, ResultTable]:
        tables = self._learners(), self._effects(), self._conditions(), self._sources()
        return {table.name: table for table in tables}

    def to_dict(self) -> dict[str, Any]:
        return {
            "version": __version__,
            "design": self.design.model_dump(mode="json"),
            "settings": {
                x.variant.short_label: x.variant.settings.model_dump() for x in self.records
            },
            **{name: table.rows for name, table in self.tables.items()},
            "notes": self.notes,
        }

    def iter_files(self) -> Files:
        yield "effects.json", as_json(self.to_dict()).encode()
        yield from super().iter_files()
        for study in {x.load().name: x.load() for x in self.records[0].experiments}.values():
            for name, text in study.files.items():
                yield f"studies/{study.name}/{name}", text.encode()

    @cached_property
    def _outcomes(self) -> dict[str, dict[str, Outcome]]:
        return {record.variant.short_label: record.outcomes() for record in self.records}

    def _each_effect(self) -> Iterator[tuple[Experiment, Effect]]:
        return ((x, effect) for x in self.records[0].experiments for effect in x.effects)

    def _learners(self) -> ResultTable:
        rows = []
        for record in self.records:
            found = self._outcomes[label := record.variant.short_label]
            counts = Counter(
                found[x.name].verdict for _, x in self._each_effect() if not x.contested
            )
            rows.append(
                {"learner": label, "experiments": len(record.taken)}
                | {"effects": counts.total() - counts["cannot take"]}
                | {name: counts[name] for name in _SIGNS if name != "cannot take"}
                | {"temperature": record.temperature if record.taken else None}
                | {"error": record.error()}
            )
        columns = {name: ShownColumn(name) for name in rows[0]} | {
            "temperature": ShownColumn("temperature", ".3g"),
            "error": ShownColumn("RMS error", ".2f"),
        }
        caption = (
            "Of the effects in the experiments that each could take, leaving out the contested. "
            "The error is its distance from people's published means."
        )
        return ResultTable("learners", "Learners (simulated)", rows, columns, caption=caption)

    def _grid(self) -> ResultTable:
        """The picture as text, with each learner under its place in the first table."""
        rows = [
            {"effect": effect.finding + " (contested)" * bool(effect.contested)}
            | {
                str(number): _SIGNS[found[effect.name].verdict]
                for number, found in enumerate(self._outcomes.values(), 1)
            }
            for _, effect in self._each_effect()
        ]
        named = ", ".join(f"{number} {label}" for number, label in enumerate(self._outcomes, 1))
        signs = ", ".join(f"{sign or 'blank:'} {verdict}" for verdict, sign in _SIGNS.items())
        return ResultTable("grid", "Effects (simulated)", rows, caption=f"{named}.\n{signs}.")

    def _effects(self) -> ResultTable:
        rows = []
        for experiment, effect in self._each_effect():
            for record in self.records:
                verdict, estimate, remark = self._outcomes[record.variant.short_label][effect.name]
                first = next(iter(experiment.conditions))
                rows.append(
                    {
                        "effect": effect.name,
                        "learner": record.variant.short_label,
                        "verdict": verdict,
                    }
                    | _with_interval("size", estimate)
                    | {"people": _peoples_size(experiment, effect, record if estimate else None)}
                    | {
                        "simulated_participants": estimate
                        and len(record.accuracy(experiment, first))
                    }
                    | {"contested": bool(effect.contested), "remark": remark}
                )
        columns = {name: ShownColumn(name) for name in ("effect", "learner", "verdict")} | {
            "size": ShownColumn("size", "z.2f", "[]"),
            "people": ShownColumn("people's", ".2f"),
            "simulated_participants": ShownColumn("in a cell"),
            "remark": ShownColumn("remark"),
        }
        caption = f"A size is a difference in the proportion right. {RULE}"
        title = "Each effect (simulated)"
        return ResultTable("effects", title, rows, columns, caption=caption, is_grouped=True)

    def _conditions(self) -> ResultTable:
        rows = [
            {
                "experiment": experiment.name,
                "condition": name,
                "learner": record.variant.short_label,
            }
            | _with_interval("simulated", Estimate.of(record.accuracy(experiment, name)))
            | {"people": condition.people, "chance": record.chance(experiment, name)}
            for experiment in self.records[0].experiments
            for name, condition in experiment.conditions.items()
            for record in self.records
            if experiment.name not in record.obstacles
        ]
        columns = {name: ShownColumn(name) for name in ("experiment", "condition", "learner")} | {
            "simulated": ShownColumn("simulated", "z.2f", "[]"),
            **{name: ShownColumn(name, ".2f") for name in ("people", "chance")},
        }
        caption = "The proportion right, with people's wherever a published figure has a source."
        title = "Each condition (simulated)"
        return ResultTable("conditions", title, rows, columns, caption=caption, is_grouped=True)

    def _sources(self) -> ResultTable:
        rows = [
            {
                "effect": effect.name,
                "topic": experiment.topic,
                "finding": effect.finding,
                "paper": effect.paper or experiment.paper,
                "experiment": experiment.name,
                "study": experiment.load().name,
                "reported": effect.reported,
                "source": experiment.source,
                "contested": effect.contested,
                "recalled": experiment.is_recalled,
                "departures": " ".join(experiment.load().shared.departures),
            }
            for experiment, effect in self._each_effect()
        ]
        return ResultTable("sources", "What people did", rows)


def _with_interval(name: str, estimate: Estimate | None) -> Row:
    return dict(zip((name, "low", "high"), estimate or (None,) * 3, strict=True))


def _peoples_size(experiment: Experiment, effect: Effect, record: Record | None) -> float | None:
    weights, means = experiment.weights(effect), experiment.published
    if not record or not weights.keys() <= means.keys():
        return None
    return sum(w * (means[name] - record.chance(experiment, name)) for name, w in weights.items())
