"""A fit's tables and figures, beginning with Table 1 and Figure 4 of Meylan et al. (2012)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bidaku.analysis import fit_tables
from bidaku.analysis.figures.charts import Chart
from bidaku.analysis.figures.curves import FittedCurves
from bidaku.analysis.fitting.charts.comparison import comparison_chart, recovery_chart
from bidaku.analysis.fitting.comparison import ModelComparison, defined
from bidaku.analysis.fitting.fit_tasks.base import FitTask
from bidaku.analysis.fitting.individuals import individual_rows
from bidaku.analysis.fitting.participants import Cohort
from bidaku.analysis.fitting.prediction_counts import (
    LAPSE_RMSE,
    LAPSES,
    LIKELIHOOD,
    RMSE,
    Array,
    Measure,
    PredictionCounts,
    R,
    best,
    defined_measures,
)
from bidaku.analysis.fitting.predictions import Answers, Baseline, Fitted
from bidaku.analysis.result import Part, Result
from bidaku.analysis.result_table import ResultTable, Row
from bidaku.analysis.trial_table import Sample
from bidaku.models.declaration import Value
from bidaku.models.learner import Learner, spelled

_LINE = 100
_NAMING_LEARNERS = ("learner", "better", "worse", "generator", "winner", "source")


class ComparisonFrames(NamedTuple):
    """The tables of a `ModelComparison`, which describes their columns, as DataFrames."""

    scores: pd.DataFrame
    differences: pd.DataFrame
    parameters: pd.DataFrame
    identity: pd.DataFrame
    limits: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """Learners fitted to participants' answers, and compared on held-out participants."""

    sample: Sample
    cohort: Cohort
    panels: Mapping[str, Sequence[str]]
    answers: Answers
    fitted: Sequence[Fitted]
    baseline: Baseline
    comparison_rows: ModelComparison | None
    recovery_rows: list[Row]
    notes: list[str]
    """What a reader of the results should be told."""

    @property
    def task(self) -> type[FitTask]:
        return self.cohort.task

    @property
    def conclusion(self) -> str:
        """Who wins on held-out likelihood, how reliably, and how near the ceiling."""
        return fit_tables.conclusion(self.to_dict())

    @cached_property
    def individuals(self) -> pd.DataFrame:
        """Each participant's own settings and link, under each learner."""
        return pd.DataFrame(individual_rows(self.fitted, self.baseline, self.answers))

    @property
    def summary(self) -> pd.DataFrame:
        """Each learner's best r and best RMSE, and the value at which it reaches each."""
        return pd.DataFrame(self._summary_rows)

    @property
    def comparison(self) -> ComparisonFrames | None:
        """The held-out comparison, or None if the learners were not compared."""
        if self.comparison_rows is None:
            return None
        tables = (getattr(self.comparison_rows, name) for name in ComparisonFrames._fields)
        return ComparisonFrames(*map(pd.DataFrame, tables))

    @property
    def recovery(self) -> pd.DataFrame:
        """For each `measure`, the `share` of each `generator`'s experiments that a `winner` won."""
        return pd.DataFrame(self.recovery_rows)

    @property
    def orderings(self) -> pd.DataFrame:
        """Conditions by mean score within each panel: the participants', then each learner's."""
        return pd.DataFrame(self._ordering_rows)

    @property
    def learners(self) -> tuple[Learner, ...]:
        return tuple(dict.fromkeys(x.search.learner for x in self.fitted))

    @property
    def titles(self) -> dict[str, str]:
        return {x.search.name: x.search.title for x in self.fitted}

    @cached_property
    def measures(self) -> dict[str, str]:
        """Each measure's title, by name."""
        titles = {x.name: x.title for x in defined_measures([own.counts for own in self.fitted])}
        return titles | {LIKELIHOOD.name: f"{LIKELIHOOD.title} per {self.task.decision}"}

    @property
    def participants(self) -> int:
        """How many there are in all, the simulated ones included."""
        return sum(self.sample)

    @property
    def simulated(self) -> int:
        return self.sample.simulated

    @property
    def observed(self) -> pd.DataFrame:
        return self.cohort.observed

    @cached_property
    def predicted(self) -> Array:
        """Mean scores, by row of `grid` that has an RMSE, and by row of `observed`."""
        found = []
        for each in self.fitted:
            _, variants = best(RMSE, each.counts.scores(self._everyone)[RMSE][0][:, None])
            found.append(self._curves_of(each.counts, RMSE)[np.arange(len(variants)), variants])
        return np.vstack(found)

    @cached_property
    def grid(self) -> pd.DataFrame:
        """Each measure for each `learner` and `value` of its `parameter`, and its link."""
        frame = pd.DataFrame([row for x in self.fitted for row in self._grid_rows(x)], dtype=object)
        return frame.infer_objects().assign(value=frame["value"])

    def _grid_rows(self, fitted: Fitted) -> Iterator[Row]:
        search, counts = fitted.search, fitted.counts
        scores, own = counts.scores(self._everyone), self._own_scores(fitted)
        for candidate in range(len(search)):
            row: Row = {"learner": search.name, "parameter": search.parameter(candidate)}
            row["value"], chosen = search.cell(candidate), {}
            for measure in (x for x in counts.measures if candidate < len(scores[x][0])):
                _, (chosen[measure],) = best(measure, scores[measure][:, [candidate]])
                row[measure.name] = scores[measure][0, candidate, chosen[measure]]
                if len((variants := counts.variants(measure)).values) > 1:
                    row[f"{variants.name}_for_{measure.name}"] = variants.values[chosen[measure]]
            link = fitted.predictions.links[candidate][chosen[LIKELIHOOD]].whole
            theta = link.fit(link.tally(self.answers.steps), self._everyone)
            for name, (value,) in link.named(link.unstandardised(theta)).items():
                row[name + f"_for_{LIKELIHOOD.name}" * (name in ("temperature", "lapse"))] = value
            yield row | {name: x[candidate] for name, x in own.items() if candidate < len(x)}

    def _own_scores(self, fitted: Fitted) -> dict[str, Array]:
        """Return r and RMSE of a learner's own answers, if those measures are of something else."""
        own, *others = fitted.counts.curves
        scores = own.scores(self.answers.people, self._everyone)
        return {f"own_{x.name}": scores[x][0, :, 0] for x in (R, RMSE) if others}

    @cached_property
    def _summary_rows(self) -> list[Row]:
        rows = []
        for each in self.fitted:
            search, own = each.search, self._own_scores(each)
            row: Row = {"learner": search.name, "title": search.title}
            row["parameter"] = search.parameter(0)
            for measure in (R, RMSE):
                candidate, variant, score = each.best(measure)
                is_plain = candidate < search.on_grid
                value = search.cell(candidate) if is_plain else search.describe(candidate)
                found: dict[str, Value] = {f"{measure.name}_value": value}
                if own:
                    temperatures = each.counts.variants(measure).values
                    found[f"{measure.name}_temperature"] = temperatures[variant]
                row[measure.name] = defined(score)
                row |= dict.fromkeys(found) if np.isnan(score) else found
            for (name, scores), pick in zip(own.items(), (np.fmax, np.fmin), strict=False):
                row[name] = defined(pick.reduce(scores))
            rows.append(row | {"participants": self.participants, "simulated": self.simulated})
        return rows

    @cached_property
    def curves(self) -> pd.DataFrame:
        """`observed`, and each learner at its best RMSE; also with lapses, and without limits."""
        people = self.answers.people
        guess = people.means(self._everyone, people.guessing)[0, self.cohort.columns]
        columns = {} if self.task.is_ordered else {"baseline": guess}
        for each in self.fitted:
            name, unlimited = each.search.name, each.counts.first(each.search.on_grid)
            for label, counts in {name: each.counts, f"{name} without limits": unlimited}.items():
                if counts.curves:
                    (candidate,), (variant,) = best(RMSE, counts.scores(self._everyone)[RMSE])
                    columns[label] = self._curves_of(counts, RMSE)[candidate, variant]
            if LAPSE_RMSE in each.counts.measures:
                candidate, rate, _ = each.best(LAPSE_RMSE)
                own = self._curves_of(each.counts, LAPSE_RMSE)[candidate, 0]
                columns[f"{name} with lapses"] = own + LAPSES[rate] * (guess - own)
        return self.observed.assign(**columns)

    @cached_property
    def _ordering_rows(self) -> list[Row]:
        score = self.task.score_name
        sources = {score: self._observed_label} | self.titles
        means = self.curves.groupby("condition", observed=True)[list(sources)].mean()
        rows = []
        for panel, names in self.panels.items():
            own = means.loc[list(names)]
            rows += [
                {
                    "panel": panel,
                    "source": label,
                    "order": ordering(own[column]),
                    "matches": ordering(own[column]) == ordering(own[score]),
                }
                for column, label in sources.items()
            ]
        return rows

    @cached_property
    def chart(self) -> Chart:
        models = []
        for each in self.fitted:
            search, (candidate, variant, rmse) = each.search, each.best(RMSE)
            setting, (name, values) = search.describe(candidate), each.counts.variants(RMSE)
            setting += f", {name} {spelled(values[variant])}" * bool(name)
            models.append(FittedCurves(search.title, setting, rmse, self.curves[search.name]))
        results = "; ".join(f"{x.title}, {x.rmse:.3f} at {x.setting}" for x in models)
        legend = self.task.legend.format(people=self._observed_label.lower())
        return Chart(
            "fit",
            f"Models fitted to {self.task.subject}{self.sample.warning}",
            f"{self.sample}. {legend} Best RMSE: {results}.",
            self.sample,
            partial(
                self.task.draw,
                curves=self.observed,
                models=models,
                panels=self.panels,
                logged_label=self._observed_label,
                factors=" / ".join(next(iter(self.cohort.levels.values()))),
            ),
        )

    @cached_property
    def charts(self) -> list[Chart]:
        """`chart`, then those of the comparison and the recovery matrix, if they were made."""
        charts, labels = [self.chart], (self.titles, self.measures, self.sample)
        if compared := self.comparison_rows:
            charts.append(comparison_chart(compared.scores, compared.resamples, *labels))
        if self.recovery_rows:
            charts.append(recovery_chart(self.recovery_rows, *labels))
        return charts

    @cached_property
    def tables(self) -> dict[str, ResultTable]:
        """Every row says how many participants were simulated, and which learners supervised."""
        compared = self.comparison_rows or ModelComparison()
        contents: dict[str, tuple[str, pd.DataFrame | list[Row]]] = {
            "fit": ("Best fits", self._summary_rows),
            "grid": ("Every setting tried", self.grid),
            "curves": ("Observed and fitted curves", self.curves),
            "orderings": ("Order of the conditions", self._ordering_rows),
            "comparison": ("Held-out scores", compared.scores),
            "differences": ("Differences between models", compared.differences),
            "parameters": ("Fitted parameters", compared.parameters),
            "identity": ("What the identity variable gains", compared.identity),
            "limits": ("What the limits gain", compared.limits),
            "individuals": ("Each participant's own fit", self.individuals),
            "recovery": ("Model recovery", self.recovery_rows),
        }
        sizes = {"participants": self.participants, "simulated": self.simulated}
        tables = {}
        for name, (title, content) in contents.items():
            if len(content):
                # As objects, so that a whole number beside a blank is not written as a float.
                frame = pd.DataFrame(content, dtype=object)
                frame = frame.drop(columns=list(sizes), errors="ignore")
                frame = frame.assign(supervised=self._supervised_in(frame), **sizes)
                tables[name] = ResultTable(name, title + self.sample.warning, frame)
        return tables

    def overview(self) -> list[Part]:
        return [self.conclusion, fit_tables.best_scores(self.to_dict()), "\n".join(self.notes)]

    def printed(self) -> list[Part]:
        """Return the conclusion, the held-out scores, the best fits and then the recovery."""
        stored = self.to_dict()
        parts: list[Part] = [fill(self.conclusion, _LINE)]
        if self.comparison_rows:
            parts += fit_tables.held_out_tables(stored, self.sample)
        parts.append(fit_tables.best_scores(stored))
        if self.recovery_rows:
            parts.append(fit_tables.recovery_rates(stored, self.recovery_rows))
        return parts

    def to_dict(self) -> dict[str, Any]:
        """Return the results as plain data, in which None stands for undefined."""
        return {
            "sample": str(self.sample),
            "summary": self._summary_rows,
            "orderings": self._ordering_rows,
            "comparison": self.comparison_rows and vars(self.comparison_rows),
            "titles": self.titles,
            "measures": list(self.measures.items()),
            "notes": self.notes,
            "decision": self.task.decision,
            "learners": {x.search.name: x.search.learner.name for x in self.fitted},
            "flat": [x.search.name for x in self.fitted if x.predictions.is_flat],
        }

    def _supervised_in(self, table: pd.DataFrame) -> list[str]:
        """Return, for each row, the supervised learners that it is about."""
        supervised = [x.search for x in self.fitted if x.search.is_supervised]
        return [
            ", ".join(x.name for x in supervised if x.name in table or {x.name, x.title} & set(row))
            for row in table.filter(_NAMING_LEARNERS).to_numpy().tolist()
        ]

    @property
    def _everyone(self) -> Array:
        return self.answers.people.everyone

    @property
    def _observed_label(self) -> str:
        if not self.simulated:
            return "Participants"
        return "Human and simulated participants" if self.sample.human else "Simulated participants"

    def _curves_of(self, counts: PredictionCounts, measure: Measure) -> Array:
        """Return what a measure is taken on, by candidate, variant and row of `observed`."""
        curves = counts.curves_for(measure)
        assert curves
        means = counts.people.means(self._everyone, curves.predicted[0])
        return np.asarray(means[0][..., self.cohort.columns])


def ordering(means: pd.Series) -> str:
    """Return the conditions from the highest mean to the lowest: `a > b = c`."""
    ranks = means.round(9).sort_values(ascending=False, kind="stable")
    ties = ranks.groupby(ranks, sort=False)
    return " > ".join(" = ".join(map(str, tied.index)) for _, tied in ties)
