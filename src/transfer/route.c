/* Picks the way for a move that has a side on the device. hm_route(), at the end, is the entry. */
#include "transfer/pins.h"
#include "transfer/routes.h"
#include "transfer/staging.h"

/* ---- Moves that need no scratch memory ---- */

/* The caller may have passed pinned memory as a plain pointer. The link can read that directly. */
static bool is_all_pinned(const hm_context *context, const char *start, hm_pins_found pins) {
    if (pins.edge)
        return false;
    return pins.any || hm_pool_has_pinned(context, start) ||
           hm_backend_is_pinned(context->raw, start);
}

static bool is_worth_staging(const hm_link *link, const hm_move *move, hm_pins_found pins) {
    const hm_side *host = hm_move_host_side(move);
    return host->place == HM_IN_PAGEABLE && link->tuning.workers &&
           hm_staging_cost(move->shape) >= link->tuning.staging_cost &&
           !is_all_pinned(&link->context, hm_side_address(host), pins);
}

static bool is_small_download(const hm_move *move, const hm_device_info *device) {
    return move->dst.place == HM_IN_PAGEABLE && hm_shape_is_flat(move->shape) &&
           move->shape.row <= device->small_download_bytes;
}

/* Whether the box is too small to be staged, and has too many rows to be left to the driver. */
static bool is_small_pageable_box(const hm_link *link, const hm_move *move, hm_pins_found pins) {
    const hm_side *host = hm_move_host_side(move);
    return host->place == HM_IN_PAGEABLE &&
           move->shape.rows * move->shape.slices >= link->tuning.pageable_rows &&
           hm_staging_cost(move->shape) < link->tuning.staging_cost &&
           !is_all_pinned(&link->context, hm_side_address(host), pins);
}

/* In the next two functions, the side `pinned` is marked as pageable on purpose. The backend then
 * waits for its copy, so the memory can be read or given back at once. */

static hetmem_status upload_through(const hm_operation *op, const hm_move *move, hm_side pinned) {
    HM_TRY(hm_timeline_drain(&op->stream->timeline)); /* Earlier work may write to the source. */
    HM_TRY(hm_host_copy((hm_move){pinned, move->src, move->shape}, &hm_link_of(op)->tuning));
    return hm_copy_by_driver(op, (hm_move){move->dst, pinned, move->shape});
}

static hetmem_status download_through(const hm_operation *op, const hm_move *move, hm_side pinned) {
    HM_TRY(hm_copy_by_driver(op, (hm_move){pinned, move->src, move->shape}));
    return hm_host_copy((hm_move){move->dst, pinned, move->shape}, &hm_link_of(op)->tuning);
}

/* The caller's thread copies between the pageable memory and dense, pinned scratch memory. That
 * only saves time, so if none can be had at once, the driver gets the move as it is. */
static hetmem_status route_through_pinned(const hm_operation *op, const hm_move *move) {
    hm_pool *pool = hm_link_of(op)->pinned_scratch;
    hm_block *block = hm_pool_try_take(pool, op->stream, hm_shape_bytes(move->shape));
    if (!block)
        return hm_copy_by_driver(op, *move);
    hm_side pinned = hm_side_dense(HM_IN_PAGEABLE, hm_block_address(block), move->shape);
    hetmem_status status = move->src.place == HM_IN_PAGEABLE ? upload_through(op, move, pinned)
                                                             : download_through(op, move, pinned);
    hm_pool_give(block);
    return status;
}

static hetmem_status route_with_host(hm_operation *op, const hm_move *move, bool crosses_link) {
    if (crosses_link && is_small_download(move, &op->stream->context->info))
        return route_through_pinned(op, move);
    const hm_side *host = hm_move_host_side(move);
    hm_pins_found pins =
        hm_pins_in(op->stream->context, hm_side_address(host), hm_side_span(host, move->shape));
    /* A copy that is left running has a pinned array on the host's side, which the caller will soon
     * map or reuse. That needs an event, and one is cheapest in the same call as the copy. */
    bool is_left_running = !op->blocking && !op->captured;
    bool takes_one_call = hm_shape_is_flat(move->shape) && !pins.edge;
    if (is_left_running && takes_one_call)
        return hm_timeline_copy(&op->fenced, &op->stream->timeline, move);
    if (crosses_link && is_small_pageable_box(hm_link_of(op), move, pins))
        return route_through_pinned(op, move);
    if (crosses_link && is_worth_staging(hm_link_of(op), move, pins)) {
        hm_stage stage = {.move = *move,
                          .cost = hm_staging_cost(move->shape),
                          .copy = hm_stage_copy_box,
                          .needs_workers = true};
        bool staged = false;
        HM_TRY(hm_stage_run(&staged, op, &stage));
        if (staged)
            return HETMEM_OK;
    }
    return hm_copy_by_driver(op, *move);
}

static hetmem_status route_directly(hm_operation *op, hm_move move, bool crosses_link) {
    hm_move_simplify(&move);
    const hm_side *host = hm_move_host_side(&move); /* Within the device, this is the source. */
    /* Every route with pageable memory waits, so the operation's end need not wait again. */
    op->waited = host->place == HM_IN_PAGEABLE;
    op->fenced = 0;
    if (!hm_side_is_on_device(host))
        return route_with_host(op, &move, crosses_link);
    if (hm_move_has_texture(&move))
        return hm_copy_by_driver(op, move);
    if (hm_shape_is_flat(move.shape))
        return hm_backend_copy(hm_operation_raw(op), &move, NULL);
    return hm_launch_copy(op, &move); /* It is faster than the drivers' copies of a box. */
}

/* ---- Moves by way of dense scratch memory on the device ---- */

/* Moves each part into the scratch memory and out again, and then gives that memory back. */
static hetmem_status copy_through(hm_operation *op, const hm_move *move, const hm_partition *parts,
                                  const hm_operand *scratch, bool backwards) {
    hetmem_status status = HETMEM_OK;
    for (size_t i = 0; i < parts->count && status == HETMEM_OK; i++) {
        hm_move part = hm_partition_part(NULL, parts, move, backwards ? parts->count - 1 - i : i);
        hm_side dense = hm_side_dense(HM_IN_BUFFER, scratch->side.base, part.shape);
        status = route_directly(op, (hm_move){dense, part.src, part.shape}, true);
        if (status == HETMEM_OK)
            status = route_directly(op, (hm_move){part.dst, dense, part.shape}, true);
    }
    hm_scratch_end(op, scratch);
    return status;
}

static hetmem_status route_by_scratch(hm_operation *op, const hm_move *move, size_t max_bytes,
                                      bool backwards) {
    hm_partition parts = hm_partition_box(move->shape, max_bytes);
    hm_operand scratch;
    HM_TRY(hm_scratch_begin(&scratch, op, hm_link_of(op)->scratch, hm_shape_bytes(parts.part)));
    return copy_through(op, move, &parts, &scratch, backwards);
}

hetmem_status hm_route_overlapping(hm_operation *op, const hm_move *move, bool backwards) {
    /* With equal pitches, a part overwrites only source bytes that have been moved already. With
     * unequal ones no order is safe, so all of the source is read first. */
    size_t max_bytes = SIZE_MAX;
    if (hm_move_has_equal_pitches(move))
        max_bytes = hm_link_of(op)->tuning.max_scratch;
    return route_by_scratch(op, move, max_bytes, backwards);
}

/* ---- The choice ---- */

/* Whether the driver can copy between the texture and the other side, slice by slice if need be. */
static bool driver_takes_texture_move(const hm_move *move, const hm_device_info *device) {
    const hm_side *other = move->dst.place == HM_IN_TEXTURE ? &move->src : &move->dst;
    size_t texel = hm_texels_of(move).texture->descriptor.texel;
    if (other->place != HM_IN_BUFFER)
        return other->row_pitch % texel == 0;
    if ((other->misalignment | other->offset | other->row_pitch | other->slice_pitch) % texel != 0)
        return false;
    return device->pitched_texels || hm_side_is_dense(other, move->shape);
}

/* Whether the driver would spend more time on its calls than on the bytes, if a side of this box
 * had odd slices. driver_copy.c then makes a call for each slice, or for each row of a slice. */
static bool would_take_many_calls(hm_shape shape, const hm_tuning *tuning) {
    size_t calls = hm_min(shape.rows, shape.slices);
    return calls >= tuning->odd_calls && hm_shape_bytes(shape) <= calls * tuning->odd_call_bytes;
}

/* Whether a kernel should pack or unpack the buffer's rows, so that they cross the link densely.
 * That only helps if the host's side suits the link too. Staging sees to that for pageable memory.
 * It cannot for pinned memory, since a copy with that must not make the host wait. */
static bool is_worth_packing(const hm_move *move, const hm_tuning *tuning) {
    const hm_side *host = hm_move_host_side(move);
    const hm_side *buffer = host == &move->src ? &move->dst : &move->src;
    if (host->place == HM_IN_BUFFER || hm_side_is_dense(buffer, move->shape))
        return false;
    bool is_pageable = host->place == HM_IN_PAGEABLE;
    if (would_take_many_calls(move->shape, tuning) && hm_side_has_odd_slices(buffer))
        return is_pageable || !hm_side_has_odd_slices(host);
    return hm_has_many_narrow_rows(move->shape, tuning) &&
           (is_pageable || hm_side_is_dense(host, move->shape));
}

/* Neither packing nor staging can help with odd slices in pinned memory. But on some devices the
 * copy kernel can reach that memory across the link, so this makes the side a buffer. Memory that
 * the caller has pinned may have another address there, and is left to the driver. */
static void give_odd_pinned_side_to_kernel(hm_side *side, hm_shape shape, const hm_link *link) {
    if (side->place != HM_IN_PINNED || !link->context.info.kernels_write_pinned ||
        !would_take_many_calls(shape, &link->tuning) || !hm_side_has_odd_slices(side) ||
        !hm_pool_has_pinned(&link->context, hm_side_address(side)))
        return;
    side->place = HM_IN_BUFFER;
    side->misalignment = (unsigned)((uintptr_t)side->base % HM_WIDEST_WORD);
}

hetmem_status hm_route(hm_operation *op, hm_move move, bool crosses_link) {
    const hm_link *link = hm_link_of(op);
    hm_move_simplify(&move);
    if (hm_move_has_texture(&move)) {
        if (driver_takes_texture_move(&move, &link->context.info))
            return route_directly(op, move, true);
        return route_by_scratch(op, &move, link->tuning.max_scratch, false);
    }
    if (!crosses_link || hm_shape_is_flat(move.shape))
        return route_directly(op, move, crosses_link);
    give_odd_pinned_side_to_kernel(&move.dst, move.shape, link);
    give_odd_pinned_side_to_kernel(&move.src, move.shape, link);
    if (is_worth_packing(&move, &link->tuning)) {
        hm_partition parts = hm_partition_box(move.shape, link->tuning.max_scratch);
        hm_operand scratch;
        /* Packing only saves time, so a lack of scratch memory is no error. */
        if (hm_scratch_begin(&scratch, op, link->scratch, hm_shape_bytes(parts.part)) == HETMEM_OK)
            return copy_through(op, &move, &parts, &scratch, false);
    }
    return route_directly(op, move, true);
}
