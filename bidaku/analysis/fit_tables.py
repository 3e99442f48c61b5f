"""The tables that show a fit of learners to answers, on the console and on the Models page.

Each is made from `Fit.to_dict()`, which is also what a job stores, so a web worker can show an old
fit without loading the fitting code.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from bidaku.analysis.result_table import ResultTable, Row, ShownColumn

if TYPE_CHECKING:
    from bidaku.analysis.trial_table import Sample

StoredFit = Mapping[str, Any]

LEFT_AS_USUAL = "left at its default, but other values fit about as well"
"""The note on a setting that the best candidate does not change."""
NOT_PINNED_DOWN = "not pinned down"

_SEED = "another seed"
_UNDEFINED = "undefined"
_LOWEST_CEILING = 0.3
_SEED_ERRORS = 3
"""Two seeds' results differ by √2 standard errors, and seldom by twice that."""
_LIKELIHOOD = "log_likelihood"
_BENCHMARKS = {"ceiling": "Noise ceiling", "baseline": "No learning"}
_ADDED = {"score": "added", "low": "added_low", "high": "added_high"}
_GAINS = {"identity": "What the identity variable gains", "limits": "What the limits gain"}


def conclusion(fit: StoredFit) -> str:
    """Say who wins on held-out likelihood, by how much, how reliably and how near the ceiling."""
    if "flat" not in fit:
        return (
            "This fit is from an earlier version, with weaker baselines. Fit again for a verdict."
        )
    if not fit["comparison"]:
        return ""
    scores = [x for x in _of(fit, "scores", _LIKELIHOOD) if x["learner"] not in fit["flat"]]
    if not scores:
        return (
            "There is no conclusion: the predictions of every learner are flat or all tied. Check "
            "that the test is about what was heard, or fit other learners."
        )
    if scores[0]["gain_low"] is None:
        return "There is no conclusion: the participants are too few to give intervals."
    top = max(scores, key=lambda row: row["held_out"])
    said = [*_findings(fit, top)]
    if "added" in top:
        said.append(
            f"Added to the model that learns nothing, {fit['titles'][top['learner']]} gains "
            f"{_amount(top, 'added')}, which is {verdict_on(top, 'added_')}."
        )
    if fit.get("has_random_runs") and any(_SEED in sentence for sentence in said):
        said.append("With more repeats, less would depend on the seed.")
    return " ".join(said)


def _findings(fit: StoredFit, top: Row) -> Iterator[str]:
    name, titles, per = top["learner"], fit["titles"], f"in log-likelihood per {fit['decision']}"
    nothing = f"the best model that learns nothing ({top['baseline_model']})"
    gain, learns = _amount(top, "gain"), is_reliable(top, "gain_")
    leads = (x for x in _of(fit, "differences", _LIKELIHOOD) if x["better"] == name)
    lead = next((x for x in leads if fit["learners"][x["worse"]] != fit["learners"][name]), None)
    rival = lead and titles[lead["worse"]]
    if not learns:
        verb = "is reliably worse than" if _is_loss(top, "gain_") else "does not reliably beat"
        yield f"The best learner, {titles[name]}, {verb} {nothing}:"
        yield f"its gain is {gain} {per}, on held-out participants{_doubt(top, 'gain_')}."
    elif lead:
        yield f"{titles[name]} predicts held-out participants best."
    else:
        yield f"{titles[name]} reliably beats {nothing}, by {gain} {per}."
    if name in fit.get("constant", ()) and not learns:
        empty = f", so any lead over {rival} is only a constant's" if lead else ""
        yield f"It gives every {fit['decision']} the same chances{empty}."
        return
    if lead and not any(round(lead[x], 4) for x in ("advantage", "low", "high")):
        yield f"It ties with {rival}."
    elif lead:
        is_close = lead["advantage"] < _seed_margin(lead, "")
        verdict = f"not reliable: {_SEED} could reverse it" if is_close else verdict_on(lead)
        yield f"Its lead over {rival} is {_amount(lead)} {per}, which is {verdict}."
    if lead and learns:
        yield f"It reliably beats {nothing}, by {gain}."
    yield from _against_ceiling(fit, name)


def _amount(row: Row, name: str = "") -> str:
    low, high = (row[f"{name}_{end}" if name else end] for end in ("low", "high"))
    return f"{row[name or 'advantage']:z.4f} [{low:z.4f}, {high:z.4f}]"


def is_reliable(row: Row, prefix: str = "") -> bool:
    """Return whether a lead's interval is above 0, and by more than the seed could account for."""
    return bool((row[f"{prefix}low"] or 0) > _seed_margin(row, prefix))


def verdict_on(row: Row, prefix: str = "") -> str:
    if is_reliable(row, prefix):
        return "reliable"
    if _is_loss(row, prefix):
        return "reliably a loss"
    return "not reliable" + _doubt(row, prefix)


def _doubt(row: Row, prefix: str) -> str:
    is_doubtful = (row[f"{prefix}low"] or 0) > 0 and not is_reliable(row, prefix)
    return f" ({_SEED} could take that interval below 0)" * is_doubtful


def _is_loss(row: Row, prefix: str) -> bool:
    # A link's prior and its spare parameters cost a little, which is rounded away.
    return bool(round(row[f"{prefix}high"], 4) < -_seed_margin(row, prefix))


def _seed_margin(row: Row, prefix: str) -> float:
    return _SEED_ERRORS * float(row.get(f"{prefix}seed_error") or 0)


def _against_ceiling(fit: StoredFit, learner: str) -> Iterator[str]:
    """Use r, unless the participants' means have too little reliable spread to give it sense."""
    own = {x["measure"]: x for x in fit["comparison"]["scores"] if x["learner"] == learner}
    r, ceiling = (own.get("r", {}).get(name) for name in ("held_out", "ceiling"))
    if r is not None and (ceiling or 0) >= _LOWEST_CEILING:
        yield f"Its held-out r with the means is {_share(own['r'])} the ceiling, {ceiling:.2f}."
        best = max(_of(fit, "scores", "r"), key=lambda row: row["held_out"] or -1)
        if round(best["held_out"], 2) > round(r, 2):
            title = fit["titles"][best["learner"]]
            yield f"The highest r, for {title}, is {_share(best)} the same ceiling."
    elif (rmse := own["rmse"])["ceiling"] is not None:
        error, least = rmse["held_out"], rmse["ceiling"]
        yield f"Its held-out RMSE from the means is {error:.3f}. Noise alone gives {least:.3f}."


def _share(score: Row) -> str:
    """An r that could be nothing is given no share of the ceiling."""
    r, low, high, ceiling = (score[name] for name in ("held_out", "low", "high", "ceiling"))
    shown = f"{r:z.2f}" + ("" if low is None else f" [{low:z.2f}, {high:z.2f}]")
    is_clear = (low or 0) > 0 and r < ceiling
    return f"{shown}, {r / ceiling:.0%} of" if is_clear else f"{shown}, against"


def _of(fit: StoredFit, table: str, measure: str) -> list[Row]:
    return [row for row in fit["comparison"][table] if row["measure"] == measure]


def best_scores(fit: StoredFit) -> ResultTable:
    """Return each learner's best r and RMSE, as in Table 1 of Meylan et al. (2012)."""

    def best(row: Row, measure: str) -> str | None:
        if row[measure] is None:
            return None
        at = [row[f"{measure}_value"]]
        if (temperature := row.get(f"{measure}_temperature")) is not None:
            at.append(f"temperature {temperature:g}")
        return f"{row[measure]:.3f} ({', '.join(filter(None, map(str, at)))})".removesuffix(" ()")

    rows = [
        {"model": row["title"], "parameter": row["parameter"]}
        | {"best r": best(row, "r"), "best RMSE": best(row, "rmse")}
        for row in fit["summary"]
    ]
    return ResultTable("fit", f"Fitted to {fit['sample']}.", rows, missing=_UNDEFINED)


def held_out_tables(fit: StoredFit, sample: "Sample") -> Iterator[ResultTable]:
    """Yield the likelihoods with their settings, and then the measures of the curves."""
    titles, headings = fit["titles"], dict(fit["measures"])
    columns = {"label": ShownColumn(""), "score": ShownColumn("", "z.4f", "[]")}
    columns["remark"] = ShownColumn("")
    scores, parameters = (_of(fit, name, _LIKELIHOOD) for name in ("scores", "parameters"))
    rows = [
        _line(titles[row["learner"]], row, "held_out", _settings(row["learner"], parameters))
        for row in sorted(scores, key=lambda row: -row["held_out"])
    ]
    remarks = {
        "ceiling": "the true rates of each kind of item",
        "baseline": scores[0]["baseline_model"],
    }
    rows += [
        {"label": label, "score": scores[0][name], "remark": remarks[name]}
        for name, label in _BENCHMARKS.items()
        if scores[0][name] is not None
    ]
    rows += [
        {"label": "Added to no learning", "remark": titles[row["learner"]] + _doubt(row, "added_")}
        | {name: row[key] for name, key in _ADDED.items()}
        for row in scores
        if "added" in row
    ]
    rows += [
        _line(f"Gain from {name}", x, "advantage", titles[x["learner"]] + _doubt(x, ""))
        for name in _GAINS
        for x in _of(fit, name, _LIKELIHOOD)
    ]
    title = f"{headings[_LIKELIHOOD]}, held out, with 95% intervals"
    yield ResultTable(_LIKELIHOOD, title, rows, columns, sample=sample, missing=_UNDEFINED)
    table = next(comparison_tables(fit))
    shown = {x: y for x, y in _measure_columns(fit, "", interval="[]").items() if x != _LIKELIHOOD}
    rows = [x for x in table.rows if any(x[name] != "none" for name in [*shown][1:])]
    yield replace(table, title="The mean curves, held out", data=rows, columns=shown, sample=sample)


def _line(label: str, row: Row, estimate: str, remark: str) -> Row:
    return row | {"label": label, "score": row[estimate], "remark": remark}


def _settings(learner: str, parameters: Sequence[Row]) -> str:
    return ", ".join(
        _setting(row)
        for row in parameters
        if row["learner"] == learner
        and row["note"] != LEFT_AS_USUAL
        and not row["parameter"].startswith(("bias in ", "cut "))
    )


def _setting(row: Row) -> str:
    if row["note"] == NOT_PINNED_DOWN:
        return f"{row['parameter']} {NOT_PINNED_DOWN}"
    is_sure_name = row["low"] == row["high"] and row["value"][:1].isalpha()
    return ("{parameter} {value}" + " [{low}, {high}]" * (not is_sure_name)).format(**row)


def recovery_rates(fit: StoredFit, recovery: Sequence[Row]) -> ResultTable:
    wins = [row for row in recovery if row["generator"] == row["winner"]]
    rows = _learner_by_measure([row | {"learner": row["winner"]} for row in wins], "share")
    title = "Simulated experiments won by the model that gave the answers"
    return ResultTable("recovery", title, rows, _measure_columns(fit, "", format=".0%"))


def comparison_tables(fit: StoredFit) -> Iterator[ResultTable]:
    """Yield the held-out scores, and then the tables that a page can fold away."""
    comparison, headings = fit["comparison"], dict(fit["measures"])
    first = [row for row in comparison["scores"] if row["learner"] == fit["summary"][0]["learner"]]
    scores = _learner_by_measure(comparison["scores"], "held_out") + [
        {"learner": label}
        | {x["measure"]: "none" if x.get(name) is None else x[name] for x in first}
        for name, label in _BENCHMARKS.items()
    ]
    wide = _measure_columns(fit, "Model", interval="[]")
    yield ResultTable("comparison", "Held-out scores", scores, wide, missing=_UNDEFINED)
    for name, title in _GAINS.items():
        if gains := _learner_by_measure(comparison.get(name, ()), "advantage"):
            yield ResultTable(name, title, gains, wide)
    if rows := [
        row | {"is_clear": "yes" if is_reliable(row) else "no"} for row in comparison["differences"]
    ]:
        columns = {
            "measure": ShownColumn("Measure", labels=headings),
            "better": ShownColumn("Ahead", labels=fit["titles"]),
            "worse": ShownColumn("Behind", labels=fit["titles"]),
            "advantage": ShownColumn("By [95% interval]", interval="[]"),
            "is_clear": ShownColumn("Reliable"),
        }
        title = "Differences between models"
        yield ResultTable("differences", title, rows, columns, is_detail=True)
    columns = {
        "measure": ShownColumn("Chosen by", labels=headings),
        "learner": ShownColumn("Model", labels=fit["titles"]),
        "parameter": ShownColumn("Parameter"),
        "value": ShownColumn("Value [95% interval]", interval="[]"),
        "note": ShownColumn("Note"),
    }
    rows = comparison["parameters"]
    yield ResultTable("parameters", "Fitted parameters", rows, columns, is_detail=True)


def _learner_by_measure(rows: Sequence[Row], estimate: str) -> list[Row]:
    """Pivot to a row for each learner and a column for each measure, keeping the intervals."""
    wide: dict[str, Row] = {}
    for row in rows:
        measure, own = row["measure"], wide.setdefault(row["learner"], {"learner": row["learner"]})
        own[measure] = row[estimate]
        own |= {f"{measure}_{end}": row.get(end) for end in ("low", "high")}
    return list(wide.values())


def _measure_columns(fit: StoredFit, first: str, **style: Any) -> dict[str, ShownColumn]:
    measures = {name: ShownColumn(heading, **style) for name, heading in fit["measures"]}
    return {"learner": ShownColumn(first, labels=fit["titles"])} | measures
