/* Free memory: merging it, and moving it from a stream's store to the settled one. */
#include "pool/arena.h"

enum { MERGED_UNDER_ONE_LOCK = 64 };

void hm_arena_free_range(hm_arena *arena, hm_store *own, hm_range *range, int size_class) {
    HM_ASSERT(hm_holds(HM_ARENA) && (own || !range->stamp) && !hm_block_of(range)->buffer);
    range = hm_ranges_merge(range, &arena->settled.parts[size_class],
                            own ? &own->parts[size_class] : NULL, &arena->spare);
    hm_store *store = own && range->stamp ? own : &arena->settled;
    bool whole = hm_range_is_whole(range);
    hm_ranges_insert(&(whole ? store->whole : store->parts)[size_class], range);
    if (whole && store != own) {
        hm_slab *slab = range->region;
        hm_slab_unlink(slab);
        hm_slab_link(arena->idle_end, slab);
        arena->idle_end = &slab->next;
    }
}

hm_range *hm_store_find_whole(const hm_store *store, const hm_request *request) {
    hm_range *range =
        request->form ? hm_store_find_texture(store, request)
                      : hm_ranges_find(&store->whole[request->size_class], request->size, HM_TRIES);
    return range && range->size <= request->largest_slab ? range : NULL;
}

void hm_arena_take_whole(hm_arena *arena, hm_store *store, hm_slab *slab) {
    hm_ranges_remove(&store->whole[slab->size_class], &slab->first.range);
    if (store != &arena->settled)
        return;
    if (!slab->next)
        arena->idle_end = slab->link;
    hm_slab_unlink(slab);
    hm_slab_link(&arena->slabs, slab);
}

static size_t merge_some(hm_arena *arena, const hm_seat *seat, unsigned first, unsigned *end,
                         size_t most) {
    void *buffers[MERGED_UNDER_ONE_LOCK];
    size_t count = 0;
    hm_spin(&arena->lock, HM_ARENA);
    hm_store *own = seat ? seat->store : NULL;
    while (count < most && first < *end) {
        hm_store *store = own && own->quick[*end - 1] ? own : &arena->settled;
        hm_block *block = store->quick[*end - 1];
        if (!block) {
            --*end;
            continue;
        }
        store->quick[*end - 1] = block->next;
        store->kept--;
        buffers[count++] = HM_PEEK(block->buffer);
        HM_POKE(block->buffer, NULL);
        hm_arena_free_range(arena, own, &block->range, block->size_class);
    }
    hm_unspin(&arena->lock, HM_ARENA);
    for (size_t i = 0; i < count; i++)
        if (buffers[i])
            hm_backend_subbuffer_release(buffers[i]);
    return count;
}

size_t hm_arena_merge_kept(hm_arena *arena, const hm_seat *seat, unsigned first, unsigned *end,
                           size_t most) {
    size_t count = 0;
    while (count < most && first < *end)
        count += merge_some(arena, seat, first, end, hm_min(most - count, MERGED_UNDER_ONE_LOCK));
    return count;
}

static void settle_ranges(hm_arena *arena, hm_ranges *ranges, int size_class, hm_stamp completed,
                          size_t *budget) {
    for (hm_range *range, *next = hm_ranges_above(ranges, 0); (range = next) && *budget;
         --*budget) {
        next = hm_ranges_next(ranges, range);
        if (range->stamp > completed)
            continue;
        hm_ranges_remove(ranges, range);
        range->stamp = 0;
        hm_arena_free_range(arena, NULL, range, size_class);
    }
}

static void settle_kept(hm_arena *arena, hm_store *store, hm_block **link, hm_stamp completed,
                        size_t *budget) {
    for (hm_block *block; (block = *link) && *budget; --*budget) {
        HM_STEP();
        if (block->range.stamp > completed) {
            link = &block->next;
            continue;
        }
        *link = block->next;
        store->kept--;
        block->range.stamp = 0;
        hm_store_keep(&arena->settled, block);
    }
}

/* The largest go first, since the budget may not reach to the rest. */
void hm_arena_settle(hm_arena *arena, hm_store *store, hm_stamp completed, size_t *budget) {
    if (completed == store->swept && completed < store->latest)
        return;
    for (int size_class = HM_SIZE_CLASSES; size_class-- > 0;) {
        settle_ranges(arena, &store->whole[size_class], size_class, completed, budget);
        settle_ranges(arena, &store->parts[size_class], size_class, completed, budget);
    }
    for (unsigned bin = HM_QUICK_BINS; store->kept && bin-- > 0;)
        settle_kept(arena, store, &store->quick[bin], completed, budget);
    if (*budget)
        store->swept = completed;
}

bool hm_store_is_empty(const hm_store *store) {
    uint64_t any = store->kept;
    for (int size_class = 0; size_class < HM_SIZE_CLASSES; size_class++)
        any |= store->parts[size_class].levels | store->whole[size_class].levels;
    return !any;
}
