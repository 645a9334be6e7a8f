/* Each route against a host model, one below, at and one above the sizes where routes switch, at
 * odd addresses and pitches. The calls that reach the backend show which route was taken. */
#include "api/helpers/textures.h"
#include "array/layout.h"
#include "device/device.h"
#include "forced.h"
#include "inject.h"

#include <stdlib.h>
#include <string.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define AROUND(size, switch_at) for (size_t size = (switch_at)-1; size <= (switch_at) + 1; size++)

static const hm_tuning *tuning;

static void forget_calls(void) {
    memset(injection.copies, 0, sizeof injection.copies);
    memset(injection.launches, 0, sizeof injection.launches);
    injection.fills = 0;
}

/* The calls of the last transfer under test. */
static struct injection seen;

static void force(void) {
    force_routes(test_device);
    tuning = &test_device->link.tuning;
}

static void transfer(bool upload, region on_device, region on_host) {
    test_note("%s of %zu x %zu x %zu", upload ? "upload" : "download",
              HM_XYZ(on_device.layout.extent));
    canvas array = canvas_new(test_space(HETMEM_KIND_DEVICE), region_room(on_device));
    hetmem_array *view = canvas_view(array, on_device);
    unsigned char *host = test_random_bytes(region_room(on_host), 1);
    unsigned char *wanted = test_random_bytes(region_room(on_host), 1);
    size_t row = on_host.layout.row_pitch;
    size_t slice = on_host.layout.slice_pitch;
    forget_calls();
    if (upload) {
        CHECK_OK(hetmem_upload_pitched(view, host + on_host.offset, row, slice, NULL));
        region_copy(array.model, on_device, host, on_host);
    } else {
        CHECK_OK(hetmem_download_pitched(host + on_host.offset, row, slice, view, NULL));
        region_copy(wanted, on_host, array.model, on_device);
    }
    seen = injection;
    CHECK_BYTES(host, wanted, region_room(on_host));
    hetmem_array_release(&view);
    CHECK_AND_FREE(array);
    free(host);
    free(wanted);
}

static region bytes_at(size_t offset, size_t x, size_t y, size_t z, size_t gap) {
    return region_at(offset, 1, EXTENT(x, y, z), gap, z > 1 ? gap : 0);
}

static bool was_staged(void) {
    return seen.copies[HM_IN_PINNED] && !seen.copies[HM_IN_PAGEABLE];
}

/* Both ways, with and without gaps on the host. */
static void round_trip(size_t x, size_t y, size_t z, size_t gap, bool staged, bool packed) {
    for (int i = 0; i < 4; i++) {
        transfer(i % 2, bytes_at(3, x, y, z, gap), bytes_at(5, x, y, z, gap && i / 2 ? 11 : 0));
        CHECK_EQ(seen.launches[HM_KERNEL_COPY] > 0, packed);
        if (!packed)
            CHECK_EQ(was_staged(), staged);
    }
}

static void check_staging_switches(void) {
    AROUND (bytes, tuning->staging_cost)
        round_trip(bytes, 1, 1, 0, bytes >= tuning->staging_cost, false);
    for (size_t chunk = tuning->min_chunk; chunk <= tuning->pinned_unit; chunk *= 2)
        AROUND (bytes, 16 * chunk)
            round_trip(bytes, 1, 1, 0, true, false);
}

static void check_packing_switches(void) {
    AROUND (row, tuning->narrow_row)
        AROUND (rows, tuning->narrow_rows)
            round_trip(row, rows, 1, 7, hm_max(row, HM_CACHE_LINE) * rows >= tuning->staging_cost,
                       row <= tuning->narrow_row && rows >= tuning->narrow_rows);
}

/* ---- Transfers and copies ---- */

TEST(flat_pageable_transfers_are_staged_from_the_threshold_on) {
    force();
    check_staging_switches();
    AROUND (bytes, 16 * tuning->pinned_unit)
        round_trip(bytes, 1, 1, 0, true, false);
    round_trip(MIB + 1, 1, 1, 0, true, false);
    CHECK_EQ(hetmem_device_attribute(test_device, HETMEM_ATTRIBUTE_STAGING_BYTES),
             16 * tuning->pinned_unit);
    CHECK_OK(hetmem_pool_trim(test_device));
    CHECK_EQ(hetmem_device_attribute(test_device, HETMEM_ATTRIBUTE_STAGING_BYTES), 0);
}

TEST(the_same_holds_at_the_real_thresholds, big, fresh) {
    hm_device_info linked = test_device->link.context.info;
    linked.shares_host_memory = false;
    test_device->link.tuning = hm_tuning_for(&linked);
    test_device->link.tuning.workers = hm_max(test_device->link.tuning.workers, 1);
    tuning = &test_device->link.tuning;
    transfer(true, bytes_at(0, 32 * MIB, 1, 1, 0), bytes_at(0, 32 * MIB, 1, 1, 0)); /* for a ring */
    check_staging_switches();
    check_packing_switches();
}

TEST(staging_cuts_boxes_by_stretch_by_row_and_by_slice) {
    force();
    test_device->link.tuning.odd_calls = SIZE_MAX; /* Some of these would be packed. */
    AROUND (row, tuning->pinned_unit)
        round_trip(row, 9, 2, 5, true, false);
    AROUND (row, tuning->task_bytes)
        round_trip(row, 301, 1, 3, true, false);
    AROUND (rows, tuning->pinned_unit / 64)
        round_trip(64, rows, 17, 9, true, false);
    round_trip(1100, 3, 40, 1, true, false);
}

TEST(narrow_rows_are_packed_by_a_kernel) {
    force();
    check_packing_switches();
    AROUND (rows, tuning->max_scratch / 16)
        round_trip(16, rows, 1, 16, true, true);
    round_trip(1, 700, 60, 2, true, true);
}

TEST(narrow_rows_are_packed_for_dense_pinned_memory_only) {
    force();
    hetmem_stream *stream = test_new_stream();
    for (int i = 0; i < 4; i++) {
        region face = bytes_at(1, 4, 99, 3, 60);
        region other = bytes_at(7, 4, 99, 3, i / 2 ? 4 : 0);
        canvas device = canvas_new(test_space(HETMEM_KIND_DEVICE), region_room(face));
        canvas pinned = canvas_new(test_space(HETMEM_KIND_PINNED), region_room(other));
        forget_calls();
        if (i % 2)
            canvas_copy(device, face, pinned, other, stream);
        else
            canvas_copy(pinned, other, device, face, stream);
        CHECK_EQ(injection.launches[HM_KERNEL_COPY], i / 2 == 0);
        CHECK_AND_FREE(device);
        CHECK_AND_FREE(pinned);
    }
    hetmem_stream_release(&stream);
}

TEST(a_pitch_that_the_driver_refuses_goes_row_by_row) {
    force();
    AROUND (pitch, test_device->link.context.info.largest_pitch) {
        round_trip(100, 3, 1, pitch - 100, false, false);
        CHECK_EQ(seen.copies[HM_IN_PAGEABLE] + seen.copies[HM_IN_PINNED],
                 pitch > test_device->link.context.info.largest_pitch ? 3 : 1);
    }
}

TEST(of_a_box_that_goes_in_parts_only_the_last_part_waits_unless_over_a_link) {
    force();
    size_t waits = test_device->link.context.info.shares_host_memory ? 1 : 3;
    for (int by_rows = 0; by_rows < 2; by_rows++) {
        round_trip(40, by_rows ? 3 : 9, by_rows ? 9 : 3, 1, false, false);
        CHECK_EQ(seen.copies[HM_IN_PINNED], 3 - waits);
        CHECK_EQ(seen.copies[HM_IN_PAGEABLE], waits);
    }
}

TEST(odd_slices_that_are_too_far_apart_to_be_rows_go_one_by_one) {
    force();
    AROUND (pitch, test_device->link.context.info.largest_pitch) {
        region far = region_at(3, 1, EXTENT(40, 2, 3), 1, pitch - 82);
        transfer(pitch % 2, far, bytes_at(5, 40, 2, 3, 0));
        CHECK_EQ(seen.copies[HM_IN_PAGEABLE] + seen.copies[HM_IN_PINNED],
                 pitch > test_device->link.context.info.largest_pitch ? 3 : 2);
    }
}

TEST(odd_slices_on_the_device_are_packed_if_they_would_take_many_calls) {
    force();
    AROUND (rows, tuning->odd_calls)
        round_trip(40, rows, 9, 1, false, rows >= tuning->odd_calls);
    AROUND (row, tuning->odd_call_bytes / 8)
        round_trip(row, 5, 8, 1, true, 8 * row <= tuning->odd_call_bytes);
}

TEST(odd_slices_of_pinned_memory_take_a_kernel_or_the_fewest_calls) {
    force();
    bool by_kernel = test_device->link.context.info.kernels_write_pinned;
    HETMEM_SCOPED hetmem_stream *stream = test_new_stream();
    for (size_t i = 0; i < 8; i++) {
        region far = bytes_at(1, 48, 5, 30, i / 4 ? 0 : 16);
        region near = bytes_at(i / 2 % 2 ? 1 : 16, 48, 5, 30, 32);
        canvas device = canvas_new(test_space(HETMEM_KIND_DEVICE), region_room(far));
        canvas pinned = canvas_new(test_space(HETMEM_KIND_PINNED), region_room(near));
        forget_calls();
        if (i % 2)
            canvas_copy(device, far, pinned, near, stream);
        else
            canvas_copy(pinned, near, device, far, stream);
        CHECK_EQ(injection.launches[HM_KERNEL_COPY], by_kernel);
        CHECK_EQ(injection.copies[HM_IN_PINNED], by_kernel ? 0 : 5);
        CHECK_AND_FREE(device);
        CHECK_AND_FREE(pinned);
    }
}

TEST(overlapping_copies_go_through_scratch_in_parts_in_the_right_order) {
    force();
    AROUND (bytes, tuning->max_scratch)
        for (int i = 0; i < 4; i++) {
            region low = i / 2 ? bytes_at(1, bytes / 8, 9, 3, 5) : bytes_at(1, 3 * bytes, 1, 1, 0);
            region high = low;
            high.offset += 77;
            canvas array = canvas_new(test_space(HETMEM_KIND_DEVICE), region_room(high));
            canvas_copy(array, i % 2 ? low : high, array, i % 2 ? high : low, NULL);
            CHECK_AND_FREE(array);
        }
}

/* ---- What the host does itself ---- */

/* One row, long rows, narrow rows, and slices. */
static region host_box(size_t index, size_t item_size, size_t gap) {
    const hetmem_extent extents[] = {{9001, 1, 1}, {8300, 2, 2}, {3, 700, 1}, {37, 9, 31}};
    return region_at(1 + gap, item_size, extents[index], gap, extents[index].z > 1 ? gap : 0);
}

static void copy_and_fill_on_host(size_t box, size_t item_size) {
    test_note("box %zu, with items of %zu bytes", box, item_size);
    region to = host_box(box, item_size, 5);
    region from = host_box(box, item_size, 2);
    canvas dst = canvas_new(test_space(HETMEM_KIND_PINNED), region_room(to));
    canvas src = canvas_new(test_space(HETMEM_KIND_HOST), region_room(to));
    canvas_copy(dst, to, src, from, NULL);
    canvas_copy(src, to, src, from, NULL);

    hetmem_array *view = canvas_view(src, from);
    unsigned char *items = malloc(region_count(from) * item_size);
    CHECK(items);
    for (size_t i = 0; i < region_count(from); i++)
        memcpy(items + i * item_size, dst.model, item_size);
    CHECK_OK(hetmem_fill(view, items, NULL));
    region_copy(src.model, from, items, region_at(0, item_size, from.layout.extent, 0, 0));
    free(items);
    hetmem_array_release(&view);
    CHECK_AND_FREE(dst);
    CHECK_AND_FREE(src);
}

TEST(the_host_copies_and_fills_the_same_bytes_with_and_without_workers, fresh) {
    force();
    const size_t item_sizes[] = {1, 3, 16, 300};
    for (int pass = 0; pass < 3; pass++) {
        injection.no_threads = pass == 0;
        test_device->link.tuning.workers = pass == 1 ? 0 : 2;
        for (size_t box = 0; box < 4; box++)
            for (size_t i = 0; i < COUNT_OF(item_sizes); i++)
                copy_and_fill_on_host(box, item_sizes[i]);
    }
}

/* ---- Fills ---- */

static void fill(size_t offset, size_t item_size, size_t count) {
    test_note("a fill of %zu items of %zu bytes at byte %zu", count, item_size, offset);
    region where = region_at(offset, item_size, EXTENT(count, 1, 1), 0, 0);
    canvas array = canvas_new(test_space(HETMEM_KIND_DEVICE), region_room(where));
    hetmem_array *view = canvas_view(array, where);
    unsigned char *item = test_random_bytes(item_size, count);
    forget_calls();
    CHECK_OK(hetmem_fill(view, item, NULL));
    seen = injection;
    for (size_t i = 0; i < count; i++)
        memcpy(array.model + offset + i * item_size, item, item_size);
    hetmem_array_release(&view);
    CHECK_AND_FREE(array);
    free(item);
}

TEST(fills_switch_between_the_driver_and_the_kernels) {
    force();
    AROUND (bytes, test_device->link.context.info.fill_bytes) {
        fill(3, 1, bytes);
        CHECK_EQ(seen.fills, bytes <= test_device->link.context.info.fill_bytes);
    }
    AROUND (count, hm_ceil_div(tuning->split_fill, 3)) {
        fill(1, 3, count);
        CHECK_EQ(seen.launches[HM_KERNEL_FILL] > 1, 3 * count >= tuning->split_fill);
    }
    AROUND (item_size, HM_PATTERN_BYTES) {
        fill(0, item_size, 300);
        CHECK_EQ(seen.copies[HM_IN_BUFFER] > 0, item_size > HM_PATTERN_BYTES);
    }
    fill(1, MIB + 1, 5); /* The item crosses the link once, and is then doubled. */
    CHECK(!seen.launches[HM_KERNEL_FILL] && seen.copies[HM_IN_BUFFER] == 3);
    for (size_t item_size = 2; item_size < 50; item_size++)
        AROUND (count, 16 * tuning->max_threads / item_size)
            fill(item_size % 17, item_size, count + 256 / item_size);
}

TEST(where_threads_take_stretches_a_long_fill_copies_a_seed) {
    force();
    test_device->link.tuning.cpu_thread_bytes = 256;
    AROUND (count, hm_ceil_div(16 * tuning->cpu_thread_bytes, 12)) {
        fill(4, 12, count);
        CHECK_EQ(seen.launches[HM_KERNEL_COPY], 12 * count >= 16 * tuning->cpu_thread_bytes);
    }
    const size_t item_sizes[] = {1, 3, 24, 255, 257, 1000};
    for (size_t i = 0; i < COUNT_OF(item_sizes); i++) {
        fill(i, item_sizes[i], 130 + 9000 / item_sizes[i]);
        CHECK_EQ(seen.launches[HM_KERNEL_COPY], 1);
    }
}

/* ---- Batches ---- */

/* `count` entries at odd addresses, in arrays that adjoin or, with `apart`, do not. */
static void batch(size_t count, size_t bytes, bool apart) {
    test_note("a batch of %zu entries of %zu bytes", count, bytes);
    enum { MOST = 150 };
    canvas arrays[MOST];
    hetmem_array *spacers[MOST] = {0};
    hetmem_upload_entry ups[MOST];
    hetmem_download_entry downs[MOST];
    unsigned char *data = test_random_bytes(count * bytes + 1, bytes);
    unsigned char *back = test_random_bytes(count * bytes + 1, 0);
    for (size_t i = 0; i < count; i++) {
        region where = bytes_at(i % 17, bytes, 1, 1, 0);
        arrays[i] = canvas_new(test_space(HETMEM_KIND_DEVICE), region_room(where));
        if (apart)
            spacers[i] = new_array_of(test_space(HETMEM_KIND_DEVICE), region_room(where), 0);
        ups[i] = (hetmem_upload_entry){canvas_view(arrays[i], where), data + 1 + i * bytes, bytes};
        downs[i] = (hetmem_download_entry){back + 1 + i * bytes, ups[i].dst, bytes};
        memcpy(arrays[i].model + where.offset, ups[i].host, bytes);
    }
    forget_calls();
    CHECK_OK(hetmem_upload_batch(ups, count, NULL));
    CHECK_OK(hetmem_download_batch(downs, count, NULL));
    seen = injection;
    CHECK_BYTES(back + 1, data + 1, count * bytes);
    for (size_t i = 0; i < count; i++) {
        hetmem_array_release(&ups[i].dst);
        hetmem_array_release(&spacers[i]);
        CHECK_AND_FREE(arrays[i]);
    }
    free(data);
    free(back);
}

TEST(batches_of_enough_small_entries_are_packed) {
    force();
    for (size_t count = tuning->batch_waits - 1; count <= tuning->batch_entries + 1; count++) {
        batch(count, 100, false);
        CHECK_EQ(seen.launches[HM_KERNEL_SCATTER],
                 (count >= tuning->batch_entries) + (count >= tuning->batch_waits));
    }
    AROUND (bytes, tuning->small_block / 4) {
        batch(4, bytes, false);
        CHECK_EQ(seen.copies[HM_IN_PINNED] > 0, 4 * bytes > tuning->small_block);
    }
    AROUND (bytes, tuning->batch_entry) {
        batch(5, bytes, false);
        CHECK_EQ(seen.launches[HM_KERNEL_SCATTER] > 0, bytes <= tuning->batch_entry);
    }
    AROUND (bytes, 8 * KIB)
        batch(9, bytes, true);
    AROUND (count, HM_FRAGMENT_BUFFERS) {
        batch(count, 33, true);
        batch(2 * count, 48, false);
    }
}

enum { BOXES = 6 };

/* A batch each way, of boxes in arrays of the two kinds by turns. */
static void batch_of_boxes(hetmem_kind one, hetmem_kind other, region where) {
    test_note("boxes of %zu x %zu x %zu", HM_XYZ(where.layout.extent));
    size_t bytes = region_count(where);
    canvas arrays[BOXES];
    hetmem_upload_entry ups[BOXES];
    hetmem_download_entry downs[BOXES];
    unsigned char *data = test_random_bytes(BOXES * bytes, 1);
    unsigned char *back = test_random_bytes(BOXES * bytes, 2);
    for (size_t i = 0; i < BOXES; i++) {
        arrays[i] = canvas_new(test_space(i % 2 ? one : other), region_room(where));
        ups[i] = (hetmem_upload_entry){canvas_view(arrays[i], where), data + i * bytes, bytes};
        downs[i] = (hetmem_download_entry){back + i * bytes, ups[i].dst, bytes};
        region_copy(arrays[i].model, where, data,
                    region_at(i * bytes, 1, where.layout.extent, 0, 0));
    }
    forget_calls();
    CHECK_OK(hetmem_upload_batch(ups, BOXES, NULL));
    CHECK_OK(hetmem_download_batch(downs, BOXES, NULL));
    seen = injection;
    CHECK_BYTES(back, data, BOXES * bytes);
    for (size_t i = 0; i < BOXES; i++) {
        hetmem_array_release(&ups[i].dst);
        CHECK_AND_FREE(arrays[i]);
    }
    free(data);
    free(back);
}

TEST(pitched_entries_and_those_of_any_kind_that_kernels_reach_are_packed) {
    force();
    FOR_EACH_KIND(kind) {
        if (!kernels_can_use(kind))
            continue;
        const region shapes[] = {bytes_at(3, 50, 1, 1, 0), bytes_at(16, 32, 3, 1, 16),
                                 bytes_at(1, 10, 5, 4, 7), bytes_at(2, 8 * KIB + 1, 2, 1, 3)};
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            batch_of_boxes(kind, HETMEM_KIND_DEVICE, shapes[i]);
            bool is_by_host =
                kind == HETMEM_KIND_MAPPED && test_device->link.context.info.host_copies_mapped;
            CHECK(seen.launches[HM_KERNEL_SCATTER] >= (is_by_host ? 1U : 2U));
        }
    }
    AROUND (rows, tuning->batch_rows) {
        batch_of_boxes(HETMEM_KIND_DEVICE, HETMEM_KIND_DEVICE, bytes_at(3, 40, rows, 1, 7));
        CHECK_EQ(seen.launches[HM_KERNEL_SCATTER], rows <= tuning->batch_rows ? 2 : 0);
    }
}

TEST(entries_that_are_neither_packed_nor_staged_do_not_wait_one_by_one, fresh) {
    force();
    test_device->link.context.info.host_copies_mapped = false;
    batch_of_boxes(HETMEM_KIND_MAPPED, HETMEM_KIND_DEVICE,
                   bytes_at(3, 40, tuning->batch_rows + 1, 1, 7));
    bool has_link = !test_device->link.context.info.shares_host_memory;
    CHECK_EQ(seen.copies[HM_IN_PAGEABLE], has_link ? 2 * BOXES : 0);
}

/* The host may touch the array only while the device does not have it, and packing would. */
TEST(entries_take_turns_if_a_mapped_array_is_also_behind_a_host_pointer, fresh) {
    force();
    test_device->link.context.info.host_copies_mapped = false;
    HETMEM_SCOPED hetmem_array *source = new_array_of(test_space(HETMEM_KIND_DEVICE), 1, 5);
    HETMEM_SCOPED hetmem_array *mapped = new_array_of(test_space(HETMEM_KIND_MAPPED), 5, 1);
    char *host = NULL;
    CHECK_OK(hetmem_array_map((void **)&host, mapped));
    CHECK_OK(hetmem_array_unmap(mapped));
    char first = 0;
    const hetmem_download_entry entries[] = {{host + 1, source, 1},
                                             {host + 2, source, 1},
                                             {host + 3, source, 1},
                                             {host + 4, source, 1},
                                             {&first, mapped, 1}};
    forget_calls();
    CHECK_OK(hetmem_download_batch(entries, COUNT_OF(entries), NULL));
    CHECK_EQ(injection.copies[HM_IN_PAGEABLE], COUNT_OF(entries));
    CHECK_EQ(injection.launches[HM_KERNEL_SCATTER], 0);
    CHECK_EQ(first, 1);
    CHECK_ARRAY(mapped, "\1\5\5\5\5");
}

/* ---- Where staging is left out ---- */

TEST(without_pinned_memory_the_plain_route_is_used) {
    force();
    injection.no_pinning = true;
    round_trip(100 * KIB, 1, 1, 0, false, false);
    batch(20, 100, false);
    injection.no_pinning = false;
    round_trip(100 * KIB, 1, 1, 0, true, false);
}

TEST(without_threads_the_plain_route_is_used, fresh) {
    force();
    injection.no_threads = true;
    round_trip(100 * KIB, 1, 1, 0, false, false);
    batch(20, 100, false);
    injection.no_threads = false;
    round_trip(100 * KIB, 1, 1, 0, true, false);
}

TEST(a_pointer_into_pinned_memory_is_not_staged) {
    force();
    HETMEM_SCOPED hetmem_array *pinned = new_array_of(test_space(HETMEM_KIND_PINNED), MIB, 5);
    HETMEM_SCOPED hetmem_array *array = new_array_of(test_space(HETMEM_KIND_DEVICE), MIB - 1, 0);
    void *host = NULL;
    CHECK_OK(hetmem_array_map(&host, pinned));
    CHECK_OK(hetmem_upload(array, (char *)host + 1, MIB - 1, NULL));
    CHECK_EQ(hetmem_device_attribute(test_device, HETMEM_ATTRIBUTE_STAGING_BYTES), 0);
    CHECK_ARRAY_IS_ALL(array, 5);
}

/* ---- Textures ---- */

/* Chunks are stretches of a row, whole rows, and whole slices. */
TEST(textures_are_staged_straight_from_and_to_the_ring) {
    force();
    const hetmem_extent extents[] = {
        {2001, 1, 1}, {601, 3, 1}, {37, 301, 1}, {9, 7, 53}, {40, 30, 3}};
    for (size_t i = 0; i < COUNT_OF(extents); i++) {
        test_note(HM_EXTENT_FORMAT, HM_XYZ(extents[i]));
        forget_calls();
        picture on = picture_new(NULL, FORMAT(F32, 4), 1 + (i > 0) + (i > 2), extents[i]);
        CHECK_AND_DROP(on);
        seen = injection;
        CHECK(was_staged() && !seen.copies[HM_IN_BUFFER] && !seen.copies[HM_IN_TEXTURE]);
    }
}

TEST(a_box_that_the_driver_cannot_take_reaches_a_texture_through_scratch_in_parts) {
    force();
    picture on = picture_new(NULL, FORMAT(F32, 4), 3, EXTENT(40, 30, 7));
    region where = region_at(3, 16, EXTENT(39, 28, 5), 5, 2);
    for (int pinned = 0; pinned < 2; pinned++) {
        canvas with = canvas_new(test_space(pinned ? HETMEM_KIND_PINNED : HETMEM_KIND_DEVICE),
                                 region_room(where));
        forget_calls();
        picture_write(on, ORIGIN(1, 2, 1), with, where, NULL);
        picture_read(with, where, on, ORIGIN(0, 1, 2), NULL);
        CHECK_EQ(injection.copies[HM_IN_TEXTURE], 5);
        CHECK_AND_FREE(with);
    }
    CHECK_AND_DROP(on);
}

/* ---- By way of pinned scratch memory ---- */

static bool has_pinned_scratch(void) {
    return hm_pool_stat(test_device->link.pinned_scratch, HETMEM_STAT_RESERVED_BYTES) > 0;
}

TEST(a_small_download_goes_by_way_of_pinned_memory_if_there_is_any) {
    force();
    for (int can_pin = 0; can_pin < 2; can_pin++) {
        AROUND (size, 300) {
            CHECK_OK(hetmem_pool_trim(test_device));
            injection.no_pinning = !can_pin;
            region where = bytes_at(3, size, 1, 1, 0);
            HETMEM_SCOPED hetmem_array *array = test_new_array(HETMEM_KIND_DEVICE, 1, size, NULL);
            unsigned char got[301];
            CHECK_OK(hetmem_download(got, array, size, NULL));
            CHECK_EQ(has_pinned_scratch(), can_pin && size <= 300);
            transfer(false, where, where);
        }
    }
}

TEST(a_small_pageable_box_of_many_rows_goes_by_way_of_pinned_memory_if_there_is_any) {
    force();
    test_device->link.context.info.small_download_bytes = 0; /* The checks download too. */
    for (int i = 0; i < 4; i++) {
        bool upload = i % 2, can_pin = i / 2;
        AROUND (rows, tuning->pageable_rows) {
            CHECK_OK(hetmem_pool_trim(test_device));
            injection.no_pinning = !can_pin;
            transfer(upload, bytes_at(3, 60, rows, 1, 7), bytes_at(5, 60, rows, 1, 11));
            CHECK_EQ(has_pinned_scratch(), can_pin && rows >= tuning->pageable_rows);
        }
    }
}
