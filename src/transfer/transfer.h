/* Moving and filling bytes, between the host and a device or within either.
 *
 * The layers above check the caller's arguments, and turn its arrays into boxes. A box is slices of
 * rows of bytes, and a side says where one lies: in a buffer, in a texture, or in pinned or
 * pageable host memory. A move is a box with two sides. A transfer is a move whose sides also know
 * their blocks, so that it can be noted in their histories. Such a side is an *operand*.
 *
 * Every transfer takes three steps:
 *
 * 1. dispatch.c finds who must run it: the host, one device, or two. The host may take
 *    MAPPED memory too. For a device it begins an operation on a stream, and adds the blocks to
 *    that (operand.c).
 * 2. route.c picks the way, by the sizes in tuning.h. Most moves go to the driver (driver_copy.c).
 *    Large ones in pageable memory are staged, and small boxes there go through pinned memory.
 *    Narrow rows are packed by one of hetmem's own kernels (launch.c), and what overlaps goes
 *    through scratch memory.
 * 3. dispatch.c ends the operation. It either waits, or notes the work in the blocks' histories.
 *
 * An example: hetmem_upload() of 100 MiB from malloc().
 *
 * The link, which is PCIe on most machines, can only read pinned memory. A driver copies pageable
 * memory into a pinned buffer on one thread, at a fraction of the link's speed. So route.c has
 * hetmem do that staging itself, on many threads:
 *
 * a. staging.c waits for the stream's earlier work, and takes one of the device's two rings of
 *    pinned memory (ring.c). A ring that has grown to its full 32 MiB gives 16 slots of 2 MiB.
 * b. The upload is cut into 50 chunks, of which each fills a slot, and each chunk into 16 tasks.
 *    The worker threads (workers.c) and the caller claim tasks in order, and copy them.
 * c. When a chunk's tasks are done, the caller queues the driver's copy of that slot, with an
 *    event. The link moves that chunk while the threads fill the next slots.
 * d. When the event has passed, the slot is free for the chunk that is 16 further on.
 * e. After the last chunk, the caller waits for the link, and releases the ring.
 *
 * With no ring or no worker to be had, the driver gets the whole upload in one call. A download is
 * the same pipeline backwards. staging.h has the details.
 *
 * The other calls have an entry of their own, and then use the same routes:
 *
 *     an upload that does not wait     outbox.c
 *     a batch of small transfers       batch.c, and packing.c for the packed block
 *     any strides                      strided.c, with nest.c, overlap.c, gather.c and reorder.c
 *     a fill                           fill.c
 *
 * In all of these calls, a stream is NULL or belongs to the device of one of the blocks. With NULL,
 * the call follows all work on its blocks, and waits for its own. With a stream, it follows only
 * that stream's work and that of the memory's previous owner. No block is mapped. */
#pragma once

#include "transfer/link.h"
#include "transfer/nest.h"

typedef struct hm_transfer {
    hm_operand dst, src;
    hm_shape shape; /* Only an entry of a batch may have no bytes. */
} hm_transfer;

/* It waits if a side is pageable memory, or if the stream's device cannot do the work alone. */
hetmem_status hm_transfer_run(const hm_transfer *transfer, hetmem_stream *stream);

/* An upload from dense pageable memory. It does not wait if the outbox has room. */
hetmem_status hm_upload_async(const hm_transfer *transfer, hetmem_stream *stream);

/* Fills the box with copies of the item, which has been read on return. */
hetmem_status hm_fill(hm_operand dst, hm_shape shape, const void *item, size_t item_size,
                      hetmem_stream *stream);

/* A transfer between a box and memory with any strides. Both ends are of one device. */
typedef struct hm_strided_transfer {
    hm_operand box;
    hm_shape shape;     /* The box has this shape. */
    hm_operand strided; /* Its pitches are not used. */
    hm_loop_nest nest;  /* It is simplified, and steps through the box as if that were dense. */
    hm_end to;          /* This end is the destination. */
} hm_strided_transfer;

/* It may change the job's operands. */
hetmem_status hm_strided_run(hm_strided_transfer *job, hetmem_stream *stream);

/* Transfers in one direction between blocks and pageable memory. */
typedef struct hm_batch {
    /* Checks one of the caller's entries, and describes it. It may be asked twice. */
    hetmem_status (*plan)(hm_transfer *out, const struct hm_batch *batch, size_t index);
    const void *entries;
    size_t count;
    bool upload;
} hm_batch;

/* It waits, and gives the bytes of all the entries. No data moves unless every entry passes its
 * checks. `first` is the first entry's block. */
hetmem_status hm_batch_run(size_t *bytes, const hm_batch *batch, hm_block *first,
                           hetmem_stream *stream);
