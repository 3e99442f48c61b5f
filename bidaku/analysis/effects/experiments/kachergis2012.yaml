title: New names beside known ones
description: >-
  Kachergis, Yu & Shiffrin (2012), An associative model of adaptive inference for learning
  word-referent mappings. Each of six late pairs comes three times, always beside the same early
  pair. The early pairs have come three times among themselves before that, or never.
departures:
  - The words, objects and orders are generated. Only two of the paper's conditions are here.
  - A test offers nine objects, in place of all 12.
seed: 2012
factors:
  early: [0, 3]
participants_per_cell: 30

tables:
  words:
    rows:
      - entry: [bo.sa-1-early, ga.zo-2-early, ma.vu-3-early, ko.li-4-early, ti.fe-5-early,
        du.pi-6-early, re.vo-7-late, ne.ki-8-late, lu.ba-9-late, so.mi-10-late, fa.nu-11-late,
        pe.gu-12-late]
    columns: {form: "{entry:1}", picture: "shape-{entry:2}-black", stage: "{entry:3}"}
  scenes:
    rows:
      - entry:  # The two words, and the left and right objects. Word n names object n.
          by: early
          0: [ne.ki-ga.zo-8-2, ti.fe-fa.nu-5-11, re.vo-bo.sa-1-7, du.pi-pe.gu-12-6,
            so.mi-ko.li-10-4, lu.ba-ma.vu-3-9, ko.li-so.mi-4-10, pe.gu-du.pi-6-12, fa.nu-ti.fe-11-5,
            bo.sa-re.vo-7-1, lu.ba-ma.vu-9-3, ga.zo-ne.ki-8-2, re.vo-bo.sa-1-7, so.mi-ko.li-10-4,
            ti.fe-fa.nu-5-11, lu.ba-ma.vu-3-9, pe.gu-du.pi-6-12, ga.zo-ne.ki-2-8]
          3: [ga.zo-bo.sa-1-2, ko.li-ma.vu-3-4, du.pi-ti.fe-6-5, bo.sa-ma.vu-1-3, ga.zo-ti.fe-2-5,
            du.pi-ko.li-4-6, ti.fe-bo.sa-5-1, du.pi-ma.vu-6-3, ko.li-ga.zo-2-4, ne.ki-ga.zo-8-2,
            ti.fe-fa.nu-5-11, re.vo-bo.sa-1-7, du.pi-pe.gu-12-6, so.mi-ko.li-10-4, lu.ba-ma.vu-3-9,
            ko.li-so.mi-4-10, pe.gu-du.pi-6-12, fa.nu-ti.fe-11-5, bo.sa-re.vo-7-1, lu.ba-ma.vu-9-3,
            ga.zo-ne.ki-8-2, re.vo-bo.sa-1-7, so.mi-ko.li-10-4, ti.fe-fa.nu-5-11, lu.ba-ma.vu-3-9,
            pe.gu-du.pi-6-12, ga.zo-ne.ki-2-8]
    columns:
      first: "{entry:1}"
      second: "{entry:2}"
      left: "shape-{entry:3}-black"
      right: "shape-{entry:4}-black"

phases:
  - {name: consent, task: consent, text: consent.md}
  - {name: sound, task: sound-check}
  - name: training
    task: listen
    items: scenes
    play: [first, second]
    show: [left, right]
    order: {shuffle: no}
  - name: test
    task: choice
    prompt: Which object has this name?
    items: {from: words, foils: {count: 8, of: picture}}
