/* Opening and closing buffers. NVIDIA's OpenCL driver corrupts its record of a parent's
 * sub-buffers, and crashes later, unless two rules are kept. Pools of sub-buffers keep them on
 * every driver.
 *
 * - One thread at a time makes a sub-buffer, gives it its first command, or releases one.
 * - Of two that overlap, the newer ends first. One ends only when its work has, so a released block
 *   that has work is not merged; it is reused whole, with its buffer. */
#include "pool/arena.h"

static void lock(hm_pool *pool) {
    if (pool->dear_buffers)
        hm_lock(&pool->buffers, HM_BUFFERS);
}

static void unlock(hm_pool *pool) {
    if (pool->dear_buffers)
        hm_unlock(&pool->buffers, HM_BUFFERS);
}

/* A huge block is not kept, so it names all of its slab, which takes no sub-buffer. */
static size_t end_of_buffer(const hm_block *block, const hm_slab *slab) {
    bool all = slab->size_class == HM_HUGE && slab->pool->dear_buffers && !slab->guard;
    return all ? slab->memory.bytes : block->range.offset + block->range.size;
}

hetmem_status hm_block_open(hm_block *block, const hm_raw_stream *stream) {
    const hm_slab *slab = hm_block_slab(block);
    size_t start = hm_block_start(block);
    void *buffer = NULL;
    hetmem_status status = HETMEM_OK;
    lock(slab->pool);
    if (!block->buffer)
        status = hm_backend_subbuffer(&buffer, &slab->memory, start,
                                      end_of_buffer(block, slab) - start, stream);
    if (buffer && !atomic_compare_exchange_strong(&block->buffer, &(void *){NULL}, buffer))
        hm_backend_subbuffer_release(buffer);
    unlock(slab->pool);
    return status;
}

hetmem_status hm_slab_open(void **buffer, const hm_slab *slab, size_t offset, size_t bytes,
                           const hm_raw_stream *stream) {
    lock(slab->pool);
    hetmem_status status = hm_backend_subbuffer(buffer, &slab->memory, offset, bytes, stream);
    unlock(slab->pool);
    return status;
}

void hm_slab_close(const hm_slab *slab, void *buffer) {
    lock(slab->pool);
    hm_backend_subbuffer_release(buffer);
    unlock(slab->pool);
}
