"""How far the fitted link falls short of the best that a brute-force search finds.

Run from the repository's root: python -m benchmarks.fit_links
"""

import numpy as np

from tests.analysis.fitting.brute_force import KINDS, shortfalls

PROBLEMS = 100
TOLERANCE = 0.01
"""In nats."""


def main() -> None:
    print(f"Of {PROBLEMS} problems, how many are over {TOLERANCE} nats short, and the worst.\n")
    print("| answers | everyone | a half | one participant |\n" + "| --- " * 4 + "|")
    for kind in KINDS:
        found = np.transpose([shortfalls(kind, seed) for seed in range(PROBLEMS)])
        cells = (f"{(each > TOLERANCE).sum()} ({each.max():z.2f})" for each in found)
        print(f"| {kind} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
