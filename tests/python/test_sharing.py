"""DLPack, with each client and with libraries that hetmem does not know."""

import contextlib
import ctypes
import gc
import sys
import threading
import time

import numpy as np
import pytest
from capsules import Capsule, UnknownTensor, inside, rename
from support import (
    BRIEFLY,
    UNTIL_ENDED,
    assert_same,
    held,
    kernels,
    ramp,
    random_key,
    random_shape,
)

import hetmem
from hetmem import to_device, to_host

N = 1024


@pytest.fixture
def warm(client):
    """A first launch or allocation may wait for the whole device."""
    tensors = [client.put(ramp(N)) for _ in range(4)]
    client.add(tensors[0], 1)
    client.copy(tensors[1], tensors[0])
    kernels().add(N, tensors[1], 1)
    kernels().copy(N, tensors[2], tensors[1])
    to_device(ramp(N), tensors[0])
    assert_same(to_host(tensors[2]), ramp(N) + 2)


@pytest.mark.parametrize("dtype", "?bBhiqefdFD")
def test_a_client_and_hetmem_agree_on_each_dtype(client, dtype):
    host = ramp(3, 4, dtype=dtype)
    assert_same(client.get(client.from_dlpack(to_device(host))), host)
    assert_same(to_host(client.put(host)), host)


@pytest.mark.parametrize("shape", [(), (0,), (0, 2, 3), (2, 0, 3), (2, 3, 2, 3, 2)], ids=str)
def test_any_rank_is_shared(client, shape):
    assert_same(client.get(client.from_dlpack(to_device(ramp(*shape)))), ramp(*shape))
    assert_same(to_host(client.put(ramp(*shape))), ramp(*shape))


def test_a_client_takes_our_memory_and_keeps_it_alive(client, device):
    array = to_device(ramp(4, 6))
    tensor = client.from_dlpack(array[1:3])
    client.add(tensor, 100)
    assert to_host(array)[:, 0].tolist() == [0, 106, 112, 18]
    assert_same(client.get(client.from_dlpack(array[::3, 1::2])), ramp(4, 6)[::3, 1::2])
    array.fill(7)
    del array
    assert device.pool.live_blocks == 1
    assert (client.get(tensor) == 7).all()
    del tensor
    assert device.pool.live_blocks == 0


def test_any_view_of_a_clients_tensor_is_read_and_written(client):
    random = np.random.default_rng(3)
    for _ in range(60):
        want = ramp(*random_shape(random))
        whole = client.put(want)
        axes = tuple(int(axis) for axis in random.permutation(want.ndim))
        key = random_key(random, want.transpose(axes).shape, client.backwards)
        tensor, view = client.permute(whole, axes)[key], want.transpose(axes)[key]
        assert_same(to_host(tensor), view)
        view *= -1
        assert to_device(view, tensor) is tensor
        assert_same(client.get(whole), want)


def test_a_kernel_takes_a_clients_box(client):
    whole, want = client.put(ramp(4, 6)), ramp(4, 6)
    kernels().places(whole[1:3, 2:5], whole[1:3, 2:5], hetmem.Shape(whole[1:3, 2:5]))
    want[1:3, 2:5] = [[0, 1, 2], [10, 11, 12]]
    assert_same(client.get(whole), want)
    with pytest.raises(hetmem.InvalidError, match="not contiguous"):
        kernels().add(24, client.permute(whole, (1, 0)), 1)


@pytest.mark.parametrize("given", [False, True], ids=["no stream", "our stream"])
@pytest.mark.parametrize("whose", ["theirs", "imported", "ours", "ours, on another stream"])
def test_we_follow_the_clients_current_stream(client, warm, whose, given):
    stream = hetmem.Stream() if given else None
    array = to_device(ramp(N))
    tensor = client.from_dlpack(array) if "," in whose else client.put(ramp(N))
    operand = {"theirs": tensor, "imported": hetmem.from_dlpack(tensor)}.get(whose, array)
    to_host(operand)
    with client.stream() as handle:
        tensor = client.from_dlpack(array) if whose == "ours" else tensor
        with held(handle, UNTIL_ENDED) as still_held:
            client.add(tensor, 1)
            kernels().copy(N, copy := hetmem.empty(N, "i4"), operand, stream=stream)
            assert still_held()
        with held(handle, BRIEFLY):
            client.add(tensor, 1)
            assert_same(to_host(operand, stream=stream), ramp(N) + 2)
    assert_same(to_host(copy), ramp(N) + 1)


@pytest.mark.parametrize("whose", ["theirs", "ours before", "ours after"])
def test_the_clients_current_stream_follows_us(client, warm, whose):
    stream, array, seen = hetmem.Stream(), to_device(ramp(N)), client.put(ramp(N))
    tensor = client.from_dlpack(array) if whose == "ours before" else client.put(ramp(N))
    operand = tensor if whose == "theirs" else array
    to_host(operand)
    with client.stream():
        with held(stream.handle, UNTIL_ENDED) as still_held:
            to_device(-ramp(N), operand, stream=stream)
            kernels().add(N, operand, 1, stream=stream)
            tensor = client.from_dlpack(array) if whose == "ours after" else tensor
            client.copy(seen, tensor)
            assert still_held()
        assert_same(client.get(seen), 1 - ramp(N))


def test_we_follow_the_stream_of_an_export_that_is_no_longer_current(client, warm):
    for keep in (True, False):
        array = to_device(ramp(N))
        with client.stream() as handle:
            tensor = client.from_dlpack(array)
            hold = held(handle, BRIEFLY)
            hold.__enter__()
            client.add(tensor, 1)
        tensor = tensor if keep else None
        assert_same(to_host(array), ramp(N) + 1)
        hold.__exit__(None, None, None)


@pytest.mark.parametrize("default", [False, True], ids=["a new stream", "the default stream"])
def test_our_streams_follow_an_export_that_has_ended(client, warm, device, default):
    array, copy = to_device(ramp(N)), to_device(ramp(N))
    first, second = hetmem.Stream(), hetmem.Stream()
    to_device(array, copy, stream=first)
    first.synchronize()
    current = contextlib.nullcontext(device.stream.handle) if default else client.stream()
    with current as handle, held(handle, BRIEFLY):
        client.add(client.from_dlpack(array), 1)
        kernels().copy(N, copy, array, stream=first)
        assert_same(to_host(array, stream=second), ramp(N) + 1)
    assert_same(to_host(copy), ramp(N) + 1)


def test_our_streams_follow_work_that_ran_on_the_clients(client, warm):
    tensor, array, stream = client.put(-ramp(N)), to_device(ramp(N)), hetmem.Stream()
    to_host(array, stream=stream)
    with client.stream() as handle, held(handle, BRIEFLY):
        kernels().copy(N, array, tensor)
        assert_same(to_host(array, stream=stream), -ramp(N))


def test_our_memory_is_not_reused_under_the_clients_work(client, warm):
    seen = client.put(ramp(N))
    tensor = client.from_dlpack(to_device(-ramp(N)))
    client.get(tensor)
    with client.stream() as handle:
        with held(handle, BRIEFLY):
            client.copy(seen, tensor)
            del tensor
            others = [hetmem.zeros(N, "i4") for _ in range(8)]
            assert not any(to_host(other).any() for other in others)
        assert_same(client.get(seen), -ramp(N))


def test_a_clients_tensor_is_kept_until_our_work_on_it_is_done(client, warm):
    gc.collect()
    stream, copy = hetmem.Stream(), to_device(ramp(N))
    to_host(copy)
    before = client.bytes_in_use()
    tensor = client.put(-ramp(N))
    with held(stream.handle, UNTIL_ENDED) as still_held:
        kernels().copy(N, copy, tensor, stream=stream)
        del tensor
        assert client.bytes_in_use() > before and still_held()
    stream.synchronize()
    assert client.bytes_in_use() == before
    assert_same(to_host(copy), -ramp(N))


def test_a_clients_streams_may_end_before_our_array(client):
    array = to_device(ramp(N))
    for _ in range(40):
        with client.stream():
            client.add(client.from_dlpack(array), 1)
    assert_same(to_host(array), ramp(N) + 40)


def test_an_external_stream_is_followed_and_may_end_before_what_was_taken_on_it(
    client, warm, device
):
    array = to_device(ramp(N))
    with client.external_stream() as handle, held(handle, UNTIL_ENDED) as still_held:
        tensor = client.from_dlpack(array)
        client.add(tensor, 1)
        kernels().add(N, array, 1)
        assert still_held()
    adopted = device._library_streams
    assert not adopted._external and handle not in adopted._permanent
    assert_same(to_host(array), ramp(N) + 2)
    del tensor
    assert_same(to_host(array), ramp(N) + 2)


def test_an_unknown_librarys_tensor_is_read_written_and_waited_for():
    array, stream = to_device(ramp(2, 3)), hetmem.Stream()
    assert_same(to_host(UnknownTensor(array, (3, 2), (1, 3))), ramp(2, 3).T)
    assert_same(to_host(UnknownTensor(array, (2, 3), (0, 1))), ramp(3)[None].repeat(2, 0))
    with pytest.raises(hetmem.InvalidError):
        to_device(ramp(2, 3), UnknownTensor(array, (2, 3), (0, 1)))
    kernels().add(6, array, 0)
    tensor = hetmem.from_dlpack(UnknownTensor(array))
    with held(stream.handle, BRIEFLY) as still_held:
        kernels().add(6, tensor, 1, stream=stream)
        assert not still_held()
    assert_same(to_host(array), ramp(2, 3) + 1)


def test_a_consumer_on_an_unknown_stream_is_waited_for():
    array, stream = to_device(ramp(4)), hetmem.Stream()
    with held(stream.handle, BRIEFLY) as still_held:
        array.fill(1, stream=stream)
        capsule = array.__dlpack__(stream=2)
        assert not still_held()
    with held(stream.handle, BRIEFLY) as still_held:
        array.fill(2, stream=stream)
        assert not still_held()
    del capsule


def test_a_read_only_tensor_is_only_read():
    array = to_device(ramp(4))
    frozen = hetmem.from_dlpack(UnknownTensor(array, flags=1))
    kernels().copy(4, copy := hetmem.empty(4, "i4"), frozen)
    for write in (
        lambda: to_device(-ramp(4), frozen),
        lambda: frozen[1:].fill(0),
        lambda: kernels().add(4, frozen, 1),
    ):
        with pytest.raises(hetmem.InvalidError, match="read"):
            write()
    assert inside(capsule := frozen.__dlpack__(max_version=(1, 0))).flags == 1 and capsule
    with pytest.raises(BufferError, match="read-only"):
        frozen.__dlpack__()
    assert_same(to_host(copy), to_host(array))


@pytest.mark.parametrize(
    "fields",
    [
        {"major": 2},
        {"bits": 4},
        {"lanes": 0},
        {"rank": -1},
        {"rank": 1000},
        {"shape": (-1,)},
        {"shape": (2**62, 4)},
        {"shape": (4,), "strides": (2**60,)},
        {"byte_offset": 2**63},
        {"device_type": 10},
        {"data": None},
    ],
    ids=str,
)
def test_a_malformed_tensor_is_refused(fields):
    with pytest.raises((BufferError, hetmem.Error)):
        to_host(UnknownTensor(to_device(ramp(4)), **fields))


def test_items_that_numpy_lacks_are_opaque():
    got = to_host(UnknownTensor(to_device(ramp(4)), (4,), code=7, bits=8, lanes=4))
    assert_same(got, ramp(4).view("V4"))


def test_an_export_obeys_the_protocols_options():
    array = to_device(ramp(4))
    shared, copied = (array.__dlpack__(max_version=(1, 3), copy=copy) for copy in (None, True))
    assert (inside(shared).major, inside(shared).flags, inside(copied).flags) == (1, 0, 2)
    assert inside(shared).data != inside(copied).data
    on_host = array.__dlpack__(dl_device=(1, 0))
    assert inside(on_host).device_type == 1
    assert list((ctypes.c_int32 * 4).from_address(inside(on_host).data)) == [0, 1, 2, 3]
    for options in ({"dl_device": (1, 0), "copy": False}, {"dl_device": (10, 0)}):
        with pytest.raises(BufferError):
            array.__dlpack__(**options)
    with pytest.raises(BufferError, match="no type"):
        hetmem.empty(2, "i4,f4").__dlpack__()


def test_a_copy_for_the_host_says_that_it_is_one():
    if np.lib.NumpyVersion(np.__version__) < "2.1.0":
        pytest.skip("this NumPy makes no capsule that has flags")
    for copy in (None, True):
        capsule = to_device(ramp(4)).__dlpack__(dl_device=(1, 0), max_version=(1, 0), copy=copy)
        assert inside(capsule).flags == 2


def test_a_view_that_would_crash_a_consumer_is_exported_only_as_a_copy(client):
    host = ramp(4, 6)
    array = to_device(host)
    for take in (
        lambda items: items[::-1],
        lambda items: items[1:, ::-2],
        lambda items: items.reshape(-1).view("u1")[1:9].view("i4"),
    ):
        with pytest.raises(BufferError, match="copy=True"):
            client.from_dlpack(take(array))
        with pytest.raises(BufferError, match="copy=True"):
            take(array).__dlpack__(max_version=(1, 0), copy=False)
        capsule = take(array).__dlpack__(max_version=(1, 0), copy=True)
        assert inside(capsule).flags == 2
        assert_same(to_host(Capsule(capsule, array)), take(host))
    for key in (np.s_[:1], np.s_[:0], np.s_[:, :0]):
        capsule = array[::-1][key].__dlpack__()
        assert min(inside(capsule).strides[:2]) >= 0
        assert_same(client.get(client.from_dlpack(array[::-1][key])), host[::-1][key])


def test_a_write_to_a_copy_that_a_producer_made_is_refused():
    with pytest.raises(hetmem.InvalidError, match="read-only"):
        to_device(ramp(4), UnknownTensor(hetmem.empty(4, "i4"), flags=2))


def take_over(array, **options):
    """Gives the tensor of a new export, whose deleter the caller must run."""
    capsule = array.__dlpack__(max_version=(1, 0), **options)
    managed = inside(capsule)
    rename(capsule, b"used_dltensor_versioned")
    return managed


def delete_on_a_thread_of_c(managed):
    """This keeps the GIL while it waits for the thread."""
    if sys.platform != "linux":
        pytest.skip("this needs pthread_timedjoin_np()")
    libc, thread = ctypes.PyDLL(None), ctypes.c_void_p()
    deadline = (ctypes.c_long * 2)(int(time.time()) + UNTIL_ENDED, 0)
    assert not libc.pthread_create(
        ctypes.byref(thread), None, managed.deleter, ctypes.byref(managed)
    )
    assert not libc.pthread_timedjoin_np(thread, None, deadline)


def test_a_deleter_runs_on_any_thread_without_the_gil(device):
    managed = take_over(to_device(ramp(4)))
    assert device.pool.live_blocks == 1
    thread = threading.Thread(target=managed.deleter, args=[ctypes.addressof(managed)])
    thread.start()
    thread.join()
    assert device.pool.live_blocks == 0


def test_a_deleter_on_a_librarys_own_thread_does_not_wait_for_the_gil(device):
    delete_on_a_thread_of_c(take_over(to_device(ramp(4))))
    assert device.pool.live_blocks == 0


def test_a_deleter_on_a_librarys_own_thread_keeps_the_order_with_its_stream(device):
    array, stream = to_device(ramp(N)), hetmem.Stream()
    array.fill(1)
    array.synchronize()
    managed = take_over(array, stream=stream.handle)
    with held(stream.handle, BRIEFLY) as still_held:
        delete_on_a_thread_of_c(managed)
        assert device.pool.live_blocks == 1  # The question ends the export.
        array.fill(0)
        array.synchronize()
        assert not still_held()


def test_what_pytorch_keeps_beside_the_items_is_not_lost(torch):
    values = torch.tensor([1 + 2j], device="cuda")
    for lazy in (values.conj(), values.conj().imag, values.clone().requires_grad_()):
        with pytest.raises(BufferError):
            to_host(lazy)
    assert_same(to_host(to_device(torch.arange(3))), np.arange(3))
    assert to_host(torch.ones(1, dtype=torch.bfloat16, device="cuda")).view("u2") == 0x3F80
    assert to_host(values.real.expand(3)).tolist() == [1, 1, 1]


def test_pytorch_captures_a_launch_in_a_graph(torch):
    tensor, graph = torch.zeros(N, dtype=torch.int32, device="cuda"), torch.cuda.CUDAGraph()
    kernels().add(N, tensor, 1)
    with torch.cuda.graph(graph):
        kernels().add(N, tensor, 10)
    graph.replay()
    graph.replay()
    assert (to_host(tensor) == 21).all()


def test_printing_a_captured_tensor_leaves_the_capture_valid(torch):
    tensor, graph = torch.zeros(N, dtype=torch.int32, device="cuda"), torch.cuda.CUDAGraph()
    array = hetmem.from_dlpack(tensor)
    kernels().add(N, tensor, 1)
    with torch.cuda.graph(graph):
        kernels().add(N, tensor, 10)
        text = str(array)
    graph.replay()
    assert text.startswith("<hetmem.Array (1024,) int32") and str(array[:2]) == "[11 11]"


def test_pytorch_works_on_our_stream(torch):
    stream = hetmem.Stream()
    with torch.cuda.stream(torch.cuda.ExternalStream(stream.handle)):
        array = to_device(ramp(N), stream=stream)
        torch.from_dlpack(array).add_(1)
    del stream
    assert_same(to_host(array), ramp(N) + 1)
