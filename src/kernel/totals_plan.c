/* Planning a launch that has reduction parameters: how many groups the driver runs, and what
 * memory they need. The plan depends only on the kernel, the device, the grid and the lengths of
 * the histograms, which is why a real sum is repeatable. */
#include "kernel/totals.h"

enum {
    /* A GPU's processor gets at least this many threads, if the grid has work for them. Most
     * kernels can have all of those at once, so no second wave of groups follows the first. */
    FEWEST_THREADS = 1024,
    /* A large grid gets up to this many, so that the processors end at nearly the same time. */
    MOST_THREADS = 4096,
    /* Between the two, each group gets this many tiles, to pay for combining its threads. */
    TILES_PER_GROUP = 8,
    /* A group counts as at least this many threads, since a processor holds only so many groups. */
    SMALLEST_GROUP = 64,
    /* A CPU's processor gets this many stretches, so that one that is held up delays little. */
    STRETCHES = 8,
    /* A thread runs at most this many items, while more groups can be had. That bounds the error
     * of a histogram of reals. */
    MOST_ITEMS_PER_THREAD = 1 << 15,
    /* The last group reads a result from each, and PoCL compiles again for a wider grid. */
    MOST_GROUPS = 1 << 15,
    /* Native code gets every group of its grid, up to these limits. */
    MOST_NATIVE_GROUPS = 1 << 20,
    MOST_NATIVE_ROWS = 65535,

    /* A group combines its values in at most this much `local` memory, if one row fits in it. */
    MOST_SHARED_BYTES = 32 * HM_KIB,
    /* A histogram has local bins if they fit in this much. */
    MOST_LOCAL_BIN_BYTES = 96 * HM_KIB,
    /* It has copies of them within this much, up to one for each bank of `local` memory. */
    MOST_COPIED_BIN_BYTES = 16 * HM_KIB,
    MOST_COPIES = 32,
    /* A histogram that does not fit has a cache of so many slots for each thread, up to a limit. */
    CACHE_SLOTS_PER_THREAD = 4,
    MOST_CACHE_SLOTS = 1024,
    /* A group gets this many items for each of its local bins, to pay for adding them up. */
    ITEMS_PER_BIN = 4,
    /* One group moves a histogram of up to this size. For a larger one, it is quicker to zero the
     * result first, and to add to that. */
    MOST_MOVED_BYTES = 16 * HM_KIB,
    /* OpenCL's drivers may align each `local` argument to this. */
    LOCAL_ALIGNMENT = 128
};

static void set_count(hm_argument *argument, size_t count) {
    uint32_t narrow = (uint32_t)count;
    memcpy(argument, &narrow, sizeof narrow);
}

static size_t threads_of(const hm_run *launch) {
    return launch->group[0] * launch->group[1] * launch->group[2];
}

/* ---- Local memory ---- */

static size_t local_room(const hm_totals *totals) {
    const hm_loaded_kernel *kernel = totals->kernel;
    size_t used = kernel->info.fixed_local + hm_align(totals->local_bytes, LOCAL_ALIGNMENT);
    size_t all = kernel->context->info.local_bytes;
    size_t spare = LOCAL_ALIGNMENT * (1 + totals->histograms); /* Each argument gets some bytes. */
    return all > used + spare ? all - used - spare : 0;
}

static void take_local(hm_totals *totals, hm_argument *argument, size_t bytes) {
    argument->local.offset = hm_align(totals->local_bytes, LOCAL_ALIGNMENT);
    argument->local.bytes = hm_max(bytes, sizeof(uint64_t));
    totals->local_bytes = argument->local.offset + argument->local.bytes;
}

/* The parameters take turns with this memory. It holds all the values of each if it can. */
static hetmem_status plan_shared_memory(hm_totals *totals, size_t threads) {
    const hm_signature *signature = totals->kernel->signature;
    size_t least = 0;
    size_t best = 0;
    for (size_t i = 0; i < hm_declared_count(signature); i++) {
        const hm_parameter *parameter = &signature->parameters[i];
        if (hm_partial_bytes(parameter) == 0)
            continue;
        least = hm_max(least, parameter->bytes * hm_shared_pitch(threads));
        best = hm_max(best, parameter->declared_bytes * hm_shared_pitch(threads));
    }
    size_t room = local_room(totals);
    if (room < hm_max(least, sizeof(uint64_t)))
        return hm_fail_invalid("kernel %.256s: its reductions need %zu bytes of local memory for a "
                               "group of %zu, and only %zu are left",
                               signature->name, hm_max(least, sizeof(uint64_t)), threads, room);
    /* Local bins save more time than a round of values does, so they get the larger share. */
    size_t most = hm_min(MOST_SHARED_BYTES, totals->histograms ? room / 4 : room);
    size_t bytes = hm_max(least, hm_min(best, most));
    take_local(totals, &totals->hidden[HM_HIDDEN_SHARED], bytes);
    set_count(&totals->hidden[HM_HIDDEN_SHARED_BYTES], bytes);
    return HETMEM_OK;
}

static size_t count_copies(size_t bytes, size_t room, size_t threads) {
    if (bytes == 0 || bytes > hm_min(room, MOST_LOCAL_BIN_BYTES))
        return 0;
    size_t copies = 1;
    size_t most = hm_min(MOST_COPIES, threads);
    while (2 * copies <= most && 2 * copies * bytes <= hm_min(room, MOST_COPIED_BIN_BYTES))
        copies *= 2;
    return copies;
}

/* A slot holds a bin and its index, which must fit in 32 bits. The cache leaves most of the room to
 * any later histogram. A CPU's few threads seldom meet at a bin, and so need none. */
static size_t count_cache_slots(const hm_totals *totals, uint64_t length, size_t slot_bytes,
                                size_t threads) {
    if (totals->kernel->signature->schedule == HM_IN_STRETCHES || length == 0 ||
        length > UINT32_MAX)
        return 0;
    size_t wanted = hm_min(CACHE_SLOTS_PER_THREAD * threads, MOST_CACHE_SLOTS);
    return hm_min(wanted, local_room(totals) / 4 / slot_bytes);
}

/* Gives the number of a histogram's bins if all of them are local, and 0 if not. */
static size_t plan_local_bins(hm_totals *totals, hm_argument *hidden, uint64_t length,
                              size_t bin_bytes, size_t threads) {
    size_t copies = count_copies(length * bin_bytes, local_room(totals), threads);
    size_t slot_bytes = copies ? bin_bytes : bin_bytes + sizeof(uint32_t);
    size_t slots =
        copies ? copies * length : count_cache_slots(totals, length, slot_bytes, threads);
    take_local(totals, &hidden[HM_HISTOGRAM_LOCAL], slots * slot_bytes);
    set_count(&hidden[HM_HISTOGRAM_COPIES], copies);
    set_count(&hidden[HM_HISTOGRAM_SLOTS], slots);
    return copies ? length : 0;
}

/* Gives the number of local bins that a group has, without their copies. */
static size_t plan_histograms(hm_totals *totals, size_t threads) {
    const hm_signature *signature = totals->kernel->signature;
    hm_argument *hidden = totals->hidden + HM_HIDDEN_PARAMETERS;
    size_t local_bins = 0;
    for (size_t i = 0; i < hm_declared_count(signature); i++) {
        if (signature->parameters[i].reduction != HM_HISTOGRAM)
            continue;
        size_t bytes = totals->values[i].array.span;
        uint64_t length = bytes / signature->parameters[i].bytes;
        memcpy(&hidden[HM_HISTOGRAM_LENGTH], &length, sizeof length);
        local_bins +=
            plan_local_bins(totals, hidden, length, signature->parameters[i].bytes, threads);

        bool is_moved = bytes <= MOST_MOVED_BYTES;
        set_count(&hidden[HM_HISTOGRAM_IS_MOVED], is_moved);
        /* The sums get their buffer later. A span tells those that lie in the zeroed memory. */
        hidden[HM_HISTOGRAM_SUMS].array.offset = totals->zeroed_bytes;
        hidden[HM_HISTOGRAM_SUMS].array.span = is_moved ? bytes : 0;
        if (is_moved)
            totals->zeroed_bytes += hm_align(bytes, sizeof(uint64_t));
        else
            totals->adds_to_result = true;
        hidden += HM_HISTOGRAM_PARAMETERS;
    }
    return local_bins;
}

/* ---- Groups ---- */

static size_t wanted_groups(const hm_totals *totals, const hm_run *launch, size_t tiles,
                            size_t local_bins) {
    size_t processors = totals->kernel->context->info.processors;
    size_t threads = threads_of(launch);
    size_t items = launch->grid.items[0] * launch->grid.items[1] * launch->grid.items[2];
    size_t groups = processors * STRETCHES;
    if (totals->kernel->signature->schedule != HM_IN_STRETCHES) {
        size_t size = hm_max(threads, SMALLEST_GROUP);
        groups = hm_max(tiles / TILES_PER_GROUP, processors * hm_ceil_div(FEWEST_THREADS, size));
        groups = hm_min(groups, processors * hm_ceil_div(MOST_THREADS, size));
    }
    if (local_bins)
        groups = hm_min(groups, hm_max(processors, items / (ITEMS_PER_BIN * local_bins)));
    groups = hm_max(groups, items / (threads * MOST_ITEMS_PER_THREAD));
    return hm_min(hm_max(groups, 1), MOST_GROUPS);
}

/* A driver may end a thread's loops, silently, once they have turned so often in all. There a
 * thread gets few items, which leaves the kernel's own loops their share, as long as the last group
 * can still read all the groups' results. */
static hetmem_status fit_to_loop_limit(size_t *groups, const hm_totals *totals,
                                       const hm_run *launch) {
    enum { FEW_ITEMS = 8, TURNS_FOR_ITEM = 64, TURNS_FOR_VALUE = 16 };
    const hm_signature *signature = totals->kernel->signature;
    const hm_device_info *device = &totals->kernel->context->info;
    size_t values = 1;
    for (size_t i = 0; i < hm_declared_count(signature); i++)
        values += hm_partial_bytes(&signature->parameters[i]) / sizeof(uint32_t);
    size_t threads = threads_of(launch);
    size_t items = launch->grid.items[0] * launch->grid.items[1] * launch->grid.items[2];
    size_t readable = threads * device->most_loop_turns / (TURNS_FOR_VALUE * values);
    *groups = hm_max(*groups, items / (threads * FEW_ITEMS));
    *groups = hm_max(hm_min(*groups, hm_min(readable, MOST_GROUPS)), 1);
    if (items / (threads * *groups) * (TURNS_FOR_ITEM + 2 * values) <= device->most_loop_turns)
        return HETMEM_OK;
    return hm_fail(HETMEM_ERROR_UNSUPPORTED,
                   "kernel %.256s: %s ends a kernel's loops after %zu turns, which is too few to "
                   "reduce %zu items; pass fewer at a time",
                   signature->name, device->name, device->most_loop_turns, items);
}

/* Whole slices and rows are dealt out first, which leaves each thread a long run in x. Each count
 * is then the least that gives no group more tiles than before. */
static void deal_out_tiles(size_t groups[3], const size_t tiles[3], size_t wanted) {
    for (int d = 2; d >= 0; d--) {
        size_t each = hm_ceil_div(tiles[d], wanted);
        groups[d] = hm_ceil_div(tiles[d], each);
        wanted /= groups[d];
    }
}

/* Native code may read the driver's own ids, so those must be the ones of the caller's grid. */
static hetmem_status run_every_group(hm_run *launch, const hm_signature *signature) {
    const uint64_t *groups = launch->grid.groups;
    if (groups[0] * groups[1] * groups[2] > MOST_NATIVE_GROUPS ||
        hm_max(groups[1], groups[2]) > MOST_NATIVE_ROWS)
        return hm_fail(HETMEM_ERROR_RANGE,
                       "kernel %.256s has both native code and reductions, so it can have at most "
                       "%d groups, and %d in y or z",
                       signature->name, MOST_NATIVE_GROUPS, MOST_NATIVE_ROWS);
    for (int d = 0; d < 3; d++)
        launch->groups[d] = groups[d];
    return HETMEM_OK;
}

/* Gives the fewest groups in a row that make whole tiles. That is 1 for any group that hetmem
 * picks.
 */
static size_t groups_for_whole_tiles(const hm_signature *signature, const hm_run *launch) {
    bool has_batches = signature->schedule == HM_IN_TILES && signature->tile_items > 1;
    if (!has_batches || launch->grid.items[0] <= hm_min(launch->group[0], HM_TILE_THREADS))
        return 1;
    return hm_best_multiple(launch->group[0], HM_TILE_THREADS);
}

static hetmem_status choose_groups(const hm_totals *totals, hm_run *launch, size_t local_bins) {
    const hm_signature *signature = totals->kernel->signature;
    hm_grid *grid = &launch->grid;
    if (hm_has_no_items(launch)) { /* One group runs no item, and writes the identities. */
        for (int d = 0; d < 3; d++) {
            grid->items[d] = 0;
            grid->groups[d] = 0;
            launch->groups[d] = 1;
        }
        return HETMEM_OK;
    }
    if (signature->schedule == HM_EVERY_GROUP)
        return run_every_group(launch, signature);
    const size_t tiles[] = {hm_ceil_div(grid->items[0], launch->group[0] * signature->tile_items),
                            hm_ceil_div(grid->items[1], launch->group[1]),
                            hm_ceil_div(grid->items[2], launch->group[2])};
    size_t wanted = wanted_groups(totals, launch, tiles[0] * tiles[1] * tiles[2], local_bins);
    if (totals->kernel->context->info.most_loop_turns)
        HM_TRY(fit_to_loop_limit(&wanted, totals, launch));
    size_t multiple = groups_for_whole_tiles(signature, launch);
    deal_out_tiles(launch->groups, tiles, hm_ceil_div(wanted, multiple));
    launch->groups[0] *= multiple;
    return HETMEM_OK;
}

/* The launch is always one run, from which the entry works out the ids of its items. */
static void describe_run(hm_totals *totals, hm_run *launch) {
    hm_grid *grid = &launch->grid;
    launch->arguments = totals->values;
    launch->local_bytes = totals->local_bytes;
    grid->ragged = false;
    for (int d = 0; d < 3; d++) {
        grid->first_item[d] = 0;
        grid->first_group[d] = 0;
        grid->inside[d] = (uint32_t)(launch->groups[d] * launch->group[d]);
    }
    set_count(&totals->hidden[HM_HIDDEN_GROUPS_X], launch->groups[0]);
    set_count(&totals->hidden[HM_HIDDEN_GROUPS_Y], launch->groups[1]);
    set_count(&totals->hidden[HM_HIDDEN_GROUPS_Z], launch->groups[2]);
}

/* ---- Global memory ---- */

/* The results for the host lie together, so that they come back in one trip. */
static void plan_results(hm_totals *totals, size_t groups) {
    const hm_signature *signature = totals->kernel->signature;
    for (size_t i = 0; i < hm_declared_count(signature); i++) {
        totals->partial_bytes += groups * hm_partial_bytes(&signature->parameters[i]);
        if (!hm_goes_to_host(totals, i))
            continue;
        hm_argument *result = &totals->values[i];
        result->array.offset = totals->host_bytes;
        totals->host_bytes += hm_align(result->array.span, sizeof(uint64_t));
        totals->blocks = true;
    }
}

hetmem_status hm_totals_plan(hm_totals *totals, hm_run *launch, const hm_loaded_kernel *kernel,
                             hm_argument *values, const hetmem_arg *args) {
    const hm_signature *signature = kernel->signature;
    *totals = (hm_totals){
        .kernel = kernel,
        .args = args,
        .values = values,
        .local_bytes = launch->local_bytes,
        .hidden = values + hm_declared_count(signature),
        .histograms = (signature->hidden_count - HM_HIDDEN_PARAMETERS) / HM_HISTOGRAM_PARAMETERS,
        /* The counter comes first, apart from the bins that other atomics keep busy. */
        .zeroed_bytes = 2 * HM_CACHE_LINE};
    bool needs_no_group = hm_has_no_items(launch) && !signature->required_group[0];
    if (needs_no_group || signature->schedule == HM_IN_STRETCHES)
        for (int d = 0; d < 3; d++)
            launch->group[d] = 1;

    HM_TRY(plan_shared_memory(totals, threads_of(launch)));
    size_t local_bins = plan_histograms(totals, threads_of(launch));
    HM_TRY(choose_groups(totals, launch, local_bins));
    describe_run(totals, launch);
    plan_results(totals, launch->groups[0] * launch->groups[1] * launch->groups[2]);
    return HETMEM_OK;
}

/* A driver compiles for the groups that it runs, and the grid counts those of the caller. */
hetmem_status hm_totals_warm_up(hm_loaded_kernel *kernel, const hm_run *launch,
                                bool interruptible) {
    if (!kernel->context->info.compiles_at_launch)
        return HETMEM_OK;
    hm_run as_run = *launch;
    for (int d = 0; d < 3; d++)
        as_run.grid.groups[d] = launch->groups[d];
    return hm_kernel_warm_up(kernel, &as_run, interruptible);
}
