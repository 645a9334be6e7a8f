/* What the entry does with one histogram, whose bins are of type T.
 *
 * Where the bins fit in `local` memory, a group counts there, and adds its bins to the global sums
 * at its end. Two things keep threads from queuing at one bin: neighbours use different copies of
 * it, and with few copies, a thread adds up a run of equal indices by itself.
 *
 * Where they do not fit, the group has a *cache* there. A hash of a bin's index picks a slot, which
 * the first bin to ask for it keeps. All others go straight to the global sums. A bin that many
 * items fall into is likely to ask first, and that is the kind at which the groups would queue.
 *
 * An Atom is what one atomic adds to. For an integer that is always 32 bits, and a carry goes to
 * the high word. That is faster in a GPU's `local` memory, and needs no atomics of 64 bits. */

typedef struct {
    local Atom *local_bins; /* The high words of long integers come after all the low ones. */
    uint copies;            /* This is 0 if the bins do not fit. */
    uint own_copy;
    uint slots; /* This counts all the copies of all the bins, or the slots of the cache. */
    global T *sums;
    ulong length;
    uint run_index; /* `run_sum` has yet to be added to this bin. */
    T run_sum;
} Bins;

/* A cache has a word for each slot after its bins: the index of the slot's bin plus 1, or 0. */
local uint *owners(Bins *bins) {
    return (local uint *)((local T *)bins->local_bins + bins->slots);
}

__attribute__((noinline)) void begin(Bins *bins, local T *local_bins, uint copies, uint slots,
                                     global T *sums, ulong length, uint thread, uint threads) {
    bins->local_bins = (local Atom *)local_bins;
    bins->copies = copies;
    bins->own_copy = thread & (copies - 1);
    bins->slots = slots;
    bins->sums = sums;
    bins->length = length;
    bins->run_index = 0;
    bins->run_sum = 0;
    uint atoms = slots * (uint)(sizeof(T) / sizeof(Atom));
    for (uint i = thread; i < atoms; i += threads)
        bins->local_bins[i] = 0;
    uint cache_slots = copies == 0 ? slots : 0;
    for (uint i = thread; i < cache_slots; i += threads)
        owners(bins)[i] = 0;
}

/* ---- Adding ---- */

/* Gives what to add to a long integer's high word, once `amount` has met a low word of `before`. */
uint high_part(T amount, Atom before) {
    uint low = (uint)amount;
    return (uint)((ulong)amount >> 32) + ((uint)before + low < low);
}

void add_to_sums(Bins *bins, ulong index, T amount) {
    global Atom *bin = (global Atom *)(bins->sums + index);
    Atom before = atomic_add(bin, (Atom)amount);
    if (sizeof(T) > sizeof(Atom)) {
        uint high = high_part(amount, before);
        if (high != 0)
            atomic_add(bin + 1, (Atom)high);
    }
}

void add_to_slot(Bins *bins, uint slot, T amount) {
    local Atom *bin = bins->local_bins + slot;
    Atom before = atomic_add(bin, (Atom)amount);
    if (sizeof(T) > sizeof(Atom)) {
        uint high = high_part(amount, before);
        if (high != 0)
            atomic_add(bin + bins->slots, (Atom)high);
    }
}

uint own_slot(Bins *bins, uint index) {
    return index * bins->copies + bins->own_copy;
}

/* Finds the bin's slot in the cache, and tells whether the bin has it. The hash is Fibonacci's,
 * which spreads indices that lie at even steps. */
bool claim_slot(uint *slot, Bins *bins, uint index) {
    if (ONE_THREAD || bins->slots == 0)
        return false;
    *slot = mul_hi(index * 0x9E3779B9u, bins->slots);
    uint owner = atomic_cmpxchg(owners(bins) + *slot, 0u, index + 1);
    return owner == 0 || owner == index + 1;
}

void end_run(Bins *bins) {
    if (bins->run_sum == 0)
        return;
    uint slot = own_slot(bins, bins->run_index);
    if (bins->copies != 0 || claim_slot(&slot, bins, bins->run_index))
        add_to_slot(bins, slot, bins->run_sum);
    else
        add_to_sums(bins, bins->run_index, bins->run_sum);
}

/* This is `bins[index] += amount`. A thread that is alone keeps whole numbers in its local bins. */
void add(Bins *bins, ulong index, T amount) {
    if (index >= bins->length)
        return;
    if (ONE_THREAD && bins->copies != 0) {
        local T *bin = (local T *)bins->local_bins + index;
        *bin = combine(*bin, amount, OPERATION);
    } else if (!IS_REAL && bins->copies >= 8) {
        /* At most four threads of a warp can meet at one copy, which costs less than a run does. */
        add_to_slot(bins, own_slot(bins, (uint)index), amount);
    } else if (index != (uint)index) {
        add_to_sums(bins, index, amount); /* Runs of such bins would cost every kernel registers. */
    } else if (index == bins->run_index) {
        bins->run_sum = combine(bins->run_sum, amount, OPERATION);
    } else {
        end_run(bins);
        bins->run_index = (uint)index;
        bins->run_sum = amount;
    }
}

/* ---- The end ---- */

T total_of_slot(Bins *bins, uint slot) {
    if (ONE_THREAD)
        return ((local T *)bins->local_bins)[slot];
    T total = (T)bins->local_bins[slot];
    if (sizeof(T) > sizeof(Atom))
        total = (T)((ulong)bins->local_bins[bins->slots + slot] << 32 | (ulong)total);
    return total;
}

T total_of_copies(Bins *bins, uint index) {
    T total = 0;
    for (uint i = 0; i < bins->copies; i++) {
        /* Neighbours start at different copies, which lie in different banks. */
        uint slot = index * bins->copies + ((bins->own_copy + i) & (bins->copies - 1));
        total = combine(total, total_of_slot(bins, slot), OPERATION);
    }
    return total;
}

/* Adds the group's local bins to the sums, once every thread has ended its run. */
__attribute__((noinline)) void publish(Bins *bins, uint thread, uint threads) {
    bool is_cache = bins->copies == 0;
    uint count = is_cache ? bins->slots : (uint)bins->length;
    for (uint i = thread; i < count; i += threads) {
        T total = is_cache ? total_of_slot(bins, i) : total_of_copies(bins, i);
        if (total != 0)
            add_to_sums(bins, is_cache ? owners(bins)[i] - 1 : i, total);
    }
}

/* Only the last group calls this. It takes several words before it stores any, so that it does not
 * wait for each in turn. */
__attribute__((noinline)) void finish(Bins *bins, global T *result, uint is_moved, uint thread,
                                      uint threads) {
    const uint at_once = 4;
    uint words = is_moved ? (uint)bins->length * (uint)(sizeof(T) / sizeof(uint)) : 0;
    for (uint first = thread; first < words; first += at_once * threads) {
        uint taken[at_once] = {0};
#pragma unroll
        for (uint k = 0; k < at_once; k++)
            if (first + k * threads < words)
                taken[k] = atomic_xchg((global uint *)bins->sums + first + k * threads, 0);
#pragma unroll
        for (uint k = 0; k < at_once; k++)
            if (first + k * threads < words)
                ((global uint *)result)[first + k * threads] = taken[k];
    }
}
