"""Shares arrays with Numba or JAX, whichever the argument names. It exits with 77 to skip.

Each gets a process of its own, since both keep threads, memory and arrays until exit.
"""

import faulthandler
import os
import sys

import numpy as np
from busy import keep_busy, twice
from clients import driver_stream
from support import assert_same, kernels, ramp

import hetmem
from hetmem import to_device, to_host

N = 1024
OUR_STREAM = hetmem.Stream()


def skip(reason):
    print(reason)
    sys.exit(77)


def array_under_late_work():
    """The array will hold ramp(N) + 1, once a busy stream gets to it."""
    array, add = to_device(ramp(N)), kernels().add
    keep_busy(OUR_STREAM.handle)
    add(N, array, 1, stream=OUR_STREAM)
    return array


def share_with_numba():
    # numba-cuda 0.30 compiles no kernel at all without this name, which NumPy 2.5 has dropped.
    vars(np).setdefault("row_stack", np.vstack)
    try:
        from numba import cuda
    except ImportError as error:
        skip(f"Numba cannot be imported: {error}")
    if not cuda.is_available():
        skip("this Numba has no GPU, or no compiler for it")
    cuda.select_device(hetmem.default_device().index)

    for _ in twice():
        assert_same(cuda.as_cuda_array(array_under_late_work()).copy_to_host(), ramp(N) + 1)
    print("Numba follows our stream")

    source = cuda.to_device(-ramp(N))
    for _ in twice():
        with driver_stream() as handle:
            stream = cuda.external_stream(handle)
            tensor = cuda.to_device(ramp(N), stream=stream)
            cuda.synchronize()
            keep_busy(handle)
            tensor.copy_to_device(source, stream=stream)
            assert_same(to_host(tensor), -ramp(N))
            kernels().add(N, tensor, 1)
            seen = tensor.copy_to_host(stream=stream)
            stream.synchronize()
            assert_same(seen, 1 - ramp(N))
    print("We follow Numba's stream")

    @cuda.jit
    def double(items):
        items[cuda.grid(1)] *= 2

    for take in (cuda.as_cuda_array, lambda array: array):
        for _ in twice():
            array = array_under_late_work()
            double[N // 32, 32](take(array))
            assert_same(to_host(array), 2 * ramp(N) + 2)
    print("Numba's kernels take our arrays")


def share_with_jax():
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # It would take most of the card.
    try:
        import jax
        import jax.dlpack

        gpu = jax.devices("cuda")[hetmem.default_device().index]
    except (ImportError, RuntimeError) as error:
        skip(f"JAX cannot be imported, or has no GPU: {error}")

    for _ in twice():
        assert_same(np.asarray(jax.dlpack.from_dlpack(array_under_late_work())), ramp(N) + 1)
    print("JAX follows our stream")

    kept = []  # The end of an export to JAX waits for the whole device.
    for _ in twice():
        array = to_device(ramp(N))
        array.synchronize()
        # JAX computes on a tensor only behind the stream on which it has taken it.
        keep_busy(gpu.get_stream_for_external_ready_events())
        kept.append(jax.dlpack.from_dlpack(array))
        result = kept[-1] * (len(kept) + 1)
        assert_same(to_host(result), ramp(N) * (len(kept) + 1))
    print("We follow JAX's stream")


if __name__ == "__main__":
    faulthandler.dump_traceback_later(80, exit=True)  # A deadlock then shows where it is.
    {"numba": share_with_numba, "jax": share_with_jax}[sys.argv[1]]()
