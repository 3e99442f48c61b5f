"""How the answers are analysed, in words. It needs no data, so that it can be preregistered."""

from collections.abc import Iterator, Mapping, Sequence

from bidaku import __version__
from bidaku.analysis.declared.reliability import SPLITS
from bidaku.analysis.declared.signal_detection import CORRECTION
from bidaku.analysis.declared.trimming import limits
from bidaku.analysis.mixed.families import Family
from bidaku.analysis.mixed.formula import parse_formula
from bidaku.analysis.report.methods.item_kinds import kind_name
from bidaku.language.english import listed
from bidaku.study.settings.analyses import Analysis

_TESTS = {
    "sequential": "likelihood ratios, with the terms entered in order",
    "drop": "likelihood ratios, with one term dropped at a time",
    "anova": "type III Wald tests",
}
_CORRECTIONS = {
    "holm": "the method of Holm (1979)",
    "bonferroni": "the Bonferroni method",
    "fdr": "the method of Benjamini and Hochberg (1995)",
}
_MODELS = {"gaussian": "linear", "gamma": "gamma", "poisson": "Poisson"}
_ROWS = {
    "tokens": "There was an observation for each word, which was correct if both of its edges and "
    "nothing between them were marked; its occurrences were counted up to and including itself.",
    "targets": "There was an observation for each target.",
}


def general_methods(families: Sequence[Family]) -> str:
    has_linear, has_others = (
        any((each.name == "gaussian") == wanted for each in families) for wanted in (True, False)
    )
    said = [
        f"Mixed-effects models were fitted in bidaku {__version__}, to each participant’s "
        "first attempt at a phase. Formulas are in the notation of lme4 (Bates et al., 2015).",
        "Linear models were fitted by REML, and their t and F tests had the degrees of freedom of "
        "Satterthwaite (1946), as in lmerTest (Kuznetsova et al., 2017)." * has_linear,
        (
            f"{'Other models' if has_linear else 'The models'} were fitted by maximum likelihood, "
            "with the Laplace approximation. Their intervals and corrected p-values allow for "
            "variances being estimated from few participants or items: standard errors are moved "
            "one step towards REML, and statistics are referred to t or F with the degrees of "
            "freedom of Satterthwaite (1946)."
        )
        * has_others,
        "All tests were two-sided, and were not adjusted for their number unless this is stated. "
        "Observed means and SDs are those of participants’ own means. Estimated means weight the "
        "levels of other factors equally (Searle et al., 1980). Split-half reliabilities were "
        f"averaged over {SPLITS:,} random splits, with the Spearman–Brown correction (Parsons et "
        "al., 2019).",
    ]
    return " ".join(filter(None, said))


def model_methods(analysis: Analysis, family: Family, codings: Sequence[str]) -> str:
    phases = listed(f"“{x}”" for x in analysis.phases) + " phase" + "s" * (len(analysis.phases) > 1)
    rows = kind_name(analysis.where, "trials")
    apart = f", separately for each level of {analysis.each}" * bool(analysis.each)
    said = [
        f"The analysis “{analysis.name}” was of the {phases}. The {rows} were fitted with "
        f"{_model(family)}{apart}: {' '.join(analysis.formula.split())}.",
        _ROWS.get(analysis.rows, ""),
        *(_derived(name, levels) for name, levels in analysis.columns.items()),
        *_trimming(analysis),
        f"In the model, {listed(codings)}." * bool(codings),
        *_tests(analysis),
    ]
    return " ".join(filter(None, said))


def coding_of(name: str, coding: str, base: str) -> str:
    role = "−1" if coding == "sum" else "its baseline"
    return f"{name} was {coding}-coded" + f" with “{base}” as {role}" * bool(base)


def stated_codings(analysis: Analysis) -> list[str]:
    named = dict.fromkeys([*analysis.coding, *analysis.reference])
    said = [
        coding_of(name, analysis.coding.get(name, "treatment"), analysis.reference.get(name, ""))
        for name in named
        if name != analysis.outcome
    ]
    others = {*named, *analysis.numeric}
    if {each.column for each in parse_formula(analysis.formula).predictors} - others:
        said.append(f"any {'other ' * bool(said)}factor was treatment-coded")
    return said


def _model(family: Family) -> str:
    link = family.link.name
    if family.name == "binomial":
        return f"a {'logistic' if link == 'logit' else link} mixed model"
    if family.name == "ordinal":
        return f"a cumulative {link} mixed model"
    return f"a {_MODELS[family.name]} mixed model" + f" with a {link} link" * (link != "identity")


def _derived(name: str, levels: Mapping[str, Mapping[str, Sequence[str]]]) -> str:
    each = (
        f"“{level}” for {'remaining ' * bool(place)}{kind_name(kind, 'trials')}"
        for place, (level, kind) in enumerate(levels.items())
    )
    return f"The variable {name} was {listed(each)}."


def _trimming(analysis: Analysis) -> Iterator[str]:
    if reasons := [reason for rule in analysis.trim for _, reason in limits(rule)]:
        yield f"Trials were left out for {listed(reasons, 'and then for')}."


def _tests(analysis: Analysis) -> Iterator[str]:
    if analysis.tests:
        kinds = ", and by ".join(_TESTS[kind] for kind in analysis.tests)
        kept = " All the random effects were kept in each model." * (analysis.tests != ("anova",))
        yield f"Fixed effects were tested by {kinds}.{kept}"
    else:
        yield "Fixed effects had Wald tests."
    if analysis.chance is not None:
        yield f"Estimated means were tested against a chance level of {analysis.chance:g}."
    for each in analysis.comparisons:
        one, other = (listed(f"“{x}”" for x in side) for side in (each.levels, each.against))
        yield f"A planned comparison of {each.factor} was of {one} against {other}."
    for effect in analysis.simple_effects:
        within = f", at each level of {listed(effect.within)}" * bool(effect.within)
        tukey = ", with Tukey’s adjustment" * (analysis.adjust is None)
        yield f"All pairs of levels of {effect.factor} were compared{within}{tukey}."
    if analysis.adjust in _CORRECTIONS:
        yield f"Each family of comparisons was adjusted by {_CORRECTIONS[analysis.adjust]}."
    if signal := analysis.signal:
        signals = kind_name({signal.factor: signal.levels})
        yield f"For d′, the signals were {signals}. Each participant’s value had {CORRECTION}."
    if predicted := listed(f"{x:g} for “{term}”" for term, x in analysis.bayes_factors.items()):
        yield (
            "Bayes factors had a half-normal alternative (Dienes, 2014), scaled by a predicted "
            f"effect of {predicted}, with robustness regions as in Dienes (2019)."
        )
