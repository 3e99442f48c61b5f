# The manual as a site. Build it with `make docs`, which gathers the files under project/.
site_name: bidaku
site_description: Artificial-language experiments, from one study file to fitted learner models
use_directory_urls: false  # So that the pages also open from a folder.
extra_css: [site.css]

theme:
  font: false  # It would come from another site.
  logo: project/bidaku/static/icon.svg
  favicon: project/bidaku/static/icon.svg
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: {icon: lucide/moon, name: Switch to dark}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: {icon: lucide/sun, name: Switch to light}

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # GitHub's anchors, so that one link serves both.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/browser.md
      - tutorials/notebook.md
  - How-to guides:
      - Start:
          - how-to/installing.md
          - how-to/dashboard.md
          - how-to/building.md
          - how-to/study-file.md
          - how-to/command-line.md
      - Design a study:
          - how-to/lists.md
          - how-to/generating.md
          - how-to/groups.md
          - how-to/pages.md
          - how-to/screening.md
          - how-to/translating.md
      - Design its trials:
          - how-to/timing.md
          - how-to/mixing.md
          - how-to/grammars.md
          - how-to/recordings.md
          - how-to/pictures.md
          - how-to/speaking.md
          - how-to/chains.md
          - how-to/pairs.md
          - how-to/sittings.md
      - Run it:
          - how-to/piloting.md
          - how-to/power.md
          - how-to/running.md
          - how-to/recruiting.md
          - how-to/correcting.md
          - how-to/paying.md
          - how-to/exporting.md
          - how-to/erasing.md
          - how-to/sharing.md
      - Analyse it:
          - how-to/analysis.md
          - how-to/excluding.md
          - how-to/coding.md
          - how-to/report.md
          - how-to/chain-results.md
          - how-to/glmm.md
          - how-to/other-platforms.md
      - Fit learners to people:
          - how-to/fitting.md
          - how-to/judgments.md
          - how-to/published-means.md
          - how-to/effects.md
      - Model learning:
          - how-to/training.md
          - how-to/corpora.md
          - how-to/comparing.md
          - how-to/nonce-words.md
          - how-to/inducing.md
          - how-to/referents.md
      - Keep a server:
          - how-to/deploying.md
          - how-to/docker.md
          - how-to/proxy.md
          - how-to/backups.md
          - how-to/upgrading.md
          - how-to/troubleshooting.md
      - Extend bidaku:
          - how-to/own-learner.md
          - how-to/plug-ins.md
  - Explanations:
      - Studies:
          - explanation/trials.md
          - explanation/builder.md
          - explanation/files.md
          - explanation/speech.md
          - explanation/presentation.md
          - explanation/linked-runs.md
          - explanation/design-check.md
      - Running:
          - explanation/live-studies.md
          - explanation/taking-part.md
          - explanation/security.md
          - explanation/server.md
          - explanation/tested.md
      - Analysis:
          - explanation/analyses.md
          - explanation/mixed-models.md
          - explanation/productions.md
          - explanation/platforms.md
          - explanation/fits.md
          - explanation/classic-effects.md
      - Learners:
          - explanation/learners.md
          - explanation/segmentation.md
          - explanation/bayesian.md
          - explanation/networks.md
          - explanation/phonotactics.md
          - explanation/mdl.md
          - explanation/mdl-search.md
          - explanation/cross-situational.md
          - explanation/corpus-files.md
          - explanation/corpus-scores.md
      - The code:
          - explanation/architecture.md
          - explanation/extending.md
  - Reference:
      - reference/study-file.md
      - reference/learners.md
      - reference/commands.md
      - reference/python.md
      - glossary.md
  - Gallery:
      - gallery/index.md
      - Finding words:
          - gallery/triplet-stream.md
          - gallery/stress-cue.md
          - gallery/tier-stream.md
          - gallery/tone-language.md
          - gallery/frank2010.md
          - gallery/meylan2012-2afc.md
      - Watching learning:
          - gallery/demo.md
          - gallery/meylan2012-click.md
          - gallery/syllable-detection.md
          - gallery/chunk-recall.md
      - Sound patterns:
          - gallery/linzen2014-identity.md
          - gallery/linzen2014-control.md
          - gallery/vowel-harmony.md
          - gallery/distributional-continuum.md
      - Grammar:
          - gallery/nonadjacent.md
          - gallery/serial-reaction.md
          - gallery/finite-state-grammar.md
          - gallery/visual-triplets.md
      - Word learning:
          - gallery/cross-situational.md
          - gallery/overnight.md
          - gallery/invented-script.md
      - Language change:
          - gallery/regularization.md
          - gallery/word-order.md
          - gallery/iterated-learning.md
          - gallery/director-matcher.md
  - About:
      - limits.md
      - measurements.md
      - project/benchmarks/README.md
      - project/CHANGELOG.md
      - project/CONTRIBUTING.md
