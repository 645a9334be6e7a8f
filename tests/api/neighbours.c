/* Memory that changes hands, or is named in ways that overlap, while work is held or other threads
 * use it. NVIDIA's OpenCL driver would crash on this if arrays were sub-buffers of shared slabs. */
#include "helpers/canvas.h"
#include "helpers/kernels.h"
#include "helpers/team.h"

static void churn_behind_holds(size_t slots, size_t steps, size_t least, size_t spread) {
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    hetmem_space space = {test_device, HETMEM_KIND_DEVICE, stream};
    hetmem_array *arrays[8] = {0};
    uint64_t state = least;
    for (int round = 0; round < 4; round++) {
        test_hold *hold = test_hold_stream(stream, TEST_HOLD_BRIEFLY);
        for (size_t step = 0; step < steps; step++) {
            hetmem_array **array = &arrays[step % slots];
            size_t bytes = least + test_random(&state) % spread;
            hetmem_array_release(array);
            CHECK_OK(hetmem_array_create(array, space, 1, bytes, 0));
            CHECK_OK(hetmem_memset(*array, (int)bytes, stream));
        }
        test_end_hold(&hold);
        for (size_t slot = 0; slot < slots; slot++)
            CHECK_ARRAY_IS_ALL(arrays[slot], (int)hetmem_array_count(arrays[slot]));
    }
    for (size_t slot = 0; slot < slots; slot++)
        hetmem_array_release(&arrays[slot]);
}

TEST(arrays_of_shifting_sizes_come_and_go_behind_a_held_stream, threads, fresh) {
    CHECK_OK(hetmem_pool_set_idle_limit(test_device, HETMEM_KIND_DEVICE, 256 * MIB));
    churn_behind_holds(8, 200, 5000, 120000);
    churn_behind_holds(1, 5, 17 * MIB, 8 * MIB);
}

TEST(constant_views_that_overlap_are_queued_behind_a_held_stream, threads) {
    enum { LAUNCHES = 100, COUNT = 1000 };
    HETMEM_SCOPED hetmem_kernel *kernel = new_kernel(
        SOURCE(kernel void add(global int *sum, constant int *view) { *sum += view[999]; }), "add");
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    HETMEM_SCOPED hetmem_array *table = new_counting_array(HETMEM_KIND_DEVICE, 3 * MIB / 4);
    HETMEM_SCOPED hetmem_array *sum = new_counting_array(HETMEM_KIND_DEVICE, 1);
    uint64_t state = 1;
    size_t want = 0;
    for (int round = 0; round < 3; round++) {
        test_hold *hold = test_hold_stream(stream, TEST_HOLD_BRIEFLY);
        for (int launch = 0; launch < LAUNCHES; launch++) {
            size_t first = test_random(&state) % 4000;
            HETMEM_SCOPED hetmem_array *view = NULL;
            CHECK_OK(hetmem_array_slice(&view, table, first, COUNT));
            CHECK_OK(HETMEM_LAUNCH(kernel, ONE_ITEM, stream, sum, view));
            want += first + COUNT - 1;
        }
        test_end_hold(&hold);
        CHECK_EQ(item_at(sum, 0), want);
    }
}

enum { ARRAYS = 64, RUN = 24, BYTES = 1000 };

static void read_runs(int member, void *shared) {
    hetmem_array **arrays = shared;
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    hetmem_space space = {test_device, HETMEM_KIND_DEVICE, stream};
    uint64_t state = (uint64_t)member << 32;
    for (int round = 0; round < 60; round++) {
        unsigned char got[RUN][BYTES];
        hetmem_download_entry entries[RUN];
        size_t first = test_random(&state) % (ARRAYS - RUN);
        for (size_t i = 0; i < RUN; i++)
            entries[i] = (hetmem_download_entry){got[i], arrays[first + i], BYTES};
        CHECK_OK(hetmem_download_batch(entries, RUN, stream));
        for (size_t i = 0; i < RUN; i++)
            CHECK(got[i][0] == first + i && got[i][BYTES - 1] == first + i);
        HETMEM_SCOPED hetmem_array *own =
            new_array_of(space, 1 + test_random(&state) % 4000, round);
        CHECK_ARRAY_IS_ALL(own, round);
        if (round % 8 == member)
            CHECK_OK(hetmem_pool_trim(test_device));
    }
}

TEST(threads_read_runs_of_the_same_small_arrays_in_batches, threads) {
    hetmem_array *arrays[ARRAYS];
    for (int i = 0; i < ARRAYS; i++)
        arrays[i] = new_array_of(test_space(HETMEM_KIND_DEVICE), BYTES, i);
    run_team(8, read_runs, arrays);
    for (int i = 0; i < ARRAYS; i++) {
        CHECK_ARRAY_IS_ALL(arrays[i], i);
        hetmem_array_release(&arrays[i]);
    }
}
