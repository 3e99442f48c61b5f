"""Work for `running_apart`: commands that tell the test where they have got to, and wait."""

import os
from pkgutil import resolve_name

from bidaku.app.building.launch import launch
from bidaku.app.operations.first_calls import call_every_model
from bidaku.cli.installation import open_lab
from bidaku.errors import UserError
from tests.support.studies import tiny


def _wait_at(pipe, place):
    pipe.send(place)
    pipe.recv()


def _use(variables):
    os.environ.clear()
    os.environ.update(variables)


def write(pipe, variables):
    _use(variables)
    try:
        with open_lab() as lab:
            with lab.database.write() as connection:
                connection.exec_driver_sql("UPDATE studies SET arrivals = 7")
                _wait_at(pipe, "inside")
            pipe.recv()
        pipe.send("done")
    except UserError as error:
        pipe.send(str(error))


def read(pipe, variables):
    _use(variables)
    with open_lab(reading=True) as lab:
        with lab.database.snapshot() as connection:
            connection.exec_driver_sql("SELECT * FROM studies").all()
            _wait_at(pipe, "inside")
        pipe.recv()


def read_on_a_full_disk(pipe, variables):
    import resource

    _use(variables)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    with open_lab(reading=True) as lab, lab.database.snapshot() as connection:
        count = connection.exec_driver_sql("SELECT count(*) FROM responses").scalar()
        pipe.send((count, lab.secret))


def launch_halfway(pipe, variables):
    _use(variables)
    with open_lab() as lab:
        launch(lab, tiny(), lambda done, total: 2 * done > total and _wait_at(pipe, "halfway"))


def list_uncompiled(pipe, kernels):
    """Name those of the kernels, each as `module:name`, that the first calls do not reach."""
    call_every_model()
    pipe.send([name for name in kernels if not resolve_name(name).signatures])
