title: New words, today and tomorrow
description: >-
  People hear new words that extend familiar ones, such as “shadowks”, after Dumay & Gaskell (2007).
  They are tested at once and again the next day. If a new word has joined the lexicon overnight,
  it competes with its base, and slows the finding of a pause in it.
departures:
  - There is one retest, after 20 to 28 hours, at any time of day. The paper trained at 8 a.m. or
    8 p.m. and retested after 12 and 24 hours, and so could tell sleep from the passing of time.
  - Each person learns 8 new words and not 24, only by listening. The voice is synthetic.
  - The words were chosen for this study. There are no fillers, and no free recall.
seed: 2007
factors: {trained: [a, b]}
participants_per_cell: 32

items:
  rows:
    - {list: a, base: [ʃæ.doʊ, wɪn.doʊ, kɑ.fi, soʊ.fə], endings: [ks-kt], competitor: {by: trained, a: yes, b: no}}
    - {list: a, base: [mɛ.doʊ, tɪ.ʃu, pʌ.pi, zi.bɹə], endings: [lt-lp], competitor: {by: trained, a: yes, b: no}}
    - {list: b, base: [pɪ.loʊ, jɛ.loʊ, mʌ.ni, tu.nə], endings: [kt-ks], competitor: {by: trained, a: no, b: yes}}
    - {list: b, base: [ɛl.boʊ, nɛ.fju, beɪ.bi, koʊ.bɹə], endings: [lp-lt], competitor: {by: trained, a: no, b: yes}}
  columns: {form: "{base}{endings:1}", foil: "{base}{endings:2}"}
tables:  # In the pause task, a space is 200 ms of silence.
  learnt: {from: items, where: {list: {by: trained}}}
  whole: {from: items, columns: {pause: no, form: "{base}.sə"}}
  broken: {from: items, columns: {pause: yes, form: "{base} sə"}}
voice: {consonant_ms: 100, vowel_ms: 150}

phases:
  - {name: consent, task: consent, text: consent.md}
  - {name: sound, task: sound-check}
  - {name: instructions, task: page, text: You will hear eight new words. Try to learn them.}
  - {name: learn, task: listen, paced: yes, items: learnt, order: {repeats: 24, apart: {form: 2}}}
  - {name: test-instructions, task: page, text: Now listen for silences. Then pick the new words.}
  - name: pauses-1
    task: yes-no
    prompt: Was there a short silence in it? Answer as fast as you can.
    key: pause
    pause_ms: 200
    steps: [{play: form, answer: yes}]
    items: {from: whole, plus: broken}
  - {name: recognition-1, task: choice, prompt: "Which one did you learn?", items: learnt}
  - {name: sound-again, task: sound-check}
  - {name: welcome-back, task: page, text: Welcome back. Here are the same two tasks as last time.}
  - name: pauses-2
    task: yes-no
    prompt: Was there a short silence in it? Answer as fast as you can.
    key: pause
    pause_ms: 200
    steps: [{play: form, answer: yes}]
    items: {from: whole, plus: broken}
  - {name: recognition-2, task: choice, prompt: "Which one did you learn?", items: learnt}
  - name: sleep
    task: form
    questions: [{name: hours_slept, ask: "How many hours did you sleep?", between: [0, 16]}]
sittings: [{from: sound-again, hours: [20, 28], text: Tomorrow's part takes about three minutes.}]
debrief: debrief-learning.md

analyses:
  - name: competition
    phase: pauses-1, pauses-2
    where: {correct: 1}
    trim: {below: 200, sds: 3, within: participant}
    formula: log(rt_ms) ~ sitting * competitor + (sitting | participant) + (1 | base)
    tests: anova
    simple_effects: {factor: competitor, within: sitting}
  - name: recognition
    phase: recognition-1, recognition-2
    formula: correct ~ sitting + (1 | participant)
learners: {ngram: {}}
