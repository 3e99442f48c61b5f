"""`mdl` in the vowel-harmony study, with training sets that do and do not determine the rule.

Run from the repository's root: python -m benchmarks.mdl_participant [SETTING=VALUE ...]
"""

import sys
import time
from statistics import fmean
from typing import Any

from bidaku.analysis.simulation import simulated_rows
from bidaku.study import load_study
from bidaku.study.export.columns import ExportColumns
from bidaku.study.files.source import Source

PARTICIPANTS = 20
BUILT_IN = "{per: back, count: 12}"
TRAINING = {
    "12 front and 12 back stems": BUILT_IN,
    "6 and 6": "{per: back, count: 6}",
    "3 and 3": "{per: back, count: 3}",
    "1 and 1": "{per: back, count: 1}",
    "12 back stems only": "{where: {back: yes}, count: 12}",
}


def accuracy(training: str, participants: int, settings: dict[str, Any]) -> dict[str, float]:
    """The share of right answers on held-out stems, front and back, with no lapses."""
    files = dict(load_study("vowel-harmony").files)
    text = files["vowel-harmony.yaml"].replace(BUILT_IN, training).replace(", apart: {stem: 3}", "")
    study = load_study(Source.frozen("vowel-harmony", files | {"vowel-harmony.yaml": text}))
    columns = ExportColumns.of([study]).trials
    rows = simulated_rows(study, participants, "mdl", settings)
    answers = [dict(zip(columns, row, strict=True)) for row in rows]
    return {
        kind: fmean(x["correct"] for x in answers if x["phase"] == "test" and x["back"] == back)
        for kind, back in (("front", "no"), ("back", "yes"))
    }


def main() -> None:
    settings = dict(each.split("=") for each in sys.argv[1:])
    for name, training in TRAINING.items():
        start = time.process_time()
        right = accuracy(training, PARTICIPANTS, settings)
        print(
            f"{name}: front {right['front']:.0%}, back {right['back']:.0%}, "
            f"{time.process_time() - start:.1f} CPU s for {PARTICIPANTS} participants"
        )


if __name__ == "__main__":
    main()
