/* How much a pool holds beside what is live: with many streams, under limits, and when idle. */
#include "helpers/canvas.h"
#include "helpers/foreign.h"
#include "helpers/refusal.h"

#include <stdlib.h>

#define STAT(name) test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_##name)

static hetmem_array *new_bytes(size_t bytes, hetmem_stream *home) {
    hetmem_array *array = NULL;
    hetmem_space space = {test_device, HETMEM_KIND_DEVICE, home};
    CHECK_OK(hetmem_array_create(&array, space, 1, bytes, 0));
    return array;
}

static void release_all(hetmem_array **arrays, size_t count) {
    for (size_t i = 0; i < count; i++)
        hetmem_array_release(&arrays[i]);
}

static void serve_requests(size_t limit) {
    enum { REQUESTS = 1000 };
    static hetmem_array *results[REQUESTS];
    CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, limit));
    for (int i = 0; i < REQUESTS; i++) {
        HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
        HETMEM_SCOPED hetmem_array *scratch = new_bytes(8 * MIB, stream);
        HETMEM_SCOPED hetmem_array *front = NULL;
        CHECK_OK(hetmem_array_slice(&front, scratch, 0, 256 * KIB));
        CHECK_OK(hetmem_memset(front, i, stream));
        results[i] = new_bytes(256 * KIB, stream);
        CHECK_OK(hetmem_copy(results[i], front, stream));
    }
    CHECK(STAT(PEAK_RESERVED_BYTES) <= STAT(LIVE_BYTES) / 2 * 3);
    for (int i = 0; i < REQUESTS; i += 37)
        CHECK_ARRAY_IS_ALL(results[i], i % 256);
    release_all(results, REQUESTS);
}

TEST(a_stream_for_each_request_strands_no_scratch_memory, threads, big, fresh) {
    serve_requests(SIZE_MAX);
}

TEST(a_stream_for_each_request_is_never_refused_under_a_limit, threads, big, fresh) {
    serve_requests(GIB);
}

TEST(smaller_arrays_in_the_place_of_large_ones_do_not_hold_their_memory, big, fresh) {
    /* In MiB. Of the smaller ones, every `stride`-th stays, until 210 MiB do. */
    static const struct {
        size_t large, small, stride;
    } plans[] = {{600, 210, 1}, {200, 70, 2}, {60, 21, 2}, {60, 35, 1}, {100, 5, 1}};
    for (size_t p = 0; p < COUNT_OF(plans); p++) {
        test_note("%zu MiB in the place of %zu", plans[p].small, plans[p].large);
        hetmem_array *arrays[64] = {0};
        for (size_t i = 0; i < 600 / plans[p].large; i++)
            arrays[i] = new_bytes(plans[p].large * MIB, NULL);
        release_all(arrays, 64);
        for (size_t i = 0; i < 210 / plans[p].small * plans[p].stride; i++)
            arrays[i] = new_bytes(plans[p].small * MIB, NULL);
        for (size_t i = 0; i < 64; i++)
            if (i % plans[p].stride)
                hetmem_array_release(&arrays[i]);
        CHECK_OK(hetmem_pool_trim(test_device));
        CHECK(STAT(LIVE_BYTES) == 210 * MIB && STAT(RESERVED_BYTES) <= 420 * MIB);
        release_all(arrays, 64);
        CHECK_OK(hetmem_pool_trim(test_device));
    }
}

TEST(arrays_can_fill_a_limit_to_the_last_byte, big, fresh) {
    for (hetmem_kind kind = HETMEM_KIND_DEVICE; kind <= HETMEM_KIND_HOST; kind++) {
        test_note("%s", hetmem_kind_name(kind));
        CHECK_OK(hetmem_pool_set_limit(test_device, kind, 64 * MIB));
        hetmem_array *arrays[65] = {test_new_array(kind, 1, 100, NULL)};
        hetmem_array_release(&arrays[0]);
        for (size_t i = 0; i < 64; i++)
            arrays[i] = test_new_array(kind, 1, MIB, NULL);
        CHECK_STATUS(hetmem_array_create(&arrays[64], test_space(kind), 1, 1, 0), NO_MEMORY);
        release_all(arrays, 64);
    }
}

TEST(arrays_of_half_the_size_fill_a_limit_that_released_ones_had_filled, fresh) {
    hetmem_array *arrays[128];
    CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, 64 * MIB));
    for (size_t count = 64; count <= 128; count *= 2) {
        for (size_t i = 0; i < count; i++)
            arrays[i] = test_new_array(HETMEM_KIND_DEVICE, 1, 64 * MIB / count, NULL);
        CHECK_EQ(test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_LIVE_BYTES), 64 * MIB);
        release_all(arrays, count);
    }
}

/* Sizes are spread evenly over `octaves` from 256 bytes. Gives how many creates were refused. */
static size_t churn_under_limit(hetmem_stream *const streams[8], size_t steps, unsigned octaves) {
    enum { SLOTS = 2048 };
    static hetmem_array *arrays[SLOTS];
    size_t count = 0;
    size_t refused = 0;
    uint64_t state = octaves;
    while (steps--) {
        size_t least = (size_t)256 << test_random(&state) % octaves;
        size_t bytes = least + test_random(&state) % least;
        while (count && (count == SLOTS || STAT(LIVE_BYTES) + bytes > 384 * MIB)) {
            hetmem_array **gone = &arrays[test_random(&state) % count];
            hetmem_array_release(gone);
            *gone = arrays[--count];
        }
        hetmem_space space = {test_device, HETMEM_KIND_DEVICE, streams[test_random(&state) % 8]};
        bool made = hetmem_array_create(&arrays[count], space, 1, bytes, 0) == HETMEM_OK;
        if (made && steps % 4 == 0)
            CHECK_OK(foreign_handle_of(&(void *){NULL}, arrays[count], NULL));
        count += made;
        refused += !made;
    }
    release_all(arrays, count);
    return refused;
}

TEST(eight_streams_can_use_three_quarters_of_a_limit, threads, big, fresh) {
    enum { STEPS = 2500 };
    hetmem_stream *streams[8];
    for (size_t i = 0; i < 8; i++)
        streams[i] = test_new_stream();
    CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, 512 * MIB));
    for (unsigned octaves = 15; octaves <= 17; octaves += 2) {
        test_note("sizes up to %zu", (size_t)256 << octaves);
        CHECK(churn_under_limit(streams, STEPS, octaves) < STEPS / 500);
    }
    for (size_t i = 0; i < 8; i++)
        hetmem_stream_release(&streams[i]);
}

TEST(an_idle_limit_frees_memory_when_it_is_set_and_at_each_release, fresh) {
    FOR_EACH_KIND(kind) {
        test_note("%s", hetmem_kind_name(kind));
        hetmem_array *arrays[6];
        for (size_t i = 0; i < 6; i++)
            arrays[i] = test_new_array(kind, 1, i % 2 ? 2 * MIB : 100, NULL);
        release_all(arrays + 4, 2);
        CHECK_OK(hetmem_pool_set_idle_limit(test_device, kind, MIB));
        CHECK(test_stat(kind, HETMEM_STAT_RESERVED_BYTES) <= 5 * MIB);
        release_all(arrays, 4);
        CHECK(test_stat(kind, HETMEM_STAT_RESERVED_BYTES) <= MIB);

        CHECK_OK(hetmem_pool_set_idle_limit(test_device, kind, 8 * MIB));
        size_t before = test_stat(kind, HETMEM_STAT_DRIVER_ALLOCATIONS);
        for (int round = 0; round < 3; round++) {
            HETMEM_SCOPED hetmem_array *within = test_new_array(kind, 1, 4 * MIB, NULL);
        }
        CHECK_EQ(test_stat(kind, HETMEM_STAT_DRIVER_ALLOCATIONS), before + 1);
        CHECK_OK(hetmem_pool_set_idle_limit(test_device, kind, SIZE_MAX));
    }
    CHECK_REFUSED(hetmem_pool_set_idle_limit(NULL, HETMEM_KIND_DEVICE, 0), INVALID, "NULL");
    CHECK_REFUSED(hetmem_pool_set_idle_limit(test_device, (hetmem_kind)9, 0), INVALID, "9");
}

TEST(over_the_idle_limit_a_release_waits_for_its_work_but_not_for_ever, threads, fresh) {
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    CHECK_OK(hetmem_pool_set_idle_limit(test_device, HETMEM_KIND_DEVICE, 0));
    for (int stuck = 0; stuck < 2; stuck++) {
        hetmem_array *array = new_bytes(MIB, stuck ? NULL : stream);
        test_hold *hold =
            test_hold_stream(stream, stuck ? TEST_HOLD_UNTIL_ENDED : TEST_HOLD_BRIEFLY);
        CHECK_OK(foreign_handle_of(&(void *){NULL}, array, stream));
        hetmem_array_release(&array);
        CHECK_EQ(test_still_held(hold), stuck);
        CHECK_EQ(STAT(RESERVED_BYTES) != 0, stuck);
        test_end_hold(&hold);
        CHECK_OK(hetmem_stream_sync(stream));
        CHECK_EQ(STAT(RESERVED_BYTES), 0);
    }
}

TEST_WITHOUT_DEVICE(the_environment_can_set_the_idle_limit) {
    setenv("HETMEM_IDLE_MIB", "3", 1);
    test_open_device();
    hetmem_array *arrays[] = {new_bytes(2 * MIB, NULL), new_bytes(2 * MIB, NULL)};
    release_all(arrays, 2);
    CHECK_EQ(STAT(RESERVED_BYTES), 2 * MIB);
    test_close_device();
}
