"""Judging words with a learner that has been trained on a word list."""

import codecs
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bidaku.cli.terminal import progress_bar, set_option, tell
from bidaku.errors import UserError

if TYPE_CHECKING:
    from bidaku.language.features import Features
    from bidaku.language.word_lists import WordList

_FILE = click.Path(dir_okay=False, path_type=Path)


def column_option(roles: Sequence[str], meaning: str) -> Callable[[Any], Any]:
    """Return `--column OURS=THEIRS`, passed as `columns`. A bare name has the first role."""

    def chosen(_: click.Context, __: click.Parameter, given: Sequence[str]) -> dict[str, str]:
        columns: dict[str, str] = {}
        for each in given:
            role, name = each.split("=", 1) if "=" in each else (roles[0], each)
            if (role := role.strip().lower()) not in roles or role in columns or not name.strip():
                usage = ", ".join(f"{role}=NAME" for role in roles)
                raise click.BadParameter(f"“{each}” should be one of these, once each: {usage}.")
            columns[role] = name.strip()
        return columns

    return click.option(
        "--column", "columns", multiple=True, callback=chosen, metavar="OURS=THEIRS", help=meaning
    )


@click.command()
@click.argument("learner_name", metavar="LEARNER")
@click.argument("training", type=_FILE)
@click.argument("test", type=_FILE)
@click.option("--features", type=_FILE, help="A feature table, in place of the built-in one.")
@click.option("--constraints", type=_FILE, help="For maxent: constraints, with or without weights.")
@column_option(
    ("test", "word", "count", "segment"),
    "Which column is which: word=Pron, count=Freq_HAL or count=none, test=NAME for the words of "
    "TEST alone, segment=NAME in the feature table.",
)
@click.option("--explain", is_flag=True, help="Add a column with what decided each score.")
@click.option("--grammar", type=_FILE, help="Write the grammar here as CSV, not to the terminal.")
@set_option
def judge(
    learner_name: str,
    training: Path,
    test: Path,
    features: Path | None,
    constraints: Path | None,
    columns: dict[str, str],
    explain: bool,
    grammar: Path | None,
    settings: dict[str, Any],
) -> None:
    """Learn from one word list and score another. Higher is better formed.

    LEARNER is any that judges, such as ngram, mgl, maxent or stage. A list has one word a line,
    in IPA or in the symbols of --features, or is a table with the columns `word` and, if you like,
    `count`, or is a dictionary in CMUdict's layout.
    """
    from bidaku.language.features import read_features
    from bidaku.models import LEARNERS, learner_named
    from bidaku.models.declaration import feature_table
    from bidaku.models.progress import watching
    from bidaku.tables import csv_chunks

    learner = learner_named(learner_name)
    if not learner.judges:
        other = "segment" if learner.segments else "simulate"
        raise UserError(f"`{learner.name}` cannot judge words. Use `bidaku {other}`.")
    if grammar:
        _require_own(grammar, [training, test, features])
    table = read_features(features, columns.get("segment")) if features else None
    symbols = table
    if symbols is None or "features" in settings:
        symbols = feature_table(learner.list_settings(settings))
    elif "features" in learner.settings.model_fields:
        settings["features"] = table
    if constraints:
        from bidaku.models.phonotactics.maxent.given import read_constraints

        if "given" not in learner.settings.model_fields:
            able = (
                name for name, each in LEARNERS.items() if "given" in each.settings.model_fields
            )
            raise click.UsageError(f"Only {' or '.join(able)} takes --constraints.")
        settings["given"] = read_constraints(constraints, symbols)
    heard, asked = _lists(training, test, symbols, columns)
    for group in symbols.only(set().union(*heard.words, *asked.words)).twins():
        tell(f"{' and '.join(group)} have the same features, so no class has one without the rest.")
    with progress_bar("Learning") as advance, watching(advance):
        model = learner.train(heard, settings)
        judgments = model.judgments(asked.words)
    headings = ["word", "score", "pattern"][: 2 + explain]
    rows = (
        [word, float(f"{each.score:.10g}"), each.reason]
        for word, each in zip(asked.written, judgments, strict=True)
    )
    if grammar:
        state = model.learned.table()
        lines = zip(*(state[heading] for heading in state), strict=True)
        grammar.write_bytes(b"".join(csv_chunks(list(state), lines)))
    elif written := model.grammar:
        tell(written)
    if len(set(asked.words)) > 1 and len({round(each.score, 9) for each in judgments}) == 1:
        tell(
            f"Every word has the same score: {learner.name} learned nothing that tells them apart."
        )
    text = b"".join(csv_chunks(headings, (row[: len(headings)] for row in rows)))
    click.echo(text.removeprefix(codecs.BOM_UTF8), nl=False)


def _require_own(grammar: Path, inputs: Sequence[Path | None]) -> None:
    """To `induce`, --grammar names a file that is read, so it may be given one here by mistake."""
    if not grammar.is_file() or not grammar.stat().st_size:
        return
    is_input = any(each and each.exists() and grammar.samefile(each) for each in inputs)
    if is_input or not grammar.read_bytes().startswith(codecs.BOM_UTF8):
        raise UserError(
            f"{grammar} would be replaced, and this command did not write it. --grammar names a "
            "file to write: choose another name. To give constraints, use --constraints."
        )


def _lists(
    training: Path, test: Path, features: "Features", columns: Mapping[str, str]
) -> tuple["WordList", "WordList"]:
    """Read both lists. `word=NAME` applies to each that has such a column."""
    from bidaku.language.word_lists import has_column, read_word_list

    word = columns.get("word")
    in_training, in_test = (
        x if word and has_column(x, features, word) else None for x in (training, test)
    )
    heard = read_word_list(
        training,
        features,
        column=word if in_training or not in_test else None,
        counts=columns.get("count"),
    )
    own = columns.get("test") or (word if in_test else None)
    return heard, read_word_list(test, features, column=own, counted=False)


ALL: list[click.Command] = [judge]
