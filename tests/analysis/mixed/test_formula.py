import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bidaku.analysis.mixed import parse_formula
from bidaku.analysis.mixed.formula import term_name
from bidaku.errors import UserError


def names(terms):
    return " ".join(term_name(term) if term else "1" for term in terms)


@pytest.mark.parametrize(
    ("right", "terms"),
    [
        ("a * b * c", "1 a b c a:b a:c b:c a:b:c"),
        ("b:a + a + b", "1 a b b:a"),
        ("a + b + b:a", "1 a b a:b"),
        ("(a + b + c)^2 - a:c", "1 a b c a:b b:c"),
        ("(a + b) / c", "1 a b a:b:c"),
        ("0 + a", "a"),
        ("-1 + a + a", "a"),
        ("a - 1", "a"),
        ("a * (0 + b)", "a b a:b"),
        ("(1 | g)", "1"),
        ("scale(log(`rt ms`)) + as.factor(n)", "1 scale(log(`rt ms`)) as.factor(n)"),
        ("(a + b) %in% c + -d", "1 a:c b:c"),
        ("I(x**2) + I(x ^ 2.0) + offset(z)", "1 I(x^2)"),
    ],
)
def test_fixed_terms_are_expanded_in_rs_order(right, terms):
    assert names(parse_formula(f"y ~ {right}").fixed) == terms


@pytest.mark.parametrize(
    ("right", "expected"),
    [
        ("(a | g)", [("1 a", "g")]),
        ("(0 + a | g:h)", [("a", "g:h")]),
        ("(1 | g/h/i)", [("1", "g"), ("1", "g:h"), ("1", "g:h:i")]),
        ("(a * b || g)", [("1", "g"), ("a", "g"), ("b", "g"), ("a:b", "g")]),
    ],
)
def test_random_terms_are_expanded_as_in_lme4(right, expected):
    random = parse_formula(f"y ~ {right}").random
    assert [(names(each.terms), term_name(each.group)) for each in random] == expected


def test_columns_are_listed_in_the_spelling_asked_for():
    formula = parse_formula("cbind(Hit, Miss) ~ log(N) + (X | Id/Day)", str.lower)
    assert formula.columns == ("hit", "miss", "n", "x", "id", "day")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("y ~ exec(x)", "no function `exec`"),
        ("y ~ lgo(x)", "Did you mean `log`"),
        ("y ~ harmonic? + (1 | g)", "between backticks"),
        ("y ~ log(x 1)", r"`\)` should come before `1`"),
        ("y ~ x + 1 | g", "around a random term"),
        ("y ~ x + (1 | g", "before the end"),
        ("x + (1 | g)", "`~` should come"),
        ("y ~ x * (1 | g)", "needs columns on both sides"),
        ("y ~ (0 | g)", "needs effects"),
        ("y ~ x + y", "both sides of `~`"),
        ("y ~ " + "*".join("abcdefghij"), "over 256 terms"),
        ("y ~ (a*b*c*d*e || f*g*h*i*j)", "over 256 random terms"),
        ("y ~ " + "(" * 100 + "x" + ")" * 100, "too long"),
    ],
)
def test_a_bad_formula_is_explained(text, complaint):
    with pytest.raises(UserError, match=complaint):
        parse_formula(text)


@given(st.lists(st.sampled_from([*"ab01()+-*/:|^2~,`.", "||", "log(", "I("]), max_size=12))
def test_any_text_is_read_or_refused(tokens):
    try:
        assert parse_formula("y ~ " + " ".join(tokens)).response == ("y",)
    except UserError as error:
        assert "formula" in str(error)  # noqa: PT017


def test_parsing_loads_no_numerical_library():
    program = (
        "import sys; from bidaku.analysis.mixed import parse_formula; parse_formula('y ~ x');"
        "assert not {'numpy', 'pandas', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def expansions(inner):
    """Formulas with the sets of columns that their terms should be, by the rules of the algebra."""
    meanings = {
        "+": lambda a, b: a | b,
        ":": lambda a, b: {x | y for x in a for y in b},
        "*": lambda a, b: a | b | {x | y for x in a for y in b},
        "+ z -": lambda a, b: (a | {frozenset("z")}) - b,
        "/": lambda a, b: a | {frozenset().union(*a, y) for y in b},
    }
    return st.builds(
        lambda a, sign, b: (f"({a[0]} {sign} {b[0]})", meanings[sign](a[1], b[1])),
        inner,
        st.sampled_from(list(meanings)),
        inner,
    )


COLUMNS = st.sampled_from([(name, {frozenset(name)}) for name in "abcde"])


@given(st.recursive(COLUMNS, expansions, max_leaves=8))
def test_any_formula_has_the_terms_that_the_algebra_gives(case):
    text, expected = case
    _, *terms = parse_formula(f"y ~ {text}").fixed
    assert {frozenset(each.column for each in term) for term in terms} == expected
    assert list(map(len, terms)) == sorted(map(len, expected))


@given(st.recursive(COLUMNS, expansions, max_leaves=5), st.sampled_from(["|", "||"]))
def test_any_random_term_has_the_effects_of_the_same_fixed_part(case, bar):
    formula = parse_formula(f"y ~ {case[0]} + ({case[0]} {bar} g/h)")
    for group in ("g", "g:h"):
        own = [each.terms for each in formula.random if term_name(each.group) == group]
        assert sum(own, ()) == formula.fixed
        assert len(own) == (1 if bar == "|" else len(formula.fixed))


@given(st.text(st.characters(exclude_characters="`"), min_size=1).filter("y".__ne__))
def test_any_name_can_be_written_in_backticks_and_is_otherwise_read_or_refused(name):
    assert parse_formula(f"y~`{name}`").columns == ("y", name)
    with suppress(UserError):
        assert all(column in name for column in parse_formula(f"y~{name}").columns[1:])
