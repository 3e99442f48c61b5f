"""A study with every kind of outcome, and scripted people who take it."""

from random import Random

from bidaku.app.building.launch import launch
from bidaku.app.participants.answers import Answer, save_answer
from tests.support.studies import join, open_trials, study_of

DESIGN = """
title: Measures
factors: {group: [a, b]}
participants_per_cell: 20
items:
  rows:
    - {form: [ba.ba, ku.ku, di.di], kind: old}
    - {form: [ba.ku, ku.di, di.ba], kind: new}
    - {form: [lo.lo, lo.ba, ku.lo], kind: odd}
tables:
  streams:
    rows:
      - {form: ba.ku.di.ba.lo.ku.ba.di, target: ba, place: first}
      - {form: ku.di.lo.di.ba.ku.lo.di, target: di, place: last}
  pairs: {rows: [{form: [ba.ba, ku.ku, di.di, lo.lo], foil1: ba.ku, foil2: ku.di}]}
phases:
  - {name: judge, task: yes-no, order: {repeats: 2}}
  - {name: rate, task: rating, scale: 5}
  - {name: slide, task: slider}
  - {name: pick, task: choice, items: pairs, options: [form, foil1, foil2]}
  - {name: catch, task: detect, items: streams, window_ms: 700}
  - name: about
    task: form
    questions:
      - {name: Hearing, ask: Any difficulty?, options: [No, Yes]}
      - {name: age, ask: How old?, between: [1, 99]}
      - {name: language, ask: Which?}
"""
DECLARED = """
exclude:
  - {reason: Hearing difficulty, question: Hearing, answers: yes}
  - {reason: A child, question: age, below: 18}
  - {reason: Another language, question: language, unless: [english]}
  - {reason: Few hits, phase: catch, measure: hit_rate, below: 0.2}
  - {reason: Slow, phase: judge, measure: rt_ms, above: 5000}
  - {reason: Never right, phase: pick, below: 0.25}
analyses:
  - name: times
    phase: judge
    formula: log(rt_ms) ~ kind * group + (1 | participant)
    trim: [{below: 200, above: 9000, sds: 2, within: [participant]}, {mads: 3, within: kind}]
    tests: [anova, drop]
    comparisons:
      - {factor: kind, levels: old, against: [new, odd], name: memory}
      - {factor: kind, levels: new, against: odd}
    adjust: holm
    simple_effects: {factor: kind, within: group}
    means: kind
    chance: 800
    bayes_factors: {memory: -0.2, group: 0.1}
  - name: skewed
    phase: judge
    where: {response: yes}
    formula: rt_ms ~ kind + (1 | participant)
    family: gamma
    tests: [anova, drop]
    means: kind
    simple_effects: {factor: kind}
    trim: {below: 200, above: 9000}
  - name: ratings
    phase: rate
    formula: rating ~ kind + group + (1 | participant)
    tests: [anova, drop]
    simple_effects: {factor: kind}
    means: kind
    chance: 3
    bayes_factors: {chance: 0.5}
  - {name: slider, phase: slide, formula: response ~ kind, tests: [anova, sequential]}
  - {name: speeds, phase: judge, formula: -1000 / rt_ms ~ kind, means: kind, chance: 400}
  - name: high
    phase: rate
    columns: {high: {yes: {rating: [4, 5]}, no: {}}}
    formula: high ~ kind + (1 | participant)
  - name: sensitivity
    phase: judge
    formula: response ~ kind + (1 | participant)
    signal: {factor: kind, levels: old, against: [new, odd]}
  - {name: accuracy, phase: pick, formula: correct ~ group, bayes_factors: {chance: 1}}
  - name: targets
    phase: catch
    rows: targets
    formula: detection_ms ~ place + target_number + (1 | participant)
  - {name: hits, phase: catch, rows: targets, formula: correct ~ place}
  - {name: alarms, phase: catch, formula: false_alarms ~ place, family: poisson}
"""
USUAL = {"Hearing": "No", "age": "18", "language": " English"}
LEFT_OUT = {
    "Hearing difficulty": {"Hearing": "Yes", "age": "9"},
    "A child": {"age": "17"},
    "Another language": {"language": "Dutch"},
    "Few hits": {"hit_rate": 0},
    "Slow": {"rt_ms": 9000},
    "Never right": {"accuracy": 0},
}


def launched_with_people(lab, counted):
    """Have so many people count, one of whom answers no question, and one meet each exclusion."""
    launched, rng = launch(lab, study_of(DESIGN + DECLARED)), Random(1)
    for traits in [*LEFT_OUT.values(), dict.fromkeys(USUAL, ""), *[{}] * (counted - 1)]:
        token, bias = join(lab, launched), rng.gauss(0, 1)
        while trials := open_trials(lab, token):
            answers = []
            for trial in trials:
                level = bias + 1.2 * (trial.properties.get("kind") == "old") + rng.gauss(0, 1)
                time = traits.get("rt_ms", 800) * 1.15**-level * rng.choice([0.1, 2, *[1] * 18])
                response = _response(trial, level, traits, rng)
                answers.append(Answer(trial=trial.number, response=response, rt_ms=round(time)))
            with lab.database.write() as connection:
                for answer in answers:
                    save_answer(connection, token, answer)
    return launched


def _response(trial, level, traits, rng):
    match trial.phase:
        case "judge":
            return "yes" if level > 0.5 else "no"
        case "rate":
            return min(max(round(2.6 + level), 1), 5)
        case "slide":
            return min(max(round(50 + 10 * level), 0), 100)
        case "pick":
            is_right = traits.get("accuracy", trial.phase_trial == 1 or rng.random() < 0.5)
            return (trial.options.index(trial.key) + (not is_right)) % len(trial.options) + 1
        case "catch":
            onsets = map(float, trial.key.split()[: traits.get("hit_rate")])
            return sorted(round(at + rng.uniform(200, 850 if at else 600)) for at in onsets)
    return {name: traits.get(name, usual) for name, usual in USUAL.items()}
