/* An array as the argument for a hetmem_view(T). language/views.h has the outline. */
#include "kernel/arg.h"

/* Where the items of type T lie. The pitches are in bytes. */
typedef struct placement {
    size_t extent[3];
    size_t row_pitch, slice_pitch;
} placement;

/* The array holds components, such as the channels of an image, and each row is one T. So its other
 * two axes are the view's first two. */
static hetmem_status place_rows_as_items(placement *out, const hetmem_layout *layout,
                                         size_t item_bytes) {
    bool are_rows_items = layout->extent.x * layout->item_size == item_bytes &&
                          (layout->extent.y <= 1 || layout->row_pitch == item_bytes);
    if (!are_rows_items)
        return hm_fail_invalid("it holds components, so its rows must be the view's items: %zu "
                               "bytes each, with no gaps between them",
                               item_bytes);
    *out = (placement){.extent = {layout->extent.y, layout->extent.z, 1},
                       .row_pitch = layout->slice_pitch};
    return HETMEM_OK;
}

static hetmem_status place_items(placement *out, const hm_arg *arg, size_t item_bytes) {
    const hetmem_layout *layout = &arg->array->layout;
    if (layout->rank > 1 && layout->item_size < item_bytes && arg->items != HETMEM_ITEMS_UNTYPED)
        return place_rows_as_items(out, layout, item_bytes);
    *out = (placement){.extent = {HM_XYZ(layout->extent)},
                       .row_pitch = layout->row_pitch,
                       .slice_pitch = layout->slice_pitch};
    if (layout->item_size == item_bytes)
        return HETMEM_OK;
    size_t row_bytes = layout->extent.x * layout->item_size;
    if (row_bytes % item_bytes)
        return hm_fail_invalid("its rows of %zu bytes are not whole items of %zu", row_bytes,
                               item_bytes);
    out->extent[0] = row_bytes / item_bytes;
    return HETMEM_OK;
}

/* An axis of length 1 needs no pitch. */
static hetmem_status set_pitch(int64_t *out, size_t pitch, size_t length, size_t alignment) {
    *out = length > 1 ? (int64_t)pitch : 0;
    if (length <= 1 || pitch % alignment == 0)
        return HETMEM_OK;
    return hm_fail_invalid("its pitch of %zu bytes is not a multiple of %zu, to which the view's "
                           "items are aligned",
                           pitch, alignment);
}

hetmem_status hm_fill_view(void *out, const hm_parameter *pointer, const hm_arg *arg) {
    placement place = {0};
    HM_TRY(place_items(&place, arg, pointer->bytes));
    hm_view_value view = {0};
    for (int d = 0; d < 3; d++) {
        if (place.extent[d] > INT32_MAX)
            return hm_fail(HETMEM_ERROR_RANGE,
                           "it has %zu items along an axis, and a view has under 2^31; take a "
                           "pointer and a hetmem_shape",
                           place.extent[d]);
        view.extent[d] = (int32_t)place.extent[d];
    }
    HM_TRY(set_pitch(&view.row, place.row_pitch, place.extent[1], pointer->alignment));
    HM_TRY(set_pitch(&view.slice, place.slice_pitch, place.extent[2], pointer->alignment));
    memcpy(out, &view, sizeof view);
    return HETMEM_OK;
}
