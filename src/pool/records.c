/* The host's records of blocks and slabs. They lie in chunks of up to a huge page, since among many
 * arrays most of a release would otherwise be spent on misses in the TLB. */
#include "pool/arena.h"

#include <string.h>

enum { FIRST_CHUNK = 32 << 10 };

typedef struct hm_chunk {
    struct hm_chunk *next;
    size_t bytes;
    _Alignas(HM_CACHE_LINE) char records[];
} hm_chunk;

/* Gives `*count` zeroed records, or NULL. Each chunk is twice the one before. */
static void *add_chunk(hm_chunk **list, size_t record_bytes, size_t *count) {
    size_t bytes = *list ? hm_min(2 * (*list)->bytes, HM_HUGE_PAGE) : FIRST_CHUNK;
    hm_chunk *chunk = hm_new(bytes);
    if (!chunk)
        return NULL;
    chunk->bytes = bytes;
    chunk->next = *list;
    *list = chunk;
    *count = (bytes - sizeof *chunk) / record_bytes;
    return chunk->records;
}

static void free_chunks(hm_chunk **list) {
    for (hm_chunk *chunk; (chunk = *list); hm_delete(chunk))
        *list = chunk->next;
}

hetmem_status hm_arena_lock_with_spare(hm_arena *arena) {
    hm_spin(&arena->lock, HM_ARENA);
    if (arena->spare)
        return HETMEM_OK;
    hm_unspin(&arena->lock, HM_ARENA);
    size_t count = 0;
    hm_block *blocks = add_chunk(&arena->nodes, sizeof *blocks, &count);
    if (!blocks)
        return HETMEM_ERROR_NO_MEMORY;
    for (size_t i = 0; i + 1 < count; i++)
        blocks[i].range.next_free = &blocks[i + 1].range;
    hm_spin(&arena->lock, HM_ARENA);
    blocks[count - 1].range.next_free = arena->spare;
    arena->spare = &blocks[0].range;
    return HETMEM_OK;
}

hm_slab *hm_pool_take_record(hm_pool *pool) {
    if (!pool->spare_slabs) {
        size_t count = 0;
        hm_slab *slabs = add_chunk(&pool->slab_records, sizeof *slabs, &count);
        if (!slabs)
            return NULL;
        for (size_t i = 0; i + 1 < count; i++)
            slabs[i].next = &slabs[i + 1];
        pool->spare_slabs = slabs;
    }
    hm_slab *slab = pool->spare_slabs;
    pool->spare_slabs = slab->next;
    return memset(slab, 0, sizeof *slab);
}

void hm_pool_give_record(hm_pool *pool, hm_slab *slab) {
    HM_ASSERT(hm_holds(HM_GROWTH));
    slab->next = pool->spare_slabs;
    pool->spare_slabs = slab;
}

void hm_pool_free_unused_records(hm_pool *pool) {
    for (size_t i = 0; i < pool->arena_count; i++) {
        hm_arena *arena = pool->arenas[i];
        hm_spin(&arena->lock, HM_ARENA);
        bool empty = !arena->slabs && !arena->idle;
        if (empty)
            arena->spare = NULL;
        hm_unspin(&arena->lock, HM_ARENA);
        if (empty)
            free_chunks(&arena->nodes);
    }
    if (!HM_PEEK(pool->reserved)) {
        pool->spare_slabs = NULL;
        free_chunks(&pool->slab_records);
    }
}
