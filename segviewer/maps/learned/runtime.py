"""Runs networks on ONNX Runtime, with no telemetry and no threads that spin while idle."""

import os
from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Any

from segviewer.core.arrays import Array, Floats
from segviewer.core.work import THREADS, checkpoint

_starting = Lock()


def run_network(model: Callable[[], bytes], **inputs: Array) -> list[Floats]:
    """Return a network's outputs. `model` gives its ONNX file, and is called once in a process."""
    with _starting:
        session = _session(model, os.getpid())  # A session's threads do not survive a fork.
    checkpoint()
    return list(session.run(None, inputs))


@cache
def _session(model: Callable[[], bytes], process: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read when the library loads.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model(), options, providers=["CPUExecutionProvider"])
