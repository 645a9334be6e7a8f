/* Making vectors, and taking them apart. Where the dialect has no vectors, a literal lists every
 * component, and there are no swizzles. */
#include "language/lowering/lowering.h"

static hm_node *new_literal(hm_lowering *l, const hm_token *at, const hm_type *type) {
    hm_node *literal =
        hm_new_node(l->unit, HM_VECTOR_LITERAL, at, hm_basic_type(type->kind, type->width));
    literal->is_constant = true;
    return literal;
}

static void add_part(hm_lowering *l, hm_node *literal, hm_node *part) {
    hm_add_item(l->unit, literal, part);
    literal->is_constant &= part->is_constant;
}

hm_node *hm_splat(hm_lowering *l, hm_node *scalar, const hm_type *type) {
    hm_node *literal = new_literal(l, scalar->token, type);
    unsigned copies = l->dialect->has_vectors ? 1 : type->width;
    if (copies > 1)
        scalar = hm_reusable(l, scalar);
    for (unsigned i = 0; i < copies; i++)
        add_part(l, literal, scalar);
    return literal;
}

hm_node *hm_indexed_component(hm_lowering *l, hm_node *vector, hm_node *index) {
    const hm_type *type = vector->type;
    if (vector->kind == HM_VECTOR_LITERAL && index->is_known && index->integer < type->width) {
        if (vector->count == type->width)
            return vector->items[index->integer];
        if (vector->count == 1 && !hm_is_vector(vector->items[0]->type))
            return vector->items[0];
    }
    const hm_type *component = hm_qualified(l->unit, hm_scalar_type(type->kind), type->qualifiers);
    hm_node *node = hm_new_binary(l->unit, HM_COMPONENT, vector->token, component, vector, index);
    node->is_lvalue = vector->is_lvalue;
    return node;
}

hm_node *hm_component(hm_lowering *l, hm_node *vector, unsigned index) {
    return hm_indexed_component(l, vector, hm_new_integer(l->unit, vector->token, HM_INT, index));
}

/* The compiler of NVIDIA's OpenCL can crash if a literal has components of a computed vector, as in
 * `(float4)((float2)(1), sin(v).lo)`. So such a part is put into a temporary first. */
static hm_node *as_kept_part(hm_lowering *l, hm_node *part) {
    bool is_picked_from_value = (part->kind == HM_SWIZZLE && !part->operand->is_lvalue) ||
                                (part->kind == HM_COMPONENT && !part->left->is_lvalue);
    return is_picked_from_value ? hm_spill(l, part) : part;
}

hm_node *hm_lower_vector_literal(hm_lowering *l, const hm_node *node) {
    hm_node *parts[HM_MAX_WIDTH];
    hm_lower_operands(l, parts, node->items, node->count);
    hm_node *literal = new_literal(l, node->token, node->type);
    /* A constant is taken apart in every dialect, so that each of its components is known. */
    bool keeps_parts = l->dialect->has_vectors && !node->is_constant;
    for (size_t i = 0; i < node->count; i++) {
        if (keeps_parts) {
            add_part(l, literal, as_kept_part(l, parts[i]));
        } else if (hm_is_vector(parts[i]->type)) {
            hm_node *vector = hm_reusable(l, parts[i]);
            for (unsigned k = 0; k < vector->type->width; k++)
                add_part(l, literal, hm_component(l, vector, k));
        } else {
            add_part(l, literal, parts[i]);
        }
    }
    return literal;
}

hm_node *hm_swizzle(hm_lowering *l, hm_node *vector, const hm_node *swizzle) {
    const hm_type *type = hm_basic_type(swizzle->type->kind, swizzle->type->width);
    /* `hi` and `odd` name the fourth component of three, which is undefined. Any other will do. */
    unsigned char *components = hm_unit_new(l->unit, type->width);
    for (unsigned i = 0; i < type->width; i++)
        components[i] = (unsigned char)hm_min(swizzle->components[i], vector->type->width - 1);

    if (l->dialect->has_vectors) {
        hm_node *node = hm_new_unary(l->unit, HM_SWIZZLE, swizzle->token, type, vector);
        node->components = components;
        return node;
    }
    vector = hm_reusable(l, vector);
    hm_node *literal = new_literal(l, swizzle->token, type);
    for (unsigned i = 0; i < type->width; i++)
        add_part(l, literal, hm_component(l, vector, components[i]));
    return literal;
}
