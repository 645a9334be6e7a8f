/* New arrays that start with data: from the host, as a clone, or by resizing. */
#include "array/array.h"

#include <hetmem/transfer.h>

static hetmem_status keep_if_filled(hetmem_array **out, hetmem_array *made, hetmem_status status) {
    if (status == HETMEM_OK) {
        *out = made;
        return HETMEM_OK;
    }
    hm_cause saved = hm_save_cause();
    hetmem_array_release(&made);
    return hm_fail(status, "%s", saved.text);
}

static hetmem_status create_from(hetmem_array **out, hetmem_space space, hetmem_layout layout,
                                 size_t pad_to, const void *host) {
    if (!host && layout.extent.x)
        return hm_fail_null("the host pointer");
    hetmem_array *made = NULL;
    HM_TRY(hm_array_new(&made, space, layout, pad_to, 1));
    return keep_if_filled(out, made, hetmem_upload(made, host, layout.extent.x, NULL));
}

hetmem_status hetmem_array_create_from(hetmem_array **out, hetmem_space space, size_t item_size,
                                       size_t count, size_t pad_to, const void *host) {
    return HM_MAKE(out, create_from(out, space, hm_layout_1d(item_size, count), pad_to, host));
}

static hetmem_status clone_array(hetmem_array **out, hetmem_space space, const hetmem_array *src,
                                 hetmem_stream *stream) {
    if (!src)
        return hm_fail_null("the source");
    hetmem_array *made = NULL;
    size_t pad_to = hm_array_is_own(src) ? hm_allocation_of(src->block)->pad_to : 0;
    HM_TRY(hm_array_new(&made, space, src->layout, pad_to, 1));
    return keep_if_filled(out, made, hetmem_copy(made, src, stream));
}

hetmem_status hetmem_array_clone(hetmem_array **out, hetmem_space space, const hetmem_array *src,
                                 hetmem_stream *stream) {
    return HM_MAKE(out, clone_array(out, space, src, stream));
}

static hetmem_status carry_over(hetmem_array *made, const hetmem_array *old,
                                hetmem_stream *stream) {
    HM_TRY(hm_label_set(made->block, old->block->label));
    if (old->block->label)
        (void)hm_report_call("label", 0, made->block, made->block->bytes, HETMEM_OK);
    hetmem_layout kept = made->layout.extent.x < old->layout.extent.x ? made->layout : old->layout;
    return hetmem_copy(&(hetmem_array){.block = made->block, .layout = kept},
                       &(hetmem_array){.block = old->block, .layout = kept}, stream);
}

static hetmem_status move(hetmem_array **array, hetmem_layout layout, size_t room,
                          hetmem_stream *stream) {
    hetmem_array *old = *array;
    hetmem_array *made = NULL;
    HM_TRY(hm_array_new_like(&made, old, layout, room));
    HM_TRY(keep_if_filled(array, made, carry_over(made, old, stream)));
    hetmem_array_release(&old);
    return HETMEM_OK;
}

static hetmem_status require_resizable(hetmem_array *const *array, const hetmem_stream *stream) {
    if (!array || !*array)
        return hm_fail_null("the array");
    HM_TRY(hm_layout_require_1d(&(*array)->layout));
    if (!hm_array_is_own(*array))
        return hm_fail(HETMEM_ERROR_INVALID, "%s cannot be resized; clone it first",
                       hm_array_is_view(*array) ? "a view" : "wrapped memory");
    return hm_check_stream(stream, hm_block_context((*array)->block));
}

/* What holds whether or not the array has to move. */
static hetmem_status prepare(hm_block *block, const hetmem_stream *stream) {
    HM_TRY(hm_maps_hand_to_device(block));
    return stream ? HETMEM_OK : hm_history_await(&block->history, NULL);
}

static hetmem_status resize(hetmem_array **array, size_t count, hetmem_stream *stream) {
    HM_TRY(require_resizable(array, stream));
    hm_block *block = (*array)->block;
    hetmem_layout layout = (*array)->layout;
    layout.extent.x = count;
    size_t bytes = 0;
    HM_TRY(hm_layout_plan(&bytes, &layout, hm_allocation_of(block)->pad_to,
                          hm_block_context(block)->info.alignment));
    HM_TRY(prepare(block, stream));
    if (hm_allocation_of(block)->references == 1 && hm_pool_resize(block, bytes)) {
        (*array)->layout = layout;
        return HETMEM_OK;
    }
    return move(array, layout, bytes > block->bytes ? block->bytes + block->bytes / 4 : 0, stream);
}

hetmem_status hetmem_array_resize(hetmem_array **array, size_t count, hetmem_stream *stream) {
    return HM_CALL(resize(array, count, stream));
}

static hetmem_status shrink_to_fit(hetmem_array **array, hetmem_stream *stream) {
    HM_TRY(require_resizable(array, stream));
    hm_block *block = (*array)->block;
    HM_TRY(prepare(block, stream));
    bool moves = hm_allocation_of(block)->references == 1 && hm_pool_has_slack(block);
    return moves ? move(array, (*array)->layout, block->bytes, stream) : HETMEM_OK;
}

hetmem_status hetmem_array_shrink_to_fit(hetmem_array **array, hetmem_stream *stream) {
    return HM_CALL(shrink_to_fit(array, stream));
}
