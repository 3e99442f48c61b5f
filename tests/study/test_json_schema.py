import json
from functools import cache

import pytest
from click.testing import CliRunner
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from bidaku.cli import main
from bidaku.study import load_study
from bidaku.study.files.source import BUILT_IN, built_in_names
from bidaku.study.json_schema import study_schema
from tests.analysis.declared.measured_study import DECLARED, DESIGN
from tests.support.studies import TINY


@cache
def validator():
    return Draft7Validator(study_schema())


def is_valid(text):
    """As an editor reads it: values have types, and keys are text."""
    settings = json.loads(json.dumps(YAML(typ="safe").load(text)))
    return validator().is_valid(settings)


@pytest.mark.parametrize("name", built_in_names())
def test_every_built_in_study_fits(name):
    assert is_valid((BUILT_IN / f"{name}.yaml").read_text(encoding="utf-8"))


def test_every_kind_of_analysis_and_exclusion_fits():
    assert is_valid(DESIGN + DECLARED)


@pytest.mark.parametrize(
    ("old", "new", "fits"),
    [
        ("contact", "contcat", False),
        ("sentences: 3", "sentnces: 3", False),
        ("task: boundaries", "task: boundaries, scale: 7", False),
        ("task: boundaries", "task: rating, scale: 7, replay: yes, show: word", True),
        ("{sentences: 3}", "words.csv", True),
        ("{sentences: 3}", "{plus: {plus: {cont: 1}}}", False),
        ("vowel_ms: 40", "vowel_ms: {by: group, a: 50, b: 60}", True),
        ("vowel_ms: 40", "vowel_ms: {by: group, a: 50, b: 6}", False),
    ],
)
def test_it_knows_tasks_shorthands_and_factors(old, new, fits):
    assert is_valid(TINY.replace(old, new)) == fits


def test_a_new_study_names_the_schema_beside_it(tmp_path):
    run = CliRunner().invoke
    printed = json.loads(run(main, ["schema"]).stdout)
    Draft7Validator.check_schema(printed)
    run(main, ["new", str(tmp_path / "one"), "--from", "demo"])
    run(main, ["new", str(tmp_path / "two"), "--from", str(tmp_path / "one")])
    text = load_study(tmp_path / "two").files["two.yaml"]
    assert text.startswith("# yaml-language-server: $schema=study.schema.json\ntitle")
    assert json.loads((tmp_path / "two/study.schema.json").read_bytes()) == printed
