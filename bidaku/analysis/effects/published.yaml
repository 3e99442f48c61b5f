# What people did in each experiment. `people` is their published proportion of right answers, and is
# given only where the figure has a source. Other effects are scored by their direction.

- name: saffran1996-infants
  paper: Saffran, Aslin & Newport 1996
  topic: Finding words
  source: >-
    Science 274, 1926, Table 1, as coded in MetaLab (github.com/langcog/metalab2, statSeg.csv).
  conditions:
    non-words: {where: {foils: non-words}}
    part-words: {where: {foils: part-words}}
  effects:
    - name: infants-non-words
      finding: Words are told from non-words in 2 minutes
      reported: Infants listened for 7.97 s to words and 8.85 s to non-words (n = 24).
      above_chance: non-words
    - name: infants-part-words
      finding: Words are told from part-words in 2 minutes
      reported: Infants listened for 6.77 s to words and 7.60 s to part-words (n = 24).
      above_chance: part-words

- name: saffran1996-adults
  paper: Saffran, Newport & Aslin 1996
  topic: Finding words
  source: >-
    Journal of Memory and Language 35, 606, pages 613 and 614, as quoted in
    github.com/jonwillits/bcogapp (references.ts). It labels 22.3 of 36 as 65%; we take 62%.
  conditions:
    non-words: {where: {overlap: none}, people: 0.756}
    part-words: {where: {overlap: part}, people: 0.619}
    high: {where: {overlap: none, transitions: high}}
    low: {where: {overlap: none, transitions: low}}
  effects:
    - name: part-words-are-harder
      finding: Part-words are harder foils than non-words
      reported: Of 36, adults got 27.2 against non-words and 22.3 against part-words (n = 12 each).
      better: [non-words, part-words]
    - name: high-transitions
      finding: Words with higher TPs are learned better
      reported: The three words with the highest TPs scored 79%, and the other three 72%.
      better: [high, low]

- name: aslin1998
  paper: Aslin, Saffran & Newport 1998
  topic: Finding words
  is_recalled: yes
  source: Psychological Science 9, 321, as coded in MetaLab (github.com/langcog/metalab2, statSeg.csv).
  conditions:
    matched: {}
  effects:
    - name: frequency-matched
      finding: Words beat equally frequent part-words
      reported: Infants listened for 6.78 s to words and 7.36 s to part-words (n = 30).
      above_chance: matched

- name: perruchet2008
  paper: Perruchet & Desaulty 2008
  topic: Finding words
  source: The abstract, doi:10.3758/MC.36.7.1299.
  conditions:
    forward: {where: {cue: forward}}
    backward: {where: {cue: backward}}
  effects:
    - name: forward-transitions
      finding: Forward TPs alone are enough
      reported: Adults learned the words when forward TPs were the only cue.
      above_chance: forward
    - name: backward-transitions
      finding: Backward TPs alone are enough
      reported: Adults learned the words as well when backward TPs were the only cue.
      above_chance: backward

- name: giroux2009
  paper: Giroux & Rey 2009
  topic: Chunks
  is_recalled: yes
  source: The abstract, doi:10.1111/j.1551-6709.2009.01012.x.
  conditions:
    words at 2 minutes: {where: {minutes: 2, kind: word}}
    parts at 2 minutes: {where: {minutes: 2, kind: part}}
    words at 10 minutes: {where: {minutes: 10, kind: word}}
    parts at 10 minutes: {where: {minutes: 10, kind: part}}
  effects:
    - name: sub-units-at-first
      finding: At 2 minutes, parts of words do as well as words
      reported: After 2 minutes, words did no better than pairs from inside longer words.
      equal: [words at 2 minutes, parts at 2 minutes]
      if_above_chance: words at 2 minutes
    - name: sub-units-fade
      finding: At 10 minutes, words beat parts of words
      reported: After 10 minutes, words did better than pairs from inside longer words.
      better: [words at 10 minutes, parts at 10 minutes]

- name: endress2009
  paper: Endress & Mehler 2009
  topic: Chunks
  source: >-
    Journal of Memory and Language 60, 351, and Perruchet & Poulin-Charronnat (2012), both as
    summarised by Endress & Johnson (2021; github.com/aendress/tp_model).
  conditions:
    words over part-words: {where: {contrast: word-part}}
    phantoms over part-words: {where: {contrast: phantom-part}}
    words over phantoms: {where: {contrast: word-phantom}}
  effects:
    - name: phantoms-beat-part-words
      finding: Unheard phantoms beat heard part-words
      reported: Adults preferred phantoms to part-words.
      above_chance: phantoms over part-words
    - name: phantoms-tie
      finding: Words and phantoms are not told apart
      reported: Adults had no preference between words and phantoms.
      at_chance: words over phantoms
      if_above_chance: words over part-words
      contested: Perruchet & Poulin-Charronnat (2012) found that they can be told apart.
    - name: phantoms-lose
      finding: Words beat phantoms
      paper: Perruchet & Poulin-Charronnat 2012
      reported: Words and phantoms could be told apart.
      above_chance: words over phantoms
      contested: Endress & Mehler (2009) found no preference.

- name: frank2010-length
  study: frank2010
  paper: Frank et al. 2010, Exp. 1
  topic: Load and exposure
  is_recalled: yes
  source: &frank >-
    Cognition 117, 107. The means are computed, with no exclusions, from the authors' corrected data
    (github.com/langcog/word_seg, updated_data).
  conditions:
    1 word: {where: {condition: length1}, people: 0.872}
    2 words: {where: {condition: length2}, people: 0.798}
    3 words: {where: {condition: length3}, people: 0.808}
    4 words: {where: {condition: length4}, people: 0.789}
    6 words: {where: {condition: length6}, people: 0.750}
    8 words: {where: {condition: length8}, people: 0.769}
    12 words: {where: {condition: length12}, people: 0.686}
    24 words: {where: {condition: length24}, people: 0.604}
  effects:
    - name: sentence-length
      finding: Longer sentences are harder
      reported: Accuracy fell from 87% with one word in a sentence to 60% with 24 (n = 101).
      follows_people: yes

- name: frank2010-exposure
  study: frank2010
  paper: Frank et al. 2010, Exp. 2
  topic: Load and exposure
  is_recalled: yes
  source: *frank
  conditions:
    48 tokens: {where: {condition: tokens48}, people: 0.567}
    100 tokens: {where: {condition: tokens100}, people: 0.639}
    300 tokens: {where: {condition: tokens300}, people: 0.708}
    600 tokens: {where: {condition: tokens600}, people: 0.706}
    900 tokens: {where: {condition: tokens900}, people: 0.759}
    1200 tokens: {where: {condition: tokens1200}, people: 0.803}
  effects:
    - name: exposure
      finding: More exposure helps
      reported: Accuracy rose from 57% after 48 words to 80% after 1,200 (n = 73).
      follows_people: yes

- name: frank2010-vocabulary
  study: frank2010
  paper: Frank et al. 2010, Exp. 3
  topic: Load and exposure
  is_recalled: yes
  source: *frank
  conditions:
    3 types: {where: {condition: types3}, people: 0.869}
    4 types: {where: {condition: types4}, people: 0.821}
    5 types: {where: {condition: types5}, people: 0.754}
    6 types: {where: {condition: types6}, people: 0.731}
    9 types: {where: {condition: types9}, people: 0.650}
  effects:
    - name: vocabulary
      finding: A larger vocabulary is harder
      reported: Accuracy fell from 87% with three words to 65% with nine (n = 69).
      follows_people: yes

- name: kurumada2013
  paper: Kurumada, Meylan & Frank 2013
  topic: Load and exposure
  is_recalled: yes
  source: The abstract, doi:10.1016/j.cognition.2013.02.002.
  conditions:
    common: {where: {word_number: [1, 2, 3, 4]}}
    rare: {where: {word_number: [9, 10, 11, 12]}}
  effects:
    - name: word-frequency
      finding: Common words are recognised better
      reported: A word's frequency was the best predictor of its recognition.
      better: [common, rare]

- name: gomez2002
  paper: Gómez 2002
  topic: Distance and rules
  is_recalled: yes
  source: >-
    Psychological Science 13, 431, as quoted in github.com/mcfrank/rules (gomez2002.m). Accuracy is
    the mean of the trained sentences accepted and the others rejected.
  conditions:
    2 middles: {where: {middles: 2}, yes_no: trained, people: 0.60}
    6 middles: {where: {middles: 6}, yes_no: trained, people: 0.665}
    12 middles: {where: {middles: 12}, yes_no: trained, people: 0.65}
    24 middles: {where: {middles: 24}, yes_no: trained, people: 0.90}
  effects:
    - name: distant-words
      finding: A word predicts the next but one
      reported: With 24 middle words, adults accepted 100% of trained sentences and 20% of others.
      above_chance: 24 middles
    - name: variability
      finding: More middle words make that easier
      reported: Accuracy was 60% to 67% with 2 to 12 middle words, and 90% with 24.
      follows_people: yes
      if_above_chance: 24 middles

- name: pena2002
  paper: Peña et al. 2002
  topic: Distance and rules
  is_recalled: yes
  source: The abstract, doi:10.1126/science.1072901.
  conditions:
    words: {where: {speech: continuous, kind: word}}
    rule-words: {where: {speech: continuous, kind: rule-word}}
    rule-words with gaps: {where: {speech: gaps, kind: rule-word}}
  effects:
    - name: distant-syllables
      finding: Distant syllables mark words in a stream
      reported: Adults found the words in a continuous stream.
      above_chance: words
      contested: Newport & Aslin (2004) found no learning of distant syllables.
    - name: rules-need-gaps
      finding: Frames generalise only with gaps
      reported: Adults generalised to rule-words only if there were subliminal gaps between words.
      better: [rule-words with gaps, rule-words]
      if_above_chance: rule-words with gaps

- name: newport2004
  paper: Newport & Aslin 2004
  topic: Distance and rules
  is_recalled: yes
  source: &newport >-
    Cognitive Psychology 48, 127, as summarised in the abstract of Gebhart, Newport & Aslin (2009),
    doi:10.3758/PBR.16.3.486.
  conditions:
    syllables: {}
  effects:
    - name: no-distant-syllables
      finding: Distant syllables do not mark words
      reported: Adults learned patterns among adjacent syllables, but not among distant ones.
      at_chance: syllables
      if_reproduced: infants-part-words
      contested: Peña et al. (2002) found that they do.

- name: marcus1999
  paper: Marcus et al. 1999
  topic: Distance and rules
  is_recalled: yes
  source: Science 283, 77, as coded in MetaLab (github.com/langcog/metalab2, ruleLearning.csv).
  conditions:
    ABA and ABB: {where: {contrast: [aba-abb, abb-aba]}}
    AAB and ABB: {where: {contrast: [aab-abb, abb-aab]}}
  effects:
    - name: aba-abb
      finding: ABA is told from ABB in new syllables
      reported: Infants listened for 6.3 s to the trained pattern and 9.0 s to the other (n = 16).
      above_chance: ABA and ABB
    - name: aab-abb
      finding: AAB is told from ABB in new syllables
      reported: Infants listened for 6.4 s to the trained pattern and 8.5 s to the other (n = 16).
      above_chance: AAB and ABB

- name: reber1967
  study: finite-state-grammar
  paper: Reber 1967
  topic: Distance and rules
  is_recalled: yes
  source: >-
    Journal of Verbal Learning and Verbal Behavior 6, 855, as reviewed by Schiff & Katan (2014),
    doi:10.3389/fpsyg.2014.01084.
  conditions:
    new strings: {yes_no: grammatical}
  effects:
    - name: grammaticality
      finding: New grammatical strings beat violations
      reported: Adults classified new strings better than chance.
      above_chance: new strings

- name: newport2004-segments
  study: tier-stream
  paper: Newport & Aslin 2004
  topic: Sounds
  is_recalled: yes
  source: *newport
  conditions:
    consonant frames: {where: {tier: consonants}}
  effects:
    - name: distant-segments
      finding: Distant consonants mark words
      reported: Adults learned patterns among distant segments of one kind.
      above_chance: consonant frames

- name: linzen2014
  study: linzen2014-identity
  paper: Linzen & Gallagher 2014
  topic: Sounds
  source: >-
    Experiment 1. The rates are computed from the authors' data
    (github.com/TalLinzen/rapid_phonotactic_generalization).
  conditions:
    trained pairs after 1: {where: {exposures: 1}, yes_no: attested}
    trained pairs after 16: {where: {exposures: 16}, yes_no: attested}
    identical new pairs after 16: {where: {exposures: 16, attested: no}, yes_no: identical}
  effects:
    - name: trained-pairs
      finding: Trained consonant pairs gain with exposure
      reported: >-
        Adults accepted 67% of words with trained pairs and 68% of others after one exposure, but
        90% and 73% after 16 (n = 70 each).
      better: [trained pairs after 16, trained pairs after 1]
    - name: identity
      finding: Identity generalises to new consonants
      reported: After 16 exposures, adults accepted 79% of new identical pairs and 67% of other new pairs.
      above_chance: identical new pairs after 16

- name: yu2007
  paper: Yu & Smith 2007
  topic: Meanings
  needs: meanings
  source: >-
    Psychological Science 18, 414, page 416, as quoted in github.com/jonwillits/bcogapp
    (references.ts). The proportions are those of the whole numbers that it gives.
  conditions:
    2 objects: {where: {objects: 2}, people: 0.89}
    3 objects: {where: {objects: 3}, people: 0.72}
    4 objects: {where: {objects: 4}, people: 0.56}
  effects:
    - name: across-situations
      finding: Names are learned across ambiguous trials
      reported: With four pairs on each trial, adults learned almost 10 of 18.
      above_chance: 4 objects
    - name: ambiguity
      finding: More objects on a trial are harder
      reported: Adults learned over 16, over 13 and almost 10 of 18 with two, three and four pairs.
      follows_people: yes

- name: smith2008
  paper: Smith & Yu 2008
  topic: Meanings
  needs: meanings
  is_recalled: yes
  source: The abstract, doi:10.1016/j.cognition.2007.06.010.
  conditions:
    all: {}
  effects:
    - name: infants-across-situations
      finding: Six names are learned two at a time
      reported: Infants of 12 and 14 months learned names across many ambiguous scenes.
      above_chance: all

- name: suanda2014
  paper: Suanda, Mugwanya & Namy 2014
  topic: Meanings
  needs: scenes
  is_recalled: yes
  source: >-
    doi:10.1016/j.jecp.2014.06.003, as quoted in github.com/kachergis/XSLmodels
    (XSL-dataset-fields.csv).
  conditions:
    high: {where: {diversity: high}, people: 0.48}
    medium: {where: {diversity: medium}, people: 0.39}
    low: {where: {diversity: low}, people: 0.34}
  effects:
    - name: contextual-diversity
      finding: More varied contexts help
      reported: Children of 5 to 7 scored 48%, 39% and 34% with high, medium and low diversity (n = 84).
      follows_people: yes

- name: benitez2020
  paper: Benitez, Zettersten & Wojcik 2020
  topic: Meanings
  needs: scenes
  source: >-
    doi:10.1016/j.jecp.2020.104961. The means are computed from the authors' data
    (github.com/mzettersten/crossSitRep, MIT licence).
  conditions:
    massed: {where: {spacing: massed}, people: 0.858}
    interleaved: {where: {spacing: interleaved}, people: 0.679}
  effects:
    - name: massing
      finding: Massed naming beats interleaved
      reported: Adults scored 86% with massed naming and 68% with interleaved (n = 30 each).
      better: [massed, interleaved]

- name: kachergis2012
  paper: Kachergis, Yu & Shiffrin 2012
  topic: Meanings
  needs: scenes
  source: >-
    doi:10.3758/s13423-011-0194-6. The means are computed from the authors' data
    (github.com/kachergis/XSLmodels, conditions filt0E_3L and filt3E_3L).
  conditions:
    known neighbour: {where: {early: 3, stage: late}}
    new neighbour: {where: {early: 0, stage: late}}
  effects:
    - name: exclusion
      finding: A known name helps the new one beside it
      reported: Adults scored 76% on late words beside known ones (n = 30), and 39% otherwise (n = 31).
      better: [known neighbour, new neighbour]

- name: kachergis2017
  paper: Kachergis, Yu & Shiffrin 2017
  topic: Meanings
  needs: scenes
  source: >-
    doi:10.1111/cogs.12353. The means are computed from the authors' data
    (github.com/kachergis/XSLmodels, conditions freq369-3x3loCD and freq369-3x3hiCD).
  conditions:
    common apart: {where: {company: apart, times: 9}}
    rare apart: {where: {company: apart, times: 3}}
    rare mixed: {where: {company: mixed, times: 3}}
  effects:
    - name: common-names
      finding: Common names are learned better
      reported: With frequencies kept apart, adults scored 42% after 9 trials and 26% after 3 (n = 102).
      better: [common apart, rare apart]
    - name: rare-names-gain
      finding: Rare names gain from common company
      reported: On rare words they scored 47% among all the others (n = 26), and 26% among rare ones.
      better: [rare mixed, rare apart]

- name: koehne2013
  paper: Koehne, Trueswell & Gleitman 2013
  topic: Meanings
  needs: scenes
  is_recalled: yes
  source: >-
    escholarship.org/uc/item/5gp8j5qs, as quoted in github.com/kachergis/XSLmodels
    (XSL-dataset-fields.csv).
  conditions:
    early: {where: {timing: early}}
    late: {where: {timing: late}}
  effects:
    - name: early-second-meaning
      finding: A second meaning sticks if it comes early
      reported: Adults picked it 32% of the time if it came first, and 18% if it came last (n = 64).
      better: [early, late]

- name: hudson-kam2009
  paper: Hudson Kam & Newport 2009
  topic: Meanings
  needs: production
  is_recalled: yes
  source: The abstract, PMC2703698.
  conditions:
    8 rare forms: {where: {rare: 8}}
    2 rare forms: {where: {rare: 2}}
  effects:
    - name: scatter
      finding: Scattered variation is regularised
      reported: Adults reproduced mildly scattered variation, and regularised heavier scatter.
      better: [8 rare forms, 2 rare forms]
