/* What a driver is asked to launch, and when a program's code is unloaded. The simulator fails the
 * test if a launch is past a driver's limits, or code goes while a launch of it is queued. */
#include "array/array.h"
#include "sim/sim.h"
#include "support/test.h"

#include <string.h>

static hetmem_kernel *new_kernel(const char *source) {
    HETMEM_SCOPED hetmem_program *program = NULL;
    hetmem_kernel *kernel = NULL;
    CHECK_OK(hetmem_program_build(&program, test_device, source, NULL));
    CHECK_OK(hetmem_kernel_get(&kernel, program, "k"));
    return kernel;
}

static const char plain[] = "kernel void k() {}";
static const char grouped[] = "kernel void k() { barrier(CLK_LOCAL_MEM_FENCE); }";

static struct {
    hm_run last;
    size_t runs, items;
    uint64_t next[3]; /* the group at which the next part must start */
} seen;

static void watch(const hm_run *run) {
    size_t items = 1;
    bool carry = true;
    for (int d = 0; d < 3; d++) {
        uint64_t first = run->grid.first_item[d];
        CHECK(run->grid.first_group[d] == seen.next[d] && first == seen.next[d] * run->group[d]);
        size_t asked = run->groups[d] * run->group[d];
        CHECK(first + asked <= run->grid.items[d] || run->grid.ragged);
        items *= hm_min(asked, run->grid.items[d] - first);
        seen.next[d] += carry ? run->groups[d] : 0;
        carry = carry && seen.next[d] == run->grid.groups[d];
        seen.next[d] *= !carry;
    }
    seen.last = *run;
    seen.runs++;
    seen.items += items;
}

static void launch_watched(hetmem_kernel *kernel, hetmem_grid grid) {
    test_note("%zu x %zu x %zu", grid.items[0], grid.items[1], grid.items[2]);
    memset(&seen, 0, sizeof seen);
    sim.watch = watch;
    CHECK_OK(HETMEM_LAUNCH(kernel, grid, NULL));
    sim.watch = NULL;
    CHECK_EQ(seen.items, grid.items[0] * grid.items[1] * grid.items[2]);
}

TEST(a_grid_past_a_drivers_limits_is_cut_into_parts_that_cover_it_once) {
    HETMEM_SCOPED hetmem_kernel *kernel = new_kernel(plain);
    const hetmem_grid grids[] = {hetmem_grid_1d(((size_t)1 << 32) + 5),
                                 hetmem_grid_1d((size_t)1 << 31),
                                 hetmem_grid_2d(64, 524281),
                                 hetmem_grid_3d(70, 9, 70001),
                                 hetmem_grid_3d((size_t)1 << 32, 9, 3),
                                 hetmem_grid_in_groups(hetmem_grid_3d(70000, 70000, 3), 1, 1, 1)};
    for (size_t i = 0; i < HM_COUNT_OF(grids); i++) {
        launch_watched(kernel, grids[i]);
        CHECK(seen.runs > 1);
    }
    launch_watched(kernel, hetmem_grid_2d(1 << 20, 4 * 65535));
    CHECK_EQ(seen.runs, 1);
}

static void check_group(hetmem_kernel *kernel, hetmem_grid grid, size_t x, size_t y, size_t z) {
    launch_watched(kernel, grid);
    CHECK_EQ(seen.last.group[0], x);
    CHECK_EQ(seen.last.group[1], y);
    CHECK_EQ(seen.last.group[2], z);
}

TEST(groups_are_full_whatever_the_counts) {
    HETMEM_SCOPED hetmem_kernel *kernel = new_kernel(plain);
    check_group(kernel, hetmem_grid_1d(16777213), 256, 1, 1);
    check_group(kernel, hetmem_grid_1d(757), 64, 1, 1);
    check_group(kernel, hetmem_grid_2d(1, 524281), 1, 256, 1);
    check_group(kernel, hetmem_grid_3d(181, 217, 181), 64, 4, 1);
    check_group(kernel, hetmem_grid_3d(3, 2, 10007), 4, 2, 32);
    check_group(kernel, hetmem_grid_3d(1, 1, 10007), 1, 1, 64);
}

TEST(a_kernel_that_sees_its_groups_gets_one_that_divides_the_counts) {
    HETMEM_SCOPED hetmem_kernel *kernel = new_kernel(grouped);
    check_group(kernel, hetmem_grid_1d(1 << 20), 256, 1, 1);
    check_group(kernel, hetmem_grid_1d(1000), 250, 1, 1);
    check_group(kernel, hetmem_grid_1d(757), 1, 1, 1);
    check_group(kernel, hetmem_grid_3d(6, 35, 4), 6, 35, 1);
    CHECK(!seen.last.grid.ragged);
}

TEST(groups_larger_than_a_driver_promises_are_found_by_trial) {
    sim.promised_group = 256;
    static const size_t truths[] = {1024, 640, 256};
    for (size_t i = 0; i < HM_COUNT_OF(truths); i++) {
        sim.group = truths[i];
        HETMEM_SCOPED hetmem_kernel *kernel =
            new_kernel("kernel void k(local int *a, int4 b) { barrier(CLK_LOCAL_MEM_FENCE); }");
        int32_t four[4] = {0};
        for (size_t over = 0; over < 2; over++)
            CHECK_STATUS(
                HETMEM_LAUNCH(kernel,
                              hetmem_grid_in_groups(hetmem_grid_1d(1), sim.group + over, 1, 1),
                              NULL, HETMEM_LOCAL(4), HETMEM_VALUE(four)),
                over ? HETMEM_ERROR_INVALID : HETMEM_OK);
        CHECK_EQ(hetmem_kernel_largest_group(kernel), truths[i]);
    }
    sim.promised_group = 0;
}

static sim_stream *simulated(hetmem_stream *stream) {
    return hm_timeline_expose(&stream->timeline);
}

TEST(a_trial_launch_is_among_the_work_that_exit_waits_for, fresh) {
    sim.promised_group = sim.group / 2;
    hm_context *context = &test_device->link.context;
    sim_stream *internal = hm_internal_stream(context)->handle;
    internal->eagerness = 0;
    HETMEM_SCOPED hetmem_kernel *kernel = new_kernel(plain);
    CHECK(hetmem_kernel_largest_group(kernel) > sim.promised_group && internal->first);
    CHECK(hm_streams_finish(context, UINT64_MAX, false) && !internal->first);
    sim.promised_group = 0;
}

TEST(code_stays_until_its_launches_are_over_and_goes_at_a_build_or_trim) {
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    hetmem_kernel *kernel = new_kernel(plain);
    simulated(stream)->stuck = true;
    CHECK_OK(HETMEM_LAUNCH(kernel, hetmem_grid_1d(1), stream));
    hetmem_kernel_release(&kernel);
    kernel = new_kernel(plain);
    CHECK(sim.modules == 2 && simulated(stream)->first);
    CHECK_OK(hetmem_stream_sync(stream));
    CHECK_OK(HETMEM_LAUNCH(kernel, hetmem_grid_1d(1), stream));
    hetmem_kernel_release(&kernel);
    kernel = new_kernel(plain);
    CHECK_EQ(sim.modules, 2);
    hetmem_kernel_release(&kernel);
    CHECK_OK(hetmem_pool_trim(test_device));
    CHECK_EQ(sim.modules, 0);
}

TEST(code_that_a_graph_has_captured_is_kept, fresh) {
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    HETMEM_SCOPED hetmem_array *array = test_new_array(HETMEM_KIND_DEVICE, 1, 1, NULL);
    hetmem_kernel *kernel = new_kernel("kernel void k(global char *a) {}");
    hetmem_event *mark = NULL;
    simulated(stream)->capture = HM_CAPTURE_ACTIVE;
    CHECK_OK(HETMEM_LAUNCH(kernel, hetmem_grid_1d(1), stream, array));
    CHECK_STATUS(HETMEM_LAUNCH(kernel, hetmem_grid_1d(1), NULL, array), HETMEM_ERROR_UNSUPPORTED);
    CHECK_STATUS(hetmem_event_mark(&mark, stream), HETMEM_ERROR_UNSUPPORTED);
    hetmem_kernel_release(&kernel);
    simulated(stream)->capture = HM_CAPTURE_NONE;
    CHECK_OK(hetmem_stream_sync(stream));
    CHECK_OK(hetmem_pool_trim(test_device));
    CHECK_EQ(sim.modules, 1);
}

TEST(a_constant_array_past_the_devices_limit_is_refused) {
    HETMEM_SCOPED hetmem_kernel *kernel = new_kernel("kernel void k(constant char *table) {}");
    HETMEM_SCOPED hetmem_array *array = test_new_array(HETMEM_KIND_DEVICE, 1, MIB, NULL);
    HETMEM_SCOPED hetmem_array *fits = NULL;
    CHECK_OK(hetmem_array_slice(&fits, array, 512, 64 * KIB));
    CHECK_OK(HETMEM_LAUNCH(kernel, hetmem_grid_1d(1), NULL, fits));
    CHECK_STATUS(HETMEM_LAUNCH(kernel, hetmem_grid_1d(1), NULL, array), HETMEM_ERROR_RANGE);
    CHECK_MESSAGE_HAS("room for 65536");
}

TEST(a_kernel_with_more_local_variables_than_the_device_has_room_for_is_refused) {
    HETMEM_SCOPED hetmem_kernel *kernel = new_kernel("kernel void k() { local int a[20000]; }");
    CHECK_STATUS(HETMEM_LAUNCH(kernel, hetmem_grid_1d(1), NULL), HETMEM_ERROR_INVALID);
    CHECK_MESSAGE_HAS("80000 bytes of local variables");
}
