"""Comparing learners across corpora."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any

import click

from bidaku.cli.learners.segmenting import format_options
from bidaku.cli.parallel import parallel_options
from bidaku.cli.terminal import (
    folder_option,
    json_option,
    progress_bar,
    seed_option,
    set_option,
    tell,
)
from bidaku.errors import UserError

if TYPE_CHECKING:
    from bidaku.analysis.corpora import Text

_NAMED = re.compile(r"([^=\s][^=:;]*?)=(.+)", re.DOTALL)
_FACTS = ("vowels", "roots", "places", "synthesis")


def _fact(flag: str, metavar: str, meaning: str) -> Any:
    return click.option(flag, multiple=True, metavar=f"[CORPUS=]{metavar}", help=meaning)


@click.command()
@click.argument("sources", metavar="CORPUS...", nargs=-1, required=True)
@click.option("--learner", "learners", multiple=True, metavar="NAME[:K=V,…]",
              help="By default DiBS, forward TP with both thresholds, and PUDDLE.")  # fmt: skip
@set_option
@click.option("--tier", "tiers", multiple=True, metavar="TIER",
              help="full (the default), consonants, vowels, or NAME=SYMBOLS.")  # fmt: skip
@click.option("--restore", type=click.Choice(["before", "after"]),
              help="Also put each tier's removed symbols back, into this word.")  # fmt: skip
@click.option("--seeds", metavar="N", help="Runs of each random learner; 5 by default.")
@seed_option
@_fact("--vowels", "SYMBOLS", "A list, ipa or br-phono. Needed where there is a doubt.")
@_fact("--roots", "FILE", "Match the proto-lexicons against these consonantal roots.")
@_fact("--places", "CLASSES", 'Count same-place pairs: arabic, or "labial: p b; dorsal: k g".')
@click.option(
    "--count", type=click.Choice(["types", "tokens"]), help="For --places; types by default."
)
@_fact("--synthesis", "NUMBER", "The degree of verb synthesis, as a measure of complexity.")
@click.option("--unit", type=click.Choice(["phone", "syllable", "character"]), default="phone",
              help="What a learner hears as one unit; a phone by default.")  # fmt: skip
@format_options
@parallel_options
@folder_option
@json_option
def compare(
    sources: Sequence[str],
    workers: int | None,
    cluster: str | None,
    out: Path,
    wants_json: bool,
    **given: Any,
) -> None:
    """Run learners × corpora × tiers × seeds, and write tables and figures.

    CORPUS is a file with its words marked, NAME=FILE, or `nursery`. --learner and --tier may be
    repeated. Finished runs are kept in DIR, so the same command resumes after an interruption.
    """
    from bidaku.analysis import corpora
    from bidaku.analysis.result import Part, as_json, as_text

    asked = {name: given.pop(name) for name in corpora.GridSettings.model_fields}
    design = corpora.GridSettings.read({name: value for name, value in asked.items() if value})
    design.variants()
    facts = {name: given.pop(name) for name in _FACTS}
    texts, store = _texts(sources, facts, given), corpora.FolderStore(out / "cells")
    out.mkdir(parents=True, exist_ok=True)
    try:
        with progress_bar("Segmenting") as progress:
            result = corpora.compare(
                texts, design, store=store, workers=workers, cluster=cluster, progress=progress
            )
    except KeyboardInterrupt:
        tell(f"\nThe finished runs are kept in {store.folder}. The same command resumes.")
        raise
    if result.reused:
        tell(f"Of {result.grid.size:,} runs, {result.reused:,} were kept from before.")
    result.save(out)
    printed: list[Part] = [
        fill(result.conclusion, 100),
        *result.tables.values(),
        "\n".join(result.notes),
    ]
    click.echo(as_json(result.to_dict()) if wants_json else as_text(printed))


def _texts(
    sources: Sequence[str], facts: Mapping[str, Sequence[str]], written: Mapping[str, Any]
) -> list["Text"]:
    from bidaku.analysis.corpora import Text, read_roots
    from bidaku.language.corpus_files import read_transcript

    paths: dict[str, str] = {}
    for source in sources:
        named = None if Path(source).is_file() else _NAMED.fullmatch(source)
        name, path = named.groups() if named else (Path(source).stem, source)
        if name in paths:
            raise UserError(f"Two corpora are called `{name}`. Name them, as in NAME={path}.")
        paths[name] = path
    stated = {fact: _by_corpus(fact, values, paths) for fact, values in facts.items()}
    texts = []
    for name, path in paths.items():
        transcript = read_transcript(path, written)
        tell(f"{name}: {transcript.summary}")
        vowels, roots, places, synthesis = (stated[fact].get(name) for fact in _FACTS)
        listed = None if roots is None else read_roots(roots)
        number = None if synthesis is None else _number(synthesis)
        texts.append(Text(name, transcript.corpus, vowels, listed, places, number))
    return texts


def _number(synthesis: str) -> float:
    try:
        return float(synthesis)
    except ValueError:
        raise UserError(f"--synthesis should be a number, not “{synthesis:.40}”.") from None


def _by_corpus(fact: str, values: Sequence[str], names: Collection[str]) -> dict[str, str]:
    """Return each corpus's value. One with no `CORPUS=` is for all that have none of their own."""
    from bidaku.options import look_up

    stated: dict[str | None, str] = {}
    for value in values:
        named = None if fact == "roots" and Path(value).is_file() else _NAMED.fullmatch(value)
        name = named and look_up("corpus", named[1], {name: name for name in names})
        if name in stated:
            raise UserError(f"--{fact} is given twice for {name or 'all the corpora'}.")
        stated[name] = named[2] if named else value
    return {name: own for name in names if (own := stated.get(name, stated.get(None))) is not None}


ALL: list[click.Command] = [compare]
