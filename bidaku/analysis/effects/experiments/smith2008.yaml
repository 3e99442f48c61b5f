title: Six names, two at a time
description: >-
  Smith & Yu (2008), Infants rapidly learn word-referent mappings via cross-situational statistics.
  Each of six words comes ten times with its object, beside one other pair.
departures:
  - The words and objects are generated. A choice between two objects stands for looking times.
  - The number of trials is from memory of the paper.
seed: 2008
participants_per_cell: 55

language:
  words: {lengths: [2, 2, 2, 2, 2, 2]}
items: {from: language, pictures: shapes}

phases:
  - {name: consent, task: consent, text: consent.md}
  - {name: sound, task: sound-check}
  - {name: training, task: listen, together: 2, show: picture, order: {repeats: 10}}
  - name: test
    task: choice
    prompt: Which object has this name?
    items: {foils: {count: 1, of: picture}}
