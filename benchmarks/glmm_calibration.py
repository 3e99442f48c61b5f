"""How often each test rejects a true null, as lme4 gives it and with the small-sample correction.

python benchmarks/glmm_calibration.py [--experiments 1000] [--only TEXT]
python benchmarks/glmm_calibration.py --families [--experiments 1000]
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd

from bidaku.analysis.mixed import MixedModel, parse_formula
from bidaku.analysis.mixed.design import build_design
from bidaku.analysis.mixed.estimation import FitProblem, draw_responses
from bidaku.analysis.mixed.failure import FitError
from bidaku.analysis.mixed.families import family_of
from bidaku.analysis.mixed.model_frame import model_frame

BOTH = "(1 | person) + (1 | item)"
# Participants, items, the model, and the SDs of each random term's effects. `kind` and `type` (of
# three levels) vary between items, `group` between participants, and `side` within both.
DESIGNS = [
    (60, 6, f"kind + {BOTH}", [[0.7], [0.5]]),
    (60, 10, f"kind + {BOTH}", [[0.7], [0.5]]),
    (60, 10, f"kind + {BOTH}", [[0.7], [0.2]]),
    (60, 10, f"kind + {BOTH}", [[0.7], [0]]),
    (30, 12, f"type + {BOTH}", [[0.5], [0.8]]),
    (24, 24, "kind + (kind | person) + (1 | item)", [[0.7, 0.4], [0.4]]),
    (10, 40, f"group + {BOTH}", [[1], [0.3]]),
    (12, 48, "type + (type | person)", [[0.7, 0.5, 0.5]]),
    (40, 8, "side + (1 | person) + (side | item)", [[0.5], [0.5, 0.4]]),
    (60, 60, f"kind + {BOTH}", [[0.7], [0.5]]),
]
# A family, its link, and the intercept and auxiliary parameters from which responses are drawn.
LOGISTIC = "binomial", "logit", 0.8, []
FAMILIES = [
    ("gaussian", "identity", 0, [1.5]),
    ("ordinal", "logit", 0.3, [-2, -0.7, 0.7, 2]),
    ("binomial", "probit", 0.5, []),
    ("gamma", "log", 6, [2]),
    ("poisson", "log", 0.5, []),
]
FOR_FAMILIES = [
    (24, 10, f"kind + {BOTH}", [[0.7], [0.5]]),
    (12, 24, "type + (type | person)", [[0.7, 0.5, 0.5]]),
]


def rejections(
    people: int, items: int, model: str, sds: list[list[float]], count: int, kind: tuple = LOGISTIC
) -> str:
    family, (intercept, auxiliary) = family_of(*kind[:2]), kind[2:]
    frame = pd.DataFrame(product(range(people), range(items)), columns=["person", "item"])
    levels = {"kind": frame.item % 2, "type": frame.item % 3, "group": frame.person % 2}
    levels["side"] = (frame.person + frame.item) % 2
    frame = frame.assign(y=0, **{name: each.astype("category") for name, each in levels.items()})
    formula = parse_formula(f"y ~ {model}")
    design = build_design(model_frame(formula, frame), "sum")
    problem, rng = FitProblem.of(design, family), np.random.default_rng([people, items])
    beta, covariances = intercept * np.eye(len(design.x.names))[0], [np.diag(x) ** 2 for x in sds]
    found = []
    for _ in range(count):
        y = draw_responses(design, beta, covariances, np.ones(len(frame)), rng, family, auxiliary)
        try:
            fit = MixedModel(design, problem, y, problem.fit(y), "y")
            tests = [*fit.term_tests("wald"), *fit.term_tests("drop")]
        except FitError:
            continue
        found.append([p < 0.05 for test in tests for p in (test.p, test.small_sample_p)])
    return " | ".join([*(f"{x:.1%}" for x in np.mean(found, axis=0)), str(count - len(found))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=1000)
    parser.add_argument("--only", default="")
    parser.add_argument("--families", action="store_true", help="those other than the logistic")
    given = parser.parse_args()
    print("| people | items | model | SDs | Wald | corrected | ratio | corrected | failed |")
    print("| --- " * 9 + "|")
    cases = product(FAMILIES, FOR_FAMILIES) if given.families else product([LOGISTIC], DESIGNS)
    for kind, (people, items, model, sds) in cases:
        spreads = "; ".join(", ".join(map(str, each)) for each in sds)
        name = f"{kind[0]}, {kind[1]}: " * given.families
        row = f"{people} | {items} | {name}`{model.replace('|', chr(92) + '|')}` | {spreads}"
        if given.only in row:
            rates = rejections(people, items, model, sds, given.experiments, kind)
            print(f"| {row} | {rates} |", flush=True)


if __name__ == "__main__":
    main()
