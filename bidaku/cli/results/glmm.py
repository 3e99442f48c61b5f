"""The command that fits a mixed model to any table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal

import click

from bidaku.cli.results.trial_source import TrialFileOptions, row_options
from bidaku.cli.terminal import json_option, name_value_pairs, simulated_option
from bidaku.language.english import comma_separated

_FAMILIES = "binomial", "gaussian", "ordinal", "gamma", "poisson"
_TESTS = {
    "anova": "Type III tests",
    "wald": "Wald tests",
    "sequential": "Likelihood ratios (sequential)",
    "drop": "Likelihood ratios (drop)",
}


def _fraction(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else float(Fraction(text))
    except (ValueError, ArithmeticError):
        raise click.BadParameter(f"“{text}” is no number. Write it as 0.25 or 1/4.") from None


@click.command()
@click.argument("source", metavar="STUDY|FILE")
@click.option("--formula", required=True, metavar="F", help="As in lme4: 'y ~ a * b + (a | id)'.")
@click.option("--family", type=click.Choice(_FAMILIES), default="binomial", show_default=True,
              help="The outcome's distribution.")  # fmt: skip
@click.option("--link", type=click.Choice(["logit", "probit", "log", "identity", "inverse"]),
              help="By default logit, or log for gamma and poisson.")  # fmt: skip
@click.option("--reml/--ml", default=True, help="How a Gaussian model is fitted: by default, REML.")
@click.option("--coding", type=click.Choice(["treatment", "sum"]), default="treatment",
              show_default=True, help="The factors' contrasts.")  # fmt: skip
@click.option("--reference", multiple=True, callback=name_value_pairs, metavar="COLUMN=LEVEL",
              help="A factor's baseline, or the response that counts as 0.")  # fmt: skip
@click.option("--where", multiple=True, metavar="COLUMN=A[,B]", help="The same as --only.")
@click.option("--test", "tests", multiple=True, type=click.Choice(list(_TESTS)),
              help="Add tests of the fixed terms. The last two are likelihood ratios.")  # fmt: skip
@click.option("--compare", "comparisons", multiple=True, nargs=3, metavar="COLUMN A[,B] C[,D]",
              help="Add a planned comparison between a factor's levels.")  # fmt: skip
@click.option("--means", multiple=True, metavar="A[,B]",
              help="Add the estimated marginal means of these columns.")  # fmt: skip
@click.option("--simple", multiple=True, metavar="A[,B]",
              help="Compare every pair of A's levels, at each level of B.")  # fmt: skip
@click.option("--at", multiple=True, callback=name_value_pairs, metavar="COLUMN=A[,B]",
              help="A predictor's values, for means and simple effects.")  # fmt: skip
@click.option("--scale", type=click.Choice(["link", "response"]),
              help="By default, response for means and link for simple effects.")  # fmt: skip
@click.option("--chance", callback=_fraction, metavar="X",
              help="Test the means against this response, such as 0.5 or 1/3.")  # fmt: skip
@click.option("--adjust", type=click.Choice(["none", "holm", "bonferroni", "tukey", "fdr"]),
              help="Correct for several tests. By default, tukey for simple effects.")  # fmt: skip
@json_option
@simulated_option
@row_options
def glmm(
    source: str,
    formula: str,
    family: str,
    link: str | None,
    reml: bool,
    coding: Literal["treatment", "sum"],
    reference: dict[str, str],
    where: Sequence[str],
    tests: Sequence[Literal["anova", "wald", "sequential", "drop"]],
    comparisons: Sequence[tuple[str, str, str]],
    means: Sequence[str],
    simple: Sequence[str],
    at: dict[str, str],
    scale: Literal["link", "response"] | None,
    chance: float | None,
    adjust: Literal["none", "holm", "bonferroni", "tukey", "fdr"] | None,
    wants_json: bool,
    include_simulated: bool,
    reading: TrialFileOptions,
) -> None:
    """Fit a mixed model to a table or a launched study, as R's glmer, lmer or clmm does.

    FILE may be another platform's results, or a folder with a file for each participant.
    Columns are named in lower case, with underscores for spaces.
    """
    from bidaku.analysis import mixed
    from bidaku.analysis.mixed.inference.multiplicity import adjusted
    from bidaku.analysis.mixed.summary import table_of_tests
    from bidaku.analysis.result import as_json, as_text
    from bidaku.cli.results.formula_rows import formula_rows
    from bidaku.tables import column_name

    if (at or scale) and not (means or simple or chance is not None):
        raise click.UsageError("--at and --scale are for --means, --simple or --chance. Add one.")
    if adjust and not (means or simple or comparisons):
        raise click.UsageError("--adjust is for --compare, --means or --simple. Add one.")
    parsed = mixed.parse_formula(formula, column_name)
    reading = replace(reading, only=[*reading.only, *where])
    frame, notes = formula_rows(source, parsed, include_simulated, reading)
    baselines = {column_name(name): level for name, level in reference.items()}
    model = mixed.glmm(
        frame, parsed, family=family, link=link, reml=reml, coding=coding, reference=baselines
    )
    model = replace(model, data_notes=notes)
    tested = {kind: model.term_tests(kind) for kind in tests}
    # Beside simple effects, Tukey's correction is theirs alone.
    others = "none" if not adjust or (adjust == "tukey" and simple) else adjust
    compared = [
        model.compare(column_name(name), comma_separated(one), comma_separated(other))
        for name, one, other in comparisons
    ]
    compared = adjusted(compared, others if compared else "none")
    grid = model.reference_grid({column_name(x): comma_separated(y) for x, y in at.items()})
    names = {x: list(map(column_name, comma_separated(x))) for x in (*means, *simple)}
    if not all(names.values()):
        raise click.UsageError("--means and --simple need a column's name.")
    marginal = {
        ",".join(columns): grid.means(columns, scale or "response", chance, others)
        for columns in [names[each] for each in means] or [[]] * (chance is not None)
    }
    effects = {
        ",".join([column, *by]): grid.differences(column, by, scale or "link", adjust or "tukey")
        for column, *by in map(names.__getitem__, simple)
    }
    if wants_json:
        ratios = {kind: x for kind, x in tested.items() if kind in ("sequential", "drop")}
        asked = {
            "likelihood_ratio_tests": _rows(ratios),
            "wald_tests": _rows({kind: x for kind, x in tested.items() if kind not in ratios}),
            "comparisons": [each.row() for each in compared],
            "marginal_means": _rows(marginal),
            "simple_effects": _rows(effects),
        }
        click.echo(as_json(model.to_dict() | asked))
        return
    corrected = f", {others} correction" * (others != "none")
    against = "" if chance is None else f", against {chance:.4g}"
    of_means = f"Marginal means ({scale or 'response'} scale{against}{corrected})"
    pairwise = f", {adjust or 'tukey'} correction" * (adjust != "none")
    of_effects = f"Simple effects ({scale or 'link'} scale{pairwise})"
    tables = [
        *(table_of_tests(_TESTS[kind], each) for kind, each in tested.items()),
        table_of_tests(f"Planned comparisons{corrected}", compared),
        *(table_of_tests(of_means, each) for each in marginal.values()),
        *(table_of_tests(of_effects, each) for each in effects.values()),
    ]
    click.echo(as_text(model.overview(tables)))


def _rows(tables: Mapping[Any, Sequence[Any]]) -> dict[str, list[dict[str, Any]]]:
    return {name: [each.row() for each in rows] for name, rows in tables.items()}


ALL = [glmm]
