title: Common and rare names, apart or mixed
description: >-
  Kachergis, Yu & Shiffrin (2017), A bootstrapping model of frequency and context effects in word
  learning. Of 18 pairs, six each come 3, 6 and 9 times, three on a trial. They come only with others
  of their own frequency, or with any.
departures:
  - The words, objects and trials are generated, and each participant has a random order of them.
  - Only two of the paper's conditions are here, and each participant has one.
  - A test offers nine objects, in place of all 18.
seed: 2017
factors:
  company: [apart, mixed]
participants_per_cell: 26

tables:
  words:
    rows:
      - entry: [bo.sa-1-3, ga.zo-2-3, ma.vu-3-3, ko.li-4-3, ti.fe-5-3, du.pi-6-3, re.vo-7-6,
        ne.ki-8-6, lu.ba-9-6, so.mi-10-6, fa.nu-11-6, pe.gu-12-6, zi.ga-13-9, vu.ke-14-9,
        mo.ru-15-9, ka.fi-16-9, ni.su-17-9, te.la-18-9]
    columns: {form: "{entry:1}", picture: "shape-{entry:2}-black", times: "{entry:3}"}
  scenes:
    rows:
      - entry:  # The three words, and the objects from the left. Word n names object n.
          by: company
          apart: [ti.fe-du.pi-ma.vu-3-6-5, ko.li-ma.vu-ga.zo-2-3-4, bo.sa-du.pi-ko.li-6-1-4,
            du.pi-bo.sa-ga.zo-6-1-2, bo.sa-ko.li-ti.fe-5-1-4, ti.fe-ga.zo-ma.vu-3-5-2,
            ne.ki-lu.ba-so.mi-9-10-8, pe.gu-ne.ki-re.vo-7-12-8, fa.nu-re.vo-lu.ba-9-7-11,
            so.mi-pe.gu-fa.nu-10-12-11, fa.nu-ne.ki-re.vo-8-11-7, lu.ba-ne.ki-fa.nu-9-8-11,
            re.vo-pe.gu-so.mi-10-12-7, ne.ki-so.mi-pe.gu-12-8-10, fa.nu-pe.gu-so.mi-10-11-12,
            lu.ba-pe.gu-re.vo-9-7-12, ne.ki-re.vo-lu.ba-7-9-8, fa.nu-lu.ba-so.mi-9-10-11,
            mo.ru-zi.ga-ni.su-15-13-17, vu.ke-ka.fi-te.la-18-16-14, vu.ke-zi.ga-ni.su-14-17-13,
            ka.fi-zi.ga-ni.su-13-16-17, mo.ru-ka.fi-te.la-15-18-16, zi.ga-vu.ke-ka.fi-16-14-13,
            te.la-ni.su-mo.ru-17-18-15, mo.ru-zi.ga-te.la-15-13-18, te.la-ni.su-vu.ke-18-17-14,
            ka.fi-vu.ke-mo.ru-16-15-14, te.la-zi.ga-vu.ke-14-13-18, ka.fi-te.la-mo.ru-16-18-15,
            ni.su-vu.ke-zi.ga-14-17-13, mo.ru-ka.fi-ni.su-17-15-16, vu.ke-ka.fi-te.la-18-14-16,
            mo.ru-zi.ga-ni.su-17-15-13, ni.su-vu.ke-te.la-17-14-18, mo.ru-zi.ga-ka.fi-16-13-15]
          mixed: [so.mi-zi.ga-ka.fi-10-13-16, pe.gu-ni.su-re.vo-12-7-17, vu.ke-te.la-re.vo-7-18-14,
            lu.ba-bo.sa-so.mi-10-1-9, du.pi-ma.vu-ga.zo-6-3-2, bo.sa-ni.su-vu.ke-17-14-1,
            ne.ki-mo.ru-ka.fi-8-15-16, mo.ru-te.la-ni.su-15-18-17, mo.ru-te.la-ga.zo-15-2-18,
            vu.ke-ni.su-ne.ki-14-8-17, mo.ru-zi.ga-ka.fi-15-16-13, mo.ru-lu.ba-so.mi-15-10-9,
            zi.ga-vu.ke-ti.fe-14-5-13, vu.ke-ma.vu-mo.ru-14-3-15, fa.nu-te.la-mo.ru-18-15-11,
            so.mi-du.pi-ga.zo-2-6-10, mo.ru-so.mi-ni.su-15-17-10, mo.ru-ka.fi-ni.su-17-16-15,
            re.vo-ko.li-pe.gu-12-7-4, zi.ga-ti.fe-te.la-18-13-5, zi.ga-fa.nu-ne.ki-8-11-13,
            vu.ke-zi.ga-fa.nu-13-11-14, vu.ke-re.vo-lu.ba-7-9-14, ko.li-ka.fi-lu.ba-16-9-4,
            te.la-ti.fe-pe.gu-18-12-5, ne.ki-zi.ga-te.la-18-13-8, du.pi-zi.ga-vu.ke-14-13-6,
            ko.li-ne.ki-pe.gu-4-8-12, te.la-pe.gu-ni.su-18-17-12, ne.ki-ma.vu-lu.ba-8-3-9,
            ni.su-ka.fi-so.mi-10-17-16, zi.ga-te.la-ka.fi-16-18-13, re.vo-ka.fi-pe.gu-16-7-12,
            lu.ba-fa.nu-ni.su-17-9-11, vu.ke-fa.nu-bo.sa-1-11-14, re.vo-fa.nu-ka.fi-16-11-7]
    columns:
      first: "{entry:1}"
      second: "{entry:2}"
      third: "{entry:3}"
      left: "shape-{entry:4}-black"
      middle: "shape-{entry:5}-black"
      right: "shape-{entry:6}-black"

phases:
  - {name: consent, task: consent, text: consent.md}
  - {name: sound, task: sound-check}
  - name: training
    task: listen
    items: scenes
    play: [first, second, third]
    show: [left, middle, right]
  - name: test
    task: choice
    prompt: Which object has this name?
    items: {from: words, foils: {count: 8, of: picture}}
