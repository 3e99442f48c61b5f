"""Uploaded word lists, and the job that learns or scores a grammar of them."""

import json
from collections.abc import Mapping
from typing import Any

from bidaku.app import jobs
from bidaku.app.jobs import Outcome
from bidaku.app.lab import Lab
from bidaku.app.storage.database import Record
from bidaku.app.tools.workspaces import Files, Upload
from bidaku.language.word_lists.transcriptions import split_word
from bidaku.models.morphophonology import report
from bidaku.models.morphophonology.findings import Findings, illustrations
from bidaku.models.morphophonology.grammar import Grammar
from bidaku.models.morphophonology.induction import LEARNED, learn, score
from bidaku.models.morphophonology.notation import spelled
from bidaku.models.morphophonology.objective import Bits, description_length
from bidaku.models.morphophonology.problem import Given, Problem, read_problem, read_settings
from bidaku.models.morphophonology.tie_breaking import narrowest_first
from bidaku.models.progress import watching
from bidaku.study.materials.rendering import Progress

OWN = "your grammar"
_OF_THE_SEARCH = ("grammar", "stopped", "seconds", "found_after_seconds", "seed")
_INTERIM = "This best so far was found after {found_after_seconds:.1f} s. Seed: {seed}."
_OPENING_WORDS = 120
_MOST_DERIVATIONS = 500
"""On the page. The download has them all."""


def receive(
    words: Given, features: Given | None, settings: Given | None, columns: Mapping[str, str]
) -> Upload:
    problem = read_problem(words, features, settings and read_settings(settings), (), columns)
    different = list(problem.words)
    details = {
        "features_file": problem.features_file,
        "columns": dict(columns),
        "settings": problem.settings.model_dump(),
        "words": len(different),
        "opening": [spelled(word, problem.alphabet) for word in different[:_OPENING_WORDS]],
        "names": problem.features.names,
        "rows": [[segment, *row.values()] for segment, row in problem.features.rows.items()],
    }
    files = {"words": words.content} | ({"features": features.content} if features else {})
    return Upload(words.name, details, files)


def checked(lab: Lab, workspace: Record, wanted: Mapping[str, Any]) -> dict[str, Any]:
    """The job's arguments, from `settings`, `seed`, the `asked` words and the user's `own` grammar.

    Unless `searches`, the job scores that, beside any grammar that was `learned` before.
    """
    arguments = {**wanted, **{x: workspace.details.get(x) for x in ("features_file", "columns")}}
    problem = _problem(Files(lab, workspace.id), arguments)
    for word in wanted["asked"]:
        split_word(word, problem.alphabet)
    for _, grammar in problem.grammars:
        description_length(grammar, [], problem.features, problem.settings)
    return arguments


def run(lab: Lab, job: Record, progress: Progress) -> Outcome:
    given = job.arguments
    problem = _problem(Files(lab, job.workspace_id), given)
    if not given["searches"]:
        return _outcome(score(problem, given["asked"]), given["learned"])

    def show(grammar: Grammar, _: Bits, seconds: float) -> None:
        """In full, since this is what stays if the user stops the search."""
        search = {"found_after_seconds": seconds, "seed": given["seed"]}
        [plain] = narrowest_first([grammar], problem)
        jobs.show_so_far(lab, job, _outcome(score(problem, given["asked"], plain) | search))

    with watching(progress):
        return _outcome(learn(problem, given["seed"], given["asked"], show))


def _problem(kept: Files, given: Mapping[str, Any]) -> Problem:
    texts = {LEARNED: given["learned"] and given["learned"]["grammar"], OWN: given["own"]}
    return read_problem(
        Given("the words", kept["words"]),
        given["features_file"] and Given(given["features_file"], kept["features"]),
        given["settings"],
        [Given(name, text.encode()) for name, text in texts.items() if text],
        given.get("columns"),
    )


def _outcome(findings: Findings, learned: Mapping[str, Any] | None = None) -> Outcome:
    if "seed" in findings:
        learned = {key: findings[key] for key in _OF_THE_SEARCH if key in findings}
    findings = {**(learned or {}), **findings}
    # Only a search that ends by itself can say how long it ran.
    interim = [_INTERIM.format(**findings)] if "found_after_seconds" in findings else []
    analyses = [findings, *findings["others"]]
    rows = [*analyses, {"name": "plain word list", **findings["word_list"]}]
    result = {
        "learned": learned,
        "analyses": [_shown(each) for each in analyses],
        "bits": [_bits(each, findings["settings"]) for each in rows],
        "conditions": [*report.conditions(findings), *interim],
        "ties": findings.get("ties", []),
    }
    files = {
        "grammar.txt": "\n".join([report.report(findings), *interim]).encode(),
        "grammar.json": json.dumps(findings, indent=2, ensure_ascii=False).encode(),
    }
    return Outcome(result, files)


def _shown(analysis: Findings) -> dict[str, Any]:
    return {
        **{key: analysis[key] for key in ("name", "grammar", "shapes", "rules")},
        "slots": list(analysis["lexicon"].items()),
        "faults": report.faults(analysis),
        "examples": report.stages(analysis["asked"] or illustrations(analysis["derivations"])),
        "remarks": report.remarks(analysis["asked"]),
        "derivations": report.stages(analysis["derivations"][:_MOST_DERIVATIONS]),
        "derived": len(analysis["derivations"]),
    }


def _bits(counts: Findings, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A row of the table, and the weighted parts that its bar is made of."""
    parts = ("lexicon", "rule", "data") if counts["total_bits"] is not None else ()
    weighted = [counts[f"{part}_bits"] * settings[f"{part}_weight"] for part in parts]
    return {"name": counts["name"], "cells": report.bits_cells(counts), "weighted": weighted}
