"""Threads, signals, forks, progress and memory."""

import io
import os
import signal
import subprocess
import sys
import threading

import oncograph
import pytest
from made_up import COHORT, python
from oncograph._messages import Progress

# Hours of work, so that only an interruption ends it.
ENDLESS = COHORT | {"repeats": 100, "permutations": 10_000, "threads": 1}


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_other_threads_run_during_a_call(tmp_path):
    """The call waits for a pipe that only another Python thread fills."""
    os.mkfifo(tmp_path / "pipe")
    code = """
import pathlib, sys, threading, oncograph
pipe, text = pathlib.Path(sys.argv[1]), pathlib.Path("expression.tsv").read_text()
threading.Thread(target=pipe.write_text, args=[text]).start()
print(len(oncograph.correlate(expression=pipe).edges))
"""
    expected = len(oncograph.correlate(expression="expression.tsv").edges)
    assert int(python(code, tmp_path / "pipe").stdout) == expected > 0


def test_calls_from_several_threads_agree():
    results = []
    threads = [threading.Thread(target=lambda: results.append(oncograph.train(**COHORT))) for _ in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert [result.file("model.ogm").read_bytes() for result in results[1:]] == [
        results[0].file("model.ogm").read_bytes()
    ] * 2


def test_ctrl_c_stops_a_call_and_leaves_no_results(tmp_path):
    code = f"""
import sys, signal, oncograph, oncograph._messages
signal.signal(signal.SIGINT, signal.default_int_handler)
oncograph._messages.Progress.__call__ = lambda self, task, done, steps: done and print("working", flush=True)
try:
    oncograph.evaluate(**{ENDLESS!r}, out=sys.argv[1])
except KeyboardInterrupt:
    print("stopped, then", len(oncograph.check(**{COHORT!r}).samples))
"""
    with subprocess.Popen(
        [sys.executable, "-c", code, tmp_path / "out"], stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            assert child.stdout.readline() == "working\n"
            child.send_signal(signal.SIGINT)
            output, _ = child.communicate(timeout=120)
        finally:
            child.kill()
    assert output.splitlines()[-1] == f"stopped, then {len(oncograph.check(**COHORT).samples)}"
    assert os.listdir(tmp_path) == []


def test_a_forked_child_works_and_leaves_its_parents_files():
    code = f"""
import os, signal, oncograph, pandas
options = {COHORT!r} | {{"expression": pandas.read_table("expression.tsv", index_col=0)}}
model = oncograph.train(**options)
file = model.file("model.ogm")
if (child := os.fork()) == 0:
    signal.alarm(120)
    trained = oncograph.train(**options)
    is_same = trained.file("model.ogm").read_bytes() == file.read_bytes()
    del model, trained
    os._exit(0 if is_same else 1)
print(os.waitpid(child, 0)[1], file.exists())
"""
    assert python(code).stdout.split() == ["0", "True"]


@pytest.mark.parametrize(
    ("stream", "quiet", "shows"),
    [(Terminal, False, True), (Terminal, True, False), (io.StringIO, False, False)],
)
def test_progress_shows_only_where_it_is_watched(stream, quiet, shows, monkeypatch):
    show, seen = Progress.__call__, []

    def show_then_stop(self, task, done, steps):
        show(self, task, done, steps)
        if done and steps:
            seen.append(task)
            raise KeyboardInterrupt

    monkeypatch.setattr(Progress, "__call__", show_then_stop)
    monkeypatch.setattr("oncograph._messages._BRIEF", 0)
    monkeypatch.setattr(sys, "stderr", stream())
    with pytest.raises(KeyboardInterrupt):
        oncograph.evaluate(**ENDLESS, quiet=quiet)
    shown = sys.stderr.getvalue()
    assert (seen[0] in shown and "%" in shown) if shows else shown == ""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    "data",
    [
        "values",
        "pandas.DataFrame({'gene': genes} | dict(zip(samples, values.T)), copy=False)",
        "__import__('anndata').AnnData(values.T)",
    ],
)
def test_a_matrix_is_copied_once(data):
    code = f"""
import re, numpy, oncograph, pandas
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
values = numpy.random.default_rng(1).uniform(8, 12, (20_000, 1000))
genes, samples = [f"node{{k}}" for k in range(20_000)], [f"case{{k:03}}" for k in range(1000)]
data = {data}
oncograph.check(expression="expression.tsv")
before = peak()
oncograph.check(expression=data, threads=2)
print((peak() - before) / values.nbytes)
"""
    assert 0.9 < float(python(code).stdout) < 1.6
