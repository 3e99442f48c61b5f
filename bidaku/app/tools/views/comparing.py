"""The lab tool that compares learners on uploaded corpora."""

from collections.abc import Iterator, Mapping
from itertools import islice, product
from typing import Any, get_args

from pydantic.fields import FieldInfo

from bidaku.analysis.corpora import GridSettings
from bidaku.analysis.corpora.grid import STEPS_PER_RUN
from bidaku.analysis.corpora.settings import MAX_SEEDS
from bidaku.analysis.corpora.texts import FULL, TIERS
from bidaku.app.storage.database import Record
from bidaku.app.tools import comparing
from bidaku.app.tools.views.workspaces import Form, Sent, Tool
from bidaku.app.tools.workspaces import Upload
from bidaku.errors import UserError
from bidaku.language.corpus_files import BUILT_IN
from bidaku.language.corpus_format import CorpusFormat
from bidaku.models import LEARNERS, learner_named
from bidaku.models.learner import Learner, spelled
from bidaku.options import Options


class _Facts(Options):
    vowels: str | None = None
    roots: str | None = None
    places: str | None = None
    synthesis: float | None = None


def _receive(sent: Sent, form: Form) -> Upload:
    written = {name: form[name] for name in CorpusFormat.model_fields if form.get(name)}
    if "example" in form:
        examples = [(name, path.read_bytes()) for name, path in BUILT_IN.items()]
        return comparing.receive(examples, {"unit": form.get("unit") or "phone"})
    if "files" not in sent:
        raise UserError("Choose at least one file.")
    return comparing.receive(sent["files"], {"unit": "phone", **written})


def _arguments(workspace: Record, form: Form) -> Mapping[str, Any]:
    variants = (each for name in form.getlist("learner") for each in _variants(name, form))
    learners = list(islice(variants, comparing.MOST_RUNS + 1))
    tiers = form.getlist("tier")
    if symbols := form.get("symbols", "").strip():
        tiers.append(f"listed={symbols}")
    if not learners or not tiers:
        raise UserError("Tick at least one learner and one tier.")
    others = {name: form[name] for name in ("restore", "seeds", "seed", "count") if form.get(name)}
    facts = [
        _Facts.read({x: form.get(f"{x}.{index}", "").strip() or None for x in _Facts.model_fields})
        for index in range(len(workspace.details["corpora"]))
    ]
    design = GridSettings.read({"learners": learners, "tiers": tiers, **others})
    return comparing.checked(workspace, design, [each.model_dump() for each in facts])


def _variants(name: str, form: Form) -> Iterator[str]:
    """Yield the learner with each combination of the values given, naming only changed settings."""
    choices = []
    for key, declared in _settings(learner_named(name)).items():
        values = " ".join(form.getlist(f"{name}.{key}")).split()
        if values and values != [_spelled(declared.default)]:
            if any("," in value for value in values):
                raise UserError(
                    f"Write the {key} of {name} with no commas: a point for decimals, and "
                    "spaces between several values."
                )
            choices.append([f"{key}={value}" for value in values])
    return (f"{name}:{','.join(pairs)}" for pairs in product(*choices))


def _settings(learner: Learner) -> dict[str, FieldInfo]:
    """Return the numbers and choices. Free text is left out, as spaces stand between values."""
    return {
        key: field
        for key, field in learner.settings.model_fields.items()
        if key in learner.grids or {int, float} & {field.annotation, *get_args(field.annotation)}
    }


def _spelled(default: Any) -> str:
    return "" if default is None else spelled(default)


def _usual_form(_: Record) -> Form:
    form = Form({"tier": FULL})
    for variant in GridSettings().variants():
        form.add("learner", name := variant.learner.name)
        for key in variant.stated:
            form.add(f"{name}.{key}", spelled(getattr(variant.settings, key)))
    return form


def _context() -> Mapping[str, Any]:
    return {
        "learners": [learner for learner in LEARNERS.values() if learner.segments],
        "settings_of": _settings,
        "spelled": _spelled,
        "tiers": TIERS,
        "usual": GridSettings(),
        "steps_per_run": STEPS_PER_RUN,
        "most_seeds": MAX_SEEDS,
        "most_runs": comparing.MOST_RUNS,
    }


CORPORA = Tool(
    name="corpora",
    title="Corpora",
    receive=_receive,
    arguments=_arguments,
    usual_form=_usual_form,
    context=_context,
    most_files=12,
    file_megabytes=5,
    upload_megabytes=20,
)
