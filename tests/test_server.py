"""Sharing the training process and the memory budget."""

import os
import threading
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest

import nnviz
from nnviz import Experiment
from nnviz.limits import SERVER_BUDGET_BYTES
from nnviz.run import begin
from nnviz.server import budget, worker
from nnviz.server.turns import Cancelled, Turns
from tests.helpers import assert_same_run


@pytest.fixture
def process():
    process = worker.Worker()
    yield process
    process._discard()


def test_the_least_served_goes_first_and_the_unwanted_never(process, monkeypatch):
    order, jobs = [], []
    begin(Experiment(steps=1)).advance(lambda job: (jobs.append(job), worker.local_engine(job))[1])
    monkeypatch.setattr(process, "_call", lambda *_: order.append(threading.current_thread().name))
    monkeypatch.setattr(process, "_renew_if_large", lambda: None)
    process.compiled.add(jobs[0].shape)
    gone = threading.Event()

    def ask(served):
        with suppress(Cancelled):
            process.train(jobs[0], served, lambda: not (served == 1 and gone.is_set()))

    threads = [threading.Thread(target=ask, args=(served,), name=str(served)) for served in (5, 1, 0, 2)]
    with process._calls.take():
        for thread in threads:
            thread.start()
        while len(process._calls.waiting) < len(threads):
            time.sleep(0.01)
        gone.set()
    for thread in threads:
        thread.join()
    assert order == ["0", "2", "5"]


def test_a_process_that_has_grown_is_replaced_in_mid_run(process, monkeypatch):
    e = Experiment(steps=10_000)
    first = process.call(os.getpid)
    with monkeypatch.context() as patch:
        patch.setattr(worker, "MAX_WORKER_GROWTH", 1)
        run = begin(e).advance(process.train)
    assert not run.finished and process.call(os.getpid) != first
    assert_same_run(run.resume(engine=process.train), nnviz.train(e))


def test_a_nearly_full_process_is_replaced_once_nobody_uses_it(process, monkeypatch):
    first = process.call(os.getpid)
    monkeypatch.setattr(worker, "_QUIET_SECONDS", 1e9)
    with monkeypatch.context() as patch:
        patch.setattr(worker, "_NEARLY_FULL", -1)
        assert process.call(os.getpid) == process.call(os.getpid) == first
    old = psutil.Process(first)
    monkeypatch.setattr(worker, "_QUIET_SECONDS", 0)
    for _ in range(600):
        time.sleep(0.05 * old.is_running())
    assert process.call(os.getpid) != first


def test_a_process_that_keeps_dying_gets_a_message(process, monkeypatch):
    monkeypatch.setattr(worker, "_ATTEMPTS", 1)
    with pytest.raises(ValueError, match="keeps stopping"):
        process.call(partial(os._exit, 1))


@pytest.mark.skipif(not psutil.LINUX, reason="watches the bytes that a process writes")
def test_a_process_killed_halfway_through_its_answer_is_replaced(process):
    old, size, answers = psutil.Process(process.call(os.getpid)), 50_000_000, []
    written = old.io_counters().write_chars
    caller = threading.Thread(target=lambda: answers.append(len(process.call(partial(bytes, size)))), daemon=True)
    caller.start()
    while caller.is_alive() and old.io_counters().write_chars == written:  # until the answer has begun
        pass
    old.kill()
    caller.join(120)
    assert answers == [size] and process.call(os.getpid) != old.pid


def test_an_error_in_the_process_reaches_the_caller_and_leaves_it_running(process, tmp_path):
    first = process.call(os.getpid)
    with pytest.raises(FileNotFoundError):
        process.call((tmp_path / "absent").read_bytes)
    assert process.call(os.getpid) == first


def test_a_wish_that_comes_back_takes_no_place_that_is_not_free():
    turns, wishes = Turns(), iter([False, True])
    with turns.take(), pytest.raises(Cancelled), turns.take(wanted=lambda: next(wishes)):
        pass


def test_the_budget_is_shared_and_freed_when_a_visitor_leaves():
    class Visitor:
        pass

    first, second, most = Visitor(), Visitor(), SERVER_BUDGET_BYTES * 2 // 3
    budget.claim(first, "table", most)
    budget.claim(first, "table", most)
    with pytest.raises(ValueError, match="is full"):
        budget.claim(second, "run", most)
    del first
    budget.claim(second, "run", most)
