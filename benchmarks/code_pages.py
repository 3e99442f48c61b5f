"""How often a table in a legacy code page is read rightly with no `encoding` given.

python -m benchmarks.code_pages
"""

from collections import defaultdict
from collections.abc import Iterator
from random import Random

import wordfreq

from bidaku.notes import collecting
from bidaku.tables import decode_text

LANGUAGES = {
    "cp1252": "fr de es pt it sv da fi nl ca is",
    "mac-roman": "fr de es",
    "cp1250": "pl cs hu",
    "cp1254": "tr",
    "cp1251": "ru uk",
    "cp1253": "el",
    "cp1255": "he",
    "cp1256": "ar",
    "cp932": "ja",
    "cp949": "ko",
    "gbk": "zh",
}
REPEATS = 12


def tables(language: str, encoding: str, rng: Random) -> Iterator[tuple[str, list[str]]]:
    common = filter(str.isalpha, wordfreq.top_n_list(language, 3000))
    words = [word for word in common if word.encode(encoding, "ignore").decode(encoding) == word]
    accented = [word for word in words if not word.isascii()]
    for _ in range(REPEATS):
        for size in (6, 40):
            yield f"{size} words", [*rng.sample(words, size - 1), rng.choice(accented)]
        yield "2 words in 500 rows", [*rng.choices(["old", "new"], k=498), *rng.sample(accented, 2)]
        if encoding == "cp1252":
            syllables = [onset + vowel for onset in "ptkbdgmnls" for vowel in "aeiouéèüöáà"]
            yield "6 nonce words", [*("".join(rng.sample(syllables, 2)) for _ in range(5)), "bédo"]


def main() -> None:
    rng = Random(0)
    for encoding, languages in LANGUAGES.items():
        results = defaultdict(list)
        for language in languages.split():
            for kind, words in tables(language, encoding, rng):
                text = "word,group\r\n" + "".join(f"{x},{rng.choice('ab')}\r\n" for x in words)
                with collecting():
                    results[kind].append(decode_text(text.encode(encoding), "list.csv") == text)
        print(encoding, *(f"{kind}: {sum(x)}/{len(x)}" for kind, x in results.items()), sep="; ")


if __name__ == "__main__":
    main()
