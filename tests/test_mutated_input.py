"""Each of our parsers gives a result or a message, for valid text with slips in it."""

import json
import re
from contextlib import suppress
from random import Random

import pytest

from bidaku.analysis.mixed.formula import parse_formula
from bidaku.analysis.platforms import read_results
from bidaku.errors import UserError
from bidaku.language.corpus_files import parse_corpus
from bidaku.language.features import built_in_features, features_from_text
from bidaku.language.rules import Rule, derive
from bidaku.language.word_lists import parse_word_list
from bidaku.models.morphophonology.grammar_files import parse_grammar
from bidaku.notes import collecting
from bidaku.stimuli.grammar.rules import read_grammar
from bidaku.stimuli.grammar.sentences import Bounds, sentences_of
from bidaku.stimuli.scenes import pictures_in
from bidaku.stimuli.speech import Voice, check_speakable
from bidaku.tables import parse_table
from tests.analysis.platforms.test_exports import GORILLA_1, GORILLA_2, PSYCHOPY, SURVEY, as_text
from tests.analysis.platforms.test_ibex import PCIBEX
from tests.analysis.platforms.test_jspsych import LAYOUTS, ONE, TWO, as_csv

FEATURES = built_in_features()
ODD = [*" \n\t\r()[]{}|*+-^/_#=:,.;'\"\\~0²∅→ːˈ˥\0\u0301\u0361\u200b\ufeff", "->", "1e999", "null"]


def mutated(samples, rng):
    """Return one of the samples with a few pieces lost, added, replaced or repeated."""
    pieces = re.findall(r"(?s)\w+|.", rng.choice(samples))
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, others = rng.randrange(len(pieces) + 1), re.findall(r"\w+|.", rng.choice(samples))
        new = [[], [rng.choice(ODD)], [rng.choice(others)], pieces[at : at + rng.randint(1, 6)] * 2]
        pieces[at : at + rng.choice([0, 1, 1, 5])] = rng.choice(new)
    return "".join(pieces)


def rule(text, _):
    derive("ta+mu.nat kid", [Rule.parse(text, FEATURES, {"V": "aiu", "C": "td"})], FEATURES, min)


def grammar(text, _):
    rules = {name: [body] for name, _, body in (x.partition(": ") for x in text.split("\n"))}
    sentences_of(read_grammar(rules, (), None, ()), Bounds((1, 4), (), True), 2, Random(0), ())


def results(text, file):
    file.write_bytes(text.encode())
    answers = ["correct", "response", "q2"]
    read_results(file, needs=["participant"], answers=answers, groups=["participant"])


PARSERS = {
    "formula": (
        lambda text, _: parse_formula(text),
        ["y ~ a*b + scale(x) + (1 + x || s) + (1|i)", "cbind(k, m - k) ~ (a+b)^2 - 1 + (1|s/i)"],
    ),
    "rule": (rule, ["u -> [-back -round] / [+nasal] C* _", "0 -> i / C _ + C # (optional)"]),
    "grammar": (grammar, ["S: A =A -mu\nA: ka (3) | nothing (1)", "0: T 1 | V 0\n1: P 0 | S"]),
    "induced grammar": (
        lambda text, _: parse_grammar(text, "a.txt", FEATURES),
        ["stem: bad, nut\nsuffix: a, u\nword: stem + (suffix)\n[-sonorant] -> [-voice] / _ #"],
    ),
    "IPA": (
        lambda text, _: check_speakable(text, Voice(stress="final")),
        ["ˈbi.da ku.poː", "t͡ʃa˥˩.pu ˌmɪn.ˈtaɪ", "da(vot_ms=20).ko(pitch_hz=120;vowel_ms=90)"],
    ),
    "scene": (lambda text, _: pictures_in(text), ["3 * a/cup.png + shape-7-blue + table.png"]),
    "table": (
        lambda text, _: parse_table(text.encode(), "a.csv"),
        ['form,kind,n\nba,"x, y",1\nku,z,2\ndi,z,4\nTotal,,7\n', '"a" "b"\n"1" 2 3\n"2" 4 5\n'],
    ),
    "word list": (
        lambda text, _: parse_word_list(text.encode(), "a.txt", FEATURES),
        ["b a t\t3\nk i\t2\n", "word,count\nbat,3\nki,1\n", "TUBA(1)  T UW1 B AH0\nCAT  K AE1 T\n"],
    ),
    "corpus": (
        lambda text, _: parse_corpus(text.encode(), "a.txt"),
        [
            "yu want tu si\nba.ku ti.po\n",
            "h ə ;esyll l oʊ ;esyll ;eword w ɜ ;esyll ;eword\n",
            "@Begin\n@Participants:\tMOT Mother\n*MOT:\tlook here .\n%pho:\tlʊk hir\n@End\n",
        ],
    ),
    "feature chart": (
        lambda text, _: features_from_text(text, "a.csv"),
        ["\tsyl\tvoice\na\t+\t+\nt\t-\t-\nd\t-\t+\n", "segment,syl,voice\na,+,0\nt,-,-\n"],
    ),
    "jsPsych": (results, [as_csv(ONE + TWO), json.dumps(ONE), LAYOUTS["wrapped as text"]]),
    "PCIbex": (results, [re.sub(r".*,Scale,.*\n", "", PCIBEX)]),
    "Qualtrics": (results, [as_text(SURVEY), "V1,V2,Q2\nResponseID,Status,Word?\nR_1,0,2\n"]),
    "Gorilla": (results, [GORILLA_1, GORILLA_2]),
    "PsychoPy": (results, [PSYCHOPY.replace("go.keys", "go")]),
}


@pytest.mark.parametrize("name", PARSERS)
def test_text_with_slips_gives_a_result_or_a_message(name, tmp_path):
    (parse, samples), rng, file = PARSERS[name], Random(name), tmp_path / "results.txt"
    with collecting():
        for sample in samples:
            parse(sample, file)
        for _ in range(25 if parse is results else 100):
            with suppress(UserError):
                parse(mutated(samples, rng), file)
