import errno
import os
import subprocess
import sys

import pandas as pd
import pytest

from qedash.cli import main
from qedash.corpus.simulate import simulated_log


@pytest.fixture
def qedash(tmp_path, monkeypatch, capsys):
    """Run a command line in a folder with a simulated log and job; give its status and standard error."""
    monkeypatch.chdir(tmp_path)
    log = simulated_log(900, 0).sample(frac=1, random_state=0)
    log[:800].to_csv("log.csv", index=False)
    log[800:][["language", "editor", "source", "mt"]].assign(ticket="007").to_csv("job.csv", index=False)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["qedash", *line.split()])
        try:
            main()
        except SystemExit as stop:
            return stop.code, capsys.readouterr().err
        return 0, capsys.readouterr().err

    return run


def test_help_imports_no_heavy_library():
    code = "import sys, qedash.cli; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"numpy", "pandas", "panel"} & set(modules)


def test_read_fills_in_hter(qedash):
    assert qedash("read log.csv --out segments.csv")[0] == 0
    table = pd.read_csv("segments.csv")
    assert len(table) == 800
    assert table["hter"].between(0, 1).all()
    assert (table["hter"][table["mt"] == table["post_edit"]] == 0).all()


def test_evaluate_marks_pooled_test_sets_with_an_empty_editor(qedash):
    assert (
        qedash("evaluate log.csv --languages en-es --models pooled,multitask --inducing 20 --out r.csv")[0]
        == 0
    )
    results = pd.read_csv("r.csv")
    assert list(results)[:6] == ["setting", "model", "language", "editor", "n", "pearson"]
    assert set(results["setting"][results["editor"].isna()]) == {5, 6}
    assert set(results["language"]) == {"en-es"}


def test_train_predict_and_adapt(qedash):
    assert qedash("train log.csv --inducing 20 --rank 1 --out model")[0] == 0
    status, messages = qedash("predict model job.csv --editor Newcomer --threshold 0.3 --out p.csv")
    assert (status, "unknown to the model" in messages) == (0, True)
    found, job = pd.read_csv("p.csv", dtype={"ticket": str}), pd.read_csv("job.csv", dtype=str)
    assert found[["source", "ticket"]].equals(job[["source", "ticket"]])
    assert found.eval("0 <= lower <= prediction <= upper <= 1 and 0 <= exceeds <= 1").all()

    simulated_log(60, 1).assign(editor="Newcomer").to_csv("new.csv", index=False)
    assert qedash("adapt model new.csv --out model")[0] == 0
    assert "unknown to the model" not in qedash("predict model job.csv --editor Newcomer --out p.csv")[1]


def test_forecast_and_report(qedash, tmp_path):
    assert qedash("forecast log.csv --job job.csv --hourly-rate 40 --inducing 20 --out forecast.xlsx")[0] == 0
    assert 100 in map(len, pd.read_excel("forecast.xlsx", sheet_name=None, engine="openpyxl").values())
    assert qedash("report log.csv --pseudonyms --inducing 20 --out report.html")[0] == 0
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Editor " in report
    assert not [name for name in pd.read_csv("log.csv")["editor"].unique() if name in report]


def test_a_model_file_gives_the_forecast_that_its_data_gives(qedash):
    assert qedash("train log.csv --inducing 20 --hold-out sources --out model")[0] == 0
    assert qedash("forecast model --job job.csv --out saved.csv")[0] == 0
    assert qedash("forecast log.csv --job job.csv --inducing 20 --hold-out sources --out data.csv")[0] == 0
    pd.testing.assert_frame_equal(pd.read_csv("saved.csv"), pd.read_csv("data.csv"))
    assert "minutes" in pd.read_csv("saved.csv")
    assert "--seed is an option of training" in qedash("forecast model --job job.csv --seed 0 --out f.csv")[1]
    assert "not both" in qedash("forecast model log.csv --job job.csv --out f.csv")[1]


def test_pseudonyms_also_hide_the_names_on_the_command_line(qedash, tmp_path):
    log = pd.read_csv("log.csv").query("language == 'en-es'")
    log.drop(columns="post_edit").head(20).to_csv("job.csv", index=False)
    first, second = log["editor"].value_counts().index[:2]
    line = f"forecast log.csv --job job.csv --team {first},{second},Zofia --inducing 20 --pseudonyms"
    shown = qedash(f"{line} --out f.csv")[1] + (tmp_path / "f.csv").read_text(encoding="utf-8")
    assert "No past times in en-es for New editor 1:" in shown
    shown += qedash("evaluate log.csv --editors Nobody --pseudonyms")[1]
    assert "no editor Nobody" in shown
    (tmp_path / "Zofia.csv").write_text(f"source,mt,seconds\na,b,{first}")
    assert qedash("train log.csv --inducing 20 --pseudonyms --out model")[0] == 0
    for line in ("evaluate Zofia.csv --pseudonyms", "adapt model Zofia.csv --out model"):
        shown += (message := qedash(line)[1])
        assert "row 2" in message
    assert not [name for name in (*log["editor"].unique(), "Zofia") if name in shown]


@pytest.mark.parametrize(
    "line",
    ["read log.csv --out old.xlsx", "train log.csv --inducing 20 --out old.xlsx"],
    ids=["table", "model"],
)
def test_a_full_disk_is_named_and_leaves_the_old_file(qedash, tmp_path, monkeypatch, line):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "old.xlsx").write_text("old")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(os, "fsync", full)
    status, message = qedash(line)
    assert status == 1
    assert "old.xlsx cannot be written: No space left on device" in message.splitlines()[-1]
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_kill_while_saving_leaves_the_old_model(qedash, tmp_path):
    line = "train log.csv --languages en-es --inducing 20 --out model"
    assert qedash(line)[0] == 0  # all is cached now, so the next write is the model's
    old = (tmp_path / "model").read_bytes()
    code = "import os, numpy; numpy.save = lambda *_, **__: os._exit(9); from qedash.cli import main; main()"
    assert subprocess.run([sys.executable, "-c", code, *line.split()], check=False).returncode == 9
    assert (tmp_path / "model").read_bytes() == old
    assert qedash(line)[0] == 0


@pytest.mark.parametrize(
    "line",
    [
        "read logs --out logs/week/log.csv",
        "read logs/week/log.csv --out linked.csv",
        "read ~/logs --out logs/week/log.csv",
        "evaluate logs --out logs/week/log.csv",
        "evaluate log.csv --parallel job.csv logs/week/log.csv --out job.csv",
        "train . --out log.csv",
        "report logs --out logs/week/log.csv",
        "forecast log.csv --job logs --out logs/week/log.csv",
        "predict model.csv logs --out logs/week/log.csv",
        "predict model.csv job.csv --out model.csv",
        "adapt model.csv logs --out logs/week/log.csv",
    ],
)
def test_no_command_overwrites_an_input(qedash, tmp_path, monkeypatch, line):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "logs/week").mkdir(parents=True)
    for name in ("logs/week/log.csv", "model.csv"):
        (tmp_path / "log.csv").copy(tmp_path / name)
    (tmp_path / "linked.csv").symlink_to("logs/week/log.csv")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.csv")}
    status, message = qedash(line)
    assert (status, "one of the inputs" in message) == (1, True)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.csv")} == before


def test_a_model_beside_its_data_can_be_renewed(qedash, tmp_path):
    (tmp_path / "job.csv").unlink()
    assert [qedash("train . --languages en-es --inducing 20 --out team.qedash")[0] for _ in range(2)] == [
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluate missing.csv", "missing.csv"),
        ("evaluate log.csv --features neural", "not neural"),
        ("evaluate log.csv --rank 0", "rank"),
        ("evaluate log.csv --inducing many", "many"),
        ("evaluate log.csv --settings first", "--settings"),
        ("evaluate log.csv --paper --rank 2", "--paper"),
        ("train log.csv --out nowhere/model", "nowhere does not exist"),
        ("read log.csv --out log.csv", "one of the inputs"),
        ("read log.csv --out log.doc", "must end in one of .csv"),
        ("predict log.csv job.csv --out p.csv", "not a qedash model"),
    ],
)
def test_errors_are_one_sentence_and_change_no_file(qedash, tmp_path, line, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, message = qedash(line)
    assert status != 0
    assert cause in message
    assert message.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
