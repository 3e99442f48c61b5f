"""Kastner & Adriaans' experiment on br-phono, and on open Arabic and Hebrew corpora.

python benchmarks/consonant_tiers.py FOLDER --out DIR [--arabic-roots FILE]

FOLDER holds br-phono.txt, arabic-asc-phono.txt and hebrew-oshb-translit.txt.
"""

import argparse
import time
from pathlib import Path

from bidaku.analysis.corpora import FolderStore, Text, compare, read_roots
from bidaku.language.corpus_files import read_corpus

SHOWN = ("corpora", "scores", "roots", "places", "proto_lexicons", "tests")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="Finished runs are kept here.")
    parser.add_argument("--arabic-roots", type=Path)
    parser.add_argument("--english-sweeps", type=int, default=20_000)
    parser.add_argument("--semitic-sweeps", type=int, default=2_000)
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()

    def text(name: str, **facts: object) -> Text:
        return Text(name, read_corpus(arguments.folder / f"{name}.txt"), **facts)

    roots = arguments.arabic_roots and read_roots(arguments.arabic_roots)
    semitic = [text("arabic-asc-phono", places="arabic", roots=roots), text("hebrew-oshb-translit")]
    for texts, sweeps in [
        (semitic, arguments.semitic_sweeps),
        ([text("br-phono")], arguments.english_sweeps),
    ]:
        design = {
            "learners": [f"unigram-gibbs:sweeps={sweeps}"],
            "tiers": ["full", "consonants"],
            "restore": "before",
        }
        start = time.process_time()
        result = compare(texts, design, store=FolderStore(arguments.out), workers=arguments.workers)
        print(*(result.tables[name] for name in SHOWN if name in result.tables), sep="\n\n")
        print("", *result.notes, sep="\n")
        print(f"{time.process_time() - start:.0f} CPU s; {result.reused} runs reused\n", flush=True)


if __name__ == "__main__":
    main()
