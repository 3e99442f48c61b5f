"""A working copy that is edited by the grid's commands, with no server."""

import json

from bidaku.app.building.copy_files import CopyFiles
from bidaku.app.building.grid.commands import carry_out
from bidaku.app.building.grid.flaws import flaws_of
from bidaku.app.building.grid.study_lists import StudyLists

JUDGED = "title: T\nparticipants_per_cell: 2\nphases:\n  - {name: judge, task: yes-no}\n"


class GridEditor:
    def __init__(self, media, settings, uploads=None, *, levels=None, start=JUDGED):
        self.media, self.text, self.levels, self.key = media, start + settings, levels, "items"
        self.assets = {name: media.store(content) for name, content in (uploads or {}).items()}

    @property
    def contents(self):
        return CopyFiles(self.media, "s.yaml", {"s.yaml": self.text}, self.assets)

    def lists(self, **levels):
        return StudyLists(self.contents, levels or self.levels)

    def rows(self, **levels):
        lists = self.lists(**levels)
        return list(lists.sheet(lists.named(self.key)).rows)

    def flaws(self):
        return flaws_of(self.contents)

    def do(self, command, **fields):
        outcome, _ = carry_out(self.lists(), {"do": command, "list": self.key, **fields})
        self.text, self.key = outcome.text, outcome.key or self.key
        self.assets = self.assets | dict(outcome.assets)
        return outcome

    def set(self, row, column, value):
        lists = self.lists()
        item = lists.sheet(lists.named(self.key)).item(row)
        old, new = (json.dumps([list(x.values())]) for x in (item, item | {column: value}))
        return self.do("rows", row=str(row), old=old, new=new)
