"""lme4's model formulas (Bates et al. 2015, table 2). They are parsed, and never evaluated."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, NoReturn

from bidaku.errors import UserError
from bidaku.options import suggest

FUNCTIONS = ("factor", "log", "log2", "log10", "log1p", "sqrt", "abs", "scale", "center", "I")
INTERCEPT = "(Intercept)"
_NAME = r"`[^`]+`|[^\W\d][\w.]*"
_TOKEN = re.compile(rf"{_NAME}|\d+(?:\.\d*)?|\|\||\S")
_MAX_TOKENS = 300
_MAX_TERMS = 256


class Variable(NamedTuple):
    column: str
    functions: tuple[str, ...] = ()
    """Innermost first. `I(x^2)` has the function `^2`."""

    def __str__(self) -> str:
        name = self.column
        for function in self.functions:
            name = f"I({name}{function})" if function[0] == "^" else f"{function}({name})"
        return name


Term = tuple[Variable, ...]


def term_name(term: Term) -> str:
    return ":".join(map(str, term)) or INTERCEPT


class RandomTerm(NamedTuple):
    """`(terms | group)`: effects that vary together over the levels of `group`."""

    terms: tuple[Term, ...]
    group: Term


@dataclass(frozen=True)
class Formula:
    text: str
    response: tuple[str, ...]
    """One column, or the two of `cbind(successes, failures)`."""
    fixed: tuple[Term, ...]
    """In R's order. The intercept is the term with no variables."""
    random: tuple[RandomTerm, ...]

    @property
    def predictors(self) -> tuple[Variable, ...]:
        terms = [*self.fixed, *(term for each in self.random for term in each.terms)]
        return tuple(dict.fromkeys(variable for term in terms for variable in term))

    @property
    def groups(self) -> tuple[Variable, ...]:
        return tuple(dict.fromkeys(variable for each in self.random for variable in each.group))

    @property
    def columns(self) -> tuple[str, ...]:
        named = (variable.column for variable in (*self.predictors, *self.groups))
        return tuple(dict.fromkeys([*self.response, *named]))


def parse_formula(text: str, spelling: Callable[[str], str] = str) -> Formula:
    """Read `y ~ a * b + (1 + a | subject)`. `spelling` is applied to each column's name."""
    parser = _Parser(text, spelling)
    response = parser.response()
    parser.expect("~")
    right = parser.sum()
    parser.expect("")
    formula = Formula(text.strip(), response, right.in_order(), tuple(dict.fromkeys(right.random)))
    for variable in (*formula.predictors, *formula.groups):
        if variable.column in response:
            parser.refuse(f"`{variable.column}` is on both sides of `~`. Take it off the right.")
    return formula


@dataclass(frozen=True)
class _Sum:
    """The value of an expression in Wilkinson & Rogers's (1973) algebra."""

    terms: tuple[Term, ...] = ()
    intercept: bool | None = None
    random: tuple[RandomTerm, ...] = ()
    mentioned: tuple[Variable, ...] = ()

    def in_order(self) -> tuple[Term, ...]:
        """By degree; within a term, by each variable's first mention."""
        terms = [tuple(sorted(term, key=self.mentioned.index)) for term in self.terms]
        return (*([] if self.intercept is False else [()]), *sorted(terms, key=len))


def _distinct(terms: Iterable[Term]) -> tuple[Term, ...]:
    found: dict[frozenset[Variable], Term] = {}
    for term in terms:
        found.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
    return tuple(found.values())


class _Parser:
    """Recursive descent, with R's precedence: `^`, then `:`, then `*` and `/`, then `+` and `-`."""

    def __init__(self, text: str, spelling: Callable[[str], str]) -> None:
        self.text = " ".join(text.split())
        self.spelling = spelling
        self.tokens: list[str] = ["", *reversed(_TOKEN.findall(text))]
        if len(self.tokens) > _MAX_TOKENS or self.tokens.count("(") > _MAX_TOKENS // 6:
            self.refuse("it is too long. Use fewer terms.")

    def refuse(self, problem: str) -> NoReturn:
        raise UserError(f"In the formula “{self.text:.200}”, {problem}")

    def unexpected(self, wanted: str) -> NoReturn:
        if (sign := self.tokens[-1]) and sign in "?!#%&$@'\"":
            self.refuse(f"a column whose name has a “{sign}” must stand between backticks.")
        found = f"`{self.tokens[-1]}`" if self.tokens[-1] else "the end"
        self.refuse(f"{wanted} should come before {found}. A formula reads y ~ a * b + (a | g).")

    def take(self, *wanted: str) -> str | None:
        return self.tokens.pop() if self.tokens[-1] in wanted else None

    def expect(self, token: str) -> None:
        if self.take(token) is None:
            self.unexpected(f"`{token}`" if token else "`+`, or `(` around a random term,")

    def name(self) -> str:
        if not re.fullmatch(_NAME, self.tokens[-1]):
            self.unexpected("a column's name")
        return self.tokens.pop().strip("`")

    def power(self) -> int:
        if self.take("^") is None:
            self.unexpected("`^`")
        return int(self.take(*"123456789") or self.unexpected("a power from 1 to 9"))

    def response(self) -> tuple[str, ...]:
        names = [self.name()]
        if names == ["cbind"] and self.take("("):
            names = [self.name()]
            self.expect(",")
            names.append(self.name())
            self.expect(")")
        return tuple(map(self.spelling, names))

    def variable(self) -> Variable:
        name = self.name()
        if not self.take("("):
            return Variable(self.spelling(name))
        function = name.removeprefix("as.")
        if function not in FUNCTIONS:
            self.refuse(f"there is no function `{name}`. {suggest(name, FUNCTIONS)}")
        inner = self.variable()
        function = f"^{self.power()}" if function == "I" else function
        self.expect(")")
        return Variable(inner.column, (*inner.functions, function))

    def sum(self) -> _Sum:
        total = _Sum()
        sign = self.take("-") or "+"
        while True:
            part = self.product()
            intercept = total.intercept
            if part.intercept is not None:
                intercept = part.intercept == (sign == "+")
            if sign == "+":
                terms = _distinct([*total.terms, *part.terms])
            elif part.random:
                self.refuse("a random term can only be added. Leave it out instead.")
            else:
                gone = set(map(frozenset, part.terms))
                terms = tuple(term for term in total.terms if frozenset(term) not in gone)
            total = _Sum(
                terms, intercept, total.random + part.random, total.mentioned + part.mentioned
            )
            if not (sign := self.take("+", "-") or ""):
                return total

    def product(self) -> _Sum:
        left = self.interaction()
        while operator := self.take("*", "/"):
            left = self.combine(left, operator, self.interaction())
        return left

    def interaction(self) -> _Sum:
        left = self.raised()
        while self.take(":"):
            left = self.combine(left, ":", self.raised())
        return left

    def raised(self) -> _Sum:
        base = total = self.atom()
        for _ in range(self.power() - 1 if self.tokens[-1] == "^" else 0):
            total = self.combine(base, ":", total)
        return total

    def combine(self, left: _Sum, operator: str, right: _Sum) -> _Sum:
        if left.random or right.random or not (left.terms and right.terms):
            self.refuse(f"`{operator}` needs columns on both sides. Join the other parts with `+`.")
        if operator == "/":
            terms = [*left.terms, *(sum(left.terms, ()) + term for term in right.terms)]
        else:
            terms = [a + b for a in left.terms for b in right.terms]
        distinct = _distinct([*left.terms, *right.terms, *terms] if operator == "*" else terms)
        if len(distinct) > _MAX_TERMS:
            self.refuse(f"there are over {_MAX_TERMS} terms. Use fewer interactions.")
        intercept = left.intercept if right.intercept is None else right.intercept
        return _Sum(distinct, intercept, (), left.mentioned + right.mentioned)

    def atom(self) -> _Sum:
        if number := self.take("0", "1"):
            return _Sum(intercept=number == "1")
        if not self.take("("):
            variable = self.variable()
            return _Sum(((variable,),), mentioned=(variable,))
        inside = self.sum()
        if bar := self.take("|", "||"):
            inside = self.random_terms(inside, bar, self.product())
        self.expect(")")
        return inside

    def random_terms(self, effects: _Sum, bar: str, groups: _Sum) -> _Sum:
        terms = effects.in_order()
        if effects.random or groups.random or not (terms and groups.terms):
            self.refuse("a random term needs effects, then `|`, then a column: (1 | subject).")
        blocks = [terms] if bar == "|" else [(term,) for term in terms]
        if len(terms) * len(groups.terms) > _MAX_TERMS:
            self.refuse(f"there are over {_MAX_TERMS} random terms. Use fewer interactions.")
        return _Sum(random=tuple(RandomTerm(b, group) for group in groups.terms for b in blocks))
