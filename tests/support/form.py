"""Filling in a study's controls by their labels, as a browser would post them."""

from html.parser import HTMLParser
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

import bidaku
from bidaku.app.building.form import phases
from bidaku.app.building.form.changes import apply
from bidaku.app.building.form.control import flattened
from bidaku.app.building.form.study_form import StudyForm
from bidaku.app.building.uploaded_lists import columns_of
from bidaku.stimuli.folder import Folder
from bidaku.study import load_study
from bidaku.study.files.source import Source
from tests.support.studies import phases_of

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(bidaku.__file__).with_name("templates")), autoescape=True
)


def rendered(panel, problems=None):
    return str(
        _TEMPLATES.get_template("editing/controls.html").module.controls(panel, problems or {})
    )


class Page(HTMLParser):
    """What a browser would post for some controls, and all the text that they show."""

    def __init__(self, html):
        super().__init__()
        self.posted, self.ids, self.text, self._open = {}, [], [], None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        self.ids += [given["id"]] if "id" in given else []
        self.text += [given.get("placeholder") or ""]
        is_left_out = "disabled" in given or (
            given.get("type") == "checkbox" and "checked" not in given
        )
        if tag == "input" and not is_left_out:
            self.posted.setdefault(given["name"], []).append(given.get("value", ""))
        elif tag in ("select", "textarea"):
            self._open = tag, self.posted.setdefault(given["name"], [])
            self._open[1].append("" if tag == "textarea" else None)
        elif tag == "option" and self._open and ("selected" in given or self._open[1][-1] is None):
            self._open[1][-1] = given["value"]

    def handle_endtag(self, tag):
        self._open = None if tag in ("select", "textarea") else self._open

    def handle_data(self, data):
        self.text.append(data)
        if self._open and self._open[0] == "textarea":
            self._open[1][-1] += data.replace("\n", "\r\n")


class Filler:
    """Each step names a control by the labels that lead to it."""

    def __init__(self, text, lists=None, **texts):
        self.lists = {name: rows.encode() for name, rows in (lists or {}).items()}
        self.files, self.section = {"tiny.yaml": text, **texts}, "about"

    @classmethod
    def of_built_in(cls, name):
        files = dict(load_study(name).files)
        return cls(files.pop(f"{name}.yaml"), **files)

    @property
    def form(self):
        def columns(file, sheet):
            return columns_of(Folder(self.lists).table(file, sheet)) if file in self.lists else {}

        return StudyForm("tiny.yaml", self.files, columns, self.lists)

    @property
    def text(self):
        return self.files["tiny.yaml"]

    @property
    def study(self):
        return load_study(Source.frozen("tiny", self.files, self.lists))

    @property
    def phase(self):
        return self.form.settings["phases"][self.form.sections[self.section].phase]

    def open(self, title):
        [self.section] = [each.key for each in self.form.sections.values() if each.title == title]
        return self

    def shown(self):
        return [each.label for part in self.form.panel(self.section).parts for each in part.first]

    def control(self, *labels):
        found = self.form.panel(self.section).controls
        for label in labels[:-1]:
            found = list(flattened([next(each for each in found if each.label == label)]))[1:]
        return next(each for each in found if each.label == labels[-1] and each.edit)

    def fill(self, *steps):
        """Type or choose the last step. A list is all the ticks."""
        *labels, value = steps
        control = self.control(*labels)
        values = {called: each for each, called in control.choices.items()}
        given = value if isinstance(value, list) else [value]
        return self.post({control.id: [values.get(each, each) for each in given]})

    def press(self, label):
        controls = self.form.panel(self.section).controls
        [button] = [x for each in controls for x in each.buttons if x.label == label]
        return self.post({"do": [button.id]})

    def add(self, title):
        [offer] = [each.key for each in phases.offered_phases(self.form) if each.title == title]
        return self.take(phases.with_phase(self.form, offer, len(self.form.phases) - 1))

    def post(self, posted):
        return self.take(apply(self.form, self.section, posted))

    def take(self, changed):
        self.files, self.section = changed.files, changed.section
        return self


def trials_of(study, phase=None, cell=0):
    """One participant's trials, in one phase or in all."""
    phases = phases_of(study, cell)
    return phases[phase] if phase else [trial for each in phases.values() for trial in each]
