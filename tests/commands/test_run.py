import os

import pytest

from helpers import tumorboard
from tumorboard.commands.run import run
from tumorboard.errors import InputError


@pytest.fixture
def command_of(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tumorboard.commands.run.offer_servers", lambda is_local: False)
    monkeypatch.setattr(os, "execv", lambda _, command: started.append(" ".join(command[3:])))
    (tmp_path / "my.yaml").touch()
    started = []
    return lambda *arguments: run(*arguments) or started.pop()


@pytest.mark.parametrize(
    "words",
    [(["my.yaml", "rankings"], None), ([], ["my.yaml", "rankings"]), (["rankings"], ["my.yaml"])],
)
def test_files_and_targets_come_in_any_order(command_of, words):
    command = command_of(*words)
    assert command.startswith("rankings --snakefile")
    assert command.endswith("--logger tumorboard --configfile my.yaml")


@pytest.mark.parametrize("flag", ["--verbose", "--dry-run", "--unlock"])
def test_some_flags_need_snakemakes_own_account(command_of, flag):
    assert "--logger" not in command_of([flag])


def test_a_missing_configuration_is_named(command_of):
    with pytest.raises(InputError, match=r"mine\.yaml does not exist"):
        command_of(["mine.yaml"])


def test_a_failed_run_ends_with_its_cause_in_a_few_lines(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    config = "{datasets: {t: {table: t.csv}}, studies: {s: {datasets: [t], models: [svm]}}}"
    (tmp_path / "tumorboard.yaml").write_text(config)
    lines = tumorboard(tmp_path, "run", fails=True).splitlines()
    assert len(lines) < 12
    assert "has no column 'label'" in "".join(lines[-4:])
