/* Expressions: the choice by kind, and those that decide when something is evaluated. */
#include "language/lowering/lowering.h"

/* ---- Small makers ---- */

hm_node *hm_cast(hm_lowering *l, hm_node *value, const hm_type *type) {
    type = hm_unqualified(l->unit, type);
    return hm_fold(hm_new_unary(l->unit, HM_CONVERT, value->token, type, value));
}

hm_node *hm_new_call(hm_lowering *l, const hm_token *at, const char *callee,
                     const hm_type *result) {
    hm_node *call = hm_new_node(l->unit, HM_CALL, at, result);
    call->spelling = callee;
    return call;
}

static hm_node *literal_for(hm_lowering *l, const hm_node *known) {
    hm_type_kind kind = known->type->kind;
    if (kind == HM_SAMPLER)
        l->program->samplers |= 1U << known->integer;
    return hm_is_real(known->type) ? hm_new_real(l->unit, known->token, kind, known->real)
                                   : hm_new_integer(l->unit, known->token, kind, known->integer);
}

/* ---- Order ---- */

/* C makes the read and the write of `x += f()` one step, so the old value waits for the call. */
static bool is_old_value(const hm_node *node) {
    while (node->kind == HM_CONVERT)
        node = node->operand;
    return node->kind == HM_OLD_VALUE;
}

void hm_lower_operands(hm_lowering *l, hm_node **out, hm_node *const *operands, size_t count) {
    size_t last_with_effects = 0;
    for (size_t i = 0; i < count; i++)
        if (operands[i]->has_effects && !operands[i]->is_known)
            last_with_effects = i;
    bool first_waits = count && is_old_value(operands[0]);
    for (size_t i = first_waits ? 1 : 0; i < count; i++) {
        out[i] = hm_lower_value(l, operands[i]);
        if (i < last_with_effects)
            out[i] = hm_freeze(l, out[i]);
    }
    if (first_waits)
        out[0] = hm_lower_value(l, operands[0]);
}

hm_node *hm_lower_full(hm_lowering *l, const hm_node *node) {
    hm_node *outer = hm_begin_effects(l, node->token);
    return hm_end_effects(l, outer, hm_lower_value(l, node));
}

hm_node *hm_lower_discarded(hm_lowering *l, const hm_node *node) {
    hm_node *outer = hm_begin_effects(l, node->token);
    hm_lower_effects(l, node);
    return hm_end_effects(l, outer, NULL);
}

/* ---- Assignments ---- */

static hm_node *lower_assignment(hm_lowering *l, const hm_node *node, bool is_value_used) {
    hm_node *value = hm_lower_value(l, node->right);
    if (is_value_used || node->left->has_effects)
        value = hm_freeze(l, value);
    else if (node->left->kind == HM_VARIABLE)
        value = hm_unspill(l, value);
    hm_place place = hm_lower_place(l, node->left);
    hm_store(l, &place, value);
    return value;
}

static hm_node *lower_update(hm_lowering *l, const hm_node *node, bool is_value_used) {
    if (hm_is_histogram_bin(node->left)) {
        hm_lower_histogram_update(l, node, is_value_used);
        return hm_void_value(l, node->token);
    }
    hm_place place = hm_lower_place(l, node->left);
    hm_place old = place;
    if (is_value_used && node->kind == HM_POSTFIX_UPDATE) {
        old.object = hm_spill(l, hm_load(l, &place));
        old.source = old.object;
    }
    const hm_place *outer = l->frame.updated;
    l->frame.updated = &old;
    hm_node *value = hm_lower_value(l, node->right);
    l->frame.updated = outer;

    if (is_value_used && node->kind == HM_UPDATE)
        value = hm_freeze(l, value);
    hm_store(l, &place, value);
    return node->kind == HM_UPDATE ? value : old.object;
}

/* ---- Operands that may not be evaluated ---- */

static hm_node *lower_logical(hm_lowering *l, const hm_node *node) {
    if (hm_is_vector(node->type))
        return hm_lower_operator(l, node);
    hm_node *left = hm_lower_value(l, node->left);
    hm_node *right = hm_lower_full(l, node->right);
    return hm_new_binary(l->unit, node->kind, node->token, node->type, left, right);
}

/* A vector picks component by component, so all three operands are evaluated. */
static hm_node *lower_vector_conditional(hm_lowering *l, const hm_node *node) {
    hm_node *sources[] = {node->condition, node->then, node->otherwise};
    hm_node *values[3];
    hm_lower_operands(l, values, sources, 3);
    hm_node *call =
        hm_new_builtin_call(l, node->token, hm_find_builtin("select"), node->type, node->type);
    hm_add_item(l->unit, call, values[2]);
    hm_add_item(l->unit, call, values[1]);
    hm_add_item(l->unit, call, values[0]);
    return hm_call_builtin(l, call);
}

static hm_node *lower_conditional(hm_lowering *l, const hm_node *node) {
    if (node->condition->is_known)
        return hm_lower_value(l, hm_is_known_true(node->condition) ? node->then : node->otherwise);
    if (hm_is_vector(node->condition->type))
        return lower_vector_conditional(l, node);
    /* With its effects inside it, each link of a chain `a ? b : c ? d : ...` needs no brackets. */
    hm_node *condition = hm_lower_full(l, node->condition);
    hm_node *then = hm_lower_full(l, node->then);
    hm_node *otherwise = hm_lower_full(l, node->otherwise);
    return hm_new_conditional(l->unit, node->token, condition, then, otherwise);
}

static hm_node *lower_statement_expression(hm_lowering *l, const hm_node *node) {
    hm_node *lowered = hm_new_node(l->unit, HM_STATEMENT_EXPRESSION, node->token, node->type);
    hm_lower_items(l, lowered, node);
    hm_node *value =
        node->operand ? hm_lower_full(l, node->operand) : hm_void_value(l, node->token);
    lowered->operand = hm_adopt(l->unit, lowered, value);
    lowered->has_effects = true;
    return lowered;
}

/* ---- Calls and parts ---- */

/* A call copies a record anyway. If it copies one straight from memory that is not private, the
 * compiler of NVIDIA's OpenCL can loop for ever, in drivers before version 590. */
static hm_node *as_argument(hm_lowering *l, hm_node *value) {
    bool needs_copy = value->type->kind == HM_RECORD && value->type->qualifiers.space != HM_PRIVATE;
    return needs_copy ? hm_spill(l, value) : value;
}

static hm_node *lower_call(hm_lowering *l, const hm_node *node) {
    const hm_function *callee = node->symbol->function;
    hm_node **arguments = hm_unit_new(l->unit, node->count * sizeof(hm_node *));
    hm_lower_operands(l, arguments, node->items, node->count);
    hm_node *call = hm_new_call(l, node->token, hm_printed_name(l->unit, node->symbol), node->type);
    hm_add_hidden_arguments(l, call, callee);
    for (size_t i = 0; i < node->count; i++)
        hm_add_item(l->unit, call, as_argument(l, arguments[i]));
    /* Any further parameters point to variables that the launch gives, and the caller has them too.
     */
    const hm_type *type = node->symbol->type;
    for (size_t i = node->count; i < type->length; i++)
        hm_add_item(l->unit, call, hm_new_variable(l->unit, node->token, type->parameters[i]));
    call->has_effects |= callee->has_effects;
    return call;
}

static hm_node *lower_read(hm_lowering *l, const hm_node *lvalue) {
    hm_place place = hm_lower_place(l, lvalue);
    return hm_load(l, &place);
}

static hm_node *lower_component(hm_lowering *l, const hm_node *node) {
    if (node->left->is_lvalue && node->left->kind != HM_SWIZZLE)
        return lower_read(l, node);
    hm_node *sources[] = {node->left, node->right};
    hm_node *values[2];
    hm_lower_operands(l, values, sources, 2);
    return hm_indexed_component(l, values[0], values[1]);
}

/* ---- Any expression ---- */

static hm_node *lower_by_kind(hm_lowering *l, const hm_node *node) {
    switch (node->kind) {
    case HM_VARIABLE:
    case HM_DEREFERENCE:
    case HM_SUBSCRIPT:
    case HM_MEMBER:
    case HM_COMPOUND_LITERAL:
        return lower_read(l, node);
    case HM_OLD_VALUE:
        return hm_load(l, l->frame.updated);
    case HM_COMPONENT:
        return lower_component(l, node);
    case HM_SWIZZLE:
        return hm_swizzle(l, hm_lower_value(l, node->operand), node);
    case HM_VECTOR_LITERAL:
        return hm_lower_vector_literal(l, node);
    case HM_ADDRESS_OF:
    case HM_DECAY:
        return hm_lower_address(l, node);
    case HM_CONVERT:
        return hm_lower_conversion(l, node);
    case HM_ASSIGN:
        return lower_assignment(l, node, true);
    case HM_UPDATE:
    case HM_POSTFIX_UPDATE:
        return lower_update(l, node, true);
    case HM_COMMA:
        hm_lower_effects(l, node->left);
        return hm_lower_value(l, node->right);
    case HM_LOGICAL_AND:
    case HM_LOGICAL_OR:
        return lower_logical(l, node);
    case HM_CONDITIONAL:
        return lower_conditional(l, node);
    case HM_STATEMENT_EXPRESSION:
        return lower_statement_expression(l, node);
    case HM_CALL:
        l->barriers += node->symbol->function->has_barrier;
        return lower_call(l, node);
    case HM_BUILTIN_CALL:
        l->barriers += (node->builtin->row->flags & HM_IS_BARRIER) != 0;
        return hm_lower_builtin_call(l, node);
    case HM_VIEW_ADDRESS:
        return hm_lower_view_address(l, node);
    case HM_FOREIGN_NAME:
    case HM_FOREIGN_PREFIX:
    case HM_FOREIGN_POSTFIX:
    case HM_FOREIGN_INFIX:
    case HM_FOREIGN_SUBSCRIPT:
    case HM_FOREIGN_TEMPLATE:
    case HM_FOREIGN_CALL:
        return hm_lower_foreign(l, node);
    default:
        return hm_lower_operator(l, node);
    }
}

hm_node *hm_lower_value(hm_lowering *l, const hm_node *node) {
    return node->is_known ? literal_for(l, node) : hm_settle(l, lower_by_kind(l, node));
}

void hm_lower_effects(hm_lowering *l, const hm_node *node) {
    if (!node->has_effects)
        return;
    if (node->kind == HM_ASSIGN) {
        lower_assignment(l, node, false);
    } else if (node->kind == HM_UPDATE || node->kind == HM_POSTFIX_UPDATE) {
        lower_update(l, node, false);
    } else if (node->kind == HM_COMMA) {
        hm_lower_effects(l, node->left);
        hm_lower_effects(l, node->right);
    } else if (node->is_lvalue && (node->type->kind == HM_ARRAY || !hm_size_of(node->type) ||
                                   node->type->kind == HM_HALF)) {
        hm_lower_place(l, node); /* Such an object has no value to read. */
    } else {
        hm_node *value = hm_unspill(l, hm_lower_value(l, node));
        /* C++ need not read a volatile lvalue whose value is dropped, unless it is converted. */
        if (value->is_lvalue && value->type->qualifiers.is_volatile)
            hm_spill(l, value);
        else if (value->has_effects)
            hm_add_effect(l, value);
    }
}
