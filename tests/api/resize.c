/* Changing an array's count. */
#include "helpers/canvas.h"
#include "helpers/foreign.h"
#include "helpers/refusal.h"

#include <stdlib.h>

TEST(resize_keeps_the_leading_items_the_padding_the_label_and_the_space) {
    static const size_t counts[] = {100, 101, 104, 5000, 3, 0, 0, 17, 300000, 299999, 1};
    hetmem_stream *home = test_new_stream();
    unsigned char *data = test_random_bytes(3 * 300000, 1);
    unsigned char *got = test_random_bytes(3 * 300000, 2);
    FOR_EACH_KIND(kind) {
        HETMEM_SCOPED hetmem_array *array = NULL;
        CHECK_OK(hetmem_array_create(&array, (hetmem_space){test_device, kind, home}, 3, 0, 8));
        CHECK_OK(hetmem_array_set_label(array, "cloud"));
        for (size_t i = 0; i < COUNT_OF(counts); i++) {
            size_t old = hetmem_array_count(array);
            size_t count = counts[i];
            test_note("%s, from %zu to %zu", hetmem_kind_name(kind), old, count);
            CHECK_OK(hetmem_array_resize(&array, count, i % 2 ? home : NULL));
            CHECK_SHAPE(array, 3, EXTENT(count, 1, 1), 1);
            CHECK_EQ(hetmem_array_capacity(array), (count + 7) / 8 * 8);
            CHECK(hetmem_array_space(array).kind == kind &&
                  hetmem_array_space(array).stream == home);
            ck_assert_str_eq(hetmem_array_label(array), "cloud");
            CHECK(test_stat(kind, HETMEM_STAT_LIVE_BLOCKS) <= 1);

            size_t kept = old < count ? old : count;
            CHECK_OK(hetmem_download(got, array, kept, NULL));
            CHECK_BYTES(got, data, 3 * kept);
            CHECK_OK(hetmem_upload(array, data, count, NULL));
        }
    }
    free(data);
    free(got);
    hetmem_stream_release(&home);
}

TEST(resize_keeps_a_block_that_is_large_enough, fresh) {
    HETMEM_SCOPED hetmem_array *array = new_counting_array(HETMEM_KIND_DEVICE, 100000);
    void *before = NULL;
    CHECK_OK(foreign_handle_of(&before, array, NULL));
    CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, 0));
    static const size_t counts[] = {10, 100000, 0, 99999};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        CHECK_OK(hetmem_array_resize(&array, counts[i], NULL));
    void *after = NULL;
    CHECK_OK(foreign_handle_of(&after, array, NULL));
    CHECK(after == before);
    CHECK_EQ(test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_DRIVER_ALLOCATIONS), 1);
}

TEST(other_holders_keep_what_they_had) {
    FOR_EACH_KIND(kind) {
        HETMEM_SCOPED hetmem_array *array = test_new_array(kind, 1, 6, "abcdef");
        HETMEM_SCOPED hetmem_array *holder = hetmem_array_retain(array);
        CHECK_OK(hetmem_array_resize(&array, 4, NULL));
        CHECK_ARRAY(array, "abcd");
        CHECK_OK(hetmem_memset(array, 'x', NULL));
        CHECK_EQ(hetmem_array_count(holder), 6);
        CHECK_ARRAY(holder, "abcdef");

        HETMEM_SCOPED hetmem_array *view = NULL;
        CHECK_OK(hetmem_array_slice(&view, holder, 1, 5));
        CHECK_OK(hetmem_array_resize(&holder, 2, NULL));
        CHECK_ARRAY(holder, "ab");
        CHECK_OK(hetmem_memset(holder, 'y', NULL));
        CHECK_ARRAY(view, "bcdef");
    }
}

TEST(a_resize_that_fails_leaves_the_array_as_it_was) {
    hetmem_space space = test_space(HETMEM_KIND_DEVICE);
    HETMEM_SCOPED hetmem_array *array = test_new_array(HETMEM_KIND_DEVICE, 2, 3, "abcdef");
    hetmem_array *same = array;
    CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, 8 * MIB));
    CHECK_REFUSED(hetmem_array_resize(&array, 5000000, NULL), NO_MEMORY, "10000000");
    CHECK_REFUSED(hetmem_array_resize(&array, SIZE_MAX, NULL), RANGE, "18446744073709551615");
    CHECK(array == same);
    CHECK_SHAPE(array, 2, EXTENT(3, 1, 1), 1);
    CHECK_ARRAY(array, "abcdef");

    char own[4] = "abc";
    hetmem_array *fixed[4] = {0};
    CHECK_OK(hetmem_array_slice(&fixed[1], array, 0, 3));
    CHECK_OK(hetmem_array_create_pitched(&fixed[2], space, 1, EXTENT(3, 2, 1), 0));
    CHECK_OK(hetmem_array_wrap_host(&fixed[3], test_device, own,
                                    (hetmem_layout){1, {4, 1, 1}, 0, 0, 0}, NULL, NULL));
    for (size_t i = 0; i < COUNT_OF(fixed); i++) {
        same = fixed[i];
        CHECK_REFUSED(hetmem_array_resize(&fixed[i], 2, NULL), INVALID, "");
        CHECK(fixed[i] == same);
        hetmem_array_release(&fixed[i]);
    }
}

TEST(resize_moves_what_was_queued_before_it, threads) {
    hetmem_stream *stream = test_new_stream();
    for (int on_stream = 0; on_stream < 2; on_stream++) {
        HETMEM_SCOPED hetmem_array *array = new_counting_array(HETMEM_KIND_DEVICE, 100);
        test_hold *hold = test_hold_stream(stream, TEST_HOLD_BRIEFLY);
        CHECK_OK(hetmem_fill(array, &(int32_t){-7}, stream));
        CHECK_OK(hetmem_array_resize(&array, 10000, on_stream ? stream : NULL));
        HETMEM_SCOPED hetmem_array *next = new_counting_array(HETMEM_KIND_DEVICE, 100);
        CHECK_EQ(item_at(array, 99), -7);
        CHECK_EQ(item_at(next, 99), 99);
        test_end_hold(&hold);
    }
    hetmem_stream_release(&stream);
}

TEST(a_resize_that_keeps_the_block_follows_the_same_rules_as_one_that_moves, threads) {
    test_require_kind(HETMEM_KIND_MAPPED);
    HETMEM_SCOPED hetmem_array *array = new_array_of(test_space(HETMEM_KIND_MAPPED), 100, 1);
    void *host = NULL;
    CHECK_OK(hetmem_array_map(&host, array));
    CHECK_STATUS(hetmem_array_resize(&array, 50, NULL), HETMEM_ERROR_INVALID);
    CHECK_OK(hetmem_array_unmap(array));
    hetmem_stream *stream = test_new_stream();
    test_hold *hold = test_hold_stream(stream, TEST_HOLD_BRIEFLY);
    CHECK_OK(hetmem_memset(array, 2, stream));
    CHECK_OK(hetmem_array_resize(&array, 50, NULL));
    CHECK(!test_still_held(hold));
    test_end_hold(&hold);
    hetmem_stream_release(&stream);
}

static void *handle_of(hetmem_array *array) {
    void *handle = NULL;
    CHECK_OK(foreign_handle_of(&handle, array, NULL));
    return handle;
}

TEST(growing_in_small_steps_moves_an_array_seldom, big, fresh) {
    HETMEM_SCOPED hetmem_array *array = new_counting_array(HETMEM_KIND_DEVICE, 8 * MIB);
    size_t moves = 0;
    for (size_t step = 1; step <= 256; step++) {
        void *before = handle_of(array);
        CHECK_OK(hetmem_array_resize(&array, 8 * MIB + step * 32 * KIB, NULL));
        moves += handle_of(array) != before;
        CHECK_EQ(hetmem_array_capacity(array), hetmem_array_count(array));
    }
    CHECK(moves <= 8);
    CHECK_EQ(test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_LIVE_BYTES), 64 * MIB);
    CHECK_EQ(item_at(array, 8 * MIB - 1), 8 * MIB - 1);
}

TEST(room_to_grow_is_done_without_where_the_limit_has_none, fresh) {
    CHECK_OK(hetmem_pool_set_limit(test_device, HETMEM_KIND_DEVICE, 2 * MIB + 4 * KIB));
    HETMEM_SCOPED hetmem_array *array = new_counting_array(HETMEM_KIND_DEVICE, MIB / 4);
    CHECK_OK(hetmem_array_resize(&array, MIB / 4 + KIB, NULL));
    CHECK_EQ(item_at(array, MIB / 4 - 1), MIB / 4 - 1);
}

TEST(shrinking_to_fit_gives_back_what_a_resize_has_left, big, fresh) {
    HETMEM_SCOPED hetmem_array *array = test_new_array(HETMEM_KIND_DEVICE, 1, GIB, NULL);
    CHECK_OK(hetmem_array_resize(&array, MIB, NULL));
    CHECK_OK(hetmem_memset(array, 5, NULL));
    CHECK_OK(hetmem_array_shrink_to_fit(&array, NULL));
    CHECK_OK(hetmem_pool_trim(test_device));
    CHECK(test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_RESERVED_BYTES) <= 2 * MIB);
    CHECK_ARRAY_IS_ALL(array, 5);
}

TEST(shrinking_to_fit_passes_over_idle_memory_that_fits_no_better, fresh) {
    for (size_t bytes = 8 * MIB; bytes <= 40 * MIB; bytes *= 5) {
        HETMEM_SCOPED hetmem_array *array = test_new_array(HETMEM_KIND_DEVICE, 1, bytes, NULL);
        hetmem_array *idle = test_new_array(HETMEM_KIND_DEVICE, 1, bytes, NULL);
        hetmem_array_release(&idle);
        CHECK_OK(hetmem_array_resize(&array, bytes / 2, NULL));
        CHECK_OK(hetmem_array_shrink_to_fit(&array, NULL));
        hetmem_array *moved = array;
        CHECK_OK(hetmem_array_shrink_to_fit(&array, NULL));
        CHECK(array == moved);
        CHECK_OK(hetmem_pool_trim(test_device));
        CHECK(bytes < 40 * MIB ||
              test_stat(HETMEM_KIND_DEVICE, HETMEM_STAT_RESERVED_BYTES) < bytes * 3 / 4);
    }
}

TEST(shrinking_to_fit_moves_only_an_array_with_room_that_no_other_holds) {
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    FOR_EACH_KIND(kind) {
        HETMEM_SCOPED hetmem_array *array = new_counting_array(kind, 100000);
        CHECK_OK(hetmem_array_set_label(array, "cloud"));
        CHECK_OK(hetmem_array_resize(&array, 1000, NULL));
        hetmem_array *before = array;
        hetmem_array *view = NULL;
        CHECK_OK(hetmem_array_slice(&view, array, 0, 10));
        CHECK_REFUSED(hetmem_array_shrink_to_fit(&view, NULL), INVALID, "view");
        CHECK_OK(hetmem_array_shrink_to_fit(&array, stream));
        CHECK(array == before);
        hetmem_array_release(&view);

        CHECK_OK(hetmem_array_shrink_to_fit(&array, stream));
        CHECK(array != before && hetmem_array_count(array) == 1000 && item_at(array, 999) == 999);
        ck_assert_str_eq(hetmem_array_label(array), "cloud");
        before = array;
        CHECK_OK(hetmem_array_shrink_to_fit(&array, NULL));
        CHECK(array == before);

        CHECK_OK(hetmem_array_resize(&array, 0, NULL));
        CHECK_OK(hetmem_array_shrink_to_fit(&array, NULL));
        CHECK_EQ(test_stat(kind, HETMEM_STAT_LIVE_BLOCKS), 0);
    }
    CHECK_REFUSED(hetmem_array_shrink_to_fit(NULL, NULL), INVALID, "array NULL");
}
