from random import Random

import pytest

from bidaku.errors import UserError
from bidaku.language.features import built_in_features
from bidaku.stimuli import ordering
from bidaku.stimuli.sets import sequences
from bidaku.study.checks.features import strongest_cue
from bidaku.study.checks.transitions import Transitions
from bidaku.study.materials import pools
from tests.support.reviews import concerns, designed, found

WORDS = "{rows: [{form: [pa.mi.lo, ne.tu.ga], kind: a}, {form: [si.bo.fu, lu.ve.ki], kind: b}]}"


def stream(settings="60", more="", test=None, items=WORDS):
    exposure = f"{{name: exposure, task: listen, items: {{stream: {settings}}}}}".replace(
        "}}", f"}}, {more}}}" if more else "}}"
    )
    tests = [f"{{name: test, task: choice, items: {test}}}"] if test else []
    return designed(exposure, *tests, items=items)


def listed(*forms):
    return designed("{name: training, task: listen}", items=f"{{rows: [{{form: {list(forms)}}}]}}")


def sorted_instead(blocks, *_, **__):
    return sorted((item for block in blocks for item in block), key=lambda item: item["kind"])


@pytest.mark.parametrize(
    "rule",
    ["apart: {form: 3}", "max_run: {kind: 2}", "never: [[{kind: a}, {kind: b}]]", "blocks: kind"],
)
def test_a_shuffle_that_broke_its_rule_would_block(rule, monkeypatch):
    study = designed(f"{{name: t, task: listen, order: {{repeats: 3, {rule}}}}}", items=WORDS)
    assert not concerns(study)
    monkeypatch.setattr(
        ordering,
        "shuffle_within",
        lambda blocks, *_: sorted(
            sorted_instead(blocks), key=lambda item: (item["kind"], item["form"])
        ),
    )
    assert found(study)["broken-order"].place == "design.yaml:9"


@pytest.mark.parametrize(
    ("settings", "example"),
    [("60", "recurs 1 apart"), ("{words: 60, apart: {form: 1}, max_run: {kind: 3}}", "30 times")],
)
def test_a_stream_that_broke_its_rule_would_block(settings, example, monkeypatch):
    assert "broken-order" not in concerns(stream(settings))
    monkeypatch.setattr(sequences, "shuffle_within", sorted_instead)
    assert example in found(stream(settings))["broken-order"].message


def test_a_listed_sentence_with_a_doubled_word_is_warned_of():
    assert "ku.mo" in found(listed("pa.ti ku.mo ku.mo"))["repeats"].message
    assert "repeats" not in found(listed("ku.mo pa.ti ku.mo"))


def test_transitions_are_counted_both_ways_and_never_across_utterances():
    heard = Transitions.of({"a.b c.d": 3, "a.b e": 1, "e c.d": 3})
    assert heard.within == {("a", "b"): 4, ("c", "d"): 6}
    assert heard.between == {("b", "c"): 3, ("b", "e"): 1, ("e", "c"): 3}
    assert (heard.forward["b", "c"], heard.backward["b", "c"]) == (0.75, 0.5)


def test_a_boundary_that_is_as_predictable_as_a_word_is_warned_of():
    assert "ti → ku" in found(listed("pa.ti ku.mo", "le.su ku.mo"))["hidden-boundaries"].message
    findings = found(stream())
    assert findings["transitions"].figures[0].startswith("forward 1.00 within words, 0.")
    assert not concerns(stream())


def test_a_feature_that_starts_every_word_is_warned_of():
    cued = "{rows: [{form: [pa.mi.lo, te.nu.za, ki.vo.gu, su.le.ni]}]}"
    assert "every first syllable" in found(stream(items=cued))["feature-cue"].message
    assert "feature-cue" not in found(stream(items=cued, more="pause_ms: 100"))


def lexicon(rng, onsets=None):
    syllables = rng.sample([c + v for c in "ptkbdgmnlrfvs" for v in "aeiou"], 18)
    if onsets:
        syllables.sort(key=lambda syllable: syllable[0] not in onsets)
    return tuple(".".join(syllables[start::6]) for start in range(6))


def test_false_alarms_stay_near_one_in_twenty_and_a_cue_shared_by_variants_is_found():
    rng, features = Random(1), built_in_features()
    alarms = [strongest_cue([lexicon(rng)], features).p <= 0.05 for _ in range(100)]
    assert 1 <= sum(alarms) <= 10
    verdict = strongest_cue([lexicon(rng, "mn") for _ in range(6)], features)
    assert verdict.p < 0.01
    assert (verdict.cue, verdict.exact) == ("a [+nasal] consonant marks first syllables", [])


def test_a_feature_of_middle_syllables_recurs_at_word_rate():
    words = "pa.mi.lo te.nu.sa ki.mo.fu bu.ne.vi so.ma.de le.ni.go fa.no.ru gi.da.ke"
    verdict = strongest_cue([tuple(words.split())], built_in_features())
    assert verdict.cue.endswith("nasal] consonant recurs at word rate")
    assert verdict.p < 0.05


def test_a_stream_with_no_fade_is_warned_of():
    assert concerns(stream(more="fade_s: 0")) == {"stream-edges"}
    assert "stream-edges" in concerns(listed(" ".join(["pa.ti ku.mo le.su"] * 7)))


def test_part_words_are_rarer_than_words_unless_they_are_matched():
    finding = found(stream("120", test="{foils: part-words}"))["foil-frequency"]
    assert finding.figures[0].startswith("targets 30.0 times, foils ")
    matched = "{where: {kind: b}, foils: {kind: part-words, matched: yes}}"
    assert not concerns(stream("270, weights: [2, 2, 1, 1]", test=matched))


def test_a_non_word_that_is_heard_by_chance_is_warned_of(monkeypatch):
    def study(items):
        return stream(items=items, test="{foils: {kind: non-words, count: 2}}")

    short = "{rows: [{form: [pa.ti, ku.mo, le.su]}]}"
    assert "heard-foils" not in concerns(study(short))
    make = pools.syllable_foils
    monkeypatch.setattr(
        pools,
        "syllable_foils",
        lambda foils, words, lexicon, _, **rest: make(foils, words, lexicon, (), **rest),
    )
    assert "heard-foils" in concerns(study(short))
    assert "heard-foils" not in concerns(study(WORDS))


@pytest.mark.parametrize(
    ("task", "rows"),
    [
        ("choice, key: right", "{form: pa, foil: ti, right: pa}, {form: ti, foil: pa, right: pa}"),
        ("listen, play: [stem, form]", "{stem: pa, form: [pa, pa.mu]}"),
    ],
)
def test_items_that_make_similar_trials_are_not_mistaken_for_repeats(task, rows):
    phase = f"{{name: t, task: {task}, order: {{repeats: 3, apart: {{form: 2}}}}}}"
    assert "broken-order" not in found(designed(phase, items=f"{{rows: [{rows}]}}"))


def test_blocks_of_a_draw_by_chance_are_warned_of_or_refused_with_a_remedy():
    items = "{rows: [{form: [pa.mi, ne.tu, si.bo, lu.ve]}], cross: {kind: [a, b, c, d]}}"

    def blocked(draw):
        phase = f"{{name: t, task: listen, items: {{{draw}}}, order: {{blocks: kind}}}}"
        return designed(phase, items=items)

    remedy = {("phases", 1, "items", "vary"): "kind"}
    assert found(blocked("count: 2"))["uneven-blocks"].fix.changes == remedy
    with pytest.raises(UserError, match="come too unevenly") as refusal:
        found(blocked("count: 11"))
    assert refusal.value.fix.changes == remedy
    assert "uneven-blocks" not in found(blocked("count: 12, vary: kind"))


def test_words_without_dots_are_counted_as_they_are_heard():
    rows = """{rows: [{form: tu.pi.ro, foil: ro.go.la}, {form: go.la.bu, foil: bu.bi.da},
      {form: bi.da.ku, foil: ku.tu.pi}]}"""
    dotted, plain = (found(stream(test="items", items=x)) for x in (rows, rows.replace(".", "")))
    for name in ("foil-frequency", "transitions", "features"):
        assert plain[name].figures == dotted[name].figures
    assert plain.keys() - dotted.keys() == {"undotted-words"}
