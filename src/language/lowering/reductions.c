/* Kernels that have reduction parameters: hetmem_sum, hetmem_min and hetmem_max.
 *
 * The kernel's body becomes a function that runs one item, and takes a pointer to a private copy of
 * each such parameter. So `return` ends only the item. The kernel gets a new entry from
 * library/reducing_entry.cl, and a launch starts only as many groups as keep the device busy:
 *
 * 1. Each thread sets its copies to the identity, and calls the function for many items. It passes
 *    a copy of the grid, from which get_global_id() and its kin answer for the item at hand.
 * 2. Each group combines its threads' copies, and writes the results to global memory.
 * 3. Each group counts itself as finished. The one that finds itself last combines the results of
 *    all the groups, in the order of their numbers. No group waits for another.
 *
 * The code for those steps is in library/reducing_values.cl, or reducing_bins.cl for a histogram.
 * This file reads one of those for each parameter, with names such as T and COUNT standing for its
 * own. Their functions get the parameter's number: for `k(global float *x, hetmem_sum float *s)`,
 * the entry calls begin_1(), publish_1() and so on.
 *
 * language/reductions.h lists the hidden parameters that the entry takes. */
#include "language/lowering/lowering.h"

#include "language/parser/parser.h"
#include "language/preprocessor/tokens.h"
#include "language/reductions.h"

#include "hm_library_reducing_bins.h"
#include "hm_library_reducing_entry.h"
#include "hm_library_reducing_values.h"

#include <ctype.h>

enum {
    /* A kernel is short if it has no loop, and at most this many tokens with what it calls. */
    SHORT_KERNEL_TOKENS = 256,
    /* A GPU's thread runs this many items of a short kernel at once. With a load of 4 bytes for
     * each, a device that is only half occupied still has enough bytes in flight. */
    UNROLLED_ITEMS = 8,
    /* A CPU's thread has this many lanes for each value, which is several vectors' worth. */
    LANES = 64,
    /* An array of more values has one lane, since each item would have to copy them all. */
    MOST_VALUES_IN_LANES = 32,
    /* A CPU's thread is worth starting for this many items of a short kernel. */
    SHORTEST_STRETCH = 4096,
    /* A real sum takes this many items in a row before it is settled. */
    ITEMS_TO_SETTLE = 16
};

/* What is known of the kernel at hand, while its entry is made. */
typedef struct reducing {
    hm_lowering *l;
    hm_symbol *kernel;
    hm_signature *signature;
    size_t batch;         /* The entry runs so many items between two calls of settle(). */
    size_t partial_bytes; /* A group has so many for the parameters so far. */
    hm_type *item_type;   /* This is the type of the function that runs one item. */
    hm_text parameters, histogram_parameters, arguments; /* The entry's text has holes for these. */
    hm_node *entry_body;
} reducing;

/* ---- How the items are shared between the threads ---- */

static bool starts_loop(const hm_token *token) {
    return hm_is(token, "for") || hm_is(token, "while") || hm_is(token, "goto");
}

/* Takes the function's tokens from `budget`. Each call is some tokens, which bounds the depth. */
static bool is_short(const hm_function *function, size_t *budget) {
    const hm_token *open = function->body->token;
    if ((size_t)open->to_partner > *budget)
        return false;
    *budget -= (size_t)open->to_partner;
    for (const hm_token *token = open; token < open + open->to_partner; token++)
        if (starts_loop(token))
            return false;
    for (size_t i = 0; i < function->call_count; i++)
        if (!is_short(function->calls[i]->symbol->function, budget))
            return false;
    return true;
}

static void choose_schedule(reducing *r) {
    hm_signature *signature = r->signature;
    const hm_function *function = r->kernel->function;
    bool is_cheap = is_short(function, &(size_t){SHORT_KERNEL_TOKENS});
    r->batch = 1;
    signature->tile_items = 1;
    if (signature->sees_groups) {
        signature->schedule = function->has_native_code ? HM_EVERY_GROUP : HM_BY_GROUPS;
    } else if (hm_device_has(r->l->unit, HM_VECTORIZES_LOOPS) && !signature->required_group[0]) {
        signature->schedule = HM_IN_STRETCHES;
        r->batch = LANES;
        signature->tile_items = is_cheap ? SHORTEST_STRETCH : 1;
    } else {
        signature->schedule = HM_IN_TILES;
        r->batch = is_cheap ? UNROLLED_ITEMS : 1;
        signature->tile_items = r->batch;
    }
}

/* ---- Filling in text ---- */

/* Finds the next place where a name ends in `suffix`, or gives NULL. */
static const char *find_suffix(const char *text, const char *suffix) {
    for (const char *at = strstr(text, suffix); at; at = strstr(at + 1, suffix))
        if (!isalnum((unsigned char)at[strlen(suffix)]))
            return at;
    return NULL;
}

static const char *replaced(hm_lowering *l, const char *text, const char *suffix, const char *by) {
    hm_text result = {0};
    for (const char *at = find_suffix(text, suffix); at; at = find_suffix(text, suffix)) {
        hm_add_text(l->unit, &result, "%.*s%s", (int)(at - text), text, by);
        text = at + strlen(suffix);
    }
    hm_add_text(l->unit, &result, "%s", text);
    return hm_text_of(&result);
}

static const char *numbered(hm_lowering *l, const char *name, size_t number) {
    return hm_format(l->unit, "%s_%zu", name, number);
}

static void add_numbered(hm_lowering *l, hm_text *to, const char *text, const char *suffix,
                         size_t number) {
    hm_add_text(l->unit, to, "%s", replaced(l, text, suffix, numbered(l, "", number)));
}

/* ---- Reading the library ---- */

static void declare_as(hm_lowering *l, const hm_symbol *symbol, const char *name) {
    hm_symbol *copy = HM_NEW(l->unit, hm_symbol);
    *copy = *symbol;
    copy->name = hm_intern_text(l->unit, name);
    hm_declare_name(l->checker, copy);
}

static void declare_type(hm_lowering *l, const char *name, const hm_type *type) {
    declare_as(l, hm_new_symbol(l->unit, HM_TYPE_SYMBOL, NULL, type), name);
}

static void declare_count(hm_lowering *l, const char *name, size_t value) {
    hm_symbol *symbol = hm_new_symbol(l->unit, HM_CONSTANT_SYMBOL, NULL, hm_scalar_type(HM_UINT));
    symbol->value = hm_new_integer(l->unit, NULL, HM_UINT, value);
    declare_as(l, symbol, name);
}

/* The library is inlined, so that private arrays stay in registers, and so that PoCL finds each
 * barrier and id in the kernel itself. But PoCL adds barriers to the loops of a kernel that has
 * any, and gets that wrong where not every thread runs the loop. So there, in groups of several
 * threads, the functions that are marked `noinline` stay out of the kernel. They read no id. */
static void lower_library_function(const reducing *r, hm_symbol *function) {
    hm_lowering *l = r->l;
    bool stays_out = function->function->inlining == HM_NEVER_INLINE &&
                     l->unit->target->adds_loop_barriers &&
                     r->signature->schedule != HM_IN_STRETCHES;
    hm_frame outside = l->frame;
    function->printed_name = hm_fresh_name(l, function->name->text);
    hm_definition *definition =
        hm_begin_definition(l, NULL, function->printed_name, function->type->base);
    definition->inlining = stays_out ? HM_NEVER_INLINE : HM_ALWAYS_INLINE;
    l->frame.is_in_library = true;
    hm_lower_function(l, function);
    HM_APPEND(l->unit, l->program->library, l->program->library_count, definition);
    l->frame = outside;
}

/* Reads a text in the scope at hand, closes that, and lowers every function but a kernel. It gives
 * a node for each declaration, as items. */
static const hm_node *read_library(const reducing *r, const char *text) {
    hm_lowering *l = r->l;
    const hm_type *nothing = hm_scalar_type(HM_VOID);
    l->checker->library_call = hm_new_builtin_call(l, NULL, NULL, nothing, nothing);
    hm_token *tokens = hm_tokenize_own(l->unit, text, strlen(text));
    const hm_node *all = hm_parse_library_file(l->checker, tokens);
    l->checker->library_call = NULL;
    hm_close_scope(l->checker);
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i]->kind == HM_DEFINITION && !all->items[i]->symbol->function->is_kernel)
            lower_library_function(r, all->items[i]->symbol);
    return all;
}

/* Reads the code for one parameter, and declares all of it again with the parameter's number. */
static void read_for_parameter(const reducing *r, const char *text, size_t number) {
    hm_lowering *l = r->l;
    const hm_node *all = read_library(r, text);
    for (size_t i = 0; i < all->count; i++) {
        const hm_symbol *symbol = all->items[i]->symbol;
        declare_as(l, symbol, numbered(l, symbol->name->text, number));
    }
}

static hm_symbol *find_numbered(hm_lowering *l, const char *name, size_t number) {
    return hm_intern_text(l->unit, numbered(l, name, number))->symbol;
}

/* ---- The parameters ---- */

static void add_item_parameter(reducing *r, hm_symbol *parameter, const char *argument) {
    HM_APPEND(r->l->unit, r->item_type->parameters, r->item_type->length, parameter);
    hm_add_text(r->l->unit, &r->arguments, "%s%s", r->arguments.length ? ", " : "", argument);
}

static hm_group_operation operation_of(hm_reduction reduction) {
    if (reduction == HM_MINIMUM)
        return HM_GROUP_MIN;
    return reduction == HM_MAXIMUM ? HM_GROUP_MAX : HM_GROUP_ADD;
}

static void add_values(reducing *r, hm_symbol *parameter, const hm_type *type, size_t number) {
    hm_lowering *l = r->l;
    size_t count = parameter->declared_bytes / hm_size_of(type);
    bool has_lanes = r->signature->schedule == HM_IN_STRETCHES && count <= MOST_VALUES_IN_LANES;
    size_t lanes = has_lanes ? LANES : 1;
    declare_count(l, numbered(l, "COUNT", number), count);

    hm_open_scope(l->checker);
    declare_type(l, "T", type);
    declare_count(l, "OPERATION", operation_of(parameter->reduction));
    declare_count(l, "IS_REAL_SUM", parameter->reduction == HM_SUM && hm_is_real(type));
    declare_count(l, "COUNT", count);
    declare_count(l, "LANES", lanes);
    declare_count(l, "BATCHES_TO_SETTLE", hm_max(ITEMS_TO_SETTLE * lanes / r->batch, 1));
    declare_count(l, "EARLIER_PARTIAL_WORDS", r->partial_bytes / sizeof(uint64_t));
    read_for_parameter(r, hm_library_reducing_values, number);

    r->partial_bytes += hm_partial_bytes(&r->signature->parameters[number]);
    add_item_parameter(r, parameter, hm_format(l->unit, "(Type_%zu)own_%zu", number, number));
}

static void add_histogram(reducing *r, hm_symbol *parameter, const hm_type *type, size_t number) {
    static const char *const hidden[HM_HISTOGRAM_PARAMETERS] = {
        [HM_HISTOGRAM_LOCAL] = "local T_H *local_H", [HM_HISTOGRAM_COPIES] = "uint copies_H",
        [HM_HISTOGRAM_SLOTS] = "uint slots_H",       [HM_HISTOGRAM_SUMS] = "global T_H *sums_H",
        [HM_HISTOGRAM_LENGTH] = "ulong length_H",    [HM_HISTOGRAM_IS_MOVED] = "uint is_moved_H"};
    hm_lowering *l = r->l;
    hm_open_scope(l->checker);
    declare_type(l, "T", type);
    declare_type(l, "Atom", hm_is_real(type) ? type : hm_scalar_type(HM_UINT));
    declare_count(l, "IS_REAL", hm_is_real(type));
    declare_count(l, "OPERATION", HM_GROUP_ADD);
    read_for_parameter(r, hm_library_reducing_bins, number);

    const hm_type *pointer = hm_pointer_to(l->unit, find_numbered(l, "Bins", number)->type);
    hm_symbol *bins = hm_new_hidden(l, parameter->token, pointer);
    parameter->replacement = hm_new_variable(l->unit, parameter->token, bins);
    parameter->adder = find_numbered(l, "add", number);
    add_item_parameter(r, bins, numbered(l, "&bins", number));
    for (size_t i = 0; i < HM_COUNT_OF(hidden); i++) {
        hm_add_text(l->unit, &r->histogram_parameters, ", ");
        add_numbered(l, &r->histogram_parameters, hidden[i], "_H", number);
    }
}

static void add_parameter(reducing *r, size_t number) {
    hm_lowering *l = r->l;
    hm_symbol *parameter = r->kernel->type->parameters[number];
    declare_type(l, numbered(l, "Type", number), parameter->type);
    if (parameter->reduction == HM_NO_REDUCTION) {
        hm_add_text(l->unit, &r->parameters, "Type_%zu argument_%zu, ", number, number);
        add_item_parameter(r, parameter, numbered(l, "argument", number));
        return;
    }
    const hm_type *type = hm_scalar_type(hm_innermost(parameter->type->base)->kind);
    declare_type(l, numbered(l, "T", number), type);
    hm_add_text(l->unit, &r->parameters, "global T_%zu *argument_%zu, ", number, number);
    if (parameter->reduction == HM_HISTOGRAM)
        add_histogram(r, parameter, type, number);
    else
        add_values(r, parameter, type, number);
}

static void add_hidden_parameters(reducing *r) {
    static const char *const hidden[HM_HIDDEN_PARAMETERS] = {
        [HM_HIDDEN_COUNTER] = "global uint *counter",
        [HM_HIDDEN_PARTIALS] = "global ulong *partials",
        [HM_HIDDEN_SHARED] = "local ulong *shared",
        [HM_HIDDEN_SHARED_BYTES] = "uint shared_bytes",
        [HM_HIDDEN_GROUPS_X] = "uint groups_x",
        [HM_HIDDEN_GROUPS_Y] = "uint groups_y",
        [HM_HIDDEN_GROUPS_Z] = "uint groups_z"};
    for (size_t i = 0; i < HM_COUNT_OF(hidden); i++)
        hm_add_text(r->l->unit, &r->parameters, "%s%s", i ? ", " : "", hidden[i]);
    hm_add_text(r->l->unit, &r->parameters, "%s", hm_text_of(&r->histogram_parameters));
}

/* ---- The variables that only a kernel can have ---- */

/* The entry declares the variable, and passes its address to each item. */
static void move_local_to_entry(reducing *r, hm_symbol *variable) {
    hm_lowering *l = r->l;
    const char *name = numbered(l, "variable", r->entry_body->count);
    declare_as(l, variable, name);
    hm_add_declaration(l, r->entry_body, hm_intern_text(l->unit, name)->symbol, NULL);
    hm_symbol *pointer = hm_new_hidden(l, variable->token, hm_pointer_to(l->unit, variable->type));
    add_item_parameter(r, pointer, hm_format(l->unit, "&%s", name));
    variable->replacement = hm_dereference(l, hm_new_variable(l->unit, variable->token, pointer));
    variable->is_moved = true;
}

static void move_constant_to_file(hm_lowering *l, hm_node *file, hm_symbol *variable) {
    variable->scope = HM_FILE_SCOPE;
    variable->printed_name = hm_fresh_name(l, "constant");
    hm_lower_variable(l, file, variable);
    variable->is_moved = true;
}

/* Such variables are all in the kernel's outermost block, though perhaps in a list or at a label.
 */
static void move_variables(reducing *r, hm_node *file, const hm_node *statements) {
    for (size_t i = 0; i < statements->count; i++) {
        const hm_node *node = statements->items[i];
        if (node->kind == HM_STATEMENTS)
            move_variables(r, file, node);
        if (node->kind != HM_DECLARATION || node->symbol->kind != HM_VARIABLE_SYMBOL)
            continue;
        if (node->symbol->given_slots) /* The launch gives it, so there is nothing to move. */
            continue;
        const hm_type *type = node->symbol->type;
        if (type->qualifiers.space == HM_LOCAL)
            move_local_to_entry(r, node->symbol);
        else if (type->qualifiers.space == HM_CONSTANT && type->kind != HM_SAMPLER)
            move_constant_to_file(r->l, file, node->symbol);
    }
}

/* ---- The item and the entry ---- */

static void lower_item(reducing *r, hm_node *file) {
    hm_lowering *l = r->l;
    hm_symbol item = *r->kernel;
    item.type = r->item_type;
    item.printed_name = hm_fresh_name(l, "item");
    item.function = HM_NEW(l->unit, hm_function);
    *item.function = *r->kernel->function;
    item.function->is_kernel = false;
    item.function->has_effects = true;
    item.function->uses_grid = false; /* The entry passes its own copy, as a plain argument. */
    hm_definition *definition =
        hm_begin_definition(l, item.token, item.printed_name, item.type->base);
    definition->inlining = HM_ALWAYS_INLINE;
    hm_add_parameters(l, &item);
    hm_lower_kernel_block(l, definition->body, item.function);
    hm_add_definition(l, file, definition);
    declare_as(l, &item, "item");
}

/* Adds one line of the entry, once for each parameter that it is meant for. */
static void add_entry_line(const reducing *r, hm_text *text, const char *line) {
    hm_lowering *l = r->l;
    bool is_for_values = find_suffix(line, "_V") != NULL;
    bool is_for_histograms = find_suffix(line, "_H") != NULL;
    if (!is_for_values && !is_for_histograms) {
        line = replaced(l, line, "PARAMETERS", hm_text_of(&r->parameters));
        hm_add_text(l->unit, text, "%s", replaced(l, line, "ARGUMENTS", hm_text_of(&r->arguments)));
        return;
    }
    for (size_t i = 0; i < r->kernel->type->length; i++) {
        hm_reduction reduction = r->kernel->type->parameters[i]->reduction;
        if (reduction != HM_NO_REDUCTION && is_for_histograms == (reduction == HM_HISTOGRAM))
            add_numbered(l, text, line, is_for_histograms ? "_H" : "_V", i);
    }
}

static hm_symbol *read_entry(reducing *r) {
    hm_lowering *l = r->l;
    hm_text text = {0};
    /* The opening comment speaks of the marks, so it is left out. */
    for (const char *line = strstr(hm_library_reducing_entry, "*/") + strlen("*/"); *line;) {
        int length = (int)strcspn(line, "\n") + 1;
        add_entry_line(r, &text, hm_format(l->unit, "%.*s", length, line));
        line += length;
    }
    const hm_function *function = r->kernel->function;
    hm_open_scope(l->checker);
    declare_type(l, "Grid", l->grid->type->base);
    hm_declare_name(l->checker, l->grid);
    declare_count(l, "BATCH", r->batch);
    declare_count(l, "TILE_THREADS", HM_TILE_THREADS);
    declare_count(l, "BY_GROUPS", r->signature->sees_groups);
    declare_count(l, "HAS_HISTOGRAM", r->histogram_parameters.length != 0);
    declare_count(l, "SHARES_MEMORY", r->signature->needs_group || function->local_bytes != 0);
    const hm_node *all = read_library(r, hm_text_of(&text));
    return all->items[all->count - 1]->symbol;
}

/* Has the entry stand for the kernel, with its `local` variables and its signature. */
static void adopt_entry(reducing *r, hm_symbol *entry) {
    hm_function *function = entry->function;
    for (size_t i = 0; i < function->body->count; i++)
        hm_add_item(r->l->unit, r->entry_body, function->body->items[i]);
    function->body = r->entry_body;
    function->signature = r->signature;
    function->uses_scratch = r->kernel->function->uses_scratch;
    entry->name = r->kernel->name;
    entry->token = r->kernel->token;
    if (r->signature->schedule != HM_IN_STRETCHES)
        r->signature->private_bytes += function->private_bytes;
    hm_describe_hidden_parameters(r->l->checker, entry);
}

hm_symbol *hm_make_reducing_entry(hm_lowering *l, hm_node *file, hm_symbol *kernel) {
    reducing r = {.l = l,
                  .kernel = kernel,
                  .signature = kernel->function->signature,
                  .item_type = hm_check_function_returning(l->checker, NULL, kernel->type->base),
                  .entry_body = hm_new_node(l->unit, HM_BLOCK, kernel->token, NULL)};
    choose_schedule(&r);
    hm_open_scope(l->checker);
    declare_count(l, "ONE_THREAD", r.signature->schedule == HM_IN_STRETCHES);
    declare_count(l, "ONE_FINISHER", hm_device_has(l->unit, HM_VECTORIZES_LOOPS));
    declare_count(l, "HAS_WARPS", hm_device_has(l->unit, HM_HAS_WARPS));
    declare_count(l, "VOLATILE_IS_COHERENT", hm_device_has(l->unit, HM_HAS_COHERENT_VOLATILE));
    HM_APPEND(l->unit, r.item_type->parameters, r.item_type->length, l->grid);
    for (size_t i = 0; i < kernel->type->length; i++)
        add_parameter(&r, i);
    add_hidden_parameters(&r);
    move_variables(&r, file, kernel->function->body);
    lower_item(&r, file);
    hm_symbol *entry = read_entry(&r);
    hm_close_scope(l->checker);
    adopt_entry(&r, entry);
    return entry;
}
