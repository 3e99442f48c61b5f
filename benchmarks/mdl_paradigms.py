"""Whether `bidaku induce` finds the rules of small paradigms.

From the repository's root: python -m benchmarks.mdl_paradigms [--small-tables] [SETTING=VALUE ...]

The paradigms are model-made, after processes that textbooks set as problems. Rules count as found
if they leave no allomorph in the lexicon: it has no more morphemes than the intended one. Where
no rule is intended, none may be learned.
"""

import sys
import time
from itertools import product
from typing import Any

from bidaku.language.features import Features, built_in_features
from bidaku.language.rules import derive
from bidaku.models.morphophonology.grammar_files import parse_grammar
from bidaku.models.morphophonology.induction import learn, score
from bidaku.models.morphophonology.problem import Given, read_problem

PARADIGMS = {
    "final devoicing": """
        stem: xleb, grib, sad, zavod, snop, kot, rog, sok, nos, voz, stol, dom
        suffix: ∅, a, u
        [-sonorant] -> [-voice] / _ #""",
    "final devoicing, two forms": """
        stem: hond, bed, web, hand, rib, kat, lamp, buk, pen, bal
        suffix: ∅, ən
        [-sonorant] -> [-voice] / _ #""",
    "voicing assimilation": """
        stem: kæt, dɔg, kʌp, bɛd, bʊk, pɛn, bɛl, kæb, hæt, bi, klɪf, gʌm
        suffix: ∅, z
        [-sonorant] -> [-voice] / [-voice] _""",
    "epenthesis and assimilation": """
        stem: wɔk, hʌg, kɪs, bʌz, wɪʃ, stɑp, rʌb, kɔl, pleɪ, læf, mɪs, klin
        suffix: ∅, z, d, ɪŋ
        0 -> ə / [+strident] _ [+strident]
        [-sonorant] -> [-voice] / [-voice] _""",
    "intervocalic voicing": """
        stem: pap, mat, kuk, sip, not, pak, mul, san, tal, kim
        suffix: ∅, i, e, to
        [-continuant] -> [+voice] / [+syllabic] _ [+syllabic]""",
    "vowel deletion": """
        stem: mata, pili, kosu, tane, lumo, sik, pan, tol, nem, rut
        suffix: ∅, in, ak, ta
        [+syllabic] -> 0 / _ [+syllabic]""",
    "final consonant deletion": """
        stem: hopuk, arum, maur, inum, werok, afit, patu, kite, moto, tohu
        suffix: ∅, ia, aŋa
        [-syllabic] -> 0 / _ #""",
    "palatalization": """
        stem: kas, mus, hanas, dos, kak, jom, tor, nom, kir, tob
        suffix: u, anai, i, eba
        s -> ʃ / _ i""",
    "nasal assimilation in a prefix": """
        prefix: ∅, in, kon, re
        stem: pone, bate, puro, tene, dura, sale, lava, ata, eko, bibe
        n -> m / _ [+labial]""",
    "backness harmony": """
        stem: ev, el, dil, diz, jer, dal, kɯz, kar, jaz, jɯl
        suffix: ∅, lar, da, ɯm
        [+syllabic] -> [-back -low] / [+syllabic -back] [-syllabic]* _""",
    "height harmony, two suffixes": """
        stem: pik, lim, tum, ful, som, kop, lem, tek, sut, pot
        suffix: a, ila, ika
        [+high +syllabic] -> [-high] / [+syllabic -high] [-syllabic]* _""",
    "rounding harmony, one suffix": """
        stem: ip, dil, fil, ben, sen, kent, gyl, syt, gøz, køk, yn, tyl
        suffix: ∅, im
        [+syllabic] -> [+round] / [+round] [-syllabic]* _""",
    "spirantization": """
        prefix: ∅, la, un, mi
        stem: boka, dama, gata, bola, dona, goma, kasa, mesa, tela, pala
        [+voice -sonorant +dorsal] -> [+continuant] / [+syllabic] _""",
    "voicing after a nasal": """
        stem: kam, atan, sinik, wasi, tʃuri, saʃa, lan, ajtʃa, pakin, jaku
        suffix: ∅, pa, ta, pi
        [-continuant] -> [+voice] / [+nasal] _""",
    "vowel epenthesis": """
        stem: pat, lok, sim, tul, kan, mora, sine, pelu, tako, nima
        suffix: ∅, t, ka, n
        0 -> i / [-syllabic] _ [-syllabic] #""",
    "dissimilation": """
        stem: nav, mort, kaps, anim, vit, sol, lun, mil, pol, popul
        suffix: us, a, alis
        l -> r / l [-lateral]* _""",
    "no rule": """
        prefix: ni, u, tu, wa
        stem: soma, pika, lala, imba, penda, fika, taka, ona""",
    "no rule, suffixes": """
        stem: wasi, runa, ljama, mama, urku, maki, sara, punku, tata, inti
        suffix: ∅, kuna, pi, man""",
}


def words_of(grammar: str) -> Given:
    """Every word of a grammar that has one morpheme from each list, and no optional rule."""
    features = built_in_features()
    parsed = parse_grammar(grammar, "the paradigm", features)
    forms = ("".join(sum(parts, ())) for parts in product(*parsed.lexicon.states))
    words = dict.fromkeys(derive(form, parsed.rules, features, min) for form in forms)
    return Given("words", "\n".join(words).encode())


def small_table(grammar: str) -> Given:
    """As a user would make it: the rules' features, and enough others to tell sounds apart."""
    whole = read_problem(words_of(grammar)).features
    names = list(whole.names)
    for name in reversed(whole.names):
        rest = [each for each in names if each != name]
        rows = {tuple(row[each] for each in rest) for row in whole.rows.values()}
        names = rest if len(rows) == len(whole.rows) and name not in grammar else names
    table = Features({s: {name: row[name] for name in names} for s, row in whole.rows.items()})
    return Given("features", table.as_text().replace("'", "").encode())


def outcome(
    grammar: str, table: Given | None, settings: dict[str, Any]
) -> tuple[bool, dict[str, Any], dict[str, Any]]:
    """Whether the rules were found, the learned grammar and the intended one."""
    words = words_of(grammar)
    intended = score(read_problem(words, table, settings, [Given("intended", grammar.encode())]))
    learned = learn(read_problem(words, table, settings))
    morphemes = [
        sum(m != "∅" for slot in each["lexicon"].values() for m in slot)
        for each in (learned, intended)
    ]
    is_found = bool(learned["rules"]) == bool(intended["rules"]) and morphemes[0] <= morphemes[1]
    return is_found, learned, intended


def main() -> None:
    settings = {"workers": 1} | dict(each.split("=") for each in sys.argv[1:] if "=" in each)
    for name, grammar in PARADIGMS.items():
        start = time.process_time()
        table = small_table(grammar) if "--small-tables" in sys.argv else None
        is_found, learned, intended = outcome(grammar, table, settings)
        print(
            f"{name}: {learned['words']} words, {'found' if is_found else 'MISSED'}, "
            f"{learned['total_bits']:.0f} bits against the intended {intended['total_bits']:.0f}, "
            f"{time.process_time() - start:.1f} CPU s"
        )
        print(*learned["rules"] if is_found else learned["grammar"].splitlines(), sep="\n")


if __name__ == "__main__":
    main()
