"""Judging words with a phonotactic learner."""

import codecs
from pathlib import Path
from typing import Any

import click

from bidaku.cli.terminal import progress_bar, set_option, tell

_SHOWN = 100
"""Constraints on each tier that are printed to the terminal."""
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("learner")
@click.argument("training", type=_FILE)
@click.argument("test", type=_FILE)
@click.option("--features", type=_FILE, help="A feature table, in place of the built-in one.")
@click.option("--constraints", type=_FILE, help="For maxent: constraints, with or without weights.")
@click.option("--column", metavar="NAME", help="The column of TEST that holds the words.")
@click.option("--explain", is_flag=True, help="Add a column with what decided each score.")
@click.option("--grammar", type=_FILE, help="Write the grammar here as CSV, not to the terminal.")
@set_option
def judge(
    learner: str,
    training: Path,
    test: Path,
    features: Path | None,
    constraints: Path | None,
    column: str | None,
    explain: bool,
    grammar: Path | None,
    settings: dict[str, Any],
) -> None:
    """Learn from one word list and score another. Higher is better formed.

    LEARNER is ngram, mgl, maxent or stage. A list has one word a line, in IPA or in the symbols
    of --features, or is a table with the columns `word` and, if you like, `count`.
    """
    from bidaku.language.features import read_features
    from bidaku.language.word_lists import read_word_list
    from bidaku.models.phonotactics.given import read_constraints
    from bidaku.models.phonotactics.training import settings_for_lists, train
    from bidaku.models.progress import watching
    from bidaku.tables import csv_chunks

    table = read_features(features) if features else None
    symbols = settings_for_lists(learner, table, settings).table
    if constraints:
        if learner != "maxent":
            raise click.UsageError("Only maxent takes --constraints.")
        settings["given"] = read_constraints(constraints, symbols)
    heard = read_word_list(training, symbols)
    asked = read_word_list(test, symbols, column=column, counted=False)
    with progress_bar("Learning") as advance, watching(advance):
        trained = train(learner, heard, table, settings)
    verdicts = list(zip(asked.written, map(trained.verdict_on, asked.words), strict=True))
    columns = ["word", "score", "pattern"][: 2 + explain]
    rows = ([word, float(f"{each.score:.10g}"), each.reason] for word, each in verdicts)
    if grammar:
        statements = [(tier, *each) for tier, found in trained.grammar().items() for each in found]
        grammar.write_bytes(b"".join(csv_chunks(["tier", "constraint", "weight"], statements)))
    elif learner in ("maxent", "stage"):
        tell(trained.summary(_SHOWN))
    if len(set(asked.words)) > 1 and len({round(each.score, 9) for _, each in verdicts}) == 1:
        tell(f"Every word has the same score: {learner} learned nothing that tells them apart.")
    text = b"".join(csv_chunks(columns, (row[: len(columns)] for row in rows)))
    click.echo(text.removeprefix(codecs.BOM_UTF8), nl=False)


ALL: list[click.Command] = [judge]
