/* The ways to move a box, and the one place that picks among them. */
#pragma once

#include "transfer/transfer.h"

static inline hm_move hm_move_of(const hm_transfer *transfer) {
    return (hm_move){transfer->dst.side, transfer->src.side, transfer->shape};
}

/* ---- route.c: moves with a buffer or a texture on one side at least ---- */

/* The sides do not overlap. `remote` says that the buffer is DEVICE memory, across the link. */
hetmem_status hm_route(hm_operation *op, hm_move move, bool remote);
/* Between two buffers that overlap; `backwards` if the destination starts later. */
hetmem_status hm_route_overlapping(hm_operation *op, const hm_move *move, bool backwards);
/* With the host or a texture, by the driver's own calls; `event` as for hm_backend_copy(). */
hetmem_status hm_route_on(const hm_context *context, const hm_raw_stream *stream, hm_move move,
                          hm_raw_event **event);

static inline hetmem_status hm_route_direct(const hetmem_stream *stream, hm_move move,
                                            hm_raw_event **event) {
    return hm_route_on(stream->context, &stream->timeline.raw, move, event);
}

/* ---- host.c: what the host does itself. The sides may overlap. ---- */

hetmem_status hm_host_copy(hm_move move);
void hm_host_fill(const hm_side *dst, hm_shape shape, const unsigned char *item, size_t item_size);

/* ---- launch.c: the library's kernels ---- */

hetmem_status hm_launch_builtin(const hm_operation *op, hm_launch launch);
/* Between two buffers. A pitch of 0 in the source repeats a row or a slice. */
hetmem_status hm_launch_copy(const hm_operation *op, const hm_move *move);
/* Between two buffers that do not overlap. The walk's starts add to the sides' offsets. */
hetmem_status hm_launch_reorder(const hm_operation *op, const hm_walk *walk, const hm_side *box,
                                const hm_side *loose, hm_end to);
/* Each row starts at byte `phase` of the item, which has at most HM_PATTERN_BYTES. */
hetmem_status hm_launch_fill(const hm_operation *op, const hm_side *dst, hm_shape shape,
                             const unsigned char *item, size_t item_size, size_t phase);

/* ---- staging.c: threads copy between pageable memory and the ring while the link runs ---- */

typedef struct hm_stage {
    hm_move move; /* one side is on the device; only `copy` looks at the other */
    size_t weight;
    /* Copies the box's bytes from number `first` on, between the host and `packed`. */
    void (*copy)(const struct hm_stage *stage, char *packed, size_t first, size_t bytes);
    bool needs_workers;        /* without them, the driver would be faster */
    atomic_bool through_cache; /* chosen by hm_stage_run() */
} hm_stage;

static inline bool hm_stage_is_upload(const hm_stage *stage) {
    return hm_side_is_on_device(&stage->move.dst);
}

/* Copies one stretch in the stage's direction. */
void hm_stage_copy(const hm_stage *stage, char *packed, char *host, size_t bytes);
/* The `copy` for a box on the host. */
void hm_stage_copy_box(const hm_stage *stage, char *packed, size_t first, size_t bytes);

/* Blocks. If no ring or no needed worker can be had, `*staged` is false and no data has moved. */
hetmem_status hm_stage_run(bool *staged, hm_operation *op, hm_stage *stage);
/* Fills slots that hold all of an upload, and queues each on the operation's stream. */
hetmem_status hm_stage_into(const hm_slots *slots, const hm_operation *op, const hm_stage *stage);

/* ---- packing.c: many small transfers as one ---- */

/* A flat transfer between a buffer and pageable memory. */
typedef struct hm_stretch {
    void *buffer;
    size_t offset;
    char *host;
    size_t bytes;
} hm_stretch;

/* The blocks have been added to the operation, which blocks. */
hetmem_status hm_move_stretches(hm_operation *op, hm_stretch *stretches, size_t count, bool upload);
