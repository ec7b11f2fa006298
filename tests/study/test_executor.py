import os
import time
from contextlib import closing

import pandas as pd
import pytest
from distributed import LocalCluster

from qedash import progress
from qedash.corpus.simulate import simulate
from qedash.errors import QedashError
from qedash.study import FitSpec, Scope, Selection, Study
from qedash.study.executor import ClusterExecutor, Executor


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        closing(ClusterExecutor(local.scheduler_address)) as executor,
    ):
        yield executor


def test_a_cluster_gives_the_local_results(cluster, tmp_path, monkeypatch):
    corpus = simulate(800)
    specs = [
        FitSpec(model, Scope((pair,))) for pair in ("en-es", "en-fr") for model in ("pooled", "multitask")
    ]
    results = []
    for executor in (Executor(), cluster):
        monkeypatch.setenv("QEDASH_CACHE", str(tmp_path / type(executor).__name__))
        study = Study(corpus, Selection(inducing=20), executor=executor)
        results.append(pd.concat(fit.predictions for fit in study.fits(specs)))
    pd.testing.assert_frame_equal(*results, atol=1e-4)


def test_work_survives_the_loss_of_its_worker(cluster, tmp_path):
    def die_the_first_time(marker):
        if not marker.exists():
            marker.touch()
            os._exit(1)
        return "finished"

    assert cluster.run(die_the_first_time, tmp_path / "died") == "finished"
    assert (tmp_path / "died").exists()


def test_one_failure_stops_the_other_work(cluster):
    finished = []

    def work(item):
        if item == 0:
            raise QedashError("Too little data.")
        for _ in range(600):
            progress.report("Waiting")
            time.sleep(0.05)
        finished.append(item)

    with pytest.raises(QedashError, match="Too little data"):
        list(cluster.each(work, [0, 1]))
    assert not finished


def test_a_bad_address_gets_a_sentence():
    with pytest.raises(QedashError, match="No Dask scheduler"):
        ClusterExecutor("nonsense://127.0.0.1:1")
