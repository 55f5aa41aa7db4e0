"""The study on disk is all old or all new, and nothing of the user's is lost."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import chdir, suppress

import pytest
import yaml

from helpers import cohort_table, files_in, snakemake, snakemake_command
from in_process import run_study
from tumorboard.commands.clean import clean


def config(positive="M", **study):
    cohort = {"table": "cohort.csv", "label": "diagnosis", "positive": positive}
    study = {"datasets": ["cohort"], "models": ["logistic"]} | study
    return {"datasets": {"cohort": cohort, "new": {"table": "new.csv"}}, "studies": {"s": study}}


@pytest.fixture
def folder(tmp_path):
    cohort_table().to_csv(tmp_path / "cohort.csv", index=False)
    cohort_table(seed=1).drop(columns="diagnosis").to_csv(tmp_path / "new.csv", index=False)
    run_study(tmp_path, config(apply_to=["new"]))
    return tmp_path


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files_in(folder)}


RULES = ["read_table", "read_new", "split", "fit", "score", "rank", "fit_final", "apply"]


@pytest.mark.killing
def test_a_rerun_that_is_killed_at_each_rule_in_turn(folder):
    old, rerun, states = contents(folder / "results/s"), config("B", apply_to=["new"]), []
    pending, logs = (
        {*RULES, "draw_figures", "write_report", "publish"},
        folder / "results/_work/logs",
    )
    while pending:
        command = snakemake_command(folder, rerun, "--nolock")
        run = subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True)
        while not (started := {log.parent.name for log in logs.glob("*/*")} & pending):
            assert run.poll() is None
            time.sleep(0.005)
        with suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
        run.wait()
        pending -= started
        states.append(contents(folder / "results/s"))
    snakemake(folder, rerun, "--nolock")
    new = contents(folder / "results/s")
    assert new["ranking.csv"] != old["ranking.csv"]
    assert all(state == old for state in states[:-1])
    assert states[-1] in (old, new)


def test_a_publication_that_fails_leaves_the_earlier_study(folder, monkeypatch):
    def until_the_page(source, target):
        if str(source).endswith("report.html"):
            raise KeyboardInterrupt
        return copy(source, target)

    old, copy = contents(folder / "results/s"), shutil.copyfile
    monkeypatch.setattr(shutil, "copyfile", until_the_page)
    with pytest.raises(KeyboardInterrupt):
        run_study(folder, config("B"))
    assert contents(folder / "results/s") == old
    assert not list(folder.glob("results/.draft*"))


def test_what_is_no_longer_made_is_moved_aside_and_the_users_files_stay(folder, capsys):
    old = contents(folder / "results/s")
    for name in ("notes.txt", "applied/mine.csv"):
        (folder / "results/s" / name).write_text("mine")
    run_study(folder, config("B"))
    new, (earlier,) = contents(folder / "results/s"), folder.glob("results/_earlier/s/*")
    assert [name for name in new if name.startswith(("model", "applied"))] == ["applied/mine.csv"]
    assert new["notes.txt"] == b"mine"
    assert contents(earlier).items() <= old.items()
    assert {"model/model.skops", "model/card.json", "applied/new.csv"} <= contents(earlier).keys()
    assert str(earlier.relative_to(folder)) in capsys.readouterr().err


def test_a_saved_model_is_kept_when_another_replaces_it_and_only_then(folder):
    old = contents(folder / "results/s/model")
    run_study(folder, config(apply_to=["new"], title="Another title"))
    assert not (folder / "results/_earlier").exists()
    run_study(folder, config("B", apply_to=["new"]))
    (earlier,) = folder.glob("results/_earlier/s/*/model")
    assert contents(earlier) == old != contents(folder / "results/s/model")


def test_deleted_results_and_an_earlier_configuration_come_back_at_no_cost(folder):
    old = contents(folder / "results/s")
    for _ in range(2):
        shutil.rmtree(folder / "results/s/model")
        assert run_study(folder, config(apply_to=["new"])).ran == ["publish s"]
    run_study(folder, config("B"))
    assert run_study(folder, config(apply_to=["new"])).ran == ["publish s"]
    assert contents(folder / "results/s")["report.html"] == old["report.html"]


def test_rankings_alone_leave_no_earlier_page_beside_them(folder):
    assert run_study(folder, config(apply_to=["new"]), whole=False).ran == []
    run_study(folder, config("B"), whole=False)
    assert "report.html" not in contents(folder / "results/s")
    assert len(list(folder.glob("results/_earlier/s/*/report.html"))) == 1


def test_clean_frees_only_what_neither_the_configuration_nor_a_study_needs(folder, capsys):
    other = config(evaluation={"folds": 3})
    other["studies"] = {"other": other["studies"]["s"]}
    run_study(folder, other)
    run_study(folder, config("B"))
    (folder / "tumorboard.yaml").write_text(yaml.safe_dump(config("B")))
    before = files_in(folder / "results")
    with chdir(folder):
        clean(dry_run=True)
        assert files_in(folder / "results") == before
        clean()
    assert len(list(folder.glob("results/_work/fit/*"))) == 2
    assert not list(folder.glob("results/_work/fit_final/*"))
    assert {*before} - {*files_in(folder / "results")} <= {
        n for n in before if n.startswith("_work")
    }
    assert run_study(folder, other).ran == run_study(folder, config("B")).ran == []
    assert "Freed" in capsys.readouterr().out
