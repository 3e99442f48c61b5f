"""The description length, worked out the slow and obvious way. It shares no logic with ours.

A segment is one character, and a grammar is read from its rules' text. Every underlying form up to
a length is listed, and every outcome of every rule is followed with regular expressions.
"""

import re
from math import inf, log2

from bidaku.models.morphophonology.grammar import END, START


def plain_bits(grammar, words, features, settings, longest=inf):
    """Data, lexicon, rules and total."""
    costs = plain_costs(grammar, features, settings, longest)
    data = sum(costs.get("".join(word), inf) for word in words)
    lexicon = _lexicon_bits(grammar.lexicon, features, settings)
    rules = _rule_bits(grammar.rules, features, settings)
    weights = settings.data_weight, settings.lexicon_weight, settings.rule_weight
    return data, lexicon, rules, weights[0] * data + weights[1] * lexicon + weights[2] * rules


def plain_costs(grammar, features, settings, longest=inf):
    """Each word that the grammar makes from at most `longest` morphemes, at its cheapest."""
    forms = _cheapest(_walks(grammar.lexicon, START, "+" * settings.morpheme_boundary, longest))
    for rule in grammar.rules:
        parts = _parts(rule.text)
        forms = _cheapest(
            (output, bits + more)
            for form, bits in forms.items()
            for output, more in _outputs(form, parts, features, "(optional)" in rule.text)
        )
    return _cheapest((form.replace("+", ""), bits) for form, bits in forms.items())


def _cheapest(pairs):
    return dict(sorted(pairs, key=lambda pair: -pair[1]))


def _walks(lexicon, state, joint, longest):
    exits = [to for origin, to in lexicon.transitions if origin == state]
    for to in exits:
        if to == END:
            yield "", log2(len(exits))
        elif longest:
            morphemes = lexicon.states[to]
            for rest, bits in _walks(lexicon, to, joint, longest - 1):
                for morpheme in morphemes:
                    yield "".join(morpheme) + joint + rest, bits + log2(len(exits) * len(morphemes))


def _parts(text):
    """The items of A, B, L and R."""
    parts = re.split(r"->|/|_", text.removesuffix("(optional)"))
    return [re.findall(r"\[.*?\]\*?|[#+]", part) for part in parts]


def _values(item):
    return {value[1:]: value[0] for value in item.strip("[]*").split()}


def _members(item, features):
    if item in "#+":
        return [item]
    return [s for s, row in features.rows.items() if _values(item).items() <= row.items()]


def _outputs(form, parts, features, is_optional):
    source, target, left, right = parts
    if not all(_members(item, features) for part in parts for item in part):
        return [(form, 0)]
    if not source:
        results = {"": _members(target[0], features)}
    elif not target:
        results = {old: [""] for old in _members(source[0], features)}
    else:
        results = {}
        for old in _members(source[0], features):
            row = features.rows[old] | _values(target[0])
            news = [new for new in features.rows if features.rows[new] == row]
            if not news:
                return [(form, 0)]
            if news != [old]:
                results[old] = news
    before, after = (
        "".join(f"[{''.join(_members(i, features))}]{'*' * i.endswith('*')}" for i in side)
        for side in (left, right)
    )

    def ways(written, old, unread):
        if old in results and re.search(before + "$", written) and re.match(after, unread):
            outcomes = results[old] + [old] * is_optional
            return [(written + new, log2(len(outcomes))) for new in outcomes]
        return [(written + old, 0)]

    outputs, form = [("#", 0)], form + "#"
    for at, symbol in enumerate(form):
        for old, unread in (("", form[at:]), (symbol, form[at + 1 :])):
            outputs = [(w, bits + b) for out, bits in outputs for w, b in ways(out, old, unread)]
    return [(output[1:-1], bits) for output, bits in outputs]


def _lexicon_bits(lexicon, features, settings):
    morphemes = ["".join(morpheme) or "ε" for state in lexicon.states for morpheme in state]
    states, text = len(lexicon.states) + 2, "".join(morphemes)
    distinct = len(set(text)) if settings.restricted_alphabet else len(features.rows)
    a, b = log2(states + 1), log2(distinct + 1)
    bits = 1 + a * (1 + len(lexicon.transitions) + 2 * states)
    bits += b * (len(text) + len(morphemes) + states)
    return bits + 2 * distinct * b * settings.restricted_alphabet


def _rule_bits(rules, features, settings):
    """By writing the rules out, one character for each symbol."""

    def written(item):
        values = ",".join("sf" for _ in _values(item))
        return item if item in "#+" else values + "*" * item.endswith("*")

    text = ";".join(
        "".join("|".join(map(written, part)) + "." for part in _parts(rule.text)) for rule in rules
    )
    switches = settings.word_boundary + settings.morpheme_boundary + settings.kleene_star
    return len(text) * log2(len(features.names) + 5 + switches) + len(rules)
