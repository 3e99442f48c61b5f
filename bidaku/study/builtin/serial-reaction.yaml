title: Following sentences word by word
description: >-
  People click each word of a spoken a X b sentence as they hear it, after Misyak, Christiansen &
  Tomblin (2010). Those who learn that a predicts b get faster at b, and slow down when it does not.
departures:
  - The words are new, the voice is synthetic, and there are 12 middle words and not 24.
  - Training has 144 sentences and not 432, and recovery 36 and not 72.
  - Each word is played once the one before has been picked. The prediction test is a choice.
seed: 2010
factors: {mirror: [one, two]}
participants_per_cell: 15

items:
  rows:
    - {frame: [pev-ruv, vok-zib, dof-tuf], legal: {by: mirror, one: yes, two: no}}
    - {frame: [pev-zib, vok-tuf, dof-ruv], legal: {by: mirror, one: no, two: yes}}
  cross:
    middle: [ki.fe, pu.se, fe.gu, ko.mu, lo.ga, ge.si, ta.pu, li.fa, va.mi, ni.lu, zi.ta, gu.le]
  columns: {form: "{frame:1} {middle} {frame:2}"}
tables:
  endings:
    rows:
      by: mirror
      one: [{frame: [pev-ruv-zib, vok-zib-tuf, dof-tuf-ruv]}]
      two: [{frame: [pev-zib-ruv, vok-tuf-zib, dof-ruv-tuf]}]
    cross: {middle: [ki.fe, lo.ga, va.mi, zi.ta], sentence: old}
    columns: {right: "{frame:1} {middle} {frame:2}", wrong: "{frame:1} {middle} {frame:3}"}

phases:
  - {name: consent, task: consent, text: consent.md}
  - {name: sound, task: sound-check}
  - name: instructions
    task: page
    text: Click each word of a made-up sentence as soon as you hear it, from left to right.
  - name: training
    task: word-by-word
    trial_gap_ms: 750
    steps: [{show: options, ms: 250}, {play: form, answer: yes}]
    items: {where: {legal: yes}}
    order: {repeats: 4, blocks: frame}
  - name: disruption
    task: word-by-word
    trial_gap_ms: 750
    steps: [{show: options, ms: 250}, {play: form, answer: yes}]
    items: {where: {legal: no}, per: frame, count: 4}
  - name: recovery
    task: word-by-word
    trial_gap_ms: 750
    steps: [{show: options, ms: 250}, {play: form, answer: yes}]
    items: {where: {legal: yes}}
  - {name: test-instructions, task: page, text: The sentences followed rules. Now use them.}
  - name: prediction
    task: choice
    prompt: Which sentence ends in the usual way?
    items: endings
    options: [right, wrong]
    written: yes
  - {name: background, task: form, questions: language-background}
debrief: debrief-learning.md
ipa_columns: [right, wrong]

analyses:
  - name: times  # Is the last word's lead over the first smaller when it cannot be predicted?
    phase: training, disruption, recovery
    where: {word_position: [1, 3], correct: 1}
    trim: {below: 1, sds: 3, within: participant}
    formula: log(rt_ms) ~ phase * word_position + (phase * word_position | participant)
    tests: anova
  - {name: prediction, phase: prediction, formula: correct ~ 1 + (1 | participant)}
learners: {puddle: {}}  # It remembers whole sentences, which a learner of adjacent pairs cannot.
