import pytest

from bidaku.study.checks.findings import merge
from bidaku.study.checks.planned_runs import plan_cell
from bidaku.study.checks.review import given_materials
from bidaku.study.checks.trained_items import trained_items
from tests.support.media import picture, recording
from tests.support.reviews import designed

SOUNDS = [f"{folder}/{n}.wav" for folder in "ab" for n in range(1, 5)]
ASSETS = {name: recording(300 + 10 * n) for n, name in enumerate(SOUNDS)}
ASSETS |= {f"{n}.png": picture((n, 0, 0)) for n in range(1, 7)} | {"copy.wav": ASSETS["a/1.wav"]}
TRAINED = "form\npa.ti\nku.mo\nle.su"


def warnings_of(study):
    groups = [
        plan_cell(study, *each) for each in zip(study.cells, given_materials(study), strict=True)
    ]
    return merge(study, ((group.cell, remark) for group, remark in trained_items(groups)))


def study_with(training, test, task="task: yes-no", items="", teaching="", more="", **settings):
    """Group `a` is trained on `training`, and `b` on the second of two, or else the same."""
    a, b = (training, training) if isinstance(training, str) else training
    return designed(
        f"{{name: learn, task: listen, {teaching} items: {{{more} "
        "from: {by: group, a: a.csv, b: b.csv}}}",
        f"{{name: test, {task}, items: {{from: test.csv, {items}}}}}",
        assets=ASSETS | {"a.csv": a, "b.csv": b, "test.csv": test},
        factors="{group: [a, b]}",
        **settings,
    )


def named(*arguments, **settings):
    """The items that the warning names, if there is one."""
    found = warnings_of(study_with(*arguments, **settings))
    return "; ".join(each.message.partition(": ")[2].removesuffix(".") for each in found)


def test_the_warning_names_the_item_the_group_and_the_line():
    [finding] = warnings_of(study_with((TRAINED, "form\nro.ne"), "form\npa.ti\nda.vo"))
    assert (finding.name, finding.severity) == ("trained-items", "warning")
    assert str(finding).startswith(
        "design.yaml:10: `test` tests what training also presents: pa.ti. (In: a.) Take them out"
    )


def test_each_group_has_its_own_items_named():
    found = named((TRAINED, "form\nda.vo"), "form\npa.ti\nda.vo\nro.ne")
    assert found == "pa.ti (group a), da.vo (group b)"


CHOICE, KEYED = "task: choice", "task: yes-no, key: right"
STRESSED = {"voice": "{stress: initial}"}
PICTURED = "form,picture\npa.ti,1.png\nku.mo,2.png\nle.su,3.png"
SENTENCES = "form\npa.ti ku.mo le.su\nku.mo pa.ti"


@pytest.mark.parametrize(
    ("culprit", "training", "test", "settings"),
    [
        ("ˈpati", TRAINED, "form\nˈpati\nda.vo", STRESSED),
        ("pa.ti", TRAINED, "form\npa.ti", {"task": "task: rating"}),
        ("pa.ti", TRAINED, "form,right\npa.ti,yes\nda.vo,yes\nro.ne,no", {"task": KEYED}),
        ("pa.ti", (TRAINED, "form\nbi"), "form,right\npa.ti,yes\nro.ne,no", {"task": KEYED}),
        ("le.su", TRAINED, "form,right\npa.ti,yes\nle.su,no\nro.ne,no", {"task": KEYED}),
        ("pa.ti", TRAINED, "form,foil\npa.ti,ti.pa\nda.vo,vo.da", {"task": CHOICE}),
        ("le.su", TRAINED, "form,foil\npa.ti,ti.pa\nku.mo,le.su", {"task": CHOICE}),
        (
            "le.su",
            TRAINED,
            "form,foil\npa.ti,bi\nku.mo,le.su",
            {"task": CHOICE, "items": "heard: yes"},
        ),
        ("le.su", TRAINED, "form,foil\nda,bi\nvo,le.su", {"task": CHOICE, "items": "unheard: yes"}),
        ("le.su", SENTENCES, "form,foil\npa.ti,ti.ku\nku.mo,le.su", {"task": CHOICE}),
        ("le.su", SENTENCES, "form,foil\npa.ti,le.su\nku.mo,le.su", {"task": CHOICE}),
        ("le.su", SENTENCES, "form\nle.su\nda.vo\nro.ne", {}),
        ("ku.mo pa.ti", SENTENCES, "form\nku.mo pa.ti\npa.ti le.su", {}),
        ("A/1.wav", "sound\na/1.wav\na/2.wav", "sound\nA/1.wav\nb/2.wav", {}),
        ("copy.wav", "sound\na/1.wav\na/2.wav", "sound\ncopy.wav\nb/2.wav", {}),
        ("pa.ti", "sound\na/1.wav", "sound,form\na/1.wav,pa.ti\na/2.wav,da", {}),
        ("pa.ti", "sound,form\na/1.wav,pa.ti", "sound,form\nb/1.wav,pa.ti\nb/2.wav,da", {}),
        (
            "1.png",
            PICTURED,
            "form,picture\nda.vo,1.png\nro.ne,4.png",
            {"task": "task: typed, play: none, show: picture, key: form"},
        ),
        ("pa.ti", TRAINED, "form,attested\npa.ti,yes\npu.to,yes\nda.vo,no", {}),
        ("dax", "word\ndax", "word\ndax\nwug", {"task": "task: rating, show: word"}),
        (
            "pa.ti",
            TRAINED,
            "form,attested\npa.ti,yes\npu.to,yes\nda.vo,no",
            {"checks": "{heard: {attested: consonants}}"},
        ),
    ],
)
def test_an_old_item_that_nothing_asks_for_is_named(culprit, training, test, settings):
    header = training[0] if isinstance(training, tuple) else training
    teaching = "show: picture," * ("picture" in header) + "show: word," * ("word" in header)
    assert named(training, test, teaching=teaching, **settings) == culprit


@pytest.mark.parametrize(
    ("training", "test", "settings"),
    [
        (TRAINED, "form\nda.vo\npa.ˈti\npa", STRESSED),
        (TRAINED, "form\npa.ti\nda.vo", {"items": "heard: yes"}),
        (TRAINED, "form,kind\npa.ti,old word\nda.vo,new word", {}),
        (TRAINED, "form,trained\npa.ti,1\nda.vo,0", {}),
        (TRAINED, "form,novel\npa.ti,no\nda.vo,yes", {}),
        (TRAINED, "form,x\npa.ti,yes\nda.vo,no", {"checks": "{heard: {x: form}}"}),
        (TRAINED, "form,use\npa.ti,train\nda.vo,test", {"items": "where: {use: [train, test]}"}),
        (TRAINED, "form,x\npa.ti,1\nda.vo,2", {"items": "where: {x: 2}, plus: a.csv"}),
        (TRAINED, "form,right\npa.ti,yes\nku.mo,yes\nda.vo,no", {"task": KEYED}),
        (TRAINED, "form,right\npa.ti,no\nku.mo,no\nda.vo,yes", {"task": KEYED}),
        (TRAINED, "form,foil\npa.ti,ti.pa\nku.mo,mo.ku", {"task": CHOICE}),
        (TRAINED, TRAINED, {"task": CHOICE, "items": "foils: non-words"}),
        (TRAINED, TRAINED, {"task": "task: typed, key: form"}),
        (PICTURED, PICTURED, {"task": CHOICE, "items": "foils: {of: picture}"}),
        (PICTURED, "form,picture\nda,1.png\nvo,2.png", {"task": "task: rating, show: picture"}),
        (SENTENCES, "form,foil\npa.ti,ti.ku\nku.mo,mo.le", {"task": CHOICE}),
        ((SENTENCES, "form\nbi ro"), "form,foil\npa.ti,ti.ku\nku.mo,mo.le", {"task": CHOICE}),
        (SENTENCES, "form,kind\npa.ti,word\nku.mo,word\nti.ku,part", {"task": "task: rating"}),
        (SENTENCES, "form\npa.ti le.su\nle.su ku.mo", {}),
        ("sound\na/1.wav\na/2.wav", "sound\nb/1.wav\nb/3.wav", {}),
    ],
)
def test_old_items_that_the_study_asks_for_pass(training, test, settings):
    assert not named(training, test, teaching="show: picture," * (training == PICTURED), **settings)


def test_training_that_takes_in_the_whole_test_is_no_test_of_recognition():
    rows = "form,foil,use\npa.ti,,train\nda.vo,vo.da,test"
    assert named(rows, rows, CHOICE, "where: {use: test}") == "da.vo"


def test_a_generated_item_that_recurs_in_one_variant_is_named_with_it():
    table = "{shape: CV.CV, sounds: {C: [p, t, k], V: [a, u]}, count: 3, unlike: none, variants: 6}"
    phases = "{name: a, task: listen, items: one}", "{name: b, task: yes-no, items: two}"
    study = designed(*phases, tables=f"{{one: {table}, two: {table}}}")
    shared = {
        number: both
        for number, each in enumerate(given_materials(study)[0], 1)
        if (both := [x["form"] for x in each.pools["b"] if x in each.pools["a"]])
    }
    [finding] = warnings_of(study)
    assert 0 < len(shared) < 6
    assert all(form in finding.message for forms in shared.values() for form in forms)
    assert finding.figures[0].endswith(f" {', '.join(map(str, shared))})")


def test_samples_that_could_overlap_are_named_even_if_no_checked_plan_does():
    forms = [a + b + c + d for a in "ptk" for b in "aiu" for c in "mnl" for d in "aiu"]
    training, test = "\n".join(["form", *forms[:41]]), "\n".join(["form", *forms[40:]])
    settings = {"more": "count: 1,", "participants_per_cell": 1}
    [finding] = warnings_of(study_with(training, test, items="count: 1", **settings))
    assert finding.message == f"`test` can draw what training also draws: {forms[40]}."
    assert not named(training, test, items="count: 1, unheard: yes", **settings)
