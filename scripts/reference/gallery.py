"""The gallery's pages, from the built-in studies. `scripts.draw_gallery` makes their pictures."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bidaku.language.english import counted, listed
from bidaku.study.files.source import BUILT_IN
from bidaku.study.gallery import ENTRIES, TOPICS, Entry, built_in_study
from scripts.reference.markdown import DOCS, fenced, page, table

PICTURES = DOCS / "images/gallery"
CAPTIONS = PICTURES / "captions.json"
"""For each study, what its pictures show. It is written together with them."""
_FOLDER = "../images/gallery"
_INDEX = """# The built-in studies

These {count} studies come with bidaku. Each page has the question, what a participant sees, a
simulated result and the whole study file. To hear one, press **New study** in the dashboard, and
then **Try it**.

The five whose names have an author and a year follow those papers, and list where they depart from
them. The others are examples of a paradigm, not replications.
"""
_SIMULATED = """
These are not people's answers. They come from {participants} simulated participants, played by the
[learner](../explanation/learners.md) `{learner}`, which was made to guess on {lapse:.0%} of trials.
It was not fitted to any data for this, and may well miss an effect that people show.
"""


def gallery_pages() -> dict[Path, Callable[[], str]]:
    pages = {DOCS / f"gallery/{name}.md": partial(_study, each) for name, each in ENTRIES.items()}
    return {DOCS / "gallery/index.md": _index, **pages}


def _index() -> str:
    blocks = [_INDEX.format(count=len(ENTRIES))]
    for topic in TOPICS:
        rows = (
            [
                f"[{x.paradigm}](./{x.name}.md)<br>{x.question}<br>`{x.name}`",
                f"![A sketch of its phases]({_FOLDER}/{x.name}.svg)",
            ]
            for x in topic.entries
        )
        blocks += [f"## {topic.question}", table(["study", "its phases"], rows)]
    return page(*blocks)


def _study(entry: Entry) -> str:
    study, name = built_in_study(entry.name), entry.name
    design, shown = study.shared, json.loads(CAPTIONS.read_text("utf-8"))[name]
    people = counted(sum(cell.design.participants_per_cell for cell in study.cells), "participant")
    groups = f" in {len(study.cells)} groups" * (len(study.cells) > 1)
    phases = listed([f"`{phase.name}`" for phase in design.phases])
    return page(
        f"# {entry.paradigm}",
        f"**{entry.question}**",
        design.description,
        "## What a participant sees",
        f"The phases are {phases}. This is a trial of `{shown['phase']}`.",
        f"![The participant's screen in the phase “{shown['phase']}”]({_FOLDER}/{name}-screen.png)",
        "## A simulated result",
        _SIMULATED.format(**shown),
        f"![{shown['title']}]({_FOLDER}/{name}-result.png)",
        shown["caption"],
        "## The study file",
        f"It asks for {people}{groups}. For a copy to edit, press **Start from this** in the "
        f"dashboard's gallery, or run `bidaku new mine --from {name}`.",
        fenced("yaml", (BUILT_IN / f"{name}.yaml").read_text("utf-8")),
    )
