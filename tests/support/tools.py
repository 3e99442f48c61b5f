"""An experimenter at the lab tools."""

import html
import io
import re

from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from bidaku.app.operations.job_handlers import perform
from tests.support.corpora import sentences
from tests.support.dashboard import contents

TEXT = "\n".join(sentences()).encode()


def upload(person, *files, **form):
    """Encoded here, since the test client leaves a large body's temporary file open."""
    sent = [FileStorage(io.BytesIO(text), name) for name, text in files or [("toy.txt", TEXT)]]
    token = re.search(r'name="csrf_token" value="(.*?)"', person.get("/corpora").text)[1]
    boundary, body = encode_multipart({"csrf_token": token, "files": sent, **form})
    kind = f'multipart/form-data; boundary="{boundary}"'
    return person.client.post("/corpora", data=body, content_type=kind)


def run(lab, person, page, **form):
    assert person.post(page, form).status_code == 302
    perform(lab, contents(lab)["jobs"][-1].id)
    return shown(person.get(page))


def shown(reply):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())


def download(person, page, file):
    return person.get(re.search(rf'href="([^"]*/{file})"', person.get(page).text)[1])
