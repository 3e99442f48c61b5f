"""Random languages for the search: an inventory, a paradigm with gaps, and up to three rules."""

from itertools import permutations, product
from random import Random

from bidaku.language.features import Features
from bidaku.language.rules import Rule
from bidaku.models.morphophonology.grammar import END, START, Grammar, Lexicon
from bidaku.models.morphophonology.parser import is_inert
from bidaku.models.morphophonology.settings import MdlSettings
from tests.models.morphophonology.problems import Problem

PHONETIC = {
    "syll": "iyɯueøoa",
    "son": "iyɯueøoamnŋlr",
    "cont": "iyɯueøoafvszxɣlr",
    "voice": "iyɯueøoabdgvzɣmnŋlr",
    "nasal": "mnŋ",
    "lat": "l",
    "cor": "tdsznlr",
    "back": "ɯuoakgxɣŋ",
    "high": "iyɯu",
    "lab": "yuøopbfvm",
}
VOWEL_SYSTEMS = ["iua", "iuea", "ieaou", "iɯea", "iyueøo", "iyɯueøoa"]
CONSONANT_SERIES = ["bdg", "s", "sz", "fvxɣ", "mn", "ŋ", "l", "r"]
LAYOUTS = ["SA", "SA", "AS", "ASA", "SAA"]
"""The order of the stem and the affixes."""


def random_problem(seed, scale=1):
    """Most have 30 to 150 words. `scale` multiplies the number of stems."""
    rng = Random(f"language {seed}")
    rule_count, gaps = rng.choice([0, 1, 1, 2, 2, 3, 3]), rng.choice([0, 0, 0.1, 0.2, 0.3])
    layout = rng.choice(LAYOUTS)
    settings = MdlSettings(
        data_weight=rng.choice([10, 10, 25, 50]),
        rule_weight=1,
        word_boundary=rng.random() < 0.7,
        morpheme_boundary=rng.random() < 0.1,
        kleene_star=rng.random() < 0.5,
        restricted_alphabet=rng.random() < 0.3,
    )
    rules = None
    while rules is None:
        features = phonetic_inventory(rng) if rng.random() < 0.7 else arbitrary_inventory(rng)
        lexicon = random_lexicon(rng, features, layout, scale)
        paths = [path for path in all_paths(lexicon) if rng.random() >= gaps]
        boundary = ("+",) * settings.morpheme_boundary
        forms = [tuple(s for morpheme in path for s in morpheme + boundary) for path in paths]
        rules = active_rules(rng, features, settings, forms, rule_count)
    # Each form is said three times, so that an optional rule shows its variants.
    said = (surface(form, rules, rng.choice) for form in forms for _ in range(3))
    words = sorted({tuple(s for s in word if s != "+") for word in said} - {()})
    name = f"{seed}: {layout}, {gaps:.0%} gaps, {rule_count} rules"
    return Problem(name, words, features, settings, Grammar(lexicon, tuple(rules)))


def phonetic_inventory(rng):
    series = [each for each in CONSONANT_SERIES if rng.random() < 0.65]
    segments = dict.fromkeys("ptk" + "".join(series) + rng.choice(VOWEL_SYSTEMS))
    names = [name for name, having in PHONETIC.items() if set(having) & set(segments)]
    return Features({s: {name: "-+"[s in PHONETIC[name]] for name in names} for s in segments})


def arbitrary_inventory(rng):
    """Features with no phonetics, but for the one that makes syllables."""
    names = [f"f{number}" for number in range(rng.randint(4, 5))]
    rows = list(product("+-", repeat=len(names)))
    vowels = zip("aeiou", rng.sample(rows, rng.randint(3, 5)), strict=False)
    consonants = zip("bcdfghjklmnpqr", rng.sample(rows, rng.randint(8, 14)), strict=False)
    return Features(
        {
            segment: {"syll": "-+"[segment in "aeiou"], **dict(zip(names, row, strict=True))}
            for segment, row in (*vowels, *consonants)
        }
    )


def random_lexicon(rng, features, layout, scale):
    sounds = {"V": {"syll": "+"}, "C": {"syll": "-"}}
    sounds = {kind: sorted(features.matching(bundle)) for kind, bundle in sounds.items()}

    def morphemes(count, shapes):
        found = set()
        while len(found) < count:
            found.add(tuple(rng.choice(sounds[kind]) for kind in rng.choice(shapes)))
        return sorted(found)

    slots, skippable = [], set()
    for kind in layout:
        if kind == "S":
            shapes = ["CVC", "CVC", "CVCV", "CVCC", "CVCVC", "VCVC", "CCVC"]
            slots.append(morphemes(scale * rng.randint(8, 20 if len(layout) == 2 else 12), shapes))
            continue
        count = rng.randint(3, 8) if len(layout) == 2 else rng.randint(2, 4)
        absence = rng.choice(["never", "empty", "empty", "skipped"])
        affixes = morphemes(count - (absence != "never"), ["C", "V", "CV", "VC", "CVC", "VCV"])
        skippable |= {len(slots)} if absence == "skipped" else set()
        slots.append(affixes + [()] * (absence == "empty"))
    order = [START, *range(len(slots)), END]
    transitions = {
        (order[first], order[last])
        for last in range(len(order))
        for first in range(last)
        if skippable.issuperset(order[first + 1 : last])
    }
    return Lexicon(tuple(map(tuple, slots)), frozenset(transitions))


def all_paths(lexicon, state=START):
    for to in lexicon.following(state):
        if to == END:
            yield ()
        else:
            yield from ((m, *rest) for rest in all_paths(lexicon, to) for m in lexicon.states[to])


def active_rules(rng, features, settings, forms, count):
    """Each alters 5% to 60% of the forms. Three times in four, the order of the rules matters."""
    rules, must_interact = [], rng.random() < 0.75
    sample = rng.sample(forms, min(len(forms), 60))
    for _ in range(1500):
        if len(rules) == count:
            return rules
        rule = Rule.parse(random_rule(rng, features, settings), features, may_be_empty=True)
        if is_inert(rule) or not (rule.left.positions or rule.right.positions):
            continue
        trial = [*rules]
        trial.insert(rng.randint(0, len(rules)), rule)
        words = said_in_full(sample, trial)

        def altered(other, words=words):
            return sum(a != b for a, b in zip(words, said_in_full(sample, other), strict=True))

        shares = (altered([r for r in trial if r is not each]) / len(sample) for each in trial)
        if all(0.05 <= share <= 0.6 for share in shares):
            swaps = (
                list(order)
                for order in permutations(trial)
                if [each for each in order if each is not rule] == rules
            )
            if not (rules and must_interact) or any(map(altered, swaps)):
                rules = trial
    return None


def random_rule(rng, features, settings, optional=0.1):
    def bundle(sizes=(1, 1, 2)):
        row = features.rows[rng.choice(sorted(features.rows))]
        names = rng.sample(features.names, min(rng.choice(sizes), len(features.names)))
        return f"[{' '.join(row[name] + name for name in names)}]"

    def context(edge):
        """From the site outwards."""
        items = [bundle() for _ in range(rng.choice([0, 0, 0, 1, 1, 1, 1, 2]))]
        if items and settings.kleene_star and rng.random() < 0.3:
            items = [rng.choice(["[-syll]", bundle([1])]) + "*", items[0]]
        elif items and edge and rng.random() < 0.35:
            items[-1] = "#"
        if items and settings.morpheme_boundary and rng.random() < 0.5:
            items = ["+", *items[-1:]]
        return items

    kind = rng.choice(["change", "change", "change", "deletion", "deletion", "insertion"])
    source = "0" if kind == "insertion" else bundle()
    target = {"change": bundle([1, 1, 1, 2]), "deletion": "0"}.get(kind)
    while target is None:
        target = bundle([1, 2, 3, 4])
        if len(features.matching(features.bundle(target))) > rng.choice([1] * 9 + [2]):
            target = None
    left = context(settings.word_boundary and settings.initial_boundary)[::-1]
    sides = " ".join([*left, "_", *context(settings.word_boundary)])
    return f"{source} -> {target} / {sides}" + " (optional)" * (rng.random() < optional)


def surface(form, rules, choose):
    for rule in rules:
        form = tuple(symbol for result in rule.apply(form, choose) for symbol in result)
    return form


def said_in_full(forms, rules):
    """With optional rules always applied."""
    return [surface(form, rules, lambda outcomes: outcomes[0]) for form in forms]
