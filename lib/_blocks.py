"""Long runs, split into fixed blocks so that any executor gives the same numbers."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial
from math import isqrt
from typing import Any

import cloudpickle
import numpy as np
from tqdm import tqdm

from lib._types import Floats, Seed

CACHE = 2**15  # as many numbers as stay in the processor's cache


def _split(rows: Any, size: int) -> list:
    return [rows[start : start + size] for start in range(0, len(rows) or 1, size)]


def in_pieces(function: Callable, rows: Any, size: int) -> np.ndarray:
    """``function(rows)``, taken ``size`` rows at a time to bound the memory."""
    return np.concatenate([function(piece) for piece in _split(rows, max(1, size))])


def progress_bar(total: int) -> tqdm:
    """A bar that appears only once a run has taken two seconds."""
    return tqdm(total=total, delay=2, leave=False, unit="")


def _run_pickled(task: bytes, rows: range) -> Floats:
    return cloudpickle.loads(task)(rows)


def map_blocks(
    work: Callable[[range], Floats], total: int, size: int, executor: Executor | None
) -> Floats:
    """Join ``work(rows)`` over consecutive blocks of ``range(total)``."""
    # Blocks travel in bundles: few enough to be cheap to send, yet enough to share out.
    bundles = _split(range(total), size * max(1, isqrt(total // size) // 2))
    task = partial(in_pieces, work, size=size)
    if executor is None:
        results: Iterator[Floats] = map(task, bundles)
    elif isinstance(executor, Executor):
        # Plain pickling cannot send a lambda, or a function from a notebook.
        results = executor.map(partial(_run_pickled, cloudpickle.dumps(task)), bundles)
    else:
        raise ValueError(
            "executor must be a concurrent.futures.Executor (for Dask, "
            f"client.get_executor()), but got {executor!r}"
        )
    parts = []
    with progress_bar(total) as progress:
        for part in results:
            parts.append(part)
            progress.update(len(part))
    return np.concatenate(parts)


def run_in_blocks(
    work: Callable, total: int, size: int, rng: Seed, executor: Executor | None
) -> Floats:
    """Join the rows of ``work(size, rng)`` over blocks with independent streams."""
    entropy = np.random.default_rng(rng).integers(2**63, size=2).tolist()
    size = max(1, size)

    def seeded(rows: range) -> Floats:
        # The child that SeedSequence.spawn would give, made only where it is needed.
        seed = np.random.SeedSequence(entropy, spawn_key=[rows.start // size])
        return work(len(rows), np.random.default_rng(seed))

    return map_blocks(seeded, total, size, executor)
