/* Sorts the entries of a batch by route. */
#include "transfer/routes.h"

typedef struct sorting {
    const hm_batch *batch;
    hm_operation op;
    hm_stretch *small; /* the entries that can be packed */
    size_t small_count, bytes;
    bool others; /* there are entries that cannot */
} sorting;

static hm_operand *block_side(hm_transfer *transfer) {
    return transfer->dst.block ? &transfer->dst : &transfer->src;
}

static bool is_small(const sorting *s, hm_transfer *transfer) {
    const hm_operand *operand = block_side(transfer);
    return operand->block->kind == HETMEM_KIND_DEVICE && !operand->side.skew &&
           hm_side_is_dense(&operand->side, transfer->shape) &&
           hm_shape_bytes(transfer->shape) <= hm_link_of(&s->op)->tuning.batch_entry;
}

/* Does all for an entry that can fail without a fault of the driver. */
static hetmem_status admit(sorting *s, size_t i) {
    hm_transfer transfer;
    HM_TRY(s->batch->plan(&transfer, s->batch, i));
    hm_operand *operand = block_side(&transfer);
    if (hm_block_context(operand->block) != s->op.stream->context)
        return hm_fail(HETMEM_ERROR_INVALID, "the array is on another device than the first one");
    size_t bytes = hm_shape_bytes(transfer.shape);
    if (!bytes)
        return HETMEM_OK;
    s->bytes += bytes;
    HM_TRY(hm_operand_add(&s->op, operand));
    void *host = s->batch->upload ? transfer.src.side.base : transfer.dst.side.base;
    if (is_small(s, &transfer))
        s->small[s->small_count++] =
            (hm_stretch){operand->side.base, operand->side.offset, host, bytes};
    else
        s->others = true;
    return HETMEM_OK;
}

static hetmem_status move_others(sorting *s) {
    /* The host does some of these itself, behind all that the stream has been made to follow. */
    HM_TRY(hm_wait_on_host(s->op.stream, NULL, NULL));
    for (size_t i = 0; i < s->batch->count; i++) {
        hm_transfer transfer;
        HM_TRY(s->batch->plan(&transfer, s->batch, i));
        if (!hm_shape_bytes(transfer.shape) || is_small(s, &transfer))
            continue;
        hm_operand *operand = block_side(&transfer);
        bool buffer = operand->side.place == HM_IN_BUFFER;
        if (buffer)
            operand->side.base = operand->block->buffer;
        hm_move move = hm_move_of(&transfer);
        HM_TRY(buffer ? hm_route(&s->op, move, operand->block->kind == HETMEM_KIND_DEVICE)
                      : hm_host_copy(move));
    }
    return HETMEM_OK;
}

static hetmem_status admit_and_move(sorting *s) {
    for (size_t i = 0; i < s->batch->count; i++) {
        hetmem_status status = admit(s, i);
        if (status != HETMEM_OK) {
            hm_add_to_cause(" (entry %zu of %zu)", i, s->batch->count);
            return status;
        }
    }
    hetmem_status status = s->others ? move_others(s) : HETMEM_OK;
    s->op.waited = false;
    if (status == HETMEM_OK)
        status = hm_move_stretches(&s->op, s->small, s->small_count, s->batch->upload);
    return hm_operation_end(&s->op, status);
}

hetmem_status hm_batch_run(size_t *bytes, const hm_batch *batch, hm_block *first,
                           hetmem_stream *stream) {
    sorting s = {.batch = batch};
    HM_TRY(hm_operation_begin(&s.op, stream, first->history.home, true));
    s.small = hm_new(batch->count * sizeof *s.small);
    hetmem_status status = s.small ? admit_and_move(&s) : HETMEM_ERROR_NO_MEMORY;
    hm_delete(s.small);
    *bytes = s.bytes;
    return status;
}
