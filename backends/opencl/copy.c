/* The driver's own copies and fills. */
#include "driver.h"

/* Up to this size, an upload is fastest if the call that queues it neither blocks nor flushes. */
#define MOST_SHORT_BYTES (64 * HM_KIB)

/* ---- Between a buffer and the host ---- */

/* Makes one call to the driver. */
static hetmem_status queue_box(cl_command_queue queue, const hm_move *move, cl_bool blocking,
                               cl_event *event) {
    bool is_upload = move->dst.place == HM_IN_BUFFER;
    const hm_side *buffer = is_upload ? &move->dst : &move->src;
    const hm_side *host = is_upload ? &move->src : &move->dst;
    char *start = (char *)host->base + host->offset;
    hm_shape shape = move->shape;
    if (shape.rows == 1 && shape.slices == 1) {
        if (is_upload)
            return HM_CL(clEnqueueWriteBuffer, queue, buffer->base, blocking, buffer->offset,
                         shape.row, start, 0, NULL, event);
        return HM_CL(clEnqueueReadBuffer, queue, buffer->base, blocking, buffer->offset, shape.row,
                     start, 0, NULL, event);
    }
    const size_t in_buffer[] = {buffer->offset % buffer->row_pitch,
                                buffer->offset / buffer->row_pitch, 0};
    const size_t in_host[] = {0, 0, 0};
    const size_t region[] = {shape.row, shape.rows, shape.slices};
    if (is_upload)
        return HM_CL(clEnqueueWriteBufferRect, queue, buffer->base, blocking, in_buffer, in_host,
                     region, buffer->row_pitch, buffer->slice_pitch, host->row_pitch,
                     host->slice_pitch, start, 0, NULL, event);
    return HM_CL(clEnqueueReadBufferRect, queue, buffer->base, blocking, in_buffer, in_host, region,
                 buffer->row_pitch, buffer->slice_pitch, host->row_pitch, host->slice_pitch, start,
                 0, NULL, event);
}

/* For a move of one slice, the slice pitches need only cover its rows. */
static void tighten_slice_pitches(hm_move *move) {
    move->dst.slice_pitch = move->dst.row_pitch * move->shape.rows;
    move->src.slice_pitch = move->src.row_pitch * move->shape.rows;
}

/* Leaves only the last slice in `move`, and gives a move of the others. */
static hm_move split_before_last_slice(hm_move *move) {
    hm_move others = *move;
    others.shape.slices--;
    move->shape.slices = 1;
    move->dst.offset += others.shape.slices * move->dst.slice_pitch;
    move->src.offset += others.shape.slices * move->src.slice_pitch;
    tighten_slice_pitches(move);
    return others;
}

/* The same for the rows of a move that has one slice. */
static hm_move split_before_last_row(hm_move *move) {
    hm_move others = *move;
    others.shape.rows--;
    tighten_slice_pitches(&others);
    move->shape.rows = 1;
    move->dst.offset += others.shape.rows * move->dst.row_pitch;
    move->src.offset += others.shape.rows * move->src.row_pitch;
    return others;
}

/* NVIDIA's driver refuses a box unless the gap after its last row lies in the buffer too. So where
 * it does not, the last slice goes by itself, and then if need be the last row. The queue is in
 * order, so the last command's event stands for them all. */
static hetmem_status queue_box_in_parts(cl_command_queue queue, const hm_move *move,
                                        cl_bool blocking, cl_event *event) {
    hm_move rest = *move;
    const hm_side *buffer = rest.dst.place == HM_IN_BUFFER ? &rest.dst : &rest.src;
    while (rest.shape.rows > 1 || rest.shape.slices > 1) {
        size_t size = 0;
        HM_TRY(HM_CL(clGetMemObjectInfo, buffer->base, CL_MEM_SIZE, sizeof size, &size, NULL));
        if (buffer->slice_pitch <= (size - buffer->offset) / rest.shape.slices)
            break;
        hm_move part =
            rest.shape.slices > 1 ? split_before_last_slice(&rest) : split_before_last_row(&rest);
        HM_TRY(queue_box(queue, &part, blocking, NULL));
    }
    return queue_box(queue, &rest, blocking, event);
}

/* ---- The seam's calls ---- */

/* Queues any move but one between two buffers. */
static hetmem_status queue_move(const hm_raw_stream *stream, const hm_move *move, cl_bool blocking,
                                cl_event *event) {
    if (hm_move_has_texture(move))
        return hm_cl_copy_texels(stream, move, blocking, event);
    return queue_box_in_parts(stream->handle, move, blocking, event);
}

static bool is_short(const hm_move *move) {
    return move->shape.row * move->shape.rows * move->shape.slices <= MOST_SHORT_BYTES;
}

/* On NVIDIA, a read is fastest if it blocks, and a write only if it is large. A write that blocks
 * may return before the device has the bytes, and rusticl's blocking calls may return early too
 * (see hm_backend_sync()). So a wait follows every write, and on rusticl every read too. */
static hetmem_status copy_pageable(const hm_raw_stream *stream, const hm_move *move) {
    if (move->dst.place == HM_IN_PAGEABLE && !stream->device->rusticl)
        return queue_move(stream, move, CL_TRUE, NULL);
    HM_TRY(queue_move(stream, move, !is_short(move), NULL));
    return hm_backend_sync(stream);
}

/* The move is flat. That matters: PoCL 3.1 crashes in clEnqueueCopyBufferRect on a sub-buffer. */
static hetmem_status copy_between_buffers(const hm_raw_stream *stream, const hm_move *move) {
    HM_TRY(HM_CL(clEnqueueCopyBuffer, stream->handle, move->src.base, move->dst.base,
                 move->src.offset, move->dst.offset, move->shape.row, 0, NULL, NULL));
    return hm_cl_flush(stream);
}

hetmem_status hm_backend_copy(const hm_raw_stream *stream, const hm_move *move,
                              hm_raw_event **event) {
    if (move->dst.place == HM_IN_PAGEABLE || move->src.place == HM_IN_PAGEABLE)
        return copy_pageable(stream, move);
    if (move->dst.place == move->src.place)
        return copy_between_buffers(stream, move);
    cl_event made = NULL;
    HM_TRY(queue_move(stream, move, CL_FALSE, event ? &made : NULL));
    if (event)
        return hm_cl_keep_event(event, stream, made);
    /* A short upload is not flushed. Only a later command can read its bytes, and the queue is in
     * order, so whatever starts that command starts this one too. */
    if (move->src.place == HM_IN_PINNED && is_short(move))
        return HETMEM_OK;
    return hm_cl_flush(stream);
}

/* Nothing waits for the event. GROMACS has found that Apple's driver needs one all the same.
 * NVIDIA's does not, and there it would add half to the cost of a small fill. */
static hetmem_status queue_fill(const hm_raw_stream *stream, cl_mem buffer, size_t offset,
                                size_t bytes, const void *pattern, size_t pattern_bytes) {
    cl_event filled = NULL;
    HM_TRY(HM_CL(clEnqueueFillBuffer, stream->handle, buffer, pattern, pattern_bytes, offset, bytes,
                 0, NULL, stream->device->nvidia ? NULL : &filled));
    if (filled)
        (void)clReleaseEvent(filled);
    return HETMEM_OK;
}

/* Fills a small buffer, and copies that along the range. The driver keeps the buffer until the
 * copies are complete. */
static hetmem_status fill_far_range(const hm_raw_stream *stream, const hm_side *dst, size_t bytes,
                                    const void *pattern, size_t pattern_bytes) {
    size_t part = hm_min(bytes, 4 * HM_MIB);
    cl_int error = CL_SUCCESS;
    cl_mem filled = clCreateBuffer(stream->device->context, CL_MEM_READ_WRITE, part, NULL, &error);
    if (error != CL_SUCCESS)
        return hm_cl_fail("clCreateBuffer", error);
    hetmem_status status = queue_fill(stream, filled, 0, part, pattern, pattern_bytes);
    for (size_t done = 0; done < bytes && status == HETMEM_OK; done += part)
        status = HM_CL(clEnqueueCopyBuffer, stream->handle, filled, dst->base, 0,
                       dst->offset + done, hm_min(part, bytes - done), 0, NULL, NULL);
    (void)clReleaseMemObject(filled);
    return status;
}

/* NVIDIA's fill fails for a size or an offset past 31 bits, and the queue is then unusable. */
hetmem_status hm_backend_fill(const hm_raw_stream *stream, const hm_side *dst, size_t bytes,
                              const void *pattern, size_t pattern_bytes) {
    if (dst->offset + bytes > INT32_MAX)
        HM_TRY(fill_far_range(stream, dst, bytes, pattern, pattern_bytes));
    else
        HM_TRY(queue_fill(stream, dst->base, dst->offset, bytes, pattern, pattern_bytes));
    return hm_cl_flush(stream);
}

/* Coarse-grained shared virtual memory moves as a whole, and to the host only by a map. */
hetmem_status hm_backend_prefetch(const hm_raw_stream *stream, const hm_side *side, size_t bytes,
                                  bool to_host) {
    (void)bytes;
    cl_mem buffer = side->base;
    if (to_host)
        return HETMEM_OK;
    HM_TRY(HM_CL(clEnqueueMigrateMemObjects, stream->handle, 1, &buffer, 0, 0, NULL, NULL));
    return hm_cl_flush(stream);
}
