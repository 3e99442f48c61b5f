"""The materials that a launch stored, for whatever describes or simulates the study afterwards."""

from sqlalchemy import select

from bidaku.app.lab import Lab
from bidaku.app.schema import variants
from bidaku.study import Materials, Study
from bidaku.study.stored import with_stored


def as_launched(lab: Lab, version_id: int, study: Study) -> Study:
    query = select(*variants.c["cell", "materials"]).where(variants.c.version_id == version_id)
    materials: list[list[Materials]] = [[] for _ in study.cells]
    with lab.database.read() as connection:
        for row in connection.execute(query.order_by(variants.c.number)):
            materials[row.cell].append(Materials(**row.materials))
    return with_stored(study, materials)
