// hetmem as DLPack's producer: a capsule over a View, and what happens when its consumer is done.
//
// hetmem_dlpack_export() does not serve here. It takes only a C array, it blocks, and it needs the
// consumer's stream to last as long as the array. This exports any View, orders by events, and lets
// go of the stream when the export ends.
#include "capsule.hpp"
#include "operation.hpp"
#include "view.hpp"

#include <algorithm>

namespace {

// All that one export holds. Its deleter frees it.
struct Export {
    Export(std::shared_ptr<Memory> exported, nb::object consumer_stream)
        : memory(std::move(exported)), stream(std::move(consumer_stream)) {}

    // The capsule points to one of these two.
    DLManagedTensor unversioned{};
    DLManagedTensorVersioned versioned{};
    Axes shape_then_strides; // The DLTensor points into this.
    std::shared_ptr<Memory> memory;
    ConsumerStream stream;
};

// ---- The end of an export ----

// Tells C that the work now queued on `stream` may use the memory. `stream` is a Stream or None.
// It returns false if that could not be done.
bool record_use(const Memory &memory, nb::handle stream) {
    if (stream.is_none())
        return false;
    const Device &device = memory.device;
    hetmem_stream *handle = nb::cast<Stream &>(stream).handle;
    // describe() has asked for the native handle, so C counts all work on the home stream already.
    if (handle == device->array_space(memory.array).stream)
        return true;
    return device->array_record_use(memory.array, handle) == HETMEM_OK;
}

// The consumer may have work on the stream that it gave, or on any stream that is current now.
// This records all of those, and returns false if it has missed one.
bool record_consumer_work(const Memory &memory, const ConsumerStream &stream) {
    try {
        bool all_recorded = record_use(memory, stream.resolve(memory.consumer_streams));
        if (is_exiting())
            return all_recorded;
        for (nb::handle current : memory.consumer_streams()) {
            if (!record_use(memory, current))
                all_recorded = false;
        }
        return all_recorded;
    } catch (const nb::python_error &error) {
        // A deleter cannot raise an exception, so Ctrl-C is made to arrive again afterwards.
        if (error.matches(PyExc_KeyboardInterrupt))
            PyErr_SetInterrupt();
        return false;
    }
}

// This is the deleter's work, with the GIL. The consumer has dropped its tensor, but its work may
// still be queued, and the pool must not reuse the memory before that is complete.
void end_export(void *context) {
    const std::unique_ptr<Export> ended(static_cast<Export *>(context));
    Memory &memory = *ended->memory;
    if (!record_consumer_work(memory, ended->stream)) {
        const ReleasedGil released;
        memory.device->sync_device(memory.device.handle);
    }
    const StateLock lock;
    memory.has_newly_ended_export = true;
    memory.exports.erase(std::find(memory.exports.begin(), memory.exports.end(), ended->stream));
}

// A consumer may call this on any thread, with or without the GIL.
template <class Managed>
void deleter(Managed *managed) {
    with_gil_or_later(end_export, managed->manager_ctx);
}

// If no consumer has taken over the tensor, it ends with its capsule.
template <class Managed>
void destroy_capsule(PyObject *capsule) {
    auto *unused = tensor_in_capsule<Managed>(capsule);
    if (unused)
        unused->deleter(unused);
}

// ---- Describing a view ----

// PyTorch aborts on a negative stride, and __dlpack__() is not told who the consumer is. Exporting
// a copy without being asked would lose the consumer's writes. So a reversed view is refused.
int64_t exported_stride(const View &view, size_t axis) {
    const int64_t stride = view.strides[axis];
    if (stride >= 0)
        return stride;
    if (view.count > 0 && view.shape[axis] > 1)
        throw nb::buffer_error(
            "the view is reversed, and not every library can take a negative stride; ask for "
            "copy=True, or share the array and reverse it in that library");
    return 1; // No item is reached by this stride, so any will do.
}

// A misaligned access by the consumer's kernels would end the context for the whole process.
void require_aligned(const DLTensor &tensor, const View &view) {
    const bool has_address = tensor.device_type == kDLCUDA;
    const uint64_t start =
        has_address ? reinterpret_cast<uintptr_t>(tensor.data) : tensor.byte_offset;
    if (view.count > 0 && start % view.layout.item_size != 0)
        throw nb::buffer_error(
            "the view does not begin at a multiple of its items' size; ask for copy=True");
}

// This fills `shape_then_strides`, into which the result points.
DLTensor describe(const View &view, uint8_t type_code, Axes &shape_then_strides) {
    const Device &device = view.device();
    const size_t rank = view.shape.size();
    shape_then_strides = view.shape;
    for (size_t axis = 0; axis < rank; axis++)
        shape_then_strides.push_back(exported_stride(view, axis));

    DLTensor tensor{};
    tensor.device_type = device->dlpack_device_type;
    tensor.device_id = device->device_index(device.handle);
    tensor.ndim = static_cast<int32_t>(rank);
    tensor.dtype.code = type_code;
    tensor.dtype.bits = static_cast<uint8_t>(8 * view.layout.item_size);
    tensor.dtype.lanes = 1;
    tensor.shape = shape_then_strides.data();
    tensor.strides = shape_then_strides.data() + rank;

    size_t memory_offset = 0;
    device.check(device->native_data(&tensor.data, &memory_offset, view.memory->array));
    // Some consumers ignore or refuse byte_offset, so an address has the offset added to it.
    if (tensor.device_type == kDLCUDA)
        tensor.data = static_cast<char *>(tensor.data) + view.offset;
    else
        tensor.byte_offset = memory_offset + view.offset;
    require_aligned(tensor, view);
    return tensor;
}

// ---- The start of an export ----

// Puts the consumer's stream behind all the work on the view. If that stream is None, which means
// unknown, the host waits for the work instead.
void order_consumer(const View &view, nb::handle consumer_stream) {
    const Device &device = view.device();
    const bool is_unknown = consumer_stream.is_none();
    Operation operation(device, nullptr);
    // An operation runs on the first library stream that it is given, and puts that behind the
    // earlier work. So for a known stream, an operation with no work of its own is enough.
    if (!is_unknown)
        operation.add_library_stream(consumer_stream);
    operation.add(view.memory);
    operation.run(Completion::complete, [&](hetmem_stream *stream) {
        if (is_unknown)
            device.check(device->stream_sync(stream));
    });
}

// `managed` is a member of `*state`.
template <class Managed>
nb::object make_capsule(Managed &managed, std::unique_ptr<Export> state) {
    managed.manager_ctx = state.get();
    managed.deleter = deleter<Managed>;
    PyObject *capsule = PyCapsule_New(&managed, Managed::capsule_name, destroy_capsule<Managed>);
    if (!capsule)
        throw nb::python_error();
    const StateLock lock;
    state->memory->exports.push_back(state->stream);
    (void)state.release(); // NOLINT(bugprone-unused-return-value): the deleter owns it now.
    return nb::steal(capsule);
}

// Gives the capsule for __dlpack__(). `stream` is the consumer's, as a Stream or None, and `order`
// is false if the consumer has asked for no ordering. memory.hpp describes `consumer_streams`.
nb::object export_tensor(const View &view, uint8_t type_code, nb::object stream, bool order,
                         nb::object consumer_streams, bool versioned, bool is_copy) {
    if (view.read_only && !versioned)
        throw nb::buffer_error("the array is read-only, which DLPack can say only from version 1");
    if (order)
        order_consumer(view, stream);
    auto state = std::make_unique<Export>(view.memory, std::move(stream));
    const DLTensor tensor = describe(view, type_code, state->shape_then_strides);
    const StateLock lock;
    if (!view.memory->consumer_streams.is_valid())
        view.memory->consumer_streams = std::move(consumer_streams);

    if (!versioned) {
        DLManagedTensor &managed = state->unversioned;
        managed.dl_tensor = tensor;
        return make_capsule(managed, std::move(state));
    }
    DLManagedTensorVersioned &managed = state->versioned;
    managed.dl_tensor = tensor;
    managed.major = 1;
    if (view.read_only)
        managed.flags |= DLPACK_FLAG_READ_ONLY;
    if (is_copy)
        managed.flags |= DLPACK_FLAG_IS_COPIED;
    return make_capsule(managed, std::move(state));
}

// An export to the host is a download, of which NumPy makes the capsule. This says in that capsule
// that it holds a copy. An unversioned capsule has no flags, and stays as it is.
void mark_copied(nb::handle capsule) {
    auto *managed = tensor_in_capsule<DLManagedTensorVersioned>(capsule.ptr());
    if (managed)
        managed->flags |= DLPACK_FLAG_IS_COPIED;
}

} // namespace

void bind_dlpack_export(nb::module_ &module) {
    const nb::arg required;
    const auto or_none = nb::arg().none();
    module.def("export_tensor", export_tensor, required, required, or_none, required, required,
               required, required);
    module.def("mark_copied", mark_copied);
}
