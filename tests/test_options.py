import pickle

import pytest
from pydantic import Field

from bidaku.options import LocatedError, Options, SettingError


class Settings(Options):
    name: str = Field("a", min_length=1, max_length=1000)
    sizes: tuple[int, ...] = Field((1, 2), min_length=2, max_length=3)
    levels: dict[str, str] = Field({"a": "b"}, min_length=1)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"name": ""}, "name: should not be empty."),
        ({"name": "a" * 1001}, f"name: should have at most 1,000 characters, not “{'a' * 60}”."),
        ({"sizes": ["1"]}, "sizes: should list at least 2."),
        ({"sizes": ["1"] * 4}, "sizes: should list at most 3."),
        ({"sizes": ["1", "x"]}, "sizes[1]: should be a whole number, not “x”."),
        ({"levels": {}}, "levels: should not be empty."),
        ({"levels": "x"}, "levels: should be settings, such as {name: value}, not “x”."),
    ],
)
def test_a_wrong_value_is_explained_without_pythons_words(given, message):
    with pytest.raises(SettingError) as refused:
        Settings.read(given)
    assert str(refused.value) == message


class Documented(Options):
    kept: int = 1
    """From the base."""
    changed: int = 1
    """To be replaced."""


class Derived(Documented):
    changed: int = 2
    """Two
    lines."""
    bare: int = 3


def test_a_fields_docstring_is_its_description_and_is_inherited():
    described = {name: Derived.help_for(name) for name in Derived.model_fields}
    assert described == {"kept": "From the base.", "changed": "Two lines.", "bare": ""}
    assert Documented.help_for("changed") == "To be replaced."


@pytest.mark.parametrize("module", ["__main__", "never_imported", __name__])
def test_settings_with_no_source_file_are_read_and_described(module):
    typed = "class Typed(Documented):\n  size: int = Field(1, description='How big.')"
    exec(typed, names := {"__name__": module, "Documented": Documented, "Field": Field})
    assert names["Typed"].read({"size": "2"}).size == 2
    described = list(map(names["Typed"].help_for, names["Typed"].model_fields))
    assert described == ["From the base.", "To be replaced.", "How big."]


def test_a_located_error_keeps_its_parts_between_processes():
    error = pickle.loads(pickle.dumps(LocatedError("a.yaml", 3, "no.", ("phases", 0, "key"))))
    assert (str(error), error.line) == ("a.yaml:3: phases[0].key: no.", 3)
