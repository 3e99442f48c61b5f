"""Who runs a job makes no difference: threads, processes, or a real Dask cluster."""

import logging
import multiprocessing
import os
import sys
import time
from collections import deque

import pytest

from bidaku import parallel
from bidaku.analysis.corpora import Text, compare
from bidaku.analysis.fitting import fit
from bidaku.analysis.power import PowerSettings, estimate_power
from bidaku.analysis.simulation import simulated_rows
from bidaku.analysis.trial_table import TrialTable
from bidaku.errors import UserError
from bidaku.models import LEARNERS
from bidaku.parallel import Workers
from bidaku.study import load_study
from bidaku.study.export.columns import ExportColumns
from tests.conftest import missing
from tests.support.corpora import corpus_of, sentences
from tests.support.server import free_port
from tests.support.studies import tiny


def local_cluster(count, processes=True):
    try:
        from distributed import LocalCluster
    except ImportError:
        missing("Dask")
    return LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "allowed_failures": 0},
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture(scope="module")
def address():
    with local_cluster(1) as cluster:
        yield cluster.scheduler_address


def test_results_keep_their_order_and_are_counted():
    def late(seconds):
        time.sleep(seconds)
        return seconds

    seen = []
    pool = Workers(2, lambda *steps: seen.append(steps), 3)
    assert pool.map(late, [[0.1], [0], [0.01]]) == [0.1, 0, 0.01]
    assert seen == [(1, 3), (2, 3), (3, 3)]


def test_queued_jobs_may_be_planned_from_results_and_leave_no_process():
    queue, seen = deque([-1, -2]), []
    for job, result in Workers(2).each_queued(abs, queue, lambda: None):
        seen.append((job, result))
        queue.extend([job - 2] * (result < 3))
    assert seen == [(-1, 1), (-2, 2), (-3, 3), (-4, 4)]
    assert not started_by_a_queue()


def test_giving_up_on_queued_jobs_ends_their_processes():
    def give_up():
        assert len(started_by_a_queue()) == 2
        raise TimeoutError

    with pytest.raises(TimeoutError):
        next(Workers(2).each_queued(time.sleep, deque([600]), give_up))
    assert not started_by_a_queue()


def started_by_a_queue():
    return [each for each in multiprocessing.active_children() if "PoolWorker" in each.name]


def test_a_cluster_runs_the_jobs_on_both_its_workers():
    def where(number):
        from distributed import get_worker

        time.sleep(0.02)
        return number, get_worker().address

    with local_cluster(2, processes=False) as cluster:
        found = Workers(cluster=cluster.scheduler_address).map(where, zip(range(20)))
    numbers, workers = zip(*found, strict=True)
    assert (numbers, len(set(workers))) == (tuple(range(20)), 2)


def test_a_grid_is_the_same_on_a_cluster(address):
    texts = [Text("toy", corpus_of(*sentences()))]
    design = {"learners": ["baseline", "dibs"], "tiers": ["full", "consonants"]}
    assert compare(texts, design, cluster=address).to_dict() == compare(texts, design).to_dict()


def test_a_fit_is_the_same_on_a_cluster(address):
    study = tiny()
    table = TrialTable.from_rows(
        [*ExportColumns.of([study]).trials], simulated_rows(study, 4, "tp")
    )
    learners = [LEARNERS["tp"], LEARNERS["baseline"]]
    asked = {"seed": 3, "runs": 4, "repeats": 2, "resamples": 20, "recovery": 1}
    asked["free"] = {"tp": {"threshold": [0.3, 0.6]}, "baseline": []}
    here, away = (fit(table, learners, cluster=each, **asked) for each in (None, address))
    assert repr((away.to_dict()["summary"], away.comparison_rows, away.recovery_rows)) == repr(
        (here.to_dict()["summary"], here.comparison_rows, here.recovery_rows)
    )


def test_power_is_the_same_on_a_cluster(address):
    study = load_study("linzen2014-identity")
    asked = {"effects": "attested=0.4", "participants": "8, 12", "experiments": 10, "seed": 3}
    settings = PowerSettings.read(asked | {"formula": "response ~ attested + (1 | participant)"})
    here = estimate_power(study, settings, workers=1)
    assert 0 < sum(point.significant for point in here.points) < 20
    assert estimate_power(study, settings, cluster=address).to_dict() == here.to_dict()


def test_a_worker_with_other_code_is_refused(address, monkeypatch):
    monkeypatch.setattr("bidaku.analysis.corpora.grid.code_version", lambda: "another release")
    with pytest.raises(UserError, match="other versions"):
        compare([Text("toy", corpus_of(*sentences()))], cluster=address)


def test_a_job_that_ends_its_worker_is_reported_and_not_waited_for(address):
    with pytest.raises(UserError, match="out of memory"):
        Workers(cluster=address).map(os._exit, [[1]])


def test_a_cluster_that_cannot_be_used_is_explained(monkeypatch):
    monkeypatch.setattr(parallel, "PATIENCE_SECONDS", 0.5)
    with local_cluster(0) as empty, pytest.raises(UserError, match="has no workers"):
        Workers(cluster=empty.scheduler_address).map(abs, [[1]])
    with pytest.raises(UserError, match="No Dask scheduler answers"):
        Workers(cluster=f"tcp://127.0.0.1:{free_port()}").map(abs, [[1]])
    for mistyped in ("", "127.0.0.1:port"):
        with pytest.raises(UserError, match="not a scheduler's address"):
            Workers(cluster=mistyped).map(abs, [[1]])
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match="pip install distributed"):
        Workers(cluster=f"tcp://127.0.0.1:{free_port()}").map(abs, [[1]])
