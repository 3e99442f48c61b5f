"""Uploaded corpora, and the job that compares learners on them."""

import io
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from bidaku.analysis.corpora import GridSettings, Text, compare
from bidaku.analysis.corpora.grid import Grid
from bidaku.analysis.corpora.roots import parse_roots
from bidaku.app import jobs
from bidaku.app.jobs import Outcome
from bidaku.app.lab import Lab
from bidaku.app.storage.database import Record
from bidaku.app.tools.workspaces import Files, Upload
from bidaku.errors import UserError
from bidaku.language.corpus import Corpus
from bidaku.language.corpus_files import parse_corpus, parse_transcript, segmented_text
from bidaku.language.segmentation import Segmentation
from bidaku.language.tiers import find_vowels
from bidaku.study.materials.rendering import Progress

MOST_RUNS = 500
MOST_SYMBOLS = 20_000
_NAME_LENGTH = 60
_OPENING_LENGTH = 120


def receive(sent: Sequence[tuple[str, bytes]], written: Mapping[str, str]) -> Upload:
    """Read the uploaded corpora. `written` has the settings of a `CorpusFormat`."""
    files: dict[str, bytes] = {}
    corpora: list[dict[str, Any]] = []
    for file, content in sent:
        name = PurePosixPath(file).stem[:_NAME_LENGTH]
        if _stored_as(name) in files:
            raise UserError(f"Two files are called {name}. Rename one of them.")
        transcript = parse_transcript(content, file, written)
        text = Text(name, corpus := transcript.corpus)
        if len(corpus.alphabet) > MOST_SYMBOLS:
            raise UserError(f"{file} has over {MOST_SYMBOLS:,} different units. Use smaller ones.")
        vowels: list[str] = []
        with suppress(UserError):
            vowels = sorted(find_vowels(corpus.alphabet))
        opening = " / ".join(segmented_text(corpus, text.gold, "·")[:_OPENING_LENGTH].splitlines())
        files[_stored_as(name)] = content
        corpora.append(
            {
                "name": name,
                "summary": transcript.summary,
                "opening": opening,
                "alphabet": sorted(corpus.alphabet),
                "vowels": vowels,
            }
        )
    title = ", ".join(each["name"] for each in corpora)
    return Upload(title, {"corpora": corpora, "format": dict(written)}, files)


def checked(
    workspace: Record, design: GridSettings, facts: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """Check a request and return the job's arguments. That needs the alphabets, and no corpus."""
    known = [
        {"name": corpus["name"], **own, "roots": _roots(own["roots"], corpus["name"])}
        for corpus, own in zip(workspace.details["corpora"], facts, strict=True)
    ]
    alphabets = (Segmentation(tuple(each["alphabet"])) for each in workspace.details["corpora"])
    texts = [
        Text(corpus=Corpus.of_segmented([alphabet]), **own)
        for alphabet, own in zip(alphabets, known, strict=True)
    ]
    Grid(texts, design, MOST_RUNS)
    return {"design": design.model_dump(), "texts": known, "format": workspace.details["format"]}


def run(lab: Lab, job: Record, progress: Progress) -> Outcome:
    kept, given = Files(lab, job.workspace_id), job.arguments
    texts = [
        Text(
            corpus=parse_corpus(kept[_stored_as(own["name"])], own["name"], given["format"]), **own
        )
        for own in given["texts"]
    ]
    compared = compare(texts, given["design"], store=kept, progress=progress)
    result = {
        "tables": [each.for_page() for each in compared.tables.values()],
        "notes": compared.notes,
        "conclusion": compared.conclusion,
        "methods": compared.methods,
    }
    jobs.show_so_far(lab, job, Outcome(result))
    files = {}
    with ZipFile(bundle := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in compared.iter_files():
            progress(1, 1)
            archive.writestr(name, content)
            if "/" not in (shown := name.removeprefix("figures/")):
                files[shown] = content
    charts = [chart.labels for chart in compared.charts]
    return Outcome(result | {"charts": charts}, files | {"comparison.zip": bundle.getvalue()})


def _stored_as(name: str) -> str:
    return f"corpus {name}"


def _roots(typed: str | None, corpus: str) -> Sequence[str] | None:
    return parse_roots(typed.encode(), f"The list of roots of {corpus}") if typed else None
