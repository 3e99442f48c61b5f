"""A fit's scores on all participants, beginning with Table 1 of Meylan et al. (2012)."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from bidaku.analysis.fitting.comparison import defined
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
)
from bidaku.analysis.fitting.predictions import Answers, Fitted
from bidaku.analysis.result_table import Row
from bidaku.models.declaration import Value


def grid_rows(fitted: Fitted, answers: Answers) -> Iterator[Row]:
    """Yield each candidate's score on every measure, and its link."""
    search, counts, everyone = fitted.search, fitted.counts, answers.people.everyone
    scores, own = counts.scores(everyone), _own_scores(counts)
    for candidate in range(len(search)):
        row: Row = {"learner": search.name, "parameter": search.parameter(candidate)}
        row["value"], chosen = search.cell(candidate), {}
        for measure in (x for x in counts.measures if candidate < len(scores[x][0])):
            _, (chosen[measure],) = best(measure, scores[measure][:, [candidate]])
            row[measure.name] = scores[measure][0, candidate, chosen[measure]]
            if len((variants := counts.variants(measure)).values) > 1:
                row[f"{variants.name}_for_{measure.name}"] = variants.values[chosen[measure]]
        link = fitted.predictions.links[candidate][chosen[LIKELIHOOD]].whole
        theta = link.fit(link.tally(answers.steps), everyone)
        for name, (value,) in link.named(link.unstandardised(theta)).items():
            row[name + f"_for_{LIKELIHOOD.name}" * (name in ("temperature", "lapse"))] = value
        yield row | {name: x[candidate] for name, x in own.items() if candidate < len(x)}


def summary_row(fitted: Fitted) -> Row:
    """Return the learner's best r and RMSE, and where it reaches each."""
    search, own = fitted.search, _own_scores(fitted.counts)
    row: Row = {"learner": search.name, "title": search.title, "parameter": search.parameter(0)}
    for measure in (R, RMSE):
        candidate, variant, score = fitted.best(measure)
        value = search.cell(candidate) if candidate < search.on_grid else search.describe(candidate)
        found: dict[str, Value] = {f"{measure.name}_value": value}
        if own:
            found[f"{measure.name}_temperature"] = fitted.counts.variants(measure).values[variant]
        row[measure.name] = defined(score)
        row |= dict.fromkeys(found) if np.isnan(score) else found
    for (name, scores), pick in zip(own.items(), (np.fmax, np.fmin), strict=False):
        row[name] = defined(pick.reduce(scores))
    return row


def _own_scores(counts: PredictionCounts) -> dict[str, Array]:
    """Return r and RMSE of a learner's own answers, if those measures are of something else."""
    own, *others = counts.curves
    scores = own.scores(counts.people, counts.people.everyone)
    return {f"own_{x.name}": scores[x][0, :, 0] for x in (R, RMSE) if others}


def fitted_curves(fitted: Sequence[Fitted]) -> pd.DataFrame:
    """Return the observed means, and each learner's at its best RMSE."""
    cohort, people = fitted[0].predictions.cohort, fitted[0].counts.people
    guess = people.means(people.everyone, people.guessing)[0, cohort.columns]
    columns = {} if cohort.task.is_ordered else {"baseline": guess}
    for each in fitted:
        name, unlimited = each.search.name, each.counts.first(each.search.on_grid)
        for label, counts in {name: each.counts, f"{name} without limits": unlimited}.items():
            if counts.curves:
                (candidate,), (variant,) = best(RMSE, counts.scores(people.everyone)[RMSE])
                columns[label] = _means(each, RMSE)[candidate, variant]
        if LAPSE_RMSE in each.counts.measures:
            candidate, rate, _ = each.best(LAPSE_RMSE)
            own = _means(each, LAPSE_RMSE)[candidate, 0]
            columns[f"{name} with lapses"] = own + LAPSES[rate] * (guess - own)
    return cohort.observed.assign(**columns)


def candidate_curves(fitted: Fitted) -> Array:
    """Return the means by candidate and point, each at the variant of its best RMSE."""
    _, variants = best(RMSE, fitted.counts.scores(fitted.counts.people.everyone)[RMSE][0][:, None])
    return np.asarray(_means(fitted, RMSE)[np.arange(len(variants)), variants])


def _means(fitted: Fitted, measure: Measure) -> Array:
    """Return the curves that a measure is taken on, by candidate, variant and point."""
    curves, people = fitted.counts.curves_for(measure), fitted.counts.people
    assert curves
    means = people.means(people.everyone, curves.predicted[0])
    return np.asarray(means[0][..., fitted.predictions.cohort.columns])


def ordering_rows(
    curves: pd.DataFrame, labels: Mapping[str, str], panels: Mapping[str, Sequence[str]]
) -> Iterator[Row]:
    """`labels` names the columns whose conditions are ranked, the participants' first."""
    means = curves.groupby("condition", observed=True)[list(labels)].mean()
    for panel, names in panels.items():
        orders = [ordering(means.loc[list(names), column]) for column in labels]
        for label, order in zip(labels.values(), orders, strict=True):
            yield {"panel": panel, "source": label, "order": order, "matches": order == orders[0]}


def ordering(means: pd.Series) -> str:
    """Return the conditions from the highest mean to the lowest: `a > b = c`."""
    ranks = means.round(9).sort_values(ascending=False, kind="stable")
    ties = ranks.groupby(ranks, sort=False)
    return " > ".join(" = ".join(map(str, tied.index)) for _, tied in ties)
