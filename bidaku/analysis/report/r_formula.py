"""A formula in R, with the code that makes its columns.

It is written anew from its parsed form, with names of our own choosing. Users' text reaches it
only through `literal`.
"""

from collections.abc import Sequence
from contextlib import suppress

import pandas as pd

from bidaku.analysis.declared.model_rows import factor_of, factor_predictors
from bidaku.analysis.mixed.expressions import Call, Constant, Expression, Name, call_text
from bidaku.analysis.mixed.formula import Formula, Term, Variable
from bidaku.analysis.mixed.functions import FACTORS, Kind, arguments_of, kind_of, listed, unwrapped
from bidaku.analysis.report.r_literals import RCode, is_plain, literal
from bidaku.errors import UserError
from bidaku.study.settings.analyses import Analysis
from bidaku.tables import column_name, read_numbers


class RFormula:
    """Numbers are worked out in the formula itself. Factors are made first, to be coded."""

    def __init__(
        self, formula: Formula, rows: pd.DataFrame, analysis: Analysis, family: str
    ) -> None:
        self.formula, self.rows, self.analysis, self.family = formula, rows, analysis, family
        self.variables: dict[str, str] = {}
        """How the script makes each symbol of the formula from `rows`, in order."""
        self.factors = factor_predictors(rows, formula)
        outcome = self._outcome()
        unused = [x for x in formula.mentioned if x not in (*formula.predictors, *formula.groups)]
        fixed = [
            self._sum(formula.fixed),
            *map(self._offset, formula.offsets),
            # A row needs a value even in a term that was taken out.
            *(f"{code} - {code}" for code in map(self.predictor, unused)),
        ]
        random = [
            f"({self._sum(terms)} | {':'.join(map(self._group, group))})"
            for terms, group in formula.random
        ]
        self.code = RCode(" +\n    ".join([f"{outcome} ~ {' + '.join(fixed)}", *random]))

    def predictor(self, variable: Variable) -> str:
        if self._kind(variable.expression) == "number":
            return self._expression(variable.expression)
        coding = self.analysis.coding.get(variable.column, "treatment")
        reference = self.analysis.reference.get(variable.column)
        settings = f"{literal(coding)}, {literal(reference and self.level(variable, reference))}"
        if variable.is_column:
            made = f"category({_column(variable.column)}, {self._levels(variable.column)})"
        else:
            made = f"with(data, factor({self._expression(variable.expression)}))"
            settings += f", {literal(variable.code)}"
        self.variables[symbol := self._factor_symbol(variable)] = f"to_code({made}, {settings})"
        return symbol

    def symbol_of(self, column: str) -> str:
        """Return the symbol by which emmeans knows one of the fixed predictors' columns."""
        if own := [each for each in self.factors if each.column == column]:
            return self.predictor(own[0])
        return self._number(Name(column))

    def level(self, variable: Variable, label: str) -> str | None:
        """Return the factor's own spelling of this level, or None if it is another factor's."""
        is_shared = sum(each.column == variable.column for each in self.factors) > 1
        with suppress(UserError):
            return factor_of(self.rows, variable).level(label) or (None if is_shared else label)
        return label

    def _outcome(self) -> str:
        first, *others = (variable.expression for variable in self.formula.outcome)
        if others:
            return call_text("cbind", list(map(self._number, [first, *others])))
        if self.family == "ordinal":
            self.variables["Outcome"] = f"with(data, factor({self._expression(first)}))"
            return "Outcome"
        if isinstance(first, Name) and self.family == "binomial":
            return self._made(first.column, "number", f"yes_or_no({_column(first.column)})")
        return self._expression(first)

    def _sum(self, terms: Sequence[Term]) -> str:
        products = (":".join(map(self.predictor, term)) for term in terms if term)
        return " + ".join([str(int(() in terms)), *products])

    def _offset(self, variable: Variable) -> str:
        code = self._number(variable.expression)
        if not variable.columns:
            code = f"rep_len({code}, length({next(iter(self.variables))}))"
        return f"offset({code})"

    def _group(self, variable: Variable) -> str:
        if variable.is_column or variable.is_plain_factor:
            name = variable.column
            cells = _column(name) if self._has_labels(name) else f"number({_column(name)})"
            return self._made(name, "factor", f"category({cells})")
        made = f"with(data, factor({self._expression(variable.expression)}))"
        self.variables.setdefault(symbol := self._factor_symbol(variable), made)
        return symbol

    def _expression(self, expression: Expression) -> str:
        match expression:
            case Name(name) if self._has_labels(name):
                return self._made(
                    name, "labels", f"category({_column(name)}, {self._levels(name)})"
                )
            case Name(name):
                return self._made(name, "number", f"number({_column(name)})")
            case Constant(value):
                return "NA" if value is None else literal(value)
            case Call("(" | "I" | "is.na" as function, (inside,)):
                return call_text(function, [self._expression(inside)])
            case Call("%in%", (inside, values)):
                return f"{self._expression(inside)} %in% {_vector(values)}"
            case Call("==" | "!=" as operator, sides) if self._are_labels(sides):
                return call_text(operator, list(map(self._text, sides)))
            case Call("|", sides):  # lme4 would take the bar for a random term.
                return call_text("either", list(map(self._number, sides)))
            case Call(operator, operands, ()):
                return call_text(operator, list(map(self._number, operands)))
            case Call():
                return self._function(expression)

    def _function(self, call: Call) -> str:
        function, given = call.function, arguments_of(call)
        if function == "ifelse" and self._kind(call) == "labels":
            chosen = [self._number(given["test"]), *map(self._text, [given["yes"], given["no"]])]
            return f"alphabetical({call_text(function, chosen)})"
        first = next(iter(given.values()))
        inside = unwrapped(first)
        is_factor = isinstance(inside, Call) and inside.function in FACTORS
        takes_labels = function in FACTORS or (is_factor and function.startswith("as."))
        code = self._expression(first) if takes_labels else self._number(first)
        if function == "relevel" and not is_factor:
            code = f"factor({code})"
        writers = {"levels": _vector, "labels": _vector, "ref": self._expression}
        names = list(given)[1:]
        others = [writers.get(name, self._number)(given[name]) for name in names]
        return call_text(function, [code, *others], ["", *names] if function[:2] != "pm" else ())

    def _number(self, expression: Expression) -> str:
        """Return code that reads labels as the numbers that they spell."""
        if self._kind(expression) != "labels":
            return self._expression(expression)
        if isinstance(expression, Name):
            name = expression.column
            cells = respelt_code(name, list(self.rows[name].dropna().unique()))
            return self._made(name, "number", f"number({cells or _column(name)})")
        return f"number({self._expression(expression)})"

    def _text(self, expression: Expression) -> str:
        code = self._expression(expression)
        is_factor = self._kind(expression) == "labels" and not isinstance(expression, Constant)
        return f"as.character({code})" if is_factor else code

    def _are_labels(self, sides: Sequence[Expression]) -> bool:
        kinds = set(map(self._kind, sides))
        return "labels" in kinds and "logical" not in kinds

    def _kind(self, expression: Expression) -> Kind:
        return kind_of(expression, self._has_labels)

    def _has_labels(self, column: str) -> bool:
        return not pd.api.types.is_numeric_dtype(self.rows[column])

    def _levels(self, column: str) -> str:
        return literal(list(self.rows[column].cat.categories))

    def _made(self, column: str, use: str, code: str) -> str:
        self.variables.setdefault(symbol := self._symbol(column, use), code)
        return symbol

    def _symbol(self, column: str, use: str) -> str:
        """Return the column's own name if it is safe and used as it stands, or a new one."""
        name = column_name(column)
        if not is_plain(name):
            name = f"Column{self.formula.columns.index(column)}"
        return (
            name if use == ("factor" if self._has_labels(column) else "number") else f"{name}.{use}"
        )

    def _factor_symbol(self, variable: Variable) -> str:
        if variable.is_column:
            return self._symbol(variable.column, "factor")
        place = self.formula.variables.index(variable)
        return self._symbol(variable.columns[0], f"factor{place}_")


def respelt_code(column: str, cells: list[str]) -> str | None:
    """Return code that removes a column's thousands separators, or None if it has none."""
    with suppress(UserError):
        read = read_numbers(cells) or {}
        if odd := {cell: x for cell, x in read.items() if not _is_read_by_r(cell, x)}:
            meant = [repr(x) for x in odd.values()]
            return f"respelt({_column(column)}, {literal(list(odd))}, {literal(meant)})"
    return None


def _is_read_by_r(cell: str, number: float) -> bool:
    """Return whether the script's `number` gives this number for the cell."""
    with suppress(ValueError):
        plain = cell.replace(",", ".").replace("−", "-")
        return plain.isascii() and float(plain) == number
    return False


def _vector(expression: Expression) -> str:
    return call_text("c", list(map(literal, listed(expression))))


def _column(name: str) -> str:
    return f"rows[[{literal(column_name(name))}]]"
