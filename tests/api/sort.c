/* hetmem_sort() and its kin, against a sort by comparison on the host. */
#include "helpers/numbers.h"
#include "helpers/refusal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ASCENDING = HETMEM_SORT_ASCENDING, DESCENDING = HETMEM_SORT_DESCENDING };

/* Oclgrind runs a few thousand keys a second. It has a small GPU's tuning, whose tiles are small.
 */
static bool is_slow_device(void) {
    return strstr(hetmem_device_name(test_device), "Oclgrind") != NULL;
}

/* The simulated device runs CUDA's text on the host, with a fiber for each thread. */
static bool is_simulated(void) {
    return strcmp(hetmem_device_name(test_device), "simulator") == 0;
}

static void require_many_keys(void) {
    if (is_slow_device() || is_simulated() || wants_few_types())
        test_skip("so many keys take too long on this stand-in for a GPU");
}

/* Keys of one byte take the fewest passes. */
static hetmem_type type_for_many_sorts(void) {
    return is_slow_device() || is_simulated() ? HETMEM_TYPE_U8 : HETMEM_TYPE_F32;
}

static size_t some_tiles(void) {
    if (is_slow_device())
        return 1201;
    if (is_simulated())
        return 5001;
    return wants_few_types() ? 14001 : 35001;
}

/* A device that is made to take a GPU's tuning may lack the memory that it counts on. */
static void require_local_memory(void) {
#ifdef HAS_GPU_CODE
    if (hetmem_device_attribute(test_device, HETMEM_ATTRIBUTE_LOCAL_BYTES) < 48 * KIB)
        test_skip("the device has too little `local` memory for a GPU's tuning");
#endif
}

/* ---- The reference ---- */

typedef struct entry {
    long double key;
    size_t index;
} entry;

static int compare_entries(const void *one, const void *other) {
    const entry *a = one, *b = other;
    if (!isnan(a->key) != !isnan(b->key))
        return isnan(a->key) ? 1 : -1;
    if (a->key < b->key || a->key > b->key)
        return a->key < b->key ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

/* Some keys, and the indices that a sort takes them from. */
typedef struct problem {
    hetmem_type type;
    size_t count, key_bytes;
    unsigned flags;
    void *keys;
    uint64_t *order;
} problem;

/* The problem comes to own the keys. */
static problem pose(hetmem_type type, size_t count, unsigned flags, void *keys) {
    require_local_memory();
    entry *entries = malloc((count + 1) * sizeof *entries);
    uint64_t *order = malloc((count + 1) * sizeof *order);
    CHECK(entries && order);
    for (size_t i = 0; i < count; i++) {
        long double key = number_at(keys, type, i);
        entries[i] = (entry){.key = flags == DESCENDING ? -key : key, .index = i};
    }
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < count; i++)
        order[i] = entries[i].index;
    free(entries);
    return (problem){.type = type,
                     .count = count,
                     .key_bytes = hetmem_type_size(type),
                     .flags = flags,
                     .keys = keys,
                     .order = order};
}

static problem pose_random(hetmem_type type, size_t count, unsigned flags) {
    return pose(type, count, flags, random_numbers(type, count, WILD_NUMBERS, count + flags));
}

static void forget(problem p) {
    free(p.keys);
    free(p.order);
}

/* Every bit counts, also in a zero or a NaN. This frees the array. */
static void check_in_order(placed sorted, problem p, const void *items, size_t item_bytes) {
    char *want = malloc(p.count * item_bytes + 1);
    CHECK(want);
    for (size_t i = 0; i < p.count; i++)
        memcpy(want + i * item_bytes, (const char *)items + p.order[i] * item_bytes, item_bytes);
    CHECK_PLACED(sorted, HETMEM_TYPE_NONE, want, p.count);
    free(want);
}

/* ---- The calls ---- */

typedef struct arrangement {
    hetmem_kind kind;
    placement src, dst;
    bool in_place, drops_keys;
} arrangement;

static const arrangement apart = {.kind = HETMEM_KIND_DEVICE};
static const arrangement in_place = {.kind = HETMEM_KIND_DEVICE, .in_place = true};

typedef struct two_arrays {
    placed src, dst;
} two_arrays;

static two_arrays arrange(arrangement how, size_t item_bytes, size_t count, const void *items) {
    placed src = place(how.kind, how.src, item_bytes, count, items);
    return (two_arrays){
        .src = src, .dst = how.in_place ? src : place(how.kind, how.dst, item_bytes, count, NULL)};
}

static void check_both(two_arrays arrays, problem p, const void *items, size_t item_bytes) {
    if (arrays.src.array != arrays.dst.array)
        CHECK_UNCHANGED(arrays.src);
    check_in_order(arrays.dst, p, items, item_bytes);
}

static void note(problem p, arrangement how, size_t value_bytes) {
    test_note("%zu %s with values of %zu bytes, flags %u, %s memory, placements %d and %d%s",
              p.count, type_name(p.type), value_bytes, p.flags, hetmem_kind_name(how.kind), how.src,
              how.dst, how.in_place ? ", in place" : "");
}

/* This and the next two use the problem up. */
static void check_sort(problem p, arrangement how) {
    note(p, how, 0);
    two_arrays keys = arrange(how, p.key_bytes, p.count, p.keys);
    CHECK_OK(hetmem_sort(hetmem_numbers_of(keys.dst.array, p.type),
                         hetmem_numbers_of(keys.src.array, p.type), p.flags,
                         hetmem_array_space(keys.dst.array).stream));
    check_both(keys, p, p.keys, p.key_bytes);
    forget(p);
}

static void check_pairs(problem p, arrangement how, size_t value_bytes) {
    note(p, how, value_bytes);
    void *bytes = test_random_bytes(p.count * value_bytes, value_bytes);
    arrangement of_keys = how;
    of_keys.in_place |= how.drops_keys;
    two_arrays keys = arrange(of_keys, p.key_bytes, p.count, p.keys);
    two_arrays values = arrange(how, value_bytes, p.count, bytes);
    CHECK_OK(hetmem_sort_pairs(hetmem_numbers_of(how.drops_keys ? NULL : keys.dst.array, p.type),
                               values.dst.array, hetmem_numbers_of(keys.src.array, p.type),
                               values.src.array, p.flags, NULL));
    if (how.drops_keys)
        CHECK_UNCHANGED(keys.src);
    else
        check_both(keys, p, p.keys, p.key_bytes);
    check_both(values, p, bytes, value_bytes);
    free(bytes);
    forget(p);
}

static void check_argsort(problem p, hetmem_type index_type) {
    note(p, apart, hetmem_type_size(index_type));
    placed keys = place_numbers(p.type, p.count, p.keys);
    placed indices = place_numbers(index_type, p.count, NULL);
    CHECK_OK(hetmem_argsort(hetmem_numbers_of(indices.array, index_type),
                            hetmem_numbers_of(keys.array, p.type), p.flags, NULL));
    void *want = malloc((p.count + 1) * sizeof(uint64_t));
    CHECK(want);
    for (size_t i = 0; i < p.count; i++)
        set_bits(want, index_type, i, p.order[i]);
    CHECK_PLACED(indices, index_type, want, p.count);
    CHECK_UNCHANGED(keys);
    free(want);
    forget(p);
}

/* ---- Keys ---- */

static void require_many_types(void) {
    if (wants_few_types())
        test_skip("a CPU takes long to build a GPU's code for each type; set TEST_ALL_TYPES");
}

static void check_types(hetmem_type one, hetmem_type other, hetmem_type third) {
    const hetmem_type types[] = {one, other, third};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (!device_has_type(types[i]) || (wants_few_types() && types[i] != HETMEM_TYPE_F32))
            continue;
        check_sort(pose_random(types[i], some_tiles(), ASCENDING), apart);
        check_sort(pose_random(types[i], some_tiles(), DESCENDING), in_place);
    }
}

TEST(truths_and_integers_sort) {
    require_many_types();
    check_types(HETMEM_TYPE_BOOL, HETMEM_TYPE_I8, HETMEM_TYPE_U32);
}

/* Each type costs a build. */
TEST(the_other_integers_sort, big) {
    require_many_types();
    check_types(HETMEM_TYPE_I16, HETMEM_TYPE_I32, HETMEM_TYPE_I64);
    check_types(HETMEM_TYPE_U8, HETMEM_TYPE_U16, HETMEM_TYPE_U64);
}

TEST(reals_sort_with_nans_last_and_zeros_in_their_order) {
    check_types(HETMEM_TYPE_F16, HETMEM_TYPE_F32, HETMEM_TYPE_F64);
}

TEST(any_count_sorts) {
    /* A GPU sorts floats in small tiles, or in large ones if there are many. The two counts in the
     * middle give uneven chunks. */
    enum { SMALL_TILE = 3072, LARGE_TILES = 60 * 8192 };
    static const size_t more[] = {SMALL_TILE - 1, SMALL_TILE,      SMALL_TILE + 1, 27001,
                                  200003,         LARGE_TILES - 1, LARGE_TILES,    LARGE_TILES + 1};
    size_t most = is_slow_device() || is_simulated() ? 257 : SIZE_MAX;
    for (size_t i = 0; i < edge_count_total && edge_counts[i] <= most; i++)
        check_sort(pose_random(HETMEM_TYPE_F32, edge_counts[i], ASCENDING), apart);
    if (is_simulated())
        most = 30000;
    for (size_t i = 0; i < COUNT_OF(more) && more[i] <= most; i++)
        check_sort(pose_random(HETMEM_TYPE_F32, more[i], i % 2), apart);
}

/* On a few processors, an even share of these is more than llvmpipe lets a thread loop through. */
TEST(millions_of_keys_sort) {
    require_many_keys();
    enum { COUNT = 1 << 22, ODD_STEP = 1000003 };
    float *keys = malloc(COUNT * sizeof *keys);
    CHECK(keys);
    for (size_t i = 0; i < COUNT; i++)
        keys[i] = (float)(i * ODD_STEP % COUNT);
    hetmem_array_f32 array = {test_new_array(HETMEM_KIND_DEVICE, sizeof *keys, COUNT, keys)};
    CHECK_OK(HETMEM_SORT(array, array, HETMEM_SORT_ASCENDING, NULL));
    CHECK_OK(HETMEM_DOWNLOAD(keys, array, COUNT, NULL));
    size_t in_place_keys = 0;
    for (size_t i = 0; i < COUNT; i++)
        in_place_keys += keys[i] == (float)i;
    CHECK_EQ(in_place_keys, COUNT);
    free(keys);
    HETMEM_RELEASE(&array);
}

TEST(any_view_of_any_kind_sorts) {
    FOR_EACH_KIND(kind) {
        for (int where = 0; where < PLACEMENTS; where++) {
            arrangement how = {.kind = kind,
                               .src = (placement)where,
                               .dst = (placement)((where + 1) % PLACEMENTS),
                               .in_place = (where + (int)kind) % 2};
            check_sort(pose_random(type_for_many_sorts(), 900, ASCENDING), how);
        }
    }
}

TEST(sorted_equal_and_skewed_keys_keep_their_order) {
    for (unsigned flags = ASCENDING; flags <= DESCENDING; flags++) {
        float *rising = malloc(some_tiles() * sizeof(float)),
              *equal = malloc(some_tiles() * sizeof(float));
        CHECK(rising && equal);
        for (size_t i = 0; i < some_tiles(); i++) {
            rising[i] = (float)i;
            equal[i] = flags == ASCENDING ? NAN : 1;
        }
        void *few = random_numbers(HETMEM_TYPE_F32, some_tiles(), SMALL_NUMBERS, flags);
        check_argsort(pose(HETMEM_TYPE_F32, some_tiles(), flags, rising), HETMEM_TYPE_I32);
        check_argsort(pose(HETMEM_TYPE_F32, some_tiles(), flags, equal), HETMEM_TYPE_U32);
        check_argsort(pose(HETMEM_TYPE_F32, some_tiles(), flags, few), HETMEM_TYPE_U32);
    }
}

/* Every digit has 2^10 of these keys, so a CPU stores them through its queues. A few keys more
 * leave some in those at the end. */
TEST(evenly_spread_keys_sort) {
    require_many_keys();
    enum { COUNT = (1 << 18) + 5 };
    for (int with_indices = 0; with_indices < 2; with_indices++) {
        float *keys = malloc(COUNT * sizeof *keys);
        CHECK(keys);
        for (size_t i = 0; i < COUNT; i++)
            keys[i] = (float)((1 << 23) + i * 257 % 65536);
        if (with_indices)
            check_argsort(pose(HETMEM_TYPE_F32, COUNT, DESCENDING, keys), HETMEM_TYPE_U32);
        else
            check_sort(pose(HETMEM_TYPE_F32, COUNT, ASCENDING, keys), apart);
    }
}

/* ---- Values ---- */

TEST(argsort_gives_indices_of_either_size) {
    require_many_types();
    check_argsort(pose_random(HETMEM_TYPE_U8, some_tiles(), DESCENDING), HETMEM_TYPE_I64);
    check_argsort(pose_random(HETMEM_TYPE_I64, some_tiles(), ASCENDING), HETMEM_TYPE_U64);
    check_argsort(pose_random(HETMEM_TYPE_I16, 0, ASCENDING), HETMEM_TYPE_I32);
}

TEST(small_values_move_with_their_keys) {
    const arrangement only_values = {.kind = HETMEM_KIND_DEVICE, .drops_keys = true};
    const arrangement misaligned = {.kind = HETMEM_KIND_DEVICE, .src = PLACED_AT_BYTE};
    check_pairs(pose_random(HETMEM_TYPE_F32, some_tiles(), ASCENDING), apart, 4);
    check_pairs(pose_random(HETMEM_TYPE_F32, some_tiles(), DESCENDING), in_place, 4);
    check_pairs(pose_random(HETMEM_TYPE_F32, some_tiles(), ASCENDING), only_values, 4);
    check_pairs(pose_random(HETMEM_TYPE_F32, 301, ASCENDING), misaligned, 4);
}

/* Only long sorts have the tiles that fill a GPU's `local` memory. */
TEST(long_sorts_of_wide_keys_and_values_fit_in_local_memory) {
    require_many_keys();
    enum { COUNT = 500009 };
    check_sort(pose_random(HETMEM_TYPE_I64, COUNT, ASCENDING), apart);
    check_pairs(pose_random(HETMEM_TYPE_F32, COUNT, ASCENDING), apart, 4);
    check_pairs(pose_random(HETMEM_TYPE_I64, COUNT, DESCENDING), in_place, 8);
}

TEST(narrow_values_move_without_their_keys) {
    require_many_types();
    const arrangement only_values = {.kind = HETMEM_KIND_DEVICE, .drops_keys = true};
    check_pairs(pose_random(HETMEM_TYPE_I16, some_tiles(), DESCENDING), only_values, 1);

    arrangement values_in_place = only_values;
    values_in_place.in_place = true;
    check_pairs(pose_random(HETMEM_TYPE_U8, some_tiles(), ASCENDING), values_in_place, 2);
}

TEST(values_of_any_size_follow_their_keys) {
    static const size_t sizes[] = {3, 12, 16, 48, 101};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        for (int where = 0; where < PLACEMENTS; where++) {
            arrangement how = {.kind = HETMEM_KIND_DEVICE,
                               .src = (placement)where,
                               .in_place = ((size_t)where + i) % 2,
                               .drops_keys = where == PLACED_AT_ITEM};
            size_t count = where == PLACED_DENSE && !is_slow_device() ? 5000 : 300;
            check_pairs(pose_random(type_for_many_sorts(), count, i % 2), how, sizes[i]);
        }
    }
}

TEST(the_macros_of_the_sorts_find_the_types) {
    require_local_memory();
    hetmem_array_f32 keys = {test_new_array(HETMEM_KIND_DEVICE, 4, 3, (float[]){2, -1, 0.5F})};
    hetmem_array_i32 indices = {test_new_array(HETMEM_KIND_DEVICE, 4, 3, NULL)};
    CHECK_OK(HETMEM_ARGSORT(indices, keys, HETMEM_SORT_ASCENDING, NULL));
    CHECK_ARRAY(indices.any, ((int32_t[]){1, 2, 0}));
    CHECK_OK(HETMEM_SORT_PAIRS(keys, indices, keys, indices, HETMEM_SORT_DESCENDING, NULL));
    CHECK_ARRAY(indices.any, ((int32_t[]){1, 0, 2}));
    CHECK_OK(HETMEM_SORT(keys, keys, HETMEM_SORT_ASCENDING, NULL));
    CHECK_ARRAY(keys.any, ((float[]){-1, 0.5F, 2}));
    HETMEM_RELEASE(&keys);
    HETMEM_RELEASE(&indices);
}

/* ---- Refusals ---- */

TEST(a_wrong_sort_is_refused_and_changes_nothing) {
    placed a = place_numbers(HETMEM_TYPE_F32, 100, NULL);
    placed b = place_numbers(HETMEM_TYPE_F32, 100, NULL);
    placed c = place_numbers(HETMEM_TYPE_F32, 100, NULL);
    placed wide = place_numbers(HETMEM_TYPE_I64, 100, NULL);
    placed brief = place_numbers(HETMEM_TYPE_F32, 99, NULL);
    hetmem_array *low = NULL, *high = NULL;
    CHECK_OK(hetmem_array_slice(&low, a.array, 0, 60));
    CHECK_OK(hetmem_array_slice(&high, a.array, 40, 60));
    const hetmem_numbers keys = hetmem_numbers_of(a.array, HETMEM_TYPE_F32);
    const hetmem_numbers dst = hetmem_numbers_of(b.array, HETMEM_TYPE_F32);
    const hetmem_numbers none = {0};
#define AS(array, type) hetmem_numbers_of(array, HETMEM_TYPE_##type)
    CHECK_REFUSED(hetmem_sort(dst, keys, 2, NULL), INVALID, "flags");
    CHECK_REFUSED(hetmem_sort(none, keys, 0, NULL), INVALID, "destination NULL");
    CHECK_REFUSED(hetmem_sort(AS(b.array, I32), keys, 0, NULL), INVALID, "destination");
    CHECK_REFUSED(hetmem_sort(dst, AS(a.array, I16), 0, NULL), INVALID, "4 2");
    CHECK_REFUSED(hetmem_sort(AS(brief.array, F32), keys, 0, NULL), INVALID, "99 100");
    CHECK_REFUSED(hetmem_sort(AS(high, F32), AS(low, F32), 0, NULL), INVALID, "overlaps");

    CHECK_REFUSED(hetmem_sort_pairs(dst, NULL, keys, c.array, 0, NULL), INVALID, "NULL");
    CHECK_REFUSED(hetmem_sort_pairs(dst, wide.array, keys, c.array, 0, NULL), INVALID, "4 8");
    CHECK_REFUSED(hetmem_sort_pairs(dst, brief.array, keys, brief.array, 0, NULL), INVALID, "99");
    CHECK_REFUSED(hetmem_sort_pairs(dst, brief.array, keys, c.array, 0, NULL), INVALID, "99");
    CHECK_REFUSED(hetmem_sort_pairs(dst, b.array, keys, c.array, 0, NULL), INVALID, "overlaps");
    CHECK_REFUSED(hetmem_sort_pairs(none, a.array, keys, c.array, 0, NULL), INVALID, "overlaps");

    CHECK_REFUSED(hetmem_argsort(dst, keys, 0, NULL), INVALID, "indices");
    CHECK_REFUSED(hetmem_argsort(AS(brief.array, I32), keys, 0, NULL), INVALID, "99 100");
    CHECK_REFUSED(hetmem_argsort(AS(a.array, I32), keys, 0, NULL), INVALID, "overlaps");
    hetmem_array_release(&low);
    hetmem_array_release(&high);
    CHECK_UNCHANGED(a);
    CHECK_UNCHANGED(b);
    CHECK_UNCHANGED(c);
    CHECK_UNCHANGED(wide);
    CHECK_UNCHANGED(brief);
}
