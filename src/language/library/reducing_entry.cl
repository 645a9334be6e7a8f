/* The entry of a kernel that has reduction parameters. lowering/reductions.c has the outline.
 *
 * The kernel's own body is the function item(). A line that has a name ending in _V is repeated for
 * each parameter of values (reducing_values.cl), and one with _H for each histogram
 * (reducing_bins.cl). The names in capitals are filled in for the kernel.
 *
 * PoCL misplaces the barriers that it adds to loops. So the loops that begin and end a group's work
 * stay in functions of their own, which are marked noinline. */

/* Has get_global_id() give `id` to the next item. The compiler cancels the two terms. */
void go_to(Grid *place, uint dim, ulong id) {
    place->first_item[dim] = id - launch_global_id(dim);
}

/* The same for get_group_id(), with the ids of that group's items. */
void go_to_group(Grid *place, uint dim, ulong group) {
    place->first_group[dim] = group - launch_group_id(dim);
    place->first_item[dim] = place->first_group[dim] * launch_local_size(dim);
}

/* Gives where a group's stretch starts, if `items` are shared evenly between `groups`. */
ulong stretch_start(ulong items, ulong group, uint groups) {
    return items / groups * group + min(items % groups, group);
}

/* Counts the group as finished, and tells whether all the others are. One thread calls this for its
 * group, and its fences serve all, since barriers order the others' accesses with them. */
int is_last(global uint *counter, uint groups) {
    const uint global_fence = 2;
    device_fence(global_fence);
    if (atomic_inc(counter) != groups - 1)
        return 0;
    atomic_xchg(counter, 0);
    device_fence(global_fence);
    return 1;
}

kernel void entry(PARAMETERS) {
    const uint thread = linear_local_id();
    const uint threads = linear_local_size();
    T_V own_V[COUNT_V];
    State_V state_V;
    begin_V(own_V, &state_V);
    Bins_H bins_H;
    begin_H(&bins_H, local_H, copies_H, slots_H, sums_H, length_H, thread, threads);
    if (HAS_HISTOGRAM && !ONE_THREAD)
        group_barrier();

    Grid place = *grid;
    uint batches = 0;
    if (BY_GROUPS) {
        /* Each of the driver's groups runs some of the caller's, one after another. */
        ulong x = launch_group_id(0);
        ulong y = launch_group_id(1);
        ulong z = launch_group_id(2);
        while (z < grid->groups[2]) {
            go_to_group(&place, 0, x);
            go_to_group(&place, 1, y);
            go_to_group(&place, 2, z);
            item(&place, ARGUMENTS);
            batches++;
            settle_V(own_V, &state_V, batches);
            /* The next group must not overwrite what this one still reads. And on a CPU, a loop
             * that has a barrier runs a group's items together, as the kernel expects. */
            if (SHARES_MEMORY || ONE_FINISHER)
                group_barrier();
            x += groups_x;
            if (x >= grid->groups[0]) {
                x = launch_group_id(0);
                y += groups_y;
            }
            if (y >= grid->groups[1]) {
                y = launch_group_id(1);
                z += groups_z;
            }
        }
    } else if (ONE_THREAD) {
        /* A batch is a loop over consecutive items, each with a lane of its own to add to. So the
         * compiler can vectorize it without changing the order of a sum. */
        ulong first_x = stretch_start(grid->items[0], launch_group_id(0), groups_x);
        ulong first_y = stretch_start(grid->items[1], launch_group_id(1), groups_y);
        ulong first_z = stretch_start(grid->items[2], launch_group_id(2), groups_z);
        ulong end_x = stretch_start(grid->items[0], launch_group_id(0) + 1, groups_x);
        ulong end_y = stretch_start(grid->items[1], launch_group_id(1) + 1, groups_y);
        ulong end_z = stretch_start(grid->items[2], launch_group_id(2) + 1, groups_z);
        for (ulong z = first_z; z < end_z; z++) {
            go_to(&place, 2, z);
            for (ulong y = first_y; y < end_y; y++) {
                go_to(&place, 1, y);
                for (ulong x = first_x; x < end_x; x += BATCH) {
                    ulong count = end_x - x < BATCH ? end_x - x : BATCH;
                    for (ulong lane = 0; lane < count; lane++) {
                        go_to(&place, 0, x + lane);
                        enter_lane_V(own_V, &state_V, lane);
                        item(&place, ARGUMENTS);
                        leave_lane_V(own_V, &state_V, lane);
                    }
                    batches++;
                    settle_V(own_V, &state_V, batches);
                }
            }
        }
    } else {
        /* Every `across` threads in a row take a tile of BATCH times as many items, and neighbours
         * run neighbouring items. A whole batch has no test between its items, and their distance
         * is a constant, so all of its loads can be in flight at once in few registers. */
        const ulong width = grid->items[0];
        const uint across = TILE_THREADS;
        const uint column = (uint)launch_global_id(0);
        const uint first_x = column / across * across * BATCH + column % across;
        for (ulong z = launch_global_id(2); z < grid->items[2]; z += grid->inside[2]) {
            go_to(&place, 2, z);
            for (ulong y = launch_global_id(1); y < grid->items[1]; y += grid->inside[1]) {
                go_to(&place, 1, y);
                ulong x = first_x;
                for (; x + (BATCH - 1) * across < width; x += grid->inside[0] * BATCH) {
#pragma unroll
                    for (uint k = 0; k < BATCH; k++) {
                        go_to(&place, 0, x + k * across);
                        item(&place, ARGUMENTS);
                    }
                    batches++;
                    settle_V(own_V, &state_V, batches);
                }
                if (BATCH > 1) {
                    if (x >= width)
                        continue;
                    uint left = (uint)(width - x);
#pragma unroll
                    for (uint k = 0; k < BATCH - 1; k++) {
                        go_to(&place, 0, x + k * across);
                        if (k * across < left)
                            item(&place, ARGUMENTS);
                    }
                    batches++;
                    settle_V(own_V, &state_V, batches);
                }
            }
        }
    }

    const uint groups = groups_x * groups_y * groups_z;
    const uint row = (uint)launch_group_id(2) * groups_y + (uint)launch_group_id(1);
    const uint group = row * groups_x + (uint)launch_group_id(0);
    end_run_H(&bins_H);
    if (HAS_HISTOGRAM && !ONE_THREAD)
        group_barrier();
    publish_H(&bins_H, thread, threads);
    publish_V(own_V, &state_V, partials, group, groups, shared, shared_bytes);
    if (!ONE_THREAD)
        group_barrier();
    if (ONE_FINISHER) {
        /* A CPU gains nothing from more threads, and PoCL can fail on a barrier in a branch. */
        if (thread != 0 || !is_last(counter, groups))
            return;
    } else {
        if (thread == 0)
            *shared = is_last(counter, groups);
        group_barrier();
        if (!*shared)
            return;
    }
    const uint finisher = ONE_FINISHER ? 0 : thread;
    const uint finishers = ONE_FINISHER ? 1 : threads;
    finish_H(&bins_H, argument_H, is_moved_H, finisher, finishers);
    gather_V(own_V, partials, groups, finisher, finishers);
    finish_V(own_V, argument_V, shared, shared_bytes);
}
