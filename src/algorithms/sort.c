/* hetmem_sort(), hetmem_sort_pairs() and hetmem_argsort(): a radix sort, from the lowest digit up.
 *
 * The keys are divided into *chunks* of whole tiles, one for each group. A *pass* sorts them by one
 * digit, and keeps the order of those that have the same digit. It has these launches:
 *
 *  1. count_digits() counts how often each digit occurs in each chunk.
 *  2. sum_counts() turns the counts into sums over the earlier chunks. With few chunks, this launch
 *     is left out, and each group of the next one adds them up for itself.
 *  3. scatter() moves each key, with its value, to its place.
 *
 * So a pass reads the keys twice, and in return no group ever waits for another.
 *
 * The passes go back and forth between the destination and scratch memory. A value of 1, 2, 4 or 8
 * bytes moves with its key. For any other size, the key's index does, and gather.cl then fetches
 * the values. */
#include "algorithms/sort.h"

#include "algorithms/algorithms.h"

#include "hm_algorithm_gather.h"
#include "hm_algorithm_sort.h"

HM_ALGORITHM_PROGRAM(sort_program, hm_algorithm_sort);
HM_ALGORITHM_PROGRAM(gather_program, hm_algorithm_gather);

/* The keys, or the values that move with them. */
typedef struct column {
    hm_items src, dst;
    bool has_dst;
    size_t item_bytes; /* It is 0 if there are no values. */
    /* Every pass but the last writes one of these in turn, which the next pass reads. */
    hm_items between[2];
} column;

typedef struct sorting {
    hetmem_type key_type;
    hetmem_type carried_type; /* It is NONE if only keys are sorted. */
    unsigned flags;
    size_t count;
    column keys, carried;
    bool carries_indices;
    column gathered; /* The caller's values, if the indices stand in for them. */
    size_t keys_per_thread;
    hm_loaded_kernel *kernels, *gather;
} sorting;

/* ---- Planning the passes ---- */

/* A GPU has one thread for each digit. */
static unsigned digit_bits(const hm_algorithm_tuning *tuning) {
    return tuning->group == 1 ? 8 : (unsigned)__builtin_ctz(tuning->group);
}

static bool is_in_place(const column *items) {
    return items->has_dst && hm_items_are_same(items->dst, items->src);
}

/* A pass cannot work in place. If there would be only one, a second sorts by a digit that is always
 * 0, and so just copies. */
static unsigned count_passes(const hm_job *job, const sorting *work) {
    unsigned passes = (unsigned)hm_ceil_div(8 * work->keys.item_bytes, digit_bits(job->tuning));
    return passes == 1 && (is_in_place(&work->keys) || is_in_place(&work->carried)) ? 2 : passes;
}

/* Inverting the sign puts signed integers in order, and reverses the order of reals. */
static uint64_t bits_to_flip(const sorting *work) {
    const hm_type_info *type = hm_type_info_of(work->key_type);
    uint64_t sign = (uint64_t)1 << (8 * type->bytes - 1);
    bool descends = work->flags & HETMEM_SORT_DESCENDING;
    if (type->number == HM_REAL)
        return descends ? sign : 0;
    uint64_t ascending = type->number == HM_SIGNED ? sign : 0;
    return descends ? ~ascending : ascending;
}

static size_t count_keys_per_thread(const hm_job *job, const sorting *work) {
    /* A GPU sorts a tile in `local` memory. The counts of digits and the group functions also take
     * some of that, which comes to at most OTHER_LOCAL_BYTES. */
    enum { MOST_TILE_BYTES = 40 * HM_KIB, OTHER_LOCAL_BYTES = 11 * HM_KIB };
    const hm_device_info *device = &job->link->context.info;
    const hm_algorithm_tuning *tuning = job->tuning;
    /* A thread holds each key, its value, and one word for its place. */
    size_t words = hm_ceil_div(work->keys.item_bytes, sizeof(uint32_t)) +
                   hm_ceil_div(work->carried.item_bytes, sizeof(uint32_t)) + 1;
    size_t few = tuning->few_sort_words / words;
    if (tuning->group == 1 || work->count <= device->processors * tuning->group * few)
        return few;
    size_t pair_bytes = work->keys.item_bytes + work->carried.item_bytes;
    size_t tile_bytes = hm_min(MOST_TILE_BYTES, device->local_bytes - OTHER_LOCAL_BYTES);
    return hm_min(tuning->many_sort_words / words, tile_bytes / (tuning->group * pair_bytes));
}

static hm_sort_pass plan_passes(const hm_job *job, const sorting *work) {
    const hm_device_info *device = &job->link->context.info;
    size_t tile = job->tuning->group * work->keys_per_thread;
    size_t tiles = hm_ceil_div(work->count, tile);
    size_t chunks = hm_min(tiles, device->processors * job->tuning->sort_chunks_per_processor);
    /* A group that has a processor to itself reads all the counts in less time than a launch. */
    bool sums_counts = job->tuning->group > 1 && chunks > device->processors;
    /* Where loops are cut short, a thread gets only one tile, and does not add up every count. */
    if (device->most_loop_turns) {
        chunks = tiles;
        sums_counts = chunks > 1;
    }
    HM_ASSERT(chunks > 0);
    return (hm_sort_pass){.count = work->count,
                          .keys_per_chunk = tiles / chunks * tile,
                          .flip = bits_to_flip(work),
                          .tile = tile,
                          .longer_chunks = (uint32_t)(tiles % chunks),
                          .chunks = (uint32_t)chunks,
                          .has_summed_counts = sums_counts};
}

/* The longest loop is that of sum_counts(), which turns once for each chunk. */
static hetmem_status check_loops(const hm_device_info *device, const hm_sort_pass *pass) {
    if (!device->most_loop_turns || pass->chunks < device->most_loop_turns)
        return HETMEM_OK;
    return hm_fail(HETMEM_ERROR_UNSUPPORTED,
                   "%s ends a kernel's loops after %zu turns, which is too few to sort %zu keys",
                   device->name, device->most_loop_turns, (size_t)pass->count);
}

/* ---- The passes ---- */

/* With an even number of passes, the destination can serve every second one. */
static hetmem_status take_scratch(hm_job *job, column *items, size_t count, unsigned passes) {
    size_t bytes = count * items->item_bytes;
    if (bytes == 0 || passes == 1)
        return HETMEM_OK;
    HM_TRY(hm_job_scratch(&items->between[0], job, bytes));
    items->between[1] = items->dst;
    if (passes == 2 || (items->has_dst && passes % 2 == 0))
        return HETMEM_OK;
    return hm_job_scratch(&items->between[1], job, bytes);
}

static hm_argument input_of(const column *items, unsigned pass) {
    return hm_pass_items(pass == 0 ? items->src : items->between[(pass - 1) % 2]);
}

static hm_argument output_of(const column *items, unsigned pass, unsigned passes) {
    return hm_pass_items(pass + 1 == passes ? items->dst : items->between[pass % 2]);
}

static hetmem_status queue_passes(hm_job *job, sorting *work) {
    unsigned passes = count_passes(job, work);
    hm_sort_pass pass = plan_passes(job, work);
    HM_TRY(check_loops(&job->link->context.info, &pass));
    size_t digits = (size_t)1 << digit_bits(job->tuning);
    size_t count_bytes = work->count > UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t);
    hm_items table;
    HM_TRY(hm_job_scratch(&table, job, (pass.chunks + 1) * digits * count_bytes));
    HM_TRY(take_scratch(job, &work->keys, work->count, passes));
    HM_TRY(take_scratch(job, &work->carried, work->count, passes));

    const hm_argument counts = hm_pass_items(table);
    const hm_argument settings = {.value = &pass};
    for (unsigned i = 0; i < passes; i++) {
        pass.shift = i * digit_bits(job->tuning);
        pass.writes_keys = i + 1 < passes || work->keys.has_dst;
        pass.makes_indices = i == 0 && work->carries_indices;

        const hm_argument counting[] = {counts, input_of(&work->keys, i), settings};
        HM_TRY(hm_job_launch(job, &work->kernels[HM_SORT_COUNT_DIGITS], pass.chunks, counting));
        if (pass.has_summed_counts) {
            const hm_argument summing[] = {counts, hm_pass_uint(pass.chunks)};
            HM_TRY(hm_job_launch(job, &work->kernels[HM_SORT_SUM_COUNTS], digits, summing));
        }
        /* Without values, the kernel lacks the last two parameters. */
        const hm_argument scattering[] = {counts,
                                          settings,
                                          output_of(&work->keys, i, passes),
                                          input_of(&work->keys, i),
                                          output_of(&work->carried, i, passes),
                                          input_of(&work->carried, i)};
        HM_TRY(hm_job_launch(job, &work->kernels[HM_SORT_SCATTER], pass.chunks, scattering));
    }
    return HETMEM_OK;
}

/* ---- Values that are gathered ---- */

/* Without the indices, this is a plain copy. */
static hetmem_status queue_gather(hm_job *job, const sorting *work, hm_items dst, hm_items src,
                                  bool uses_indices) {
    size_t value_bytes = work->gathered.item_bytes;
    size_t alignment = hm_alignment_of(value_bytes, hm_min(dst.alignment, src.alignment));
    size_t word_bytes = 1;
    while (word_bytes < 16 && 4 * word_bytes <= alignment)
        word_bytes *= 4; /* The kernel has words of 1, 4 and 16 bytes. */
    size_t words = work->count * (value_bytes / word_bytes);
    size_t words_per_group = (size_t)job->tuning->group * job->tuning->thread_bytes / 16;
    const hm_argument arguments[] = {hm_pass_items(dst),
                                     hm_pass_items(src),
                                     hm_pass_items(work->carried.dst),
                                     hm_pass_uint(uses_indices),
                                     hm_pass_ulong(words),
                                     hm_pass_ulong(value_bytes / word_bytes),
                                     hm_pass_uint((uint32_t)word_bytes),
                                     hm_pass_uint((uint32_t)words_per_group)};
    return hm_job_launch(job, work->gather, hm_ceil_div(words, words_per_group), arguments);
}

static hetmem_status queue(hm_job *job, void *context) {
    sorting *work = context;
    const column *values = &work->gathered;
    if (!values->has_dst)
        return queue_passes(job, work);

    hm_items gathered = values->dst;
    if (is_in_place(values))
        HM_TRY(hm_job_scratch(&gathered, job, work->count * values->item_bytes));
    HM_TRY(hm_job_scratch(&work->carried.dst, job, work->count * work->carried.item_bytes));
    HM_TRY(queue_passes(job, work));
    HM_TRY(queue_gather(job, work, gathered, values->src, true));
    return is_in_place(values) ? queue_gather(job, work, values->dst, gathered, false) : HETMEM_OK;
}

/* ---- The calls ---- */

/* Gives NONE if no integer has this size. */
static hetmem_type unsigned_type_of(size_t bytes) {
    static const hetmem_type types[] = {
        [1] = HETMEM_TYPE_U8, [2] = HETMEM_TYPE_U16, [4] = HETMEM_TYPE_U32, [8] = HETMEM_TYPE_U64};
    return bytes < HM_COUNT_OF(types) ? types[bytes] : HETMEM_TYPE_NONE;
}

static hetmem_status add_keys(hm_job *job, sorting *work, hetmem_numbers keys) {
    if (work->flags & ~(unsigned)HETMEM_SORT_DESCENDING)
        return hm_fail(HETMEM_ERROR_INVALID, "the flags %#x are not those of a sort", work->flags);
    HM_TRY(
        hm_job_add_numbers(job, &work->keys.src, keys, (hm_job_role){.name = "the keys' array"}));
    work->key_type = keys.type;
    work->keys.item_bytes = hetmem_type_size(keys.type);
    work->count = hm_array_count(keys.array);
    return HETMEM_OK;
}

static hetmem_status add_sorted_keys(hm_job *job, sorting *work, hetmem_numbers dst,
                                     hetmem_numbers keys) {
    const hm_job_role role = {
        .name = "the keys' destination", .access = HM_JOB_WRITES, .in_place_of = &work->keys.src};
    HM_TRY(hm_job_add_numbers(job, &work->keys.dst, dst, role));
    if (dst.type != keys.type)
        return hm_fail(HETMEM_ERROR_INVALID, "the keys are %s, and their destination is %s",
                       hm_type_info_of(keys.type)->name, hm_type_info_of(dst.type)->name);
    work->keys.has_dst = true;
    return hm_check_same_items(dst.array, role.name, keys.array, "the keys' array");
}

static void carry(sorting *work, size_t bytes) {
    work->carried_type = unsigned_type_of(bytes);
    work->carried.item_bytes = bytes;
    work->carried.has_dst = true;
}

static hetmem_status add_values(hm_job *job, sorting *work, const hetmem_array *dst,
                                const hetmem_array *values, const hetmem_array *keys) {
    if (!dst || !values)
        return hm_fail_null(values ? "the values' destination" : "the values' array");
    size_t bytes = values->layout.item_size;
    if (dst->layout.item_size != bytes)
        return hm_fail(HETMEM_ERROR_INVALID,
                       "the values have %zu bytes each, and their destination's items have %zu",
                       bytes, dst->layout.item_size);
    hetmem_type type = unsigned_type_of(bytes);
    column *items = type == HETMEM_TYPE_NONE ? &work->gathered : &work->carried;
    const hm_job_role read = {.name = "the values' array"};
    const hm_job_role written = {
        .name = "the values' destination", .access = HM_JOB_WRITES, .in_place_of = &items->src};
    HM_TRY(hm_check_same_items(values, read.name, keys, "the keys' array"));
    HM_TRY(hm_check_same_items(dst, written.name, values, read.name));

    if (type != HETMEM_TYPE_NONE) {
        carry(work, bytes);
        HM_TRY(hm_job_add_numbers(job, &items->src, hetmem_numbers_of(values, type), read));
        return hm_job_add_numbers(job, &items->dst, hetmem_numbers_of(dst, type), written);
    }
    carry(work, work->count > UINT32_MAX ? sizeof(uint64_t) : sizeof(uint32_t));
    work->carries_indices = true;
    items->item_bytes = bytes;
    items->has_dst = true;
    HM_TRY(hm_job_add_array(job, &items->src, values, read));
    return hm_job_add_array(job, &items->dst, dst, written);
}

static hetmem_status run(hm_job *job, sorting *work) {
    if (work->count == 0)
        return HETMEM_OK;
    work->keys_per_thread = count_keys_per_thread(job, work);

    hm_variant variant = {.src = work->key_type, .dst = work->carried_type};
    if (work->count > UINT32_MAX)
        variant.options |= HM_SORT_WIDE_INDICES;
    if (job->tuning->group != 1) {
        variant.options |= (unsigned)work->keys_per_thread << HM_SORT_KEYS_PER_THREAD_SHIFT;
    } else if (!job->link->context.info.most_loop_turns) {
        /* Queues would use up loops that are cut short, and take llvmpipe seconds to compile. */
        variant.options |= HM_SORT_MAY_QUEUE;
    }
    HM_TRY(hm_job_kernels(&work->kernels, job, &sort_program, variant));
    if (work->gathered.has_dst)
        HM_TRY(hm_job_kernels(&work->gather, job, &gather_program,
                              (hm_variant){.src = work->carried_type}));
    return hm_job_run(job, queue, work);
}

static hetmem_status sort(hetmem_numbers dst, hetmem_numbers keys, unsigned flags,
                          hetmem_stream *stream) {
    hm_job job;
    sorting work = {.flags = flags};
    hm_job_start(&job, "sort", stream);
    HM_TRY(add_keys(&job, &work, keys));
    HM_TRY(add_sorted_keys(&job, &work, dst, keys));
    return run(&job, &work);
}

static hetmem_status sort_pairs(hetmem_numbers dst_keys, const hetmem_array *dst_values,
                                hetmem_numbers keys, const hetmem_array *values, unsigned flags,
                                hetmem_stream *stream) {
    hm_job job;
    sorting work = {.flags = flags};
    hm_job_start(&job, "sort_pairs", stream);
    HM_TRY(add_keys(&job, &work, keys));
    if (dst_keys.array)
        HM_TRY(add_sorted_keys(&job, &work, dst_keys, keys));
    HM_TRY(add_values(&job, &work, dst_values, values, keys.array));
    return run(&job, &work);
}

static hetmem_status argsort(hetmem_numbers dst, hetmem_numbers keys, unsigned flags,
                             hetmem_stream *stream) {
    hm_job job;
    sorting work = {.flags = flags, .carries_indices = true};
    const hm_job_role role = {.name = "the indices' array", .access = HM_JOB_WRITES};
    hm_job_start(&job, "argsort", stream);
    HM_TRY(add_keys(&job, &work, keys));
    HM_TRY(hm_job_add_numbers(&job, &work.carried.dst, dst, role));
    HM_TRY(hm_check_count_type(dst.type, work.count, "the indices"));
    HM_TRY(hm_check_same_items(dst.array, role.name, keys.array, "the keys' array"));
    carry(&work, hetmem_type_size(dst.type));
    return run(&job, &work);
}

hetmem_status hetmem_sort(hetmem_numbers dst, hetmem_numbers keys, unsigned flags,
                          hetmem_stream *stream) {
    return HM_CALL(sort(dst, keys, flags, stream));
}

hetmem_status hetmem_sort_pairs(hetmem_numbers dst_keys, hetmem_array *dst_values,
                                hetmem_numbers keys, const hetmem_array *values, unsigned flags,
                                hetmem_stream *stream) {
    return HM_CALL(sort_pairs(dst_keys, dst_values, keys, values, flags, stream));
}

hetmem_status hetmem_argsort(hetmem_numbers dst, hetmem_numbers keys, unsigned flags,
                             hetmem_stream *stream) {
    return HM_CALL(argsort(dst, keys, flags, stream));
}
