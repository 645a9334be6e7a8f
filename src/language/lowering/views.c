/* hetmem_at(): the address of a view's item. language/views.h has the outline.
 *
 * It lies `z * slice + y * row` bytes after `items + x`. That sum has 64 bits, and lacks the terms
 * of the indices that are left out. */
#include "language/lowering/lowering.h"

#include "language/views.h"

static hm_node *member(hm_lowering *l, hm_node *view, hm_view_member which) {
    return hm_member_of(l, view, &view->type->record->members[which]);
}

static hm_node *binary(hm_lowering *l, hm_node_kind kind, hm_node *left, hm_node *right) {
    return hm_new_binary(l->unit, kind, left->token, left->type, left, right);
}

/* A view that is a variable, or a member of one, is cheap to print more than once. */
static hm_node *reusable_view(hm_lowering *l, hm_node *view) {
    const hm_node *whole = view;
    while (whole->kind == HM_MEMBER)
        whole = whole->operand;
    return whole->kind == HM_VARIABLE ? view : hm_reusable(l, view);
}

/* Whether the index is one such as `y + 1`, of a stencil. A far step could overflow a product. */
static bool is_near_neighbour(const hm_node *index) {
    const uint64_t farthest = 1024;
    return (index->kind == HM_ADD || index->kind == HM_SUBTRACT) && index->right->is_known &&
           index->right->integer <= farthest;
}

static hm_node *centre_of(hm_node *index) {
    return is_near_neighbour(index) ? index->left : index;
}

static hm_node *add_step(hm_lowering *l, hm_node *address, const hm_node *index, hm_node *pitch) {
    if (!is_near_neighbour(index))
        return address;
    uint64_t steps = index->kind == HM_ADD ? index->right->integer : 0 - index->right->integer;
    hm_node *factor = hm_new_integer(l->unit, index->token, HM_LONG, steps);
    return hm_add_bytes_to(l, address, binary(l, HM_MULTIPLY, factor, pitch));
}

/* The steps to a neighbour are added last. All of a stencil's items then share the address of its
 * centre, which takes a GPU a dozen instructions, and each needs at most one more sum. */
static hm_node *item_address(hm_lowering *l, hm_node *view, hm_node *const *index, size_t rank) {
    hm_node *items = member(l, view, HM_VIEW_ITEMS);
    items = hm_cast(l, items, items->type); /* The view's own qualifiers do not apply. */
    if (rank == 1)
        return binary(l, HM_ADD, items, index[0]);

    hm_node *row = member(l, view, HM_VIEW_ROW);
    hm_node *slice = member(l, view, HM_VIEW_SLICE);
    hm_node *bytes = binary(l, HM_MULTIPLY, centre_of(index[1]), row);
    if (rank == 3)
        bytes = binary(l, HM_ADD, binary(l, HM_MULTIPLY, centre_of(index[2]), slice), bytes);
    hm_node *address = hm_add_bytes_to(l, binary(l, HM_ADD, items, centre_of(index[0])), bytes);

    if (rank == 3)
        address = add_step(l, address, index[2], slice);
    address = add_step(l, address, index[1], row);
    if (is_near_neighbour(index[0]))
        address = binary(l, index[0]->kind, address, index[0]->right);
    return address;
}

/* ---- Under HETMEM_DEBUG=guard ---- */

hm_index_checks *hm_program_index_checks(hm_lowering *l) {
    if (!l->index_checks)
        l->index_checks = HM_NEW(l->unit, hm_index_checks);
    return l->index_checks;
}

/* Gives the number by which a report names this use of hetmem_at(). */
static size_t add_place(hm_lowering *l, const hm_token *at, const hm_type *item) {
    hm_index_checks *checks = hm_program_index_checks(l);
    const hm_source_place place = {.file = at->file, .line = at->line};
    HM_APPEND(l->unit, checks->places, checks->count, place);
    checks->largest_item = hm_max(checks->largest_item, hm_size_of(item));
    return checks->count;
}

static hm_node *checked_address(hm_lowering *l, const hm_token *at, hm_node *view, hm_node **index,
                                size_t rank) {
    static const hm_view_member extent[3] = {HM_VIEW_X, HM_VIEW_Y, HM_VIEW_Z};
    for (size_t d = 0; d < 3; d++)
        index[d] = d < rank ? hm_reusable(l, index[d]) : hm_new_integer(l->unit, at, HM_LONG, 0);
    hm_node *address = item_address(l, view, index, rank);
    size_t place = add_place(l, at, address->type->base);

    hm_node *call = hm_new_builtin_call(l, at, NULL, hm_scalar_type(HM_INT), address->type);
    hm_add_item(l->unit, call, address);
    hm_add_item(l->unit, call, member(l, view, HM_VIEW_REPORT));
    hm_add_item(l->unit, call, hm_new_integer(l->unit, at, HM_INT, place));
    for (size_t d = 0; d < 3; d++) {
        hm_add_item(l->unit, call, index[d]);
        hm_add_item(l->unit, call, member(l, view, extent[d]));
    }
    return hm_call_library(l, "check_index", call);
}

hm_node *hm_lower_view_address(hm_lowering *l, const hm_node *node) {
    hm_node *operands[4];
    hm_lower_operands(l, operands, node->items, node->count);
    hm_node *view = reusable_view(l, operands[0]);
    size_t rank = node->count - 1;
    if (l->unit->target->checks_indices)
        return checked_address(l, node->token, view, operands + 1, rank);
    return item_address(l, view, operands + 1, rank);
}
