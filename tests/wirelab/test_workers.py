import gc
import signal

import pytest

from wirelab.cluster.workers import supervise


def test_the_supervisor_collects_garbage_once_it_has_started(monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *arguments: None)

    def started():
        raise SystemExit(gc.isenabled())

    gc.disable()  # As `serve` does.
    try:
        with pytest.raises(SystemExit) as ended:
            supervise(0, None, None, started)
    finally:
        gc.enable()
    assert ended.value.code is True
