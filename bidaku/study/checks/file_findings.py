"""What the design check says of how a study's files were read, and which columns it uses."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from bidaku.errors import UserError
from bidaku.notes import Caution, collecting
from bidaku.stimuli.file_columns import ROLES, describe_roles
from bidaku.stimuli.item_tables import ItemTable
from bidaku.study.checks.findings import Finding
from bidaku.study.export.used_columns import UsedColumns
from bidaku.study.materials.tables import tables_in_use
from bidaku.study.settings.check_catalogue import Severity
from bidaku.study.study import Study
from bidaku.tables import column_name

_FIELD = re.compile(r"\{(.*?)(?::\d+)?\}")


def doubtful_readings(study: Study) -> list[Caution]:
    """Return where its lists may have been misread. This is quick, since nothing is drawn."""
    with collecting():
        list(_columns_used(study))
    return _cautions(study)


def _cautions(study: Study) -> list[Caution]:
    return [each for each in study.folder.notes if isinstance(each, Caution)]


def file_findings(study: Study) -> list[Finding]:
    """Return a warning for each file that may have been misread, then a note on all the files."""
    with collecting():
        columns = list(dict.fromkeys(_columns_used(study)))
    cautions = _cautions(study)
    others = [each for each in study.folder.notes if each not in cautions]
    findings = [_finding("misread-file", "warning", "A file may be misread", x) for x in cautions]
    if lines := [*columns, *others]:
        findings.append(_finding("files", "note", "How the files were read", lines[0], lines[1:]))
    return findings


def _finding(
    name: str, severity: Severity, title: str, message: str, more: Sequence[str] = ()
) -> Finding:
    return Finding(
        name, severity, title, str(message), "", figures=more, place="", cells=(), accepted=""
    )


def _columns_used(study: Study) -> Iterator[str]:
    used = UsedColumns.of(study)
    for cell in study.cells:
        for table in tables_in_use(cell.design).values():
            # The check has refused an unreadable list already, unless its items were stored.
            with suppress(UserError):
                if table.file:
                    read = study.folder.table(table.file, table.sheet)
                    roles = {role: list(_sources(table, role, read.columns)) for role in ROLES}
                    left = [column for column in read.columns if column not in used]
                    yield describe_roles(table.file, read, roles, left, study.folder)


def _sources(table: ItemTable, role: str, columns: Sequence[str]) -> Iterable[str]:
    """Return the list's columns from which the form, the sound or the picture is made."""
    made = {column: [column] for column in columns}
    for column, derived in table.columns.items():
        fields = map(column_name, _FIELD.findall(derived.template))
        made[column] = [source for field in fields for source in made.get(field, ())]
    return dict.fromkeys(made.get(role, ()))
