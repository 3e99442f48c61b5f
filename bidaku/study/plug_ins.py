"""A launched study's files, with a record of what its plug-in tasks declared."""

from collections import defaultdict
from collections.abc import Mapping

from pydantic import TypeAdapter

from bidaku.study.export.used_columns import columns_named_by
from bidaku.study.files.source import Source
from bidaku.study.study import Study, load_study
from bidaku.tasks.base import Phase
from bidaku.tasks.catalogue import BUILT_IN
from bidaku.tasks.stored import LaunchedTask, as_launched

_RECORD = "plug-ins.json"
"""No study has a text of this name, since its texts are YAML, Markdown and catalogues."""


def frozen_files(study: Study) -> dict[str, str]:
    """Return the texts that a launch stores."""
    alike: defaultdict[tuple[str, str], list[Phase]] = defaultdict(list)
    for phase in study.phases:
        if phase.task not in BUILT_IN:
            alike[phase.name, phase.task].append(phase)
    if not alike:
        return dict(study.files)
    tasks = [LaunchedTask.of(phases, columns_named_by(phases)) for phases in alike.values()]
    return {**study.files, _RECORD: TypeAdapter(list[LaunchedTask]).dump_json(tasks).decode()}


def load_frozen(source: Source, files: Mapping[str, str]) -> Study:
    """Read a launched study, with or without its plug-ins. `files` are its `frozen_files`."""
    record = files.get(_RECORD)
    source.folder.is_launched = True
    with as_launched(TypeAdapter(list[LaunchedTask]).validate_json(record) if record else ()):
        return load_study(source)
