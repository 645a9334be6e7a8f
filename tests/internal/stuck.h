/* For tests on the simulator, with streams that run only when they are waited for. */
#ifndef TESTS_INTERNAL_STUCK_H
#define TESTS_INTERNAL_STUCK_H

#include "array/array.h"
#include "sim/sim.h"
#include "support/test.h"

static inline sim_stream *inside(hetmem_stream *stream) {
    return stream->timeline.raw.handle;
}

static inline hetmem_stream *stuck(hetmem_stream *stream) {
    inside(stream)->stuck = true;
    return stream;
}

static inline uint64_t commands_left(hetmem_stream *stream) {
    return inside(stream)->queued - inside(stream)->done;
}

static inline hetmem_array *new_bytes(size_t bytes, hetmem_stream *home) {
    hetmem_array *array = NULL;
    hetmem_space space = {test_device, HETMEM_KIND_DEVICE, home};
    CHECK_OK(hetmem_array_create(&array, space, 1, bytes, 0));
    return array;
}

static inline size_t driver_allocations(void) {
    return test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_DRIVER_ALLOCATIONS);
}

/* As a caller's own kernel would, unseen by hetmem. */
static inline void write_unseen(hetmem_stream *stream, void *address) {
    hm_side byte = {HM_IN_BUFFER, .base = address};
    (void)hm_timeline_expose(&stream->timeline);
    CHECK_OK(hm_backend_fill(&stream->timeline.raw, &byte, 1, "x", 1));
}

#endif
