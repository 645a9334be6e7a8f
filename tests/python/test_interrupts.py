"""Ctrl-C, while a call waits for a stream that is held. It is raised before the stream goes on."""

import contextlib
import os
import signal
import threading
import time

import numpy as np
import pytest
from capsules import UnknownTensor
from support import BRIEFLY, UNTIL_ENDED, assert_same, held, kernels, ramp

import hetmem
from hetmem import to_device, to_host

N, LARGE = 64, 1 << 20


@contextlib.contextmanager
def signal_soon(handler):
    """Sends the process the signal of Ctrl-C, once the body has had time to begin its wait."""
    before = signal.signal(signal.SIGINT, handler)
    has_begun = threading.Event()

    def send():
        has_begun.wait()  # On a busy machine, start() may return long after the thread starts.
        time.sleep(0.02)
        os.kill(os.getpid(), signal.SIGINT)

    timer = threading.Thread(target=send)
    timer.start()
    try:
        has_begun.set()
        yield
    finally:
        timer.join()
        signal.signal(signal.SIGINT, before)


@contextlib.contextmanager
def interrupted():
    with pytest.raises(KeyboardInterrupt), signal_soon(signal.default_int_handler):
        yield


def warm_array(count):
    """Loading a kernel, and growing the pool, may wait for the whole device."""
    array = to_device(ramp(count))
    kernels().add(N, array, 0)
    to_host(array[:N]), to_host(array[N - 1 :: -1])
    return array


WAITS = {
    "stream": lambda stream, array: stream.synchronize(),
    "event": lambda stream, array: stream.record().synchronize(),
    "elapsed": lambda stream, array: stream.record(timed=True) - stream.record(timed=True),
    "array": lambda stream, array: array.synchronize(),
    "truth": lambda stream, array: bool(array[0]),
    "small download": lambda stream, array: to_host(array[:N]),
    "large download": lambda stream, array: to_host(array, stream=stream),
    "strided download": lambda stream, array: to_host(array[N - 1 :: -1]),
    "large upload": lambda stream, array: to_device(np.zeros(LARGE, "i4"), array),
    "strided upload": lambda stream, array: to_device(ramp(N)[::-1], array[:N]),
    "export": lambda stream, array: array.__dlpack__(stream=2),
}


@pytest.mark.parametrize("wait", WAITS)
def test_a_wait_is_interrupted_and_the_work_goes_on(wait):
    stream, array, want = hetmem.Stream(), warm_array(LARGE), ramp(LARGE)
    with held(stream.handle, UNTIL_ENDED) as still_held:
        kernels().add(N, array, 1, stream=stream)
        with interrupted():
            WAITS[wait](stream, array)
        kernels().add(N, array, 1)
        assert still_held()
    want[:N] += 2
    assert_same(to_host(array), want)


def test_an_interrupted_download_never_writes_to_its_destination():
    stream, array, out = hetmem.Stream(), warm_array(N), np.zeros(N, "i4")
    texture = hetmem.to_texture(array)
    with held(stream.handle, UNTIL_ENDED):
        with interrupted():
            to_host(array, out, stream=stream)
        with interrupted():
            texture.read(out, stream=stream)
    stream.synchronize()
    assert not out.any()


def test_a_wait_for_a_download_into_the_source_is_interrupted():
    stream, array, pinned = hetmem.Stream(), warm_array(N), hetmem.pin(ramp(N))
    with held(stream.handle, UNTIL_ENDED) as still_held:
        to_host(array, pinned, stream=stream, wait=False)
        with interrupted():
            to_device(pinned)
        assert still_held()


def test_a_wait_for_a_clients_work_is_interrupted(client):
    tensor = client.put(ramp(N))
    client.add(tensor, 1)
    to_host(tensor)
    with client.stream() as handle:
        with held(handle, UNTIL_ENDED) as still_held:
            client.add(tensor, 1)
            with interrupted():
                to_host(tensor)
            assert still_held()
        assert_same(to_host(tensor), ramp(N) + 2)


def test_a_wait_for_a_launch_on_an_unknown_librarys_tensor_is_interrupted():
    stream, array = hetmem.Stream(), warm_array(N)
    tensor = hetmem.from_dlpack(UnknownTensor(array))
    with held(stream.handle, UNTIL_ENDED) as still_held:
        with interrupted():
            kernels().add(N, tensor, 1, stream=stream)
        del tensor
        assert still_held()
    stream.synchronize()
    assert_same(to_host(array), ramp(N) + 1)


@pytest.mark.parametrize("call", ["empty", "trim"])
def test_a_wait_for_released_memory_is_interrupted(device, limit, call):
    stream, array = hetmem.Stream(), hetmem.zeros(limit, "u1")
    array.synchronize()
    with held(stream.handle, UNTIL_ENDED) as still_held:
        array.fill(1, stream=stream)
        del array
        with interrupted():
            hetmem.empty(limit, "u1") if call == "empty" else device.pool.trim()
        assert still_held()
    assert not to_host(hetmem.zeros(limit, "u1")).any()


def test_a_handler_that_returns_may_use_hetmem_and_the_wait_goes_on():
    stream, array, other = hetmem.Stream(), warm_array(N), warm_array(N)
    seen = []
    with held(stream.handle, 3 * BRIEFLY), signal_soon(lambda *_: seen.append(to_host(other))):
        kernels().add(N, array, 1, stream=stream)
        assert_same(to_host(array, stream=stream), ramp(N) + 1)
    assert_same(*seen, ramp(N))
