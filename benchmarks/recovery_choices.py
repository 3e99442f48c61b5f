"""Does the fit find the model, setting and link behind simulated choices, on real people's trials?

Run from the repository's root: python -m benchmarks.recovery_choices FILE [--factor COLUMN]
The learners are run once, for the default fit. Each generator answers from fresh runs.
"""

import argparse
from collections import Counter

import numpy as np

import bidaku
from bidaku.analysis.fitting.comparison import compare
from bidaku.analysis.fitting.luck import REDRAWS
from bidaku.analysis.fitting.predictions import Answers, Baseline
from bidaku.analysis.fitting.recovery import GeneratingLearner, drawn_answers
from bidaku.parallel import Workers

GENERATORS = {
    "tp": ("threshold 0.3", "attention 0.04", "capacity 100"),
    "parser": ("forgetting 0.02", "forgetting 0.05", "forgetting 0.075", "attention 0.15"),
    "particle-filter": ("particles 1", "particles 4", "attention 0.15"),
}
LINK = {"temperature": 0.7, "lapse": 0.1}
RUNS, RESAMPLES = 32, 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--factor", action="append", default=[])
    parser.add_argument("--seed", type=int, default=1, help="of the generators and their answers")
    given = parser.parse_args()
    real = bidaku.fit(bidaku.read_dataset(given.file, bidaku.Layout(factors=given.factor)))
    print(real.conclusion, real.comparison.scores.iloc[:3, :10].round(4).to_string(), sep="\n")
    print("\n| generator | winner | the generator's estimates |\n" + "| --- " * 3 + "|")
    cohort, splits = real.cohort, real.baseline.counts.splits
    rng = np.random.default_rng(given.seed)
    link, hits = np.array([[1 / LINK["temperature"], LINK["lapse"]]]), Counter[str]()
    no_luck = np.zeros((len(real.fitted), 2, REDRAWS))
    for own in real.fitted:
        name, described = own.search.name, [*map(own.search.describe, range(len(own.search)))]
        for setting in GENERATORS[name]:
            generator = GeneratingLearner(own.predictions, described.index(setting), 0, link)
            chances = generator.chances(dict.fromkeys(cohort.sizes, RUNS), given.seed)
            answers = Answers.of(cohort, drawn_answers(cohort, chances, rng))
            fitted = [
                x._replace(counts=x.predictions.against(answers, splits)) for x in real.fitted
            ]
            baseline = Baseline.of(cohort, answers, splits)
            compared = compare(fitted, no_luck, baseline, answers, RESAMPLES, 0, Workers())
            winner, cells = compared.differences[0]["better"], []
            truths = LINK | own.search.values(generator.candidate)
            hits.update(samples=1, right_model=int(winner == name))
            for row in compared.parameters:
                if (row["measure"], row["learner"]) == ("log_likelihood", name):
                    cells.append("{parameter} {value} [{low}, {high}]".format(**row))
                    kind = row["parameter"] if row["parameter"] in LINK else "setting"
                    truth = truths.get(row["parameter"], np.nan)
                    hits[f"{kind} covered"] += float(row["low"]) <= truth <= float(row["high"])
            print(f"| {name} {setting} | {winner} | {', '.join(cells)} |", flush=True)
    print(dict(hits))


if __name__ == "__main__":
    main()
