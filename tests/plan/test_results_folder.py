"""A run never writes over the user's own files, and says truly how it ended."""

import logging

import pytest
from snakemake_interface_logger_plugins.common import LogEvent

from snakemake_logger_plugin_treelens import LogHandler
from treelens.machine import QUIET_JOBS
from treelens.plan.grid import Grid
from treelens.plan.layout import Layout
from treelens.plan.settings import load_settings


def config_as_run(results):
    layout = Layout(Grid(load_settings({"results": results})))
    return layout.export("config.yaml", "config-as-run.yaml", "# As run")


def test_the_users_config_is_never_an_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert config_as_run(".").endswith("config-as-run.yaml")
    (tmp_path / "out").mkdir()
    for content, name in (("# As run\n", "config.yaml"), ("papers: false\n", "config-as-run.yaml")):
        (tmp_path / "out/config.yaml").write_text(content)
        assert config_as_run("out") == f"out/{name}"


@pytest.mark.parametrize("is_retried", [False, True])
def test_a_job_that_succeeds_on_its_retry_has_not_failed(tmp_path, monkeypatch, capsys, is_retried):
    monkeypatch.setenv(QUIET_JOBS, "1")
    log = tmp_path / "job.log"
    log.write_text("out of memory\n")
    job = {"jobid": 1, "log": [str(log)], "rule_name": "extract_attention"}
    events = [(LogEvent.JOB_INFO, job), (LogEvent.JOB_ERROR, job)]
    events += [(LogEvent.JOB_INFO, job), (LogEvent.JOB_FINISHED, {"job_id": 1})] * is_retried
    handler = LogHandler(None, None)
    for event, fields in events:
        handler.emit(logging.makeLogRecord({"event": event, "levelno": logging.INFO, **fields}))
    handler.close()
    assert ("The job extract_attention failed" in capsys.readouterr().err) != is_retried
