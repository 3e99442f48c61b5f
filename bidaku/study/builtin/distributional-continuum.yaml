title: Listening to the sounds of a new language
description: >-
  Eight steps of voice onset time, from prevoiced da to unaspirated ta, after Maye, Werker & Gerken
  (2002), for adults as in Maye & Gerken (2000). One group mostly hears the middle steps, and the
  other mostly steps 2 and 7. The second group should more often call the two ends different words.
departures:
  - Adults judge pairs as the same or different. The 2002 paper measured infants' looking times.
  - Only voice onset time changes along the continuum. The papers changed formant transitions too.
  - The voice is synthesised, so each filler has one token, and the steps' times are our own.
# No model learner forms phonetic categories, so a pilot is at chance in the test.
learners: {particle-filter: {}}
seed: 2002
factors:
  distribution: [unimodal, bimodal]
participants_per_cell: 32

voice: {consonant_ms: 120, vowel_ms: 340}
items:
  rows:
    - {form: da, vot: -90, unimodal: 1, bimodal: 1}
    - {form: da, vot: -75, unimodal: 1, bimodal: 4}
    - {form: da, vot: -60, unimodal: 2, bimodal: 2}
    - {form: da, vot: -45, unimodal: 4, bimodal: 1}
    - {form: da, vot: -30, unimodal: 4, bimodal: 1}
    - {form: da, vot: -15, unimodal: 2, bimodal: 2}
    - {form: da, vot: 0, unimodal: 1, bimodal: 4}
    - {form: da, vot: 15, unimodal: 1, bimodal: 1}
    - {form: [ma, la], vot: "", unimodal: 4, bimodal: 4}
  voice: {vot_ms: "{vot}"}
tables:
  pairs:
    rows:
      - {pair: ends, first: da(vot_ms=-90), second: da(vot_ms=15), same: no}
      - {pair: ends, first: da(vot_ms=15), second: da(vot_ms=-90), same: no}
      - {pair: one-end, first: da(vot_ms=-90), second: da(vot_ms=-90), same: yes}
      - {pair: one-end, first: da(vot_ms=15), second: da(vot_ms=15), same: yes}
      - {pair: two-fillers, first: ma, second: la, same: no}
      - {pair: two-fillers, first: la, second: ma, same: no}
      - {pair: one-filler, first: ma, second: ma, same: yes}
      - {pair: one-filler, first: la, second: la, same: yes}

phases:
  - {name: consent, task: consent, text: consent.md}
  - {name: sound, task: sound-check}
  - {name: headphones, task: headphones}
  - {name: instructions, task: page, text: You will hear words of a new language. Just listen.}
  - name: exposure
    task: listen
    start: button
    pause_ms: 500
    fade_s: 0
    items: {stream: 192, weights: {by: distribution}}
  - name: test
    task: yes-no
    prompt: In that language, are these two the same word?
    items: pairs
    play: [first, second]
    key: same
    order: {repeats: 4}
  - {name: background, task: form, questions: language-background}
debrief: debrief-learning.md

analyses:
  - name: discrimination
    phase: test
    where: {pair: ends}
    formula: correct ~ distribution + (1 | participant)
checks:
  accept: {real-words: 'The papers used da, ma and la, and nobody sees them written.'}
