title: A second-best meaning, early or late
description: >-
  Koehne, Trueswell & Gleitman (2013), Multiple proposal memory in observational word learning. Each
  word comes six times with four objects. One is always there, one is there on the first three trials
  or on the last three, and the others come once. The test offers the second, and not the first.
departures:
  - The words, objects and trials are generated. A word's six trials follow each other.
  - The paper's two alternating orders are left out, and each participant has one order.
  - The choice among eight objects is from memory of the paper.
seed: 2013
factors:
  timing: [early, late]
participants_per_cell: 32

tables:
  words:
    rows:
      - entry: [bo.sa-9, ga.zo-10, ma.vu-11, ko.li-12, ti.fe-13, du.pi-14, re.vo-15, ne.ki-16]
    columns: {form: "{entry:1}", picture: "shape-{entry:2}-black"}
  scenes:
    rows:
      - entry:  # The word, and its objects. Word n always has object n, and half the time n + 8.
          by: timing
          early: [bo.sa-13-1-16-9, bo.sa-1-9-14-6, bo.sa-9-4-1-15, bo.sa-5-1-7-8, bo.sa-17-10-1-11,
            bo.sa-18-1-3-12, ga.zo-17-2-10-4, ga.zo-7-2-10-16, ga.zo-6-3-2-10, ga.zo-2-12-5-9,
            ga.zo-11-2-18-1, ga.zo-15-14-13-2, ma.vu-1-11-5-3, ma.vu-10-11-3-8, ma.vu-3-17-11-2,
            ma.vu-15-7-3-6, ma.vu-12-14-16-3, ma.vu-3-9-4-13, ko.li-7-12-4-13, ko.li-12-5-1-4,
            ko.li-11-4-18-12, ko.li-15-9-4-10, ko.li-2-3-4-14, ko.li-6-4-17-16, ti.fe-13-15-6-5,
            ti.fe-13-10-5-3, ti.fe-5-11-13-8, ti.fe-4-1-5-12, ti.fe-14-9-7-5, ti.fe-5-2-16-18,
            du.pi-2-14-5-6, du.pi-17-14-16-6, du.pi-6-9-7-14, du.pi-4-11-18-6, du.pi-13-6-8-12,
            du.pi-10-6-15-3, re.vo-15-7-8-3, re.vo-15-7-10-6, re.vo-15-17-7-13, re.vo-9-11-7-14,
            re.vo-7-18-5-2, re.vo-12-7-16-1, ne.ki-8-7-5-16, ne.ki-8-16-15-12, ne.ki-8-11-1-16,
            ne.ki-8-13-2-10, ne.ki-18-9-8-14, ne.ki-17-8-3-6]
          late: [bo.sa-5-1-7-8, bo.sa-17-10-1-11, bo.sa-18-1-3-12, bo.sa-13-1-16-9, bo.sa-1-9-14-6,
            bo.sa-9-4-1-15, ga.zo-2-12-5-9, ga.zo-11-2-18-1, ga.zo-15-14-13-2, ga.zo-17-2-10-4,
            ga.zo-7-2-10-16, ga.zo-6-3-2-10, ma.vu-15-7-3-6, ma.vu-12-14-16-3, ma.vu-3-9-4-13,
            ma.vu-1-11-5-3, ma.vu-10-11-3-8, ma.vu-3-17-11-2, ko.li-15-9-4-10, ko.li-2-3-4-14,
            ko.li-6-4-17-16, ko.li-7-12-4-13, ko.li-12-5-1-4, ko.li-11-4-18-12, ti.fe-4-1-5-12,
            ti.fe-14-9-7-5, ti.fe-5-2-16-18, ti.fe-13-15-6-5, ti.fe-13-10-5-3, ti.fe-5-11-13-8,
            du.pi-4-11-18-6, du.pi-13-6-8-12, du.pi-10-6-15-3, du.pi-2-14-5-6, du.pi-17-14-16-6,
            du.pi-6-9-7-14, re.vo-9-11-7-14, re.vo-7-18-5-2, re.vo-12-7-16-1, re.vo-15-7-8-3,
            re.vo-15-7-10-6, re.vo-15-17-7-13, ne.ki-8-13-2-10, ne.ki-18-9-8-14, ne.ki-17-8-3-6,
            ne.ki-8-7-5-16, ne.ki-8-16-15-12, ne.ki-8-11-1-16]
    columns:
      form: "{entry:1}"
      first: "shape-{entry:2}-black"
      second: "shape-{entry:3}-black"
      third: "shape-{entry:4}-black"
      fourth: "shape-{entry:5}-black"

phases:
  - {name: consent, task: consent, text: consent.md}
  - {name: sound, task: sound-check}
  - name: training
    task: listen
    items: scenes
    play: [form]
    show: [first, second, third, fourth]
    order: {shuffle: no}
  - name: test
    task: choice
    prompt: Which object has this name?
    items: {from: words, foils: {count: 7, of: picture}}
