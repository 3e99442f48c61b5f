"""The job that puts learners through the classic experiments."""

from bidaku.analysis.effects import effects
from bidaku.app.jobs import Outcome
from bidaku.app.lab import Lab
from bidaku.app.results.zip_stream import zipped
from bidaku.app.storage.database import Record
from bidaku.study.materials.rendering import Progress


def run(lab: Lab, job: Record, progress: Progress) -> Outcome:
    found = effects(**job.arguments["design"], progress=progress)
    files = found.files()
    result = {
        "tables": {name: x.for_page() for name, x in found.tables.items() if name != "sources"},
        "sources": found.tables["sources"].rows,
        "charts": [chart.labels for chart in found.charts],
        "notes": found.notes,
    }
    shown = {name: content for name, content in files.items() if "/" not in name}
    return Outcome(result, shown | {"effects.zip": zipped(files)})
