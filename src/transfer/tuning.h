/* The sizes at which a transfer changes its route, and the other numbers that only affect speed.
 *
 * They were measured on an H100 or an H200, with PCIe 5 and 16 cores. A percentage in brackets says
 * how much longer some transfer takes without that heuristic. One that saves under 15% does not
 * belong. */
#pragma once

#include "backend.h"
#include "base/numbers.h"

/* ---- Staging ---- */

enum {
    /* Pageable memory is staged from this cost on. Below it, the driver has finished before a
     * worker has woken. hm_staging_cost() counts a narrow row as a cache line (77-265%). */
    HM_STAGING_COST = 512 << 10,
    /* NVIDIA's drivers take 0.4 us for each row in pageable memory, unless the rows are tiny or
     * aligned to 64 bytes. So a box that is too small to be staged, but has at least this many
     * rows, goes by way of pinned memory (up to 4,000%). */
    HM_PAGEABLE_ROWS = 16,

    /* The first chunk and the last overlap with nothing, so a transfer wants several. But each
     * takes a call to the driver, so chunks grow with the transfer, by powers of two (15-19%). */
    HM_CHUNKS_IN_TRANSFER = 8,
    HM_MIN_CHUNK = 256 << 10,
    /* The size of a ring's first segment, of the largest chunk, and of a page of the outbox. It is
     * one huge page. Larger chunks were no faster. */
    HM_PINNED_UNIT = 2 << 20,

    /* A thread copies this much at once: enough to hide the cost of claiming it, and little enough
     * for all threads to work on one chunk. */
    HM_TASK_BYTES = 128 << 10,
    /* Each narrow row is a cache miss, so a task has no more rows than this (up to 69%). */
    HM_TASK_ROWS = 2048,

    /* The link is slow to write to lines that a core still has in its cache. So a ring grows until
     * it holds this many transfers, and each starts where the last one ended (75-180%). */
    HM_TRANSFERS_IN_RING = 4,
    /* A small ring is cut into this many slots at least, so that the host and the link overlap. */
    HM_MIN_SLOTS = 4,
    /* Pinning a MiB takes as long as the driver needs to move about 6 MiB. So a ring grows by one
     * byte for this much traffic, and a first transfer does not pay for all of it (900%). */
    HM_TRAFFIC_PER_PINNED_BYTE = 16,

    /* More threads than this gain nothing on the link. */
    HM_MAX_WORKERS = 14,
    /* With more processors than this, one is left to the driver's threads. */
    HM_FEW_PROCESSORS = 5,
    /* Waking a thread is a system call. So the caller wakes only this many, and each of those wakes
     * as many more (9-16%). */
    HM_WAKE_FAN_OUT = 3,
    /* A worker yields its processor this often, so that the program's own threads come first. */
    HM_TURN_NANOSECONDS = 100000,
    /* It also yields after finding nothing to copy this many times. */
    HM_POLLS_IN_TURN = 256,
    /* It stays awake this long after a transfer, since the next may follow at once (16-26%). */
    HM_LINGER_NANOSECONDS = 200000,
    /* During a transfer it waits longer for the link (64-81%), but not for ever: a busy link must
     * not keep every core spinning. */
    HM_STALL_NANOSECONDS = 2000000,
    /* So a transfer that is moving again wakes the workers at this interval (150%). */
    HM_REWAKE_NANOSECONDS = 4000000
};

/* ---- The library's kernels ---- */

enum {
    /* A copy engine takes as long for a row of up to this many bytes as for a wider one. A kernel
     * packs such rows, if there are enough of them to pay for its launch. */
    HM_NARROW_ROW = 256,
    HM_NARROW_ROWS = 2048,
    /* A batch with this many entries is packed, since a call for each would take longer. An entry
     * of over HM_BATCH_ENTRY bytes gains nothing from that, and goes alone. */
    HM_BATCH_ENTRIES = 16,
    HM_BATCH_ENTRY = 1 << 20,
    /* Over a link, a download or a pitched upload waits by itself. A packed batch takes about as
     * long as three such waits, so this many such entries are packed too (up to 150%). */
    HM_BATCH_WAITS = 4,
    /* Each row of a pitched entry takes about 10 ns to pack, and a place in the table. With more
     * rows than this, that saves little over the entry's own call. */
    HM_BATCH_ROWS = 512,
    /* A packed block with up to this much data crosses the link in one call of the driver's, which
     * is nearly all overhead. So it need not wait until traffic has paid for a ring (1,000%). */
    HM_SMALL_BLOCK = 64 << 10,
    /* A box with odd slices takes the driver several calls. From this many on, a kernel's launch is
     * faster, unless each call moves so many bytes that the link is kept busy (up to 540%). */
    HM_ODD_CALLS = 4,
    HM_ODD_CALL_BYTES = 64 << 10,
    /* From this size, a fill's aligned middle is worth a launch apart from its two ends. */
    HM_SPLIT_FILL = 1 << 20,
    /* This many threads fill a device. Beyond that, each thread loops. */
    HM_GPU_THREADS = 1 << 21,
    HM_CPU_THREADS = 1 << 16,
    /* A CPU runs its threads one after another, so each copies this many contiguous bytes. */
    HM_CPU_THREAD_BYTES = 8 << 10,
    /* In a strided copy it takes this many steps. That hides the cost of finding its place, and the
     * cache lines that it touches are still there for the next thread. */
    HM_CPU_THREAD_STEPS = 256,
    /* A row of up to this many words takes a CPU less time than starting a thread for it. */
    HM_CPU_SHORT_ROW = 4,
    /* A transfer that needs scratch memory goes in parts of this size, to bound that memory. */
    HM_MAX_SCRATCH = 64 << 20
};

/* One device's values of the constants with the same names. Tests lower them, to reach every route
 * with small data on any device. */
typedef struct hm_tuning {
    size_t workers; /* With none, only batches are staged. */
    size_t staging_cost;
    size_t pageable_rows;
    size_t min_chunk;   /* a power of two */
    size_t pinned_unit; /* a power of two */
    size_t task_bytes;
    size_t traffic_per_pinned_byte;
    size_t narrow_row, narrow_rows;
    size_t batch_entries, batch_entry, batch_waits, batch_rows;
    size_t small_block;
    size_t odd_calls, odd_call_bytes;
    size_t split_fill;
    size_t max_threads;      /* HM_GROUP or more */
    size_t cpu_thread_bytes; /* 0 on a GPU */
    size_t max_scratch;
} hm_tuning;

hm_tuning hm_tuning_for(const hm_device_info *info);
