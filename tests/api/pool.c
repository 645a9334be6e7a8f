/* The pools' figures, limits and trimming. */
#include "helpers/canvas.h"
#include "helpers/foreign.h"
#include "helpers/refusal.h"

#include <stdio.h>
#include <string.h>

static size_t reserved(hetmem_kind kind) {
    return test_stat(kind, HETMEM_STAT_RESERVED_BYTES);
}

static void create_and_release(hetmem_space space, size_t bytes) {
    HETMEM_SCOPED hetmem_array *array = NULL;
    HETMEM_SCOPED hetmem_array *last = NULL;
    CHECK_OK(hetmem_array_create(&array, space, 1, bytes, 0));
    CHECK_OK(hetmem_array_slice(&last, array, bytes - 1, 1));
    CHECK_OK(hetmem_memset(last, 1, NULL));
    CHECK_ARRAY_IS_ALL(last, 1);
}

TEST(the_figures_follow_each_kind_by_itself, fresh) {
    FOR_EACH_KIND(kind) {
        for (int stat = 0; stat <= HETMEM_STAT_DRIVER_ALLOCATIONS; stat++)
            CHECK_EQ(test_stat(kind, stat), 0);
        hetmem_array *small = test_new_array(kind, 3, 7, NULL);
        hetmem_array *large = test_new_array(kind, 1, 3 * MIB + 1, NULL);
        CHECK_EQ(test_stat(kind, HETMEM_STAT_LIVE_BLOCKS), 2);
        CHECK_EQ(test_stat(kind, HETMEM_STAT_LIVE_BYTES), 3 * MIB + 22);
        size_t most = reserved(kind);
        CHECK(most >= 3 * MIB + 22 && test_stat(kind, HETMEM_STAT_DRIVER_ALLOCATIONS) >= 1);

        hetmem_array_release(&large);
        CHECK_EQ(test_stat(kind, HETMEM_STAT_LIVE_BLOCKS), 1);
        CHECK_EQ(test_stat(kind, HETMEM_STAT_LIVE_BYTES), 21);
        CHECK_EQ(reserved(kind), most);
        CHECK_OK(hetmem_memset(small, 7, NULL));
        CHECK_OK(hetmem_pool_trim(test_device));
        CHECK(reserved(kind) >= 21 && reserved(kind) < most);
        CHECK_ARRAY_IS_ALL(small, 7);

        hetmem_array_release(&small);
        CHECK_OK(hetmem_pool_trim(test_device));
        CHECK_EQ(reserved(kind), 0);
        CHECK_EQ(test_stat(kind, HETMEM_STAT_PEAK_LIVE_BYTES), 3 * MIB + 22);
        CHECK_EQ(test_stat(kind, HETMEM_STAT_PEAK_RESERVED_BYTES), most);
    }
}

TEST(a_warm_pool_asks_nothing_of_the_driver) {
    static const size_t sizes[] = {1, 1000, 70000, 2 * MIB};
    FOR_EACH_KIND(kind) {
        size_t warm = 0;
        for (int round = 0; round < 10; round++) {
            for (size_t i = 0; i < COUNT_OF(sizes); i++)
                create_and_release(test_space(kind), sizes[i]);
            if (round == 0)
                warm = test_stat(kind, HETMEM_STAT_DRIVER_ALLOCATIONS);
        }
        test_note("%s", hetmem_kind_name(kind));
        CHECK_EQ(test_stat(kind, HETMEM_STAT_DRIVER_ALLOCATIONS), warm);
    }
}

TEST(live_arrays_never_share_a_byte) {
    enum { SLOTS = 64 };
    hetmem_stream *homes[] = {NULL, test_new_stream(), test_new_stream()};
    uint64_t state = 1;
    FOR_EACH_KIND(kind) {
        hetmem_array *live[SLOTS] = {0};
        for (size_t step = 0; step < 400 + SLOTS; step++) {
            size_t slot = step < 400 ? test_random(&state) % SLOTS : step - 400;
            test_note("%s, step %zu", hetmem_kind_name(kind), step);
            if (live[slot])
                CHECK_ARRAY_IS_ALL(live[slot], (int)slot);
            hetmem_array_release(&live[slot]);
            size_t most = (size_t)2 << test_random(&state) % 16;
            hetmem_space space = {test_device, kind, homes[step % 3]};
            if (step < 400)
                live[slot] = new_array_of(space, 1 + test_random(&state) % most, (int)slot);
            if (step % 150 == 149)
                CHECK_OK(hetmem_pool_trim(test_device));
        }
    }
    hetmem_stream_release(&homes[1]);
    hetmem_stream_release(&homes[2]);
}

static size_t driver_allocations_for_thousands(hetmem_kind kind) {
    enum { COUNT = 5000 };
    static hetmem_array *arrays[COUNT];
    size_t before = test_stat(kind, HETMEM_STAT_DRIVER_ALLOCATIONS);
    for (int32_t i = 0; i < COUNT; i++)
        arrays[i] = test_new_array(kind, 4, 1, &i);
    for (int32_t i = 0; i < COUNT; i++) {
        CHECK_EQ(item_at(arrays[i], 0), i);
        hetmem_array_release(&arrays[i]);
    }
    return test_stat(kind, HETMEM_STAT_DRIVER_ALLOCATIONS) - before;
}

TEST(thousands_of_small_arrays_take_few_driver_allocations, fresh) {
    CHECK(driver_allocations_for_thousands(HETMEM_KIND_PINNED) < 250);
#ifdef HETMEM_USE_CUDA
    CHECK(driver_allocations_for_thousands(HETMEM_KIND_DEVICE) < 250);
#elif defined(HETMEM_USE_OPENCL)
    CHECK_EQ(driver_allocations_for_thousands(HETMEM_KIND_DEVICE), 5000);
#endif
    CHECK_EQ(driver_allocations_for_thousands(HETMEM_KIND_DEVICE), 0);
}

TEST(idle_memory_is_given_back_to_make_room_under_a_limit, fresh) {
    hetmem_stream *stream = test_new_stream();
    FOR_EACH_KIND(kind) {
        test_note("%s", hetmem_kind_name(kind));
        CHECK_OK(hetmem_pool_set_limit(test_device, kind, 16 * MIB));
        create_and_release(test_space(kind), 8 * MIB);
        create_and_release(test_space(kind), 12 * MIB);
        create_and_release((hetmem_space){test_device, kind, stream}, 100);
        create_and_release((hetmem_space){test_device, kind, stream}, 13 * MIB + 1);
        create_and_release(test_space(kind), 16 * MIB);
        CHECK(test_stat(kind, HETMEM_STAT_PEAK_RESERVED_BYTES) <= 16 * MIB);

        hetmem_array *out = NULL;
        CHECK_NOT_MADE(out, hetmem_array_create(&out, test_space(kind), 1, 16 * MIB + 1, 0),
                       NO_MEMORY, "16777217 16777216");
        CHECK_OK(hetmem_pool_set_limit(test_device, kind, SIZE_MAX));
        create_and_release(test_space(kind), 16 * MIB + 1);
        CHECK_OK(hetmem_pool_trim(test_device));
    }
    hetmem_stream_release(&stream);
}

TEST(a_stream_may_use_room_beside_another_streams_array_once_its_work_is_over, threads) {
    hetmem_space own = test_space(HETMEM_KIND_DEVICE);
    hetmem_space other = {test_device, HETMEM_KIND_DEVICE, test_new_stream()};
    HETMEM_SCOPED hetmem_array *kept = new_array_of(other, 1000, 1);
    hetmem_array *released = new_array_of(other, 1000, 0);
    CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, reserved(HETMEM_KIND_DEVICE)));
    test_hold *hold = test_hold_stream(other.stream, TEST_HOLD_BRIEFLY);
    CHECK_OK(hetmem_memset(released, 2, other.stream));
    hetmem_array_release(&released);
    HETMEM_SCOPED hetmem_array *guest = new_array_of(own, 1000, 3);
    test_end_hold(&hold);
    CHECK_OK(hetmem_stream_sync(other.stream));
    CHECK_ARRAY_IS_ALL(kept, 1);
    CHECK_ARRAY_IS_ALL(guest, 3);
    hetmem_stream_release(&other.stream);
}

TEST(a_limit_below_the_live_bytes_keeps_the_arrays_and_binds_one_kind, fresh) {
    hetmem_space space = test_space(HETMEM_KIND_DEVICE);
    hetmem_array *kept = new_array_of(space, 4 * MIB, 3);
    HETMEM_SCOPED hetmem_array *host = new_array_of(test_space(HETMEM_KIND_HOST), 70 * MIB, 4);
    CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, MIB));
    size_t allocations = test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_DRIVER_ALLOCATIONS);
    hetmem_array *out = NULL;
    CHECK_NOT_MADE(out, hetmem_array_clone(&out, space, host, NULL), NO_MEMORY, "73400320 1048576");
    CHECK_EQ(test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_DRIVER_ALLOCATIONS), allocations);
    create_and_release(test_space(HETMEM_KIND_PINNED), 2 * MIB);

    /* An overlapping copy needs scratch memory, which is outside the limit. */
    HETMEM_SCOPED hetmem_array *front = NULL;
    HETMEM_SCOPED hetmem_array *back = NULL;
    CHECK_OK(hetmem_array_slice(&front, kept, 0, 3 * MIB));
    CHECK_OK(hetmem_array_slice(&back, kept, MIB, 3 * MIB));
    CHECK_OK(hetmem_copy(back, front, NULL));
    CHECK_EQ(test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_PEAK_LIVE_BYTES), 4 * MIB);
    CHECK_ARRAY_IS_ALL(kept, 3);
    hetmem_array_release(&kept);
}

TEST(lowering_a_limit_gives_idle_memory_back) {
    create_and_release(test_space(HETMEM_KIND_DEVICE), 8 * MIB);
    CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, MIB));
    CHECK(reserved(HETMEM_KIND_DEVICE) <= MIB);
    create_and_release(test_space(HETMEM_KIND_DEVICE), 1000);
    CHECK(reserved(HETMEM_KIND_DEVICE) <= MIB);
}

TEST(trim_waits_for_the_work_on_released_arrays, threads) {
    hetmem_stream *stream = test_new_stream();
    for (int foreign = 0; foreign < 2; foreign++) {
        hetmem_space space = {test_device, HETMEM_KIND_DEVICE, foreign ? NULL : stream};
        hetmem_array *array = new_array_of(space, MIB, 0);
        test_hold *hold = test_hold_stream(stream, TEST_HOLD_BRIEFLY);
        CHECK_OK(hetmem_memset(array, 1, stream));
        hetmem_array_release(&array);
        CHECK_OK(hetmem_pool_trim(test_device));
        CHECK(!test_still_held(hold));
        CHECK_EQ(reserved(HETMEM_KIND_DEVICE), 0);
        test_end_hold(&hold);
    }
    hetmem_stream_release(&stream);
}

TEST(an_absurd_request_is_refused_and_the_next_one_works) {
    const size_t sizes[] = {(size_t)1 << 50, (size_t)1 << 63, SIZE_MAX - 3, SIZE_MAX};
    FOR_EACH_KIND(kind) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            char words[32];
            snprintf(words, sizeof words, "%zu", sizes[i]);
            hetmem_array *out = NULL;
            CHECK_NOT_MADE(out, hetmem_array_create(&out, test_space(kind), 1, sizes[i], 0),
                           NO_MEMORY, words);
            foreign_check_no_stale_error();
            create_and_release(test_space(kind), 4096);
        }
    }
    size_t largest = hetmem_device_attribute(test_device, HETMEM_ATTRIBUTE_LARGEST_ALLOCATION);
    hetmem_array *out = NULL;
    void *pointer = NULL;
    CHECK_NOT_MADE(out,
                   hetmem_array_create(&out, test_space(HETMEM_KIND_DEVICE), 1, largest + 1, 0),
                   NO_MEMORY, "");
    CHECK_NOT_MADE(pointer, hetmem_malloc(&pointer, test_space(HETMEM_KIND_HOST), SIZE_MAX),
                   NO_MEMORY, "");
}

TEST(the_out_of_memory_message_has_the_figures_and_the_largest_holders) {
    enum { SMALL = 40 };
    hetmem_space space = test_space(HETMEM_KIND_DEVICE);
    CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, 20000000));
    hetmem_array *arrays[SMALL + 2];
    char label[HETMEM_LABEL_MAX + 1] = {0};
    memset(label, '%', HETMEM_LABEL_MAX);
    for (int i = 0; i < SMALL + 2; i++) {
        size_t bytes = i == 7 ? 3000000 : i == 30 ? 5000000 : 100;
        arrays[i] = test_new_array(HETMEM_KIND_DEVICE, 1, bytes, NULL);
        CHECK_OK(hetmem_array_set_label(arrays[i], i == 7 ? "mask%n" : i == 30 ? "volume" : label));
    }
    hetmem_array *out = NULL;
    CHECK_NOT_MADE(out, hetmem_array_create(&out, space, 1, 15000000, 0), NO_MEMORY,
                   "15000000 live 8004000 reserved limit 20000000 volume 5000000 mask%n 3000000");
    char words[32];
    snprintf(words, sizeof words, "%zu", reserved(HETMEM_KIND_DEVICE));
    CHECK_WORDS(hetmem_last_error(), words);
    CHECK(strstr(hetmem_last_error(), "volume") < strstr(hetmem_last_error(), "mask"));
    for (int i = 0; i < SMALL + 2; i++)
        hetmem_array_release(&arrays[i]);
}
