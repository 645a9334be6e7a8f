/* Uploads that do not wait for their stream. */
#include "helpers/canvas.h"
#include "helpers/team.h"

#include <stdlib.h>
#include <string.h>

static size_t staging_bytes(void) {
    return hetmem_device_attribute(test_device, HETMEM_ATTRIBUTE_STAGING_BYTES);
}

/* Uploads random bytes to a region, and spoils its own copy of them at once. */
static void post(canvas on, region where, hetmem_stream *stream) {
    region dense = region_at(0, where.layout.item_size, where.layout.extent, 0, 0);
    unsigned char *host = test_random_bytes(region_room(dense), where.offset);
    HETMEM_SCOPED hetmem_array *view = canvas_view(on, where);
    region_copy(on.model, where, host, dense);
    CHECK_OK(hetmem_upload_async(view, host, region_count(where), stream));
    memset(host, 0, region_room(dense));
    free(host);
}

static region flat(size_t offset, size_t bytes) {
    return region_at(offset, 1, EXTENT(bytes, 1, 1), 0, 0);
}

TEST(small_uploads_behind_a_held_stream_each_keep_their_bytes, threads) {
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    canvas on = canvas_new(test_space(HETMEM_KIND_DEVICE), MIB);
    test_hold *hold = test_hold_stream(stream, TEST_HOLD_UNTIL_ENDED);
    for (size_t i = 0; i < 20; i++)
        post(on, flat(40000 * i, 32 * KIB - i), stream);
    CHECK(test_still_held(hold));
    test_end_hold(&hold);
    CHECK_AND_FREE(on);
}

TEST(uploads_return_while_their_stream_is_held_and_land_in_order, threads) {
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    canvas on = canvas_new(test_space(HETMEM_KIND_DEVICE), 6 * MIB);
    test_hold *hold = test_hold_stream(stream, TEST_HOLD_UNTIL_ENDED);
    CHECK_OK(hetmem_memset(on.bytes, 7, stream));
    memset(on.model, 7, 6 * MIB);
    post(on, flat(3, 5 * MIB + 1), stream);
    for (size_t i = 0; i < 50; i++)
        post(on, flat(100 * i, 256), stream);
    post(on, region_at(MIB, 3, EXTENT(50, 20, 3), 5, 0), stream);
    CHECK(test_still_held(hold));
    test_end_hold(&hold);
    CHECK_AND_FREE(on);
}

TEST(every_kind_gets_the_bytes_with_a_stream_or_without) {
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    uint64_t state = 1;
    FOR_EACH_KIND(kind) {
        region where = region_random(&state, 12, EXTENT(9, 5, 2));
        canvas on = canvas_new(test_space(kind), region_room(where));
        post(on, where, NULL);
        post(on, flat(1, 99), stream);
        CHECK_AND_FREE(on);
    }
}

TEST(what_does_not_fit_waits_and_a_trim_frees_the_pages, threads, big, fresh) {
    enum { PARTS = 4 };
    const size_t part = 16 * MIB;
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    HETMEM_SCOPED hetmem_array *array = test_new_array(HETMEM_KIND_DEVICE, 1, part, NULL);
    unsigned char *host = test_random_bytes(part + PARTS, 1);
    test_hold *hold = test_hold_stream(stream, TEST_HOLD_UNTIL_ENDED);
    for (size_t i = 0; i < PARTS; i++)
        CHECK_OK(hetmem_upload_async(array, host + i, part, stream));
    CHECK(test_still_held(hold));
    CHECK_EQ(staging_bytes(), 64 * MIB);
    test_end_hold(&hold);
    CHECK_ARRAY(array, host + PARTS - 1);

    unsigned char *more = test_random_bytes(65 * MIB, 2);
    HETMEM_SCOPED hetmem_array *large = test_new_array(HETMEM_KIND_DEVICE, 1, 65 * MIB, NULL);
    hold = test_hold_stream(stream, TEST_HOLD_BRIEFLY);
    CHECK_OK(hetmem_upload_async(large, more, 65 * MIB, stream));
    CHECK(!test_still_held(hold));
    test_end_hold(&hold);
    CHECK_ARRAY(large, more);
    CHECK_OK(hetmem_pool_trim(test_device));
    CHECK_EQ(staging_bytes(), 0);
    free(more);
    free(host);
}

TEST(later_work_does_not_keep_the_pages_of_a_finished_upload, threads, big, fresh) {
    const size_t bytes = 40 * MIB;
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    HETMEM_SCOPED hetmem_array *array = test_new_array(HETMEM_KIND_DEVICE, 1, bytes, NULL);
    unsigned char *host = test_random_bytes(bytes + 1, 1);
    CHECK_OK(hetmem_upload_async(array, host, bytes, stream));
    CHECK_OK(hetmem_download(&(char){0}, array, 1, stream));
    test_hold *hold = test_hold_stream(stream, TEST_HOLD_UNTIL_ENDED);
    CHECK_OK(hetmem_upload_async(array, host + 1, bytes, stream));
    CHECK(test_still_held(hold));
    test_end_hold(&hold);
    CHECK_ARRAY(array, host + 1);
    free(host);
}

TEST(a_loop_that_keeps_up_reuses_one_page, fresh) {
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    canvas on = canvas_new(test_space(HETMEM_KIND_DEVICE), 200 * KIB);
    for (size_t i = 0; i < 40; i++) {
        post(on, flat(i, 190 * KIB), stream);
        CHECK_OK(hetmem_stream_sync(stream));
    }
    CHECK_EQ(staging_bytes(), 2 * MIB);
    CHECK_AND_FREE(on);
}

static void post_on_own_stream(int member, void *unused) {
    (void)unused;
    canvas on = canvas_new(test_space(HETMEM_KIND_DEVICE), 300 * KIB);
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    for (size_t i = 0; i < 30; i++) {
        post(on, flat(1000 * i + (size_t)member, 250 * KIB - 8000 * i), stream);
        if (member == 0 && i % 8 == 0)
            CHECK_OK(hetmem_pool_trim(test_device));
    }
    hetmem_stream_release(&stream);
    CHECK_AND_FREE(on);
}

TEST(threads_share_the_pages_while_they_are_trimmed, threads) {
    run_team(4, post_on_own_stream, NULL);
}

TEST(bad_arguments_are_refused_as_for_an_upload) {
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    HETMEM_SCOPED hetmem_array *array = new_array_of(test_space(HETMEM_KIND_DEVICE), 4, 9);
    CHECK_STATUS(hetmem_upload_async(NULL, "abcd", 4, stream), HETMEM_ERROR_INVALID);
    CHECK_STATUS(hetmem_upload_async(array, NULL, 4, stream), HETMEM_ERROR_INVALID);
    CHECK_STATUS(hetmem_upload_async(array, "abcde", 5, stream), HETMEM_ERROR_RANGE);
    CHECK_OK(hetmem_upload_async(array, NULL, 0, stream));
    CHECK_ARRAY_IS_ALL(array, 9);
}
