import inspect
from concurrent.futures import ThreadPoolExecutor

import pytest

from qedash import progress
from qedash.errors import Cancelled


@progress.reported
def work(editors):
    with progress.stage(0.5, "en-de"):
        for _ in progress.each(editors):
            for _ in progress.each(range(2), "Reading"):
                pass
    with progress.stage(0.5):
        progress.report("Fitting", 0.5)
    return len(editors)


def test_loops_and_stages_nest():
    reports = []
    assert work(["Ana", "Bo"], progress=lambda *report: reports.append(report)) == 2
    assert reports == [*((done, "en-de: Reading") for done in (0, 0.125, 0.25, 0.375)), (0.75, "Fitting")]


def test_the_callback_is_the_last_parameter_and_may_cancel():
    def cancel(done, step):
        raise Cancelled

    assert list(inspect.signature(work).parameters) == ["editors", "progress"]
    with pytest.raises(Cancelled):
        work(["Ana"], cancel)
    assert work(["Ana"]) == 1


def test_the_share_never_falls_or_passes_one_whatever_the_stages_claim():
    shares = []
    with progress.listening(lambda done, step: shares.append(done)):
        for _ in progress.each(range(9), "Searching"):
            break
        work([])
        work(["Ana"])
        progress.report("Late", 7)
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_another_thread_reports_only_through_a_relay():
    reports = []
    with (
        progress.listening(lambda *report: reports.append(report)),
        progress.stage(0.5),
        ThreadPoolExecutor() as pool,
    ):
        pool.submit(work, ["Ana"]).result()
        pool.submit(progress.relay(), 0.5, "Elsewhere").result()
    assert reports == [(0.25, "Elsewhere")]
