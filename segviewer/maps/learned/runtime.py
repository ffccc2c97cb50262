"""Runs networks on ONNX Runtime, with no telemetry and no threads that spin while idle."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from segviewer.core.arrays import Array, Floats
from segviewer.core.work import THREADS, checkpoint

_starting = Lock()


class Model(NamedTuple):
    """An ONNX file, and any weights that it lacks, by name."""

    file: Path
    weights: dict[str, Array] | None = None


def run_network(model: Callable[[], Model], **inputs: Array) -> list[Floats]:
    """Return a network's outputs. `model` is called once in a process."""
    with _starting:
        session = _session(model, os.getpid())  # A session's threads do not survive a fork.
    checkpoint()
    return list(session.run(None, inputs))


@cache
def _session(model: Callable[[], Model], process: int) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read when the library loads.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    file, weights = model()
    if weights:
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(one) for one in weights.values()]
        options.add_external_initializers(list(weights), values)
    providers = ["CPUExecutionProvider"]
    session = onnxruntime.InferenceSession(file.read_bytes(), options, providers=providers)
    session.given_weights = weights  # The runtime may go on reading them where they lie.
    return session
