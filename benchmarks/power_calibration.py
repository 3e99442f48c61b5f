"""Time and false-positive rate of 1,000 experiments of 70 people in Linzen & Gallagher's design.

python benchmarks/power_calibration.py [--experiments 1000] [--pair-sds 0 0.25 0.5]
"""

import argparse
import time

from bidaku.analysis.power import PowerSettings, estimate_power
from bidaku.study import load_study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=1000)
    parser.add_argument("--pair-sds", type=float, nargs="+", default=[0, 0.25, 0.5])
    parser.add_argument("--test", default="wald")
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    study = load_study("linzen2014-identity")
    for sd in arguments.pair_sds:
        settings = PowerSettings(
            effects={"attested": 0},
            sds={"pair": sd},
            participants=(70,),
            experiments=arguments.experiments,
            test=arguments.test,
        )
        start = time.perf_counter()
        points = estimate_power(study, settings, workers=arguments.workers).points
        rates = ", ".join(f"{x.test} {x.power:.1%} (lme4: {x.uncorrected:.1%})" for x in points)
        seconds = time.perf_counter() - start
        print(f"pair SD {sd:g}: {rates}; {points[0].failed} failed; {seconds:.1f} s", flush=True)


if __name__ == "__main__":
    main()
