"""The lab tool that learns a lexicon and rules from uploaded words."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from bidaku.app.context import lab, reader
from bidaku.app.storage.database import Record
from bidaku.app.tools import inducing, workspaces
from bidaku.app.tools.views.workspaces import Form, Sent, Tool
from bidaku.app.tools.workspaces import Upload
from bidaku.errors import UserError
from bidaku.language.headings import ColumnChoice, ColumnError
from bidaku.models.learner import spelled
from bidaku.models.morphophonology.problem import Given, example, example_names
from bidaku.models.morphophonology.settings import MdlSettings
from bidaku.options import Options, look_up

_SETTINGS = {name: each for name, each in MdlSettings.model_fields.items() if name != "workers"}
_COLUMNS = ("word", "count", "segment")
_MOST_SECONDS = 3600
_MOST_ASKED = 20


class _Search(Options):
    seed: int = Field(0, ge=0, lt=2**31)
    time_limit: float = Field(1, le=_MOST_SECONDS)


def _receive(sent: Sent, form: Form) -> Upload:
    words, features, settings = (
        Given(*sent[field][0]) if field in sent else None
        for field in ("words", "features", "settings")
    )
    pasted = form.get("pasted", "")
    if "example" in form:
        examples = {name: name for name in example_names()}
        name = look_up("example", form["example"], examples)
        return inducing.receive(example(name)._replace(name=name.capitalize()), None, None, {})
    if bool(words) == bool(pasted.strip()):
        raise UserError("Paste the words or choose a file of them, but not both.")
    columns = {x: name for x in _COLUMNS if (name := form.get(f"column.{x}", "").strip()[:200])}
    words = words or Given("Pasted words", pasted.encode())
    try:
        return inducing.receive(words, features, settings, columns)
    except ColumnError as error:
        raise UserError(error.worded(_as_field)) from None


def _as_field(choice: ColumnChoice) -> str:
    value = "" if choice.column.isupper() else f"{choice.column} in "
    return f"{value}the field “{choice.role}” under “Which column is which”"


def _arguments(workspace: Record, form: Form) -> Mapping[str, Any]:
    typed = {name: value for name, value in form.items() if value.strip()}
    search = _Search.read({name: typed[name] for name in _Search.model_fields if name in typed})
    asked = typed.get("asked", "").replace(",", " ").split()
    if len(asked) > _MOST_ASKED:
        raise UserError(f"Ask for at most {_MOST_ASKED} derivations at a time.")
    searches = form.get("action") != "score"
    _, shown = workspaces.jobs_of(lab(), reader(), workspace)
    learned = shown.result["learned"] if shown and not searches else None
    if not (searches or learned or "own" in typed):
        raise UserError("There is no grammar to score. Write one, or search for one.")
    wanted = {
        "settings": {name: typed[name] for name in _SETTINGS if name in typed},
        "seed": search.seed,
        "asked": asked,
        "own": typed.get("own"),
        "searches": searches,
        "learned": learned,
    }
    return inducing.checked(lab(), workspace, wanted)


def _usual_form(workspace: Record) -> Form:
    settings = MdlSettings.read(workspace.details["settings"])
    return Form({"seed": "0"} | {name: spelled(getattr(settings, name)) for name in _SETTINGS})


GRAMMARS = Tool(
    name="grammars",
    title="Grammars",
    receive=_receive,
    arguments=_arguments,
    usual_form=_usual_form,
    context=lambda: {"group": MdlSettings, "declared": _SETTINGS, "examples": example_names()},
    most_files=3,
    file_megabytes=1,
    upload_megabytes=3,
)
