title: A two-minute taste of a new language
description: >-
  A small word-segmentation study to try bidaku on: six words, in a fixed or a free order.
seed: 1996

factors:
  order: [fixed, free]
participants_per_cell: 50

language:
  words: {lengths: [2, 2, 2, 3, 3, 3], variants: 2}
  slots: {by: order, fixed: [2, 2, 2], free: any}
  sentence_length: 3

phases:
  - {name: consent, task: consent, text: consent.md}
  - {name: sound, task: sound-check}
  - name: instructions
    task: page
    text: |
      You will hear 18 sentences in a made-up language, and see each one written as syllables.

      When a sentence ends, **click or tap between the syllables wherever you think one word
      stops and the next starts**. At first you can only guess.
  - {name: segment, task: boundaries, items: {sentences: 18}}
debrief: debrief-segmentation.md

analyses:
  - name: learning
    description: Are words found more often as they recur, and in a fixed order?
    phase: segment
    rows: tokens
    formula: correct ~ log(occurrences) + order + (1 | participant) + (1 | word)
    reference: {order: free}
