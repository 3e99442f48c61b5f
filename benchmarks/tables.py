"""CPU time to read a table of 1,000,000 trials, saved in three ways.

python -m benchmarks.tables
"""

import resource
import time
from random import Random

from bidaku.tables import parse_table

ROWS = 1_000_000


def trials(delimiter: str, items: list[str]) -> bytes:
    rng, mark = Random(0), "," if delimiter == ";" else "."
    lines = [delimiter.join(["subject", "condition", "item", "trial", "rt", "correct"])]
    for row in range(ROWS):
        rt = f"{rng.randrange(200, 2000)}{mark}{rng.randrange(10)}"
        cells = f"s{row // 200}", rng.choice(["old", "new"]), rng.choice(items), row % 200, rt
        lines.append(delimiter.join(map(str, [*cells, rng.randrange(2)])))
    return "\r\n".join(lines).encode()


def main() -> None:
    for name, delimiter, items in [
        ("commas, ASCII", ",", ["bidaku", "padoti", "golabu"]),
        ("tabs, IPA", "\t", ["ʃiːɡə", "θæŋʊ", "bədo"]),
        ("semicolons, decimal commas", ";", ["bidaku", "padoti", "golabu"]),
    ]:
        content, times = trials(delimiter, items), []
        for _ in range(3):
            start = time.process_time()
            assert len(parse_table(content, "trials.csv").rows) == ROWS
            times.append(time.process_time() - start)
        print(f"{name}: {min(times):.2f} s")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
