"""Seeded random formulas, and tables with holes for them, to compare bidaku with R."""

from collections.abc import Callable
from random import Random

import numpy as np
import pandas as pd
from scipy.special import expit

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
OUTCOMES = (
    *("y", "y", "y", 'I(key == "j")', "key != 'f'", "factor(key)", "I(1 - y)"),
    *("cbind(k, n - k)", "cbind(hits = n - k, misses = k)", "I(k / n >= .5)"),
)
OFFSETS = ("log(n)", "x / 4", "qlogis(1 / (dose + 1))", "ifelse(a == 'old', 0.5, -1)")
FACTORS = (
    *("a", "b", "a", "b", "g", "flag", "factor(dose)", "as.factor(dose)", "factor(b)"),
    *("factor(dose / 3)", "factor(dose * 1e5)", "factor(trial %% 3)"),
    *('relevel(factor(b), ref = "mid")', "relevel(b, 'low')", "relevel(factor(dose), 3)"),
    *('factor(b, levels = c("mid", "never", "low", "high"))', "factor(b, c('low', 'high'))"),
    *("factor(dose, levels = 4:1)", 'factor(a, labels = c("N", "O"))'),
    *('factor(dose, lev = c(1, 2, 4), labels = c("few", "few", "many"))',),
)


def draw_table(seed: int, people: int, trials: int) -> pd.DataFrame:
    """Late trials often lack a response, and the level `rare` has none at all."""
    rng = np.random.default_rng(seed)
    s, i = np.indices((people, trials)).reshape(2, -1)
    size, x = len(s), rng.normal(size=len(s)).round(2)
    a, b, n = rng.integers(2, size=size), rng.integers(3, size=size), rng.integers(2, 9, size)
    chance = expit(
        0.4 * a - 0.3 * x + rng.normal(0, 0.8, people)[s] + rng.normal(0, 0.6, trials)[i]
    )
    y = rng.binomial(1, chance)
    table = pd.DataFrame(
        {
            **{"y": y, "key": np.array(["f", "j"])[y], "k": rng.binomial(n, chance), "n": n},
            **{"a": np.array(["old", "new"])[a], "b": np.array(["low", "mid", "high"])[b]},
            "g": np.array(["l1", "l2"])[s % 2],
            "flag": rng.choice(["TRUE", "FALSE"], size),
            "x": x,
            "rt": rng.lognormal(6.5, 0.5, size).round(),
            "dose": rng.choice([1, 2, 4], size),
            **{"trial": i + 1, "age": rng.integers(18, 60, people)[s], "s": s, "i": i},
        }
    ).astype(object)
    unanswered = rng.random(size) < 0.3 * i / trials
    table.loc[unanswered, ["y", "key", "k"]] = None
    table.loc[unanswered & (rng.random(size) < 0.3), "b"] = "rare"
    for name in ("a", "b", "flag", "x", "rt", "dose", "s"):
        table.loc[rng.random(size) < rng.choice([0, 0.04]), name] = rng.choice(["", "NA"])
    return table


class Formulas(Random):
    def either(self, *makers: Callable[[], str]) -> str:
        return self.choice(makers)()

    def number(self, depth: int) -> str:
        """An expression for use inside a call."""
        if depth <= 0:
            return self.choice(["x", "x", "rt", "dose", "trial", "age"])
        inner = self.number(depth - 1)
        constant = self.choice(["2", "1000", ".5", "1e-4", "3L", "100000", "0.250"])
        return self.either(
            lambda: f"{inner}{self.choice(['+', ' - ', '*', ' / '])}{self.number(depth - 1)}",
            lambda: f"{inner} {self.choice(['+', '-', '*', '/'])} {constant}",
            lambda: f"({inner}) {self.choice(['%% 3', '%/% 2', '^2', '** 3', '^-1'])}",
            lambda: f"-{inner}^2",
            lambda: self.call(depth),
            lambda: self.call(depth),
        )

    def call(self, depth: int) -> str:
        inner = self.number(depth - 1)
        summary = self.choice(["mean", "median", "sd", "min", "max"])
        forms = [
            *("scale({})", "scale({})", "scale({}, scale = FALSE)", "scale({}, F)"),
            *("scale(center=2, {}, scale=T)", "scale({}, TRUE, 10)", "I({})", "I({})"),
            *("log({})", "log({} + 1)", "log(abs({}) + 1, base = 2)", "log(b = 3, x = {})"),
            *("log2({})", "log10({})", "log1p({})", "sqrt({})", "abs({})", "exp(-abs({}))"),
            *("round({})", "round({}, 1)", "floor({})", "ceiling({})", "as.integer({})"),
            *("pmin({}, 3)", "pmax(1, {})", f"I({{0}} - {summary}({{0}}, na.rm = TRUE))"),
        ]
        if self.random() < 0.8:
            return self.choice(forms).format(inner)
        return self.either(
            lambda: f"ifelse({self.truth(depth - 1)}, {inner}, {self.choice(['0', 'NA', '-1'])})",
            lambda: f"as.numeric({self.truth(depth - 1)})",
            lambda: f"as.numeric(factor({self.choice(['b', 'dose'])}))",
        )

    def truth(self, depth: int) -> str:
        simple = [
            *('a == "old"', "b != 'mid'", 'b %in% c("low", "high")', "dose %in% 2:4", "x > 0"),
            *("flag", "flag == TRUE", "is.na(rt)", "trial > mean(trial)", "rt >= 700"),
            f"dose {self.choice(COMPARISONS)} 2",
        ]
        if depth <= 0:
            return self.choice(simple)
        return self.either(
            lambda: f"{self.truth(depth - 1)} & {self.truth(depth - 1)}",
            lambda: f"!{self.truth(depth - 1)}",
            lambda: self.choice(simple),
        )

    def variable(self, depth: int) -> str:
        powers = ["2", "3", "1", "degree = 2", "2, raw = TRUE", "raw = T, 3"]
        return self.either(
            lambda: self.choice(FACTORS),
            lambda: self.choice(FACTORS),
            lambda: self.number(0),
            lambda: self.call(self.randint(1, depth)),
            lambda: self.call(self.randint(1, depth)),
            lambda: self.choice(["I({})", "factor({})", 'ifelse({}, "u", "v")']).format(
                self.truth(depth - 1)
            ),
            lambda: (
                f"poly({self.choice(['trial', 'log(age)', 'trial', 'x'])}, {self.choice(powers)})"
            ),
        )

    def terms(self, size: int, depth: int) -> str:
        if size == 1:
            return self.variable(depth)
        share = self.randint(1, size - 1)
        left, right = self.terms(share, depth), self.terms(size - share, depth)
        forms = ["{} + {}"] * 4 + ["({}) * ({})", "({}):({})", "({}) / ({})", "({} + {})^2"]
        return self.choice([*forms, "({}) %in% ({})", "{} - ({})"]).format(left, right)

    def formula(self, size: int, depth: int, slopes: bool, random: bool = True) -> str:
        """Without `slopes`, the only random slope is that of scale(trial)."""
        fixed = self.choice(["", "", "", "", "0 + ", "-1 + "]) + self.terms(size, depth)
        offsets = [f"offset({x})" for x in self.sample(OFFSETS, self.choice([0, 0, 1, 1, 2]))]
        slope = self.terms(self.randint(1, 2), 1) if slopes else "scale(trial)"
        groups = self.choice(
            [
                *("(1 | s)", "(1 | s) + (1 | i)", "(1 | g/s)" if slopes else "(1 | i)"),
                *(f"({slope} | s)", f"(1 + {slope} || s)", f"(0 + {slope} | i) + (1 | s)"),
            ]
        )
        return f"{self.choice(OUTCOMES)} ~ {' + '.join([fixed, *offsets, *[groups] * random])}"
