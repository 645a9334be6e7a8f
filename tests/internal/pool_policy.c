/* What the pool reuses, and what a call waits for. Here a stream runs only when it is waited for.
 */
#include "api/helpers/canvas.h"
#include "array/array.h"
#include "forced.h"
#include "inject.h"
#include "pool/arena.h"
#include "sim/sim.h"

#include <stdlib.h>

static sim_stream *inside(hetmem_stream *stream) {
    return stream->timeline.raw.handle;
}

static hetmem_stream *stuck(hetmem_stream *stream) {
    inside(stream)->stuck = true;
    return stream;
}

static uint64_t commands_left(hetmem_stream *stream) {
    return inside(stream)->queued - inside(stream)->done;
}

static hetmem_array *new_bytes(size_t bytes, hetmem_stream *home) {
    hetmem_array *array = NULL;
    hetmem_space space = {test_device, HETMEM_KIND_DEVICE, home};
    CHECK_OK(hetmem_array_create(&array, space, 1, bytes, 0));
    return array;
}

static size_t driver_allocations(void) {
    return test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_DRIVER_ALLOCATIONS);
}

/* As a caller's own kernel would, unseen by hetmem. */
static void write_unseen(hetmem_stream *stream, void *address) {
    hm_side byte = {HM_IN_BUFFER, .base = address};
    (void)hm_timeline_expose(&stream->timeline);
    CHECK_OK(hm_backend_fill(&stream->timeline.raw, &byte, 1, "x", 1));
}

TEST(an_array_never_reaches_into_its_neighbour, fresh) {
    for (size_t bytes = 256; bytes < 32 * KIB; bytes += 256) {
        test_note("%zu bytes", bytes);
        HETMEM_SCOPED hetmem_array *array = new_bytes(bytes, NULL);
        HETMEM_SCOPED hetmem_array *neighbour = new_bytes(bytes, NULL);
        CHECK_OK(hetmem_memset(neighbour, 1, NULL));
        CHECK_OK(hetmem_array_resize(&array, bytes + 1, NULL));
        CHECK_OK(hetmem_memset(array, 2, NULL));
        hetmem_array_release(&array);
        array = new_bytes(bytes + 512, NULL);
        CHECK_OK(hetmem_memset(array, 3, NULL));
        CHECK_ARRAY_IS_ALL(neighbour, 1);
    }
}

TEST(small_released_blocks_are_merged_before_the_pool_grows, fresh) {
    hetmem_array *arrays[64];
    for (size_t i = 0; i < 64; i++)
        arrays[i] = new_bytes(KIB, NULL);
    size_t before = driver_allocations();
    for (size_t i = 0; i < 64; i++)
        hetmem_array_release(&arrays[i]);
    HETMEM_SCOPED hetmem_array *larger = new_bytes(3 * KIB, NULL);
    CHECK_EQ(driver_allocations(), before);
}

TEST(a_stream_takes_over_the_idle_slab_of_another, fresh) {
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    HETMEM_SCOPED hetmem_array *array = new_bytes(8 * MIB, NULL);
    hetmem_array_release(&array);
    array = new_bytes(8 * MIB, stream);
    CHECK_EQ(driver_allocations(), 1);
}

TEST(streams_that_have_ended_leave_neither_slabs_nor_arenas, fresh) {
    for (int i = 0; i < 50; i++) {
        HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
        HETMEM_SCOPED hetmem_array *array = new_bytes(100, stream);
    }
    CHECK_EQ(driver_allocations(), 1);
    CHECK_EQ(test_device->pools[HETMEM_KIND_DEVICE].arena_count, 1);
}

static void collide_until_it_moves(hm_pool *pool, hetmem_stream *stream) {
    hm_account *account = hm_account_of(pool, stream);
    for (size_t collisions = 0; account->arena; collisions++) {
        CHECK(collisions < 1000000);
        hm_pool_note_collision(account);
    }
}

TEST(a_stream_that_keeps_colliding_moves_to_an_arena_of_its_own, fresh) {
    hm_pool *pool = &test_device->pools[HETMEM_KIND_DEVICE];
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    HETMEM_SCOPED hetmem_array *first = new_bytes(100, stream);
    HETMEM_SCOPED hetmem_array *idle = new_bytes(8 * MIB, NULL);
    hetmem_array_release(&idle);
    collide_until_it_moves(pool, stream);
    HETMEM_SCOPED hetmem_array *second = new_bytes(8 * MIB, stream);
    CHECK(first->block->arena == pool->arenas[0] && second->block->arena == pool->arenas[1]);
    CHECK_EQ(driver_allocations(), 2); /* it took the idle slab along */

    CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, pool->reserved));
    HETMEM_SCOPED hetmem_array *guest = new_bytes(100, stream);
    CHECK(guest->block->arena == pool->arenas[0]);
    hm_validate(test_device);
}

TEST(an_unsplit_pool_leaves_each_arena_its_spare_slabs_while_it_is_thrifty, fresh) {
    hm_pool *pool = &test_device->pools[HETMEM_KIND_DEVICE];
    pool->unsplit = true;
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    HETMEM_SCOPED hetmem_array *held = new_bytes(4 * MIB, stream);
    HETMEM_SCOPED hetmem_array *idle = new_bytes(MIB, NULL);
    hetmem_array_release(&idle);
    collide_until_it_moves(pool, stream);
    HETMEM_SCOPED hetmem_array *grown = new_bytes(MIB, stream);
    CHECK_EQ(driver_allocations(), 3); /* 1.2 times the peak */
    HETMEM_SCOPED hetmem_array *taken_over = new_bytes(MIB, stream);
    CHECK_EQ(driver_allocations(), 3); /* another would make 1.4 */
    hm_validate(test_device);
}

TEST(arenas_take_turns_to_give_up_their_idle_slabs, fresh) {
    enum { GIVERS = 3, SLABS = 4 };
    hm_pool *pool = &test_device->pools[HETMEM_KIND_DEVICE];
    const size_t bytes = 18 * MIB; /* a slab each, and passed on however thrifty the pool is */
    hetmem_stream *streams[GIVERS + 1];
    hetmem_array *arrays[GIVERS + 1][SLABS] = {0};
    for (size_t s = 0; s <= GIVERS; s++) {
        streams[s] = test_new_stream();
        HETMEM_SCOPED hetmem_array *seated = new_bytes(100, streams[s]);
        collide_until_it_moves(pool, streams[s]);
        for (size_t i = 0; s < GIVERS && i < SLABS; i++)
            arrays[s][i] = new_bytes(bytes, streams[s]);
    }
    for (size_t s = 0; s < GIVERS; s++)
        for (size_t i = 0; i < SLABS; i++)
            hetmem_array_release(&arrays[s][i]);
    size_t before = driver_allocations();
    for (size_t i = 0; i < SLABS; i++)
        arrays[GIVERS][i] = new_bytes(bytes, streams[GIVERS]);
    CHECK_EQ(driver_allocations(), before);
    for (size_t s = 0; s < GIVERS; s++)
        CHECK(hm_account_of(pool, streams[s])->arena->slab_bytes[HM_HUGE] >= bytes);
    for (size_t i = 0; i < SLABS; i++)
        hetmem_array_release(&arrays[GIVERS][i]);
    for (size_t s = 0; s <= GIVERS; s++)
        hetmem_stream_release(&streams[s]);
}

TEST(an_unsplit_pool_on_a_half_full_device_passes_over_slabs_that_fit_loosely, fresh) {
    hm_pool *pool = &test_device->pools[HETMEM_KIND_DEVICE];
    pool->unsplit = true;
    HETMEM_SCOPED hetmem_array *array = new_bytes(36 * MIB, NULL);
    hetmem_array_release(&array);
    array = new_bytes(20 * MIB, NULL);
    CHECK_EQ(driver_allocations(), 1);
    hetmem_array_release(&array);
    pool->supply = 64 * MIB;
    array = new_bytes(20 * MIB, NULL);
    CHECK_EQ(driver_allocations(), 2);
}

TEST(and_so_it_does_past_a_sixteenth_of_its_limit_but_not_before, fresh) {
    test_device->pools[HETMEM_KIND_DEVICE].unsplit = true;
    HETMEM_SCOPED hetmem_array *array = new_bytes(36 * MIB, NULL);
    for (size_t limit = 576; limit >= 575; limit--) {
        hetmem_array_release(&array);
        CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, limit * MIB));
        array = new_bytes(20 * MIB, NULL);
        CHECK_EQ(driver_allocations(), limit == 576 ? 1 : 2);
    }
}

TEST(a_trim_frees_the_records_of_slabs_once_none_is_left, fresh) {
    hm_pool *pool = &test_device->pools[HETMEM_KIND_DEVICE];
    HETMEM_SCOPED hetmem_array *held = new_bytes(100, NULL);
    HETMEM_SCOPED hetmem_array *array = new_bytes(MIB, NULL);
    const hm_slab *record = hm_block_slab(array->block);
    hetmem_array_release(&array);
    CHECK_OK(hetmem_pool_trim(test_device));
    CHECK(pool->spare_slabs == record);
    hetmem_array_release(&held);
    CHECK_OK(hetmem_pool_trim(test_device));
    CHECK(!pool->slab_records && !pool->spare_slabs);
}

TEST(a_stream_reuses_its_own_memory_at_once_and_another_only_when_the_work_is_over, fresh) {
    HETMEM_SCOPED hetmem_stream *stream = stuck(test_new_stream());
    HETMEM_SCOPED hetmem_array *array = new_bytes(2 * MIB, stream);
    CHECK_OK(hetmem_zero(array, stream));
    hetmem_array_release(&array);
    array = new_bytes(MIB, stream);
    CHECK(driver_allocations() == 1 && commands_left(stream));
    HETMEM_SCOPED hetmem_array *early = new_bytes(MIB, NULL);
    CHECK(hm_block_slab(early->block) != hm_block_slab(array->block) && commands_left(stream));
    HETMEM_SCOPED hetmem_array *beside_it = new_bytes(MIB, NULL);
    CHECK_OK(hetmem_stream_sync(stream));
    HETMEM_SCOPED hetmem_array *late = new_bytes(MIB, NULL);
    CHECK(hm_block_slab(late->block) == hm_block_slab(array->block));
}

TEST(a_new_stream_waits_only_briefly_for_the_backlog_of_another, fresh, big) {
    HETMEM_SCOPED hetmem_stream *busy = stuck(test_new_stream());
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    for (int i = 0; i < 17; i++) {
        HETMEM_SCOPED hetmem_array *array = new_bytes(16 * MIB, NULL);
        CHECK_OK(hm_array_native(&(void *){NULL}, array, busy));
        write_unseen(busy, hm_block_address(array->block));
    }
    hm_pool *pool = &test_device->pools[HETMEM_KIND_DEVICE];
    HETMEM_SCOPED hetmem_array *array = new_bytes(MIB, stream);
    CHECK(hm_account_of(pool, stream)->lasts && !hm_account_of(pool, busy)->stalled_at);
    CHECK_EQ(commands_left(busy), 17);
}

/* Each round takes a slab for an array that moves, and leaves it with work on the stuck stream. */
static void check_that_moving_arrays_wait_at_the_bound(size_t from, size_t to) {
    HETMEM_SCOPED hetmem_stream *busy = stuck(test_new_stream());
    hm_pool *pool = &test_device->pools[HETMEM_KIND_DEVICE];
    while (pool->reserved <= 2 * pool->peak_live + 256 * MIB) {
        HETMEM_SCOPED hetmem_array *array = new_bytes(from, NULL);
        CHECK_OK(hetmem_array_resize(&array, to, NULL));
        if (to < from)
            CHECK_OK(hetmem_array_shrink_to_fit(&array, NULL));
        else
            CHECK(array->block->range.size >= from + from / 4);
        CHECK_OK(hm_array_native(&(void *){NULL}, array, busy));
        write_unseen(busy, hm_block_address(array->block));
    }
    CHECK(hm_account_of(pool, busy)->stalled_at);
}

TEST(a_resize_that_would_leave_room_waits_for_the_backlog_as_a_create_does, fresh, big) {
    check_that_moving_arrays_wait_at_the_bound(20 * MIB, 23 * MIB);
}

TEST(and_so_does_shrinking_to_fit, fresh, big) {
    check_that_moving_arrays_wait_at_the_bound(48 * MIB, 20 * MIB);
}

TEST(where_slabs_stay_whole_recurring_sizes_find_theirs_again, fresh) {
    enum { SLOTS = 100, STEPS = 10000 };
    test_device->pools[HETMEM_KIND_DEVICE].unsplit = true;
    long before = injection.subbuffers;
    hetmem_array *arrays[SLOTS] = {0};
    uint64_t state = 1;
    for (size_t step = 0; step < STEPS; step++) {
        hetmem_array **array = &arrays[test_random(&state) % SLOTS];
        hetmem_array_release(array);
        *array = new_bytes((size_t)300 << test_random(&state) % 12, NULL);
        CHECK(hm_range_is_whole(&(*array)->block->range));
        CHECK_OK(hm_array_native(&(void *){NULL}, *array, NULL));
    }
    CHECK(driver_allocations() < STEPS / 20);
    for (size_t i = 0; i < SLOTS; i++)
        hetmem_array_release(&arrays[i]);
    CHECK_OK(hetmem_pool_trim(test_device));
    CHECK_EQ(injection.subbuffers, before);
}

TEST_WITHOUT_DEVICE(idle_scratch_memory_gives_way_to_an_array) {
    sim.card = 12 * MIB;
    sim.card_fills_up = true;
    test_open_device();
    HETMEM_SCOPED hetmem_array *array = new_bytes(4 * MIB, NULL);
    HETMEM_SCOPED hetmem_array *low = NULL;
    HETMEM_SCOPED hetmem_array *high = NULL;
    CHECK_OK(hetmem_array_slice(&low, array, 0, 4 * MIB - 1));
    CHECK_OK(hetmem_array_slice(&high, array, 1, 4 * MIB - 1));
    CHECK_OK(hetmem_copy(low, high, NULL));
    CHECK(test_device->link.scratch->reserved);
    HETMEM_SCOPED hetmem_array *rest = new_bytes(8 * MIB, NULL);
}

TEST(at_its_limit_the_pool_waits_for_a_stream_that_polling_does_not_move, fresh) {
    HETMEM_SCOPED hetmem_stream *stream = stuck(test_new_stream());
    CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, MIB));
    HETMEM_SCOPED hetmem_array *array = new_bytes(MIB, NULL);
    CHECK_OK(hetmem_zero(array, stream));
    hetmem_array_release(&array);
    array = new_bytes(MIB, NULL);
    CHECK_EQ(commands_left(stream), 0);
    CHECK(!test_device->pools[HETMEM_KIND_DEVICE].backlog);
}

TEST(a_large_block_comes_back_without_the_work_that_followed_its_release, fresh) {
    HETMEM_SCOPED hetmem_stream *stream = stuck(test_new_stream());
    HETMEM_SCOPED hetmem_array *kept = new_bytes(100, NULL);
    hetmem_array *array = new_bytes(MIB, NULL);
    CHECK_OK(hetmem_zero(array, stream));
    hetmem_array_release(&array);
    CHECK_OK(hetmem_zero(kept, stream));
    CHECK_OK(hetmem_pool_trim(test_device));
    CHECK_EQ(commands_left(stream), 1);
}

TEST(a_trim_waits_for_the_latest_work_of_each_stream, fresh) {
    static const size_t order[] = {0, 2, 4, 6, 7, 5, 3, 1};
    HETMEM_SCOPED hetmem_stream *stream = stuck(test_new_stream());
    hetmem_array *arrays[8];
    for (size_t i = 0; i < 8; i++) {
        HETMEM_SCOPED hetmem_event *event = NULL;
        CHECK_OK(hetmem_zero(arrays[i] = new_bytes(MIB, NULL), stream));
        CHECK_OK(hetmem_event_record(&event, stream));
    }
    for (size_t i = 0; i < 8; i++)
        hetmem_array_release(&arrays[order[i]]);
    CHECK_OK(hetmem_pool_trim(test_device));
    CHECK_EQ(test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_RESERVED_BYTES), 0);
}

/* A trim goes through the streams in the order of their addresses, so each takes both parts. */
TEST(a_trim_frees_a_slab_that_is_idle_only_once_a_block_has_come_back, fresh) {
    hetmem_stream *streams[] = {stuck(test_new_stream()), stuck(test_new_stream())};
    for (int home = 0; home < 2; home++) {
        hetmem_array *arrays[] = {new_bytes(200 * KIB, streams[home]),
                                  new_bytes(200 * KIB, streams[home])};
        for (int i = 0; i < 2; i++)
            CHECK_OK(hetmem_zero(arrays[i], streams[i]));
        for (int i = 0; i < 2; i++)
            hetmem_array_release(&arrays[i]);
        CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, 0));
        CHECK_EQ(test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_RESERVED_BYTES), 0);
        CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, SIZE_MAX));
    }
    for (int i = 0; i < 2; i++)
        hetmem_stream_release(&streams[i]);
}

TEST(a_limit_that_fails_to_be_set_is_not_in_force, fresh) {
    HETMEM_SCOPED hetmem_stream *stream = stuck(test_new_stream());
    size_t failures = 0;
    for (size_t call = 1; call < 10; call++) {
        HETMEM_SCOPED hetmem_array *array = new_bytes(MIB, NULL);
        CHECK_OK(hetmem_zero(array, stream));
        hetmem_array_release(&array);
        injection.countdown[FAULT_BACKEND] = call;
        hetmem_status status = hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, 0);
        injection.countdown[FAULT_BACKEND] = 0;
        failures += status != HETMEM_OK;
        CHECK_STATUS(hetmem_array_create(&array, test_space(HETMEM_KIND_DEVICE), 1, 4 * MIB, 0),
                     status == HETMEM_OK ? HETMEM_ERROR_NO_MEMORY : HETMEM_OK);
        CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, SIZE_MAX));
    }
    CHECK(failures);
}

static hetmem_array *awaited;
static hetmem_event *later;

static void queue_later_work(void) {
    hetmem_stream *stream = hetmem_array_space(awaited).stream;
    CHECK_OK(hetmem_stream_sync(stream));
    CHECK_OK(hetmem_zero(awaited, stream));
    CHECK_OK(hetmem_event_record(&later, stream));
}

TEST(a_wait_does_not_complete_the_work_that_was_queued_during_it) {
    HETMEM_SCOPED hetmem_stream *stream = stuck(test_new_stream());
    awaited = new_bytes(100, stream);
    CHECK_OK(hetmem_zero(awaited, stream));
    sim_during_wait = queue_later_work;
    CHECK_OK(hetmem_array_sync(awaited));
    CHECK_OK(hetmem_event_sync(later));
    CHECK_EQ(commands_left(stream), 0);
    hetmem_event_release(&later);
    hetmem_array_release(&awaited);
}

TEST(a_blocking_call_that_fails_leaves_nothing_running) {
    HETMEM_SCOPED hetmem_stream *stream = stuck(test_new_stream());
    HETMEM_SCOPED hetmem_array *array = new_bytes(100, stream);
    HETMEM_SCOPED hetmem_array *low = NULL;
    HETMEM_SCOPED hetmem_array *high = NULL;
    CHECK_OK(hetmem_array_slice(&low, array, 0, 99));
    CHECK_OK(hetmem_array_slice(&high, array, 1, 99));
    CHECK_OK(hetmem_copy(low, high, NULL));
    for (size_t call = 1; !injection.countdown[FAULT_BACKEND]; call++) {
        injection.countdown[FAULT_BACKEND] = call;
        (void)hetmem_copy(low, high, NULL);
        CHECK_EQ(commands_left(stream), 0);
    }
    injection.countdown[FAULT_BACKEND] = 0;
}

TEST(a_home_stream_stays_named_after_the_librarys_own_work) {
    HETMEM_SCOPED hetmem_stream *stream = stuck(test_new_stream());
    HETMEM_SCOPED hetmem_array *array = new_bytes(100, stream);
    void *address = NULL;
    CHECK_OK(hm_array_native(&address, array, NULL));
    CHECK_OK(hetmem_zero(array, stream));
    CHECK_OK(hetmem_stream_sync(stream));
    write_unseen(stream, address);
    CHECK_OK(hetmem_array_sync(array));
    CHECK_EQ(commands_left(stream), 0);
}

TEST(work_on_a_released_stream_is_still_waited_for) {
    HETMEM_SCOPED hetmem_array *array = new_array_of(test_space(HETMEM_KIND_DEVICE), 100, 1);
    hetmem_stream *first = stuck(test_new_stream());
    HETMEM_SCOPED hetmem_stream *second = test_new_stream();
    CHECK_OK(hetmem_memset(array, 2, first));
    hetmem_stream_release(&first);
    void *address = NULL;
    CHECK_OK(hm_array_native(&address, array, second));
    CHECK_ARRAY_IS_ALL(array, 2);
}

TEST(a_stream_that_only_waits_is_not_taken_for_idle) {
    HETMEM_SCOPED hetmem_stream *first = stuck(test_new_stream());
    HETMEM_SCOPED hetmem_stream *second = test_new_stream();
    HETMEM_SCOPED hetmem_array *array = new_bytes(100, NULL);
    HETMEM_SCOPED hetmem_event *event = NULL;
    CHECK_OK(hetmem_zero(array, first));
    CHECK_OK(hetmem_event_record(&event, first));
    CHECK_OK(hetmem_stream_wait(second, event));
    CHECK_OK(hetmem_stream_sync(second));
    CHECK_EQ(commands_left(first), 0);
}

TEST(a_freed_pointer_is_not_reused_under_the_callers_own_work) {
    HETMEM_SCOPED hetmem_stream *stream = stuck(test_new_stream());
    hetmem_space space = {test_device, HETMEM_KIND_PINNED, stream};
    void *first = NULL;
    void *second = NULL;
    CHECK_OK(hetmem_malloc(&first, space, 100));
    write_unseen(stream, first);
    CHECK_OK(hetmem_free(first));
    CHECK_OK(hetmem_malloc(&second, space, 100));
    CHECK(second != first || !commands_left(stream));
    CHECK_OK(hetmem_free(second));
}

TEST(a_new_array_inherits_no_maps, fresh) {
    void *host = NULL;
    hetmem_array *array = test_new_array(HETMEM_KIND_MAPPED, 1, 100, NULL);
    CHECK_OK(hetmem_array_map(&host, array));
    hetmem_array_release(&array);
    array = test_new_array(HETMEM_KIND_MAPPED, 1, 100, NULL);
    HETMEM_SCOPED hetmem_array *view = NULL;
    CHECK_OK(hetmem_array_slice(&view, array, 0, 100));
    CHECK_OK(hetmem_array_map(&host, view));
    hetmem_array_release(&array);
    CHECK_OK(hetmem_array_unmap(view));
}

TEST(an_empty_view_has_no_offset) {
    HETMEM_SCOPED hetmem_array *array = new_bytes(100, NULL);
    HETMEM_SCOPED hetmem_array *view = NULL;
    CHECK_OK(hetmem_array_slice(&view, array, 100, 0));
    CHECK_EQ(view->offset, 0);
}

TEST(the_ring_grows_only_as_traffic_pays_for_it, fresh) {
    force_routes(test_device);
    test_device->link.tuning.weight_per_pin = 16;
    static const char host[8 * KIB];
    HETMEM_SCOPED hetmem_array *array = new_bytes(sizeof host, NULL);
    for (size_t uploads = 1; uploads <= 40; uploads++) {
        CHECK_OK(hetmem_upload(array, host, sizeof host, NULL));
        CHECK(hm_rings_bytes(&test_device->link.rings) <= uploads * sizeof host / 16);
    }
    CHECK(hm_rings_bytes(&test_device->link.rings));
}

static size_t ring_after(size_t uploads, hetmem_array *array) {
    static const char host[8 * KIB];
    while (uploads--)
        CHECK_OK(hetmem_upload(array, host, sizeof host, NULL));
    return hm_rings_bytes(&test_device->link.rings);
}

TEST(after_a_refusal_or_a_trim_the_ring_has_to_be_paid_for_again, fresh) {
    force_routes(test_device);
    test_device->link.tuning.weight_per_pin = 16; /* four uploads pay for the first segment */
    HETMEM_SCOPED hetmem_array *array = new_bytes(8 * KIB, NULL);
    injection.no_pinning = true;
    CHECK_EQ(ring_after(4, array), 0);
    injection.no_pinning = false;
    for (int round = 0; round < 2; round++) {
        CHECK_EQ(ring_after(3, array), 0);
        CHECK(ring_after(1, array));
        CHECK_OK(hetmem_pool_trim(test_device));
    }
}

TEST(a_staged_transfer_that_fails_leaves_nothing_running, fresh) {
    force_routes(test_device);
    static const char host[64 * KIB];
    HETMEM_SCOPED hetmem_array *array = new_bytes(sizeof host, NULL);
    hetmem_stream *internal = test_device->link.context.internal_stream;
    inside(internal)->eagerness = 0;
    for (size_t call = 1; call < 20; call++) {
        injection.countdown[FAULT_BACKEND] = call;
        (void)hetmem_upload(array, host, sizeof host, NULL);
        CHECK(!injection.countdown[FAULT_BACKEND] && !commands_left(internal));
    }
}
