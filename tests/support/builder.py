"""An experimenter who builds a study through the dashboard's forms."""

import html
import io
import re

from bidaku.app import studies
from bidaku.app.building import drafts
from tests.support.dashboard import Experimenter
from tests.support.studies import tiny

LISTED = tiny("{name: judge, task: yes-no, items: words.csv}").files["tiny.yaml"]


def work_off(lab):
    while lab.queue.huey.pending_count():
        lab.queue.huey.execute(lab.queue.huey.dequeue())


def current(lab, name="tiny"):
    with lab.database.read() as connection:
        return studies.named(connection, name)


def copy_of(lab, name="tiny"):
    with lab.database.read() as connection:
        return drafts.working_copy(connection, studies.named(connection, name))


def hidden(page):
    fields = re.findall(r'type="hidden" name="(seen|stamp)" value="(.*?)"', page.text)
    return {name: html.unescape(value) for name, value in fields}


class Builder(Experimenter):
    def send(self, page, form=None, *, to=None, name="tiny"):
        """Fill in the form on one of a study's pages, and wait for any job."""
        seen = hidden(self.get(f"/studies/{name}/{page}"))
        reply = self.post(f"/studies/{name}/{to or page}", seen | (form or {}))
        work_off(self.client.application.extensions["lab"])
        return reply

    def state(self, name="tiny"):
        return self.get(f"/studies/{name}/design/state").json["state"]

    def edit(self, to, fields, *, base=None, name="tiny"):
        """Save a change as the Design page does: to the latest state, unless `base` is another."""
        return self.post(f"/studies/{name}/{to}", {"base": base or self.state(name), **fields})

    def write(self, text, **options):
        return self.edit("file", {f"file:{options.get('name', 'tiny')}.yaml": text}, **options)

    def upload(self, files, to="/studies/tiny/uploads", **form):
        parts = [(io.BytesIO(content), name) for name, content in files.items()]
        with self.post(to, {"files": parts, **form}) as reply:
            reply.request.input_stream.close()
            work_off(self.client.application.extensions["lab"])
            return reply
