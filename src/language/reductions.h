/* What the compiler and a launch agree on, for a kernel that has reduction parameters.
 *
 * lowering/reductions.c gives such a kernel more parameters than its source has, and
 * src/kernel/totals.c fills them in. The declared ones come first, then those of the first list
 * below, and then those of the second for each histogram in turn. */
#pragma once

#include "base/numbers.h"
#include "language/language.h"

enum {
    HM_MAX_REDUCED_VALUES = 64,
    /* Where a thread runs a batch of items, so many threads in a row share a tile. The threads of a
     * run's row are a multiple of this, unless one tile's threads reach all the items of the row.
     */
    HM_TILE_THREADS = 32
};

typedef enum hm_hidden_parameter {
    /* It counts the groups that have finished. It is 0 before a launch, and again after it. */
    HM_HIDDEN_COUNTER,
    HM_HIDDEN_PARTIALS, /* It has room for each group's result of each value. */
    HM_HIDDEN_SHARED,   /* A group combines its threads' values in this `local` memory. */
    HM_HIDDEN_SHARED_BYTES,
    HM_HIDDEN_GROUPS_X, /* These count the driver's groups, and not those of the caller's grid. */
    HM_HIDDEN_GROUPS_Y,
    HM_HIDDEN_GROUPS_Z,
    HM_HIDDEN_PARAMETERS
} hm_hidden_parameter;

typedef enum hm_histogram_parameter {
    HM_HISTOGRAM_LOCAL,  /* A group keeps its own bins in this `local` memory. */
    HM_HISTOGRAM_COPIES, /* It has so many copies of each bin: a power of two, or 0 for a cache. */
    HM_HISTOGRAM_SLOTS, /* This counts all the copies of all the bins, or the slots of the cache. */
    HM_HISTOGRAM_SUMS,  /* All groups add to these bins, which start as zeros. */
    HM_HISTOGRAM_LENGTH,
    /* If this is 0, the sums are the result itself. If not, the last group moves them there, and
     * leaves zeros in their place. */
    HM_HISTOGRAM_IS_MOVED,
    HM_HISTOGRAM_PARAMETERS
} hm_histogram_parameter;

/* How many arguments the caller gives. */
static inline size_t hm_declared_count(const hm_signature *kernel) {
    return kernel->count - kernel->hidden_count - kernel->pointer_count;
}

/* Gives the bytes of partial results that a group has for this parameter, which may be 0. */
static inline size_t hm_partial_bytes(const hm_parameter *parameter) {
    if (parameter->reduction == HM_NO_REDUCTION)
        return 0;
    return hm_align(parameter->declared_bytes, sizeof(uint64_t));
}

/* Gives the numbers that one value takes in the shared memory. Since that is odd, threads that read
 * different values use different banks. */
static inline size_t hm_shared_pitch(size_t threads) {
    return threads | 1;
}
