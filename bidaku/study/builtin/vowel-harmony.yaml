title: Plurals in a new language
description: >-
  A suffix takes the backness of its stem's vowels: -mi after front ones and -mu after back ones.
  After hearing stems with their plurals, people choose the plural of stems that they have not heard.
seed: 2009
participants_per_cell: 32

items:
  shape: CV.CV
  sounds: {C: [p, t, k, b, d, g, n], V: [i, e, u, o]}
  constraints:
    - {agree: back, among: V}
    - {differ: sound, among: C}
  count: 20
  per: back
  variants: 4
  columns:
    stem: "{form}"
    form:
      template: "{stem}.mu"
      rules: "V -> [-back -round] / [+syllabic -back] [-syllabic]* _"
    foil:
      template: "{stem}.mu"
      rules: "V -> [-back -round] / [+syllabic +back] [-syllabic]* _ #"

voice: {stress: initial, consonant_ms: 120}

phases:
  - {name: consent, task: consent, text: consent.md}
  - {name: sound, task: sound-check}
  - name: instructions
    task: page
    text: You will hear words of a made-up language, each followed by its **plural**.
  - name: training
    task: listen
    play: [stem, form]
    items: {per: back, count: 12}
    order: {repeats: 3, apart: {stem: 3}}
  - name: test-instructions
    task: page
    text: Now you will hear a new word, then two possible plurals. Pick the one that sounds right.
  - name: test
    task: choice
    prompt: Which is the right plural?
    play: stem
    replay: 1
    items: {per: back, count: 8, unheard: stem}
  - {name: background, task: form, questions: language-background}
debrief: debrief-learning.md

analyses: [{name: accuracy, phase: test, formula: correct ~ 1 + (1 | participant)}]
learners: {ngram: {tier: vowels}, mgl: {tier: vowels}, maxent: {tier: vowels}, stage: {tier: vowels}}
