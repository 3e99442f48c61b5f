import pytest

from bidaku.errors import UserError
from bidaku.language.features import built_in_features, read_features
from bidaku.language.word_lists import parse_word_list


def values(tmp_path, text):
    (tmp_path / "table.csv").write_text(text, "utf-8")
    return [" ".join(row.values()) for row in read_features(tmp_path / "table.csv").rows.values()]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("p,-1,0\nu,1,1", ["- 0", "+ +"]),
        ("p,0,0\nu,1,1", ["- -", "+ +"]),
        ("p,0.0,0.0\nu,1.0,1.0", ["- -", "+ +"]),
        ("p,'-,0\nu,'+,'+", ["- 0", "+ +"]),
        ("p,-,lips\nu,+,−", ["- lips", "+ -"]),
    ],
)
def test_values_are_read_however_they_were_saved(tmp_path, rows, expected):
    assert values(tmp_path, f"segment,voice,round\n{rows}") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("segment,voice\np,-\nb,+\nv,++", "table.csv:4: `voice` should be"),
        ("segment,voice\np,NA\nb,+", "table.csv:2: `voice` should be"),
        ("segment,voice\np,#NAME?\nb,#ERROR!", "table.csv:2: `voice` should be"),
        ("feature,p,b\nvoice,-,+\nnasal,-,-", "a row for each segment"),
    ],
)
def test_a_slip_is_not_taken_for_a_value(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        values(tmp_path, text)


def test_a_plural_heading_is_not_a_word():
    assert parse_word_list(b"onsets\npl", "list", built_in_features()).written == ("pl",)


def test_a_column_of_notes_is_not_a_feature(tmp_path):
    assert values(tmp_path, "segment,Example,voice,notes\np,pat,-,rare\nb,bat,+,") == ["-", "+"]
