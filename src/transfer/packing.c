/* Many small transfers as one: their bytes cross the link packed in one block, in fragments behind
 * a table, and a kernel scatters or gathers them on the device. */
#include "transfer/routes.h"

#include <stdlib.h>

enum {
    FRAGMENT_BYTES = 8192,     /* at most; one small set of threads moves a fragment */
    FRAGMENT_ALIGNMENT = 16,   /* in the packed block */
    MAX_FRAGMENTS = 1 << 16,   /* in one block */
    FRAGMENT_WEIGHT = 16 << 10 /* a driver call takes as long as copying this many bytes */
};

/* One packed block. Its data comes behind the table, in the table's order. */
typedef struct packing {
    hm_stage stage;
    hm_fragment *table;
    hm_stretch *fragments;
    size_t count, data_start, data_bytes;
} packing;

static size_t data_offset(const packing *p, size_t index) {
    return p->table[index].packed_offset - p->data_start;
}

static void copy_fragments(const hm_stage *stage, char *packed, size_t first, size_t bytes) {
    const packing *p = HM_CONTAINER(stage, const packing, stage);
    size_t index = 0; /* becomes the last fragment that starts at or before `first` */
    for (size_t above = p->count; above - index > 1;) {
        size_t middle = (index + above) / 2;
        *(data_offset(p, middle) <= first ? &index : &above) = middle;
    }
    for (; index < p->count && data_offset(p, index) < first + bytes; index++) {
        size_t start = data_offset(p, index);
        size_t from = hm_max(start, first);
        size_t to = hm_min(start + p->fragments[index].bytes, first + bytes);
        if (from < to)
            hm_stage_copy(stage, packed + (from - first), p->fragments[index].host + (from - start),
                          to - from);
    }
}

/* Fills the block from the front of the stretches. Gives how many of them are used up. */
static size_t take_fragments(packing *p, hm_stretch *stretches, size_t count, size_t max_bytes) {
    size_t used = 0;
    p->count = p->data_bytes = 0;
    while (used < count && p->count < MAX_FRAGMENTS && p->data_bytes < max_bytes) {
        hm_stretch *next = &stretches[used];
        size_t bytes = hm_min(next->bytes, FRAGMENT_BYTES);
        p->fragments[p->count] = *next;
        p->fragments[p->count++].bytes = bytes;
        p->data_bytes += hm_align(bytes, FRAGMENT_ALIGNMENT);
        next->offset += bytes;
        next->host += bytes;
        next->bytes -= bytes;
        used += !next->bytes;
    }
    return used;
}

/* Without addresses, a fragment names one of a launch's buffers. Number 0 starts a new launch. */
static void write_table(packing *p, bool addresses) {
    p->data_start = hm_align(p->count * sizeof(hm_fragment), 256);
    size_t at = p->data_start;
    unsigned buffer = 0;
    for (size_t i = 0; i < p->count; i++) {
        const hm_stretch *fragment = &p->fragments[i];
        if (!addresses && i && fragment->buffer != fragment[-1].buffer)
            buffer = (buffer + 1) % HM_FRAGMENT_BUFFERS;
        p->table[i] = (hm_fragment){
            fragment->offset + (addresses ? (uintptr_t)fragment->buffer : 0), (unsigned)at,
            (unsigned short)(fragment->bytes - 1), (unsigned short)buffer};
        at += hm_align(fragment->bytes, FRAGMENT_ALIGNMENT);
    }
}

static hetmem_status launch(const hm_operation *op, const packing *p, void *block, bool scatter) {
    bool addresses = op->stream->context->info.has_addresses;
    for (size_t first = 0, end = 0; first < p->count; first = end) {
        void *buffers[1 + HM_FRAGMENT_BUFFERS];
        for (size_t i = 0; i <= HM_FRAGMENT_BUFFERS; i++)
            buffers[i] = block;
        do
            buffers[1 + p->table[end].buffer] = p->fragments[end].buffer;
        while (++end < p->count && p->table[end].buffer >= p->table[end - 1].buffer);
        hm_scatter_args args = {(unsigned)first, (unsigned)(end - first), scatter};
        unsigned buffer_count = addresses ? 1 : 1 + HM_FRAGMENT_BUFFERS;
        HM_TRY(
            hm_launch_builtin(op, (hm_launch){HM_KERNEL_SCATTER, (end - first) * HM_FRAGMENT_LANES,
                                              0, buffers, buffer_count, &args, sizeof args}));
    }
    return HETMEM_OK;
}

static hetmem_status move_packed(bool *moved, hm_operation *op, packing *p, void *block,
                                 bool upload) {
    hm_shape table = {p->count * sizeof(hm_fragment), 1, 1};
    HM_TRY(hm_route_direct(op->stream,
                           (hm_move){hm_side_dense(HM_IN_BUFFER, block, table),
                                     hm_side_dense(HM_IN_PAGEABLE, p->table, table), table},
                           NULL));
    hm_shape shape = {p->data_bytes, 1, 1};
    hm_side host = hm_side_dense(HM_IN_PAGEABLE, NULL, shape);
    hm_side data = hm_side_dense(HM_IN_BUFFER, block, shape);
    data.offset = p->data_start;
    p->stage = (hm_stage){upload ? (hm_move){data, host, shape} : (hm_move){host, data, shape},
                          p->data_bytes + p->count * FRAGMENT_WEIGHT, copy_fragments, false, false};
    if (!upload)
        HM_TRY(launch(op, p, block, false));
    HM_TRY(hm_stage_run(moved, op, &p->stage));
    return upload && *moved ? launch(op, p, block, true) : HETMEM_OK;
}

static hetmem_status move_one_by_one(const hm_operation *op, const hm_stretch *stretches,
                                     size_t count, bool upload) {
    for (const hm_stretch *next = stretches; next < stretches + count; next++) {
        hm_shape shape = {next->bytes, 1, 1};
        /* As if pinned: the memory outlasts the operation, so no call needs to wait. */
        hm_side host = hm_side_dense(HM_IN_PINNED, next->host, shape);
        hm_side buffer = hm_side_dense(HM_IN_BUFFER, next->buffer, shape);
        buffer.offset = next->offset;
        hm_move move = upload ? (hm_move){buffer, host, shape} : (hm_move){host, buffer, shape};
        HM_TRY(hm_route_direct(op->stream, move, NULL));
    }
    return HETMEM_OK;
}

static hetmem_status move_block(hm_operation *op, packing *p, bool upload) {
    write_table(p, op->stream->context->info.has_addresses);
    bool moved = false;
    hm_operand scratch;
    if (hm_scratch_begin(&scratch, op, hm_link_of(op)->scratch, p->data_start + p->data_bytes) ==
        HETMEM_OK) {
        hetmem_status status = move_packed(&moved, op, p, scratch.side.base, upload);
        hm_scratch_end(op, &scratch);
        HM_TRY(status);
    }
    return moved ? HETMEM_OK : move_one_by_one(op, p->fragments, p->count, upload);
}

static int by_buffer(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const hm_stretch *)left)->buffer;
    uintptr_t b = (uintptr_t)((const hm_stretch *)right)->buffer;
    return (a > b) - (a < b);
}

hetmem_status hm_move_stretches(hm_operation *op, hm_stretch *stretches, size_t count,
                                bool upload) {
    const hm_tuning *tuning = &hm_link_of(op)->tuning;
    if (count < tuning->batch_entries)
        return move_one_by_one(op, stretches, count, upload);
    size_t room = 0;
    for (size_t i = 0; i < count && room < MAX_FRAGMENTS; i++)
        room += hm_ceil_div(stretches[i].bytes, FRAGMENT_BYTES);
    packing p = {.fragments = hm_new(room * (sizeof(hm_stretch) + sizeof(hm_fragment)))};
    if (!p.fragments)
        return move_one_by_one(op, stretches, count, upload);
    p.table = (hm_fragment *)(p.fragments + room);
    /* A launch takes a microsecond for each buffer that it names. */
    if (!op->stream->context->info.has_addresses)
        qsort(stretches, count, sizeof *stretches, by_buffer);
    hetmem_status status = HETMEM_OK;
    for (size_t used = 0; used < count && status == HETMEM_OK;) {
        used += take_fragments(&p, stretches + used, count - used, tuning->max_scratch);
        status = move_block(op, &p, upload);
    }
    hm_delete(p.fragments);
    return status;
}
