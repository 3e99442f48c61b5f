title: Listening to a stream of syllables
description: >-
  Words in a continuous stream are defined by their consonants, with varying vowels between, or
  the other way round, in the manner of Newport & Aslin (2004). Neighbouring syllables predict
  each other about as well between words as within them, so only the one tier marks the words.
seed: 2004
factors:
  tier: [consonants, vowels]
participants_per_cell: 24

items:
  rows:
    - frame: {by: tier, consonants: [p-g-t, d-k-b], vowels: [a-u-e, o-i-æ]}
  cross:
    by: tier
    consonants: {one: [a, o], two: [i, u], three: [æ, e]}
    vowels: {one: [p, d], two: [g, k], three: [t, b]}
  columns:
    form:
      by: tier
      consonants: "{frame:1}{one}.{frame:2}{two}.{frame:3}{three}"
      vowels: "{one}{frame:1}.{two}{frame:2}.{three}{frame:3}"

phases:
  - {name: consent, task: consent, text: consent.md}
  - {name: sound, task: sound-check}
  - name: instructions
    task: page
    text: You will hear a made-up language for ten minutes, with no pauses. Just listen.
  - name: exposure
    task: listen
    start: button
    items:
      stream:
        words: 800
        never:  # leaves each last syllable two syllables to go on to, like every other
          by: tier
          consonants: [[{three: æ}, {one: a}], [{three: e}, {one: o}]]
          vowels: [[{three: t}, {one: p}], [{three: b}, {one: d}]]
  - name: test-instructions
    task: page
    text: Now you will hear two short stretches at a time. Pick the one that is **more familiar**.
  - name: test
    task: choice
    prompt: Which one is more familiar?
    items: {foils: {kind: part-words, matched: yes}}
  - {name: background, task: form, questions: language-background}
debrief: debrief-learning.md

analyses: [{name: accuracy, phase: test, formula: correct ~ tier + (1 | participant)}]
learners:
  ngram: {tier: {by: tier}}
  mgl: {tier: {by: tier}}
  maxent: {tier: {by: tier}}
  stage: {tier: {by: tier}}
checks:
  accept:
    hidden-boundaries: By design, neighbouring syllables say nothing about where words end.
    feature-cue: Each sound keeps to one place in the word. Both conditions have the same
      syllables in the same places, so this cannot make them differ.
