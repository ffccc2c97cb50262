"""Checks segviewer's DINOv2 against that of transformers, for agreement and for speed.

It needs PyTorch and transformers, which segviewer does not install. Both get the same pictures and
the same number of threads, and take turns.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
import transformers

import segviewer as sv
from segviewer.core.arrays import Array
from segviewer.core.cache import Cache
from segviewer.core.resources import resource
from segviewer.core.work import THREADS
from segviewer.maps.catalog import Maps
from segviewer.maps.learned import download, network
from segviewer.maps.learned.picture import network_picture
from segviewer.settings.levels import Levels

SAMPLES = ("cat", "coffee", "coins", "tissue")


def peer_descriptors(model: Any, picture: Array) -> Array:
    pixels = torch.from_numpy((picture - network.MEAN) / network.DEVIATION).permute(2, 0, 1)
    with torch.inference_mode():
        states = model(pixels[None], output_hidden_states=True).hidden_states
        return np.stack([model.layernorm(states[layer])[0, 1:].numpy() for layer in network.LAYERS])


def timed(work: Callable[[], Array]) -> tuple[float, float]:
    """Return the seconds on the clock, and those of all the cores."""
    clock, cores = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - clock, time.process_time() - cores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    torch.set_num_threads(THREADS)
    model = transformers.AutoModel.from_pretrained(
        download.MODEL, revision=download.REVISION
    ).eval()
    print(f"{THREADS} threads; torch {torch.__version__}, transformers {transformers.__version__}")
    print("| Sample | Least cosine | segviewer s | transformers s | Speed-up | In core seconds |")
    print("|---" * 6 + "|")
    for name in SAMPLES:
        maps = Maps(sv.read_image(resource("samples", f"{name}.png")), Levels(), Cache())
        picture = network_picture(maps.appearance(), maps.rgb, None)
        both = partial(network.describe_patches, picture), partial(peer_descriptors, model, picture)
        ours, theirs = (work().reshape(-1, network.WIDTH) for work in both)
        lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
        cosine = ((ours * theirs).sum(axis=1) / lengths).min()
        mine, peer = np.median([[timed(work) for work in both] for _ in range(repeats)], axis=0)
        print(
            f"| {name} | {cosine:.6f} | {mine[0]:.2f} | {peer[0]:.2f} | "
            f"{peer[0] / mine[0]:.2f}× | {peer[1] / mine[1]:.2f}× |",
            flush=True,
        )


if __name__ == "__main__":
    main()
