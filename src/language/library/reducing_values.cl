/* What the entry does with one hetmem_sum, hetmem_min or hetmem_max parameter of COUNT values.
 *
 * `own` is the private copy that the kernel updates. A thread's values are combined with those of
 * its group, and the last group to finish then combines those of all groups in the same way. Each
 * order depends only on the numbers of threads and of groups, so a real sum is repeatable. */

typedef struct {
    /* If there are several lanes, `own` holds the values of one of them while an item runs. */
    T lanes[COUNT][LANES];
    T settled[COUNT][LANES]; /* For a real sum, this has the sum of earlier items. */
} State;

T identity(void) {
    return identity_of((T)0, OPERATION);
}

/* ---- One thread ---- */

void begin(T *own, State *state) {
#pragma unroll
    for (uint v = 0; v < COUNT; v++) {
        own[v] = identity();
        for (uint lane = 0; lane < LANES; lane++) {
            state->lanes[v][lane] = identity();
            state->settled[v][lane] = 0;
        }
    }
}

void enter_lane(T *own, State *state, ulong lane) {
    if (LANES == 1)
        return;
#pragma unroll
    for (uint v = 0; v < COUNT; v++)
        own[v] = state->lanes[v][lane];
}

void leave_lane(T *own, State *state, ulong lane) {
    if (LANES == 1)
        return;
#pragma unroll
    for (uint v = 0; v < COUNT; v++)
        state->lanes[v][lane] = own[v];
}

/* Adds `recent` to the sum, and gives what rounding has left out, as in Kahan's summation. Once the
 * sum is infinite or NaN, there is nothing to correct. */
T add_and_give_rest(T *sum, T recent) {
    T before = *sum;
    *sum = before + recent;
    T rest = recent - (*sum - before);
    return rest - rest == 0 ? rest : 0;
}

/* Keeps the error of a real sum from growing with the number of items that a thread runs. */
void settle(T *own, State *state, uint batches) {
    if (!IS_REAL_SUM)
        return;
    if (batches % BATCHES_TO_SETTLE != 0)
        return;
#pragma unroll
    for (uint v = 0; v < COUNT; v++) {
        if (LANES == 1) {
            own[v] = add_and_give_rest(&state->settled[v][0], own[v]);
        } else {
            for (uint lane = 0; lane < LANES; lane++)
                state->lanes[v][lane] =
                    add_and_give_rest(&state->settled[v][lane], state->lanes[v][lane]);
        }
    }
}

/* Leaves the thread's whole results in `own`. */
void end_thread(T *own, State *state) {
    if (LANES == 1) {
#pragma unroll
        for (uint v = 0; v < COUNT; v++)
            own[v] = IS_REAL_SUM ? state->settled[v][0] + own[v] : own[v];
        return;
    }
    for (uint v = 0; v < COUNT; v++) {
        T *lanes = state->lanes[v];
        if (IS_REAL_SUM)
            for (uint lane = 0; lane < LANES; lane++)
                lanes[lane] += state->settled[v][lane];
        for (uint kept = LANES / 2; kept > 0; kept /= 2)
            for (uint lane = 0; lane < kept; lane++)
                lanes[lane] = combine(lanes[lane], lanes[kept + lane], OPERATION);
    }
    enter_lane(own, state, 0);
}

/* ---- Passing a value to another group. OpenCL promises that only for atomics. ---- */

typedef union {
    T whole;
    uint words[sizeof(T) / sizeof(uint)];
} Words;

void store_partial(global T *to, T value) {
    if (VOLATILE_IS_COHERENT) {
        *(volatile global T *)to = value;
        return;
    }
    Words parts;
    parts.whole = value;
    for (uint i = 0; i < sizeof(T) / sizeof(uint); i++)
        atomic_xchg((global uint *)to + i, parts.words[i]);
}

T load_partial(global T *from) {
    if (VOLATILE_IS_COHERENT)
        return *(volatile global T *)from;
    Words parts;
    for (uint i = 0; i < sizeof(T) / sizeof(uint); i++)
        parts.words[i] = atomic_or((global uint *)from + i, 0);
    return parts.whole;
}

void store(global T *to, T value, int is_partial) {
    if (is_partial)
        store_partial(to, value);
    else
        *to = value;
}

void store_all(T *own, global T *to, uint stride, int is_partial) {
#pragma unroll
    for (uint v = 0; v < COUNT; v++)
        store(to + v * stride, own[v], is_partial);
}

/* ---- One group ---- */

/* Combines every `step`th number before `end`. Four chains are faster than one, and closer. */
T fold(local T *from, uint step, uint end) {
    T chains[4] = {identity(), identity(), identity(), identity()};
    for (uint first = 0; first < end; first += 4 * step) {
#pragma unroll
        for (uint k = 0; k < 4; k++) {
            T next = first + k * step < end ? from[first + k * step] : identity();
            chains[k] = combine(chains[k], next, OPERATION);
        }
    }
    return combine(combine(chains[0], chains[1], OPERATION),
                   combine(chains[2], chains[3], OPERATION), OPERATION);
}

/* The threads fold each row to its first 32 numbers. */
__attribute__((noinline)) void shorten_rows(local T *shared, uint rows, uint thread, uint threads) {
    for (uint task = thread; task < 32 * rows; task += threads) {
        uint column = task % 32;
        local T *start = shared + task / 32 * (threads | 1) + column;
        if (column < threads)
            *start = fold(start, 32, threads - column);
    }
}

__attribute__((noinline)) void fold_short_rows(global T *to, uint stride, int is_partial,
                                               local T *shared, uint rows, uint thread,
                                               uint threads) {
    for (uint row = thread; row < rows; row += threads) {
        T total = fold(shared + row * (threads | 1), 1, min(threads, 32u));
        store(to + row * stride, total, is_partial);
    }
}

/* A CPU runs a group's threads in turn, so there one of them folds each row, in halves. */
__attribute__((noinline)) void fold_rows_alone(global T *to, uint stride, local T *shared,
                                               uint rows, uint thread, uint threads) {
    if (thread != 0)
        return;
    for (uint row = 0; row < rows; row++) {
        local T *numbers = shared + row * (threads | 1);
        for (uint count = threads; count > 1; count = (count + 1) / 2)
            for (uint i = 0; i < count / 2; i++)
                numbers[i] = combine(numbers[i], numbers[(count + 1) / 2 + i], OPERATION);
        store_partial(to + row * stride, numbers[0]);
    }
}

/* Each warp combines its own threads by shuffles, and the first warp then combines the warps. */
void combine_warps(T own, global T *to, int is_partial, local T *shared, uint thread,
                   uint threads) {
    const uint whole_warp = ~0u;
    T of_warp = scan_lanes(own, OPERATION, whole_warp, 32);
    group_barrier(); /* Some thread may still be reading what was there. */
    if (thread % 32 == 31)
        shared[thread / 32] = of_warp;
    group_barrier();
    if (thread >= 32)
        return;
    const uint warps = threads / 32;
    T total = scan_lanes(shared[min(thread, warps - 1)], OPERATION, whole_warp, warps);
    if (thread == warps - 1)
        store(to, total, is_partial);
}

/* Writes the group's result for value v to `to[v * stride]`.
 *
 * Each value gets a row of `shared`, with a number from each thread. So a round takes three
 * barriers for as many values as fit, where a tree or a ladder of shuffles would be repeated for
 * each value. */
void combine_threads(T *own, global T *to, uint stride, int is_partial, local T *shared,
                     uint shared_bytes) {
    const uint thread = linear_local_id();
    const uint threads = linear_local_size();
    if (HAS_WARPS && COUNT == 1) {
        if (threads % 32 == 0) {
            combine_warps(own[0], to, is_partial, shared, thread, threads);
            return;
        }
    }
    const uint pitch = threads | 1; /* This is hm_shared_pitch(). */
    const uint room = COUNT == 1 ? 1 : shared_bytes / (uint)sizeof(T) / pitch;
    uint first = 0;
    do {
        const uint rows = min(room, COUNT - first);
        group_barrier(); /* Some thread may still be reading what was there. */
#pragma unroll
        for (uint v = 0; v < COUNT; v++)
            if (v - first < rows)
                shared[(v - first) * pitch + thread] = own[v];
        group_barrier();
        if (ONE_FINISHER) {
            fold_rows_alone(to + first * stride, stride, shared, rows, thread, threads);
        } else {
            shorten_rows(shared, rows, thread, threads);
            group_barrier();
            fold_short_rows(to + first * stride, stride, is_partial, shared, rows, thread, threads);
        }
        first += room;
    } while (COUNT > 1 && first < COUNT);
}

/* ---- All groups. Each value has a row of partial results, with a number from each. ---- */

global T *own_partials(global ulong *partials, uint groups) {
    return (global T *)(partials + (ulong)EARLIER_PARTIAL_WORDS * groups);
}

void publish(T *own, State *state, global ulong *partials, uint group, uint groups,
             local ulong *shared, uint shared_bytes) {
    end_thread(own, state);
    global T *column = own_partials(partials, groups) + group;
    if (ONE_THREAD)
        store_all(own, column, groups, 1);
    else
        combine_threads(own, column, groups, 1, (local T *)shared, shared_bytes);
}

/* Only the last group calls this. The whole device waits for it, so it has several loads in flight
 * even for one value. Those past the end read the last number again, and drop it. */
__attribute__((noinline)) void gather(T *own, global ulong *partials, uint groups, uint thread,
                                      uint threads) {
    const uint at_once = COUNT < 4 && !ONE_FINISHER ? 4 : 1;
    global T *rows = own_partials(partials, groups);
    T settled[COUNT];
#pragma unroll
    for (uint v = 0; v < COUNT; v++) {
        own[v] = identity();
        settled[v] = 0;
    }
    for (uint first = thread; first < groups; first += at_once * threads) {
        T loaded[COUNT][at_once];
#pragma unroll
        for (uint v = 0; v < COUNT; v++)
#pragma unroll
            for (uint k = 0; k < at_once; k++)
                loaded[v][k] =
                    load_partial(rows + v * groups + min(first + k * threads, groups - 1));
#pragma unroll
        for (uint v = 0; v < COUNT; v++) {
#pragma unroll
            for (uint k = 0; k < at_once; k++)
                if (first + k * threads < groups)
                    own[v] = combine(own[v], loaded[v][k], OPERATION);
            if (IS_REAL_SUM)
                own[v] = add_and_give_rest(&settled[v], own[v]);
        }
    }
#pragma unroll
    for (uint v = 0; v < COUNT; v++)
        own[v] = IS_REAL_SUM ? settled[v] + own[v] : own[v];
}

void finish(T *own, global T *result, local ulong *shared, uint shared_bytes) {
    if (ONE_FINISHER)
        store_all(own, result, 1, 0);
    else
        combine_threads(own, result, 1, 0, (local T *)shared, shared_bytes);
}
