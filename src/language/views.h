/* What the compiler and a launch agree on, for views and for structs that hold pointers.
 *
 * A hetmem_view(T) is a struct with a `global` pointer among its members. OpenCL cannot pass a
 * buffer inside a struct, so on every backend such a parameter is split. Its bytes are passed as a
 * value, and each pointer in it gets a *pointer parameter* of its own. Those come after all other
 * parameters, in the order of the members. The kernel puts the struct together again as it starts.
 * So a driver sees `k(hetmem_view(float) v, int n)` as `k(Bytes v, int n, global float *items)`.
 *
 *     checker/views.c             the type hetmem_view(T), and the rules of hetmem_at().
 *     checker/parts.c             describes the members of a parameter, for a launch.
 *     lowering/views.c            turns hetmem_at() into an address.
 *     lowering/split_parameters.c splits the parameters, and joins them again.
 *     kernel/arg_views.c          makes a view of an array.
 *     kernel/arg_members.c        lays out a struct that is given by its members.
 *     kernel/index_report.c       reports an index outside a view, under HETMEM_DEBUG=guard. */
#pragma once

#include "language/language.h"

/* The members of a view, in order. It has the last one only where indices are checked. */
typedef enum hm_view_member {
    HM_VIEW_ITEMS,
    HM_VIEW_ROW,
    HM_VIEW_SLICE,
    HM_VIEW_X,
    HM_VIEW_Y,
    HM_VIEW_Z,
    HM_VIEW_REPORT
} hm_view_member;

/* The same as a launch writes them. The pitches are in bytes. */
typedef struct hm_view_value {
    uint64_t unused_items;
    int64_t row, slice;
    int32_t extent[3];
} hm_view_value;

/* Where indices are checked, a kernel that takes a view has one more pointer parameter, the last.
 * It points to this, which starts as zeros. check_index() in library/memory.cl fills it in. */
typedef struct hm_index_report {
    int32_t place; /* It counts from 1 in hm_index_checks, and stays 0 if no index was outside. */
    int32_t extent[3];
    int64_t index[3];
} hm_index_report;

/* So many bytes into the report lies an item that stands in for each one outside a view. */
enum { HM_SPARE_ITEM_OFFSET = 128 };

typedef struct hm_source_place {
    const char *file;
    unsigned line;
} hm_source_place;

/* One of these serves a whole program. */
typedef struct hm_index_checks {
    hm_source_place *places; /* There is one for each hetmem_at(). */
    size_t count;
    size_t largest_item; /* It is in bytes. */
} hm_index_checks;

typedef enum hm_part_kind {
    HM_PART_NUMBER,
    HM_PART_VECTOR,
    HM_PART_ARRAY,
    HM_PART_STRUCT,
    HM_PART_UNION,
    HM_PART_POINTER,
    HM_PART_VIEW
} hm_part_kind;

/* A parameter that is passed as a value, or a member or an item of one at any depth. */
typedef struct hm_part {
    hm_part_kind kind;
    /* It describes the part as if that were a parameter. A view is described as its pointer. */
    hm_parameter parameter;
    size_t offset, bytes; /* The offset is within the struct that has the part as a member. */
    bool has_pointer;
    /* A struct has one of these for each member. A vector or an array has one for all `count`. */
    const struct hm_part *parts;
    size_t count;
} hm_part;

/* Gives a struct's member, or an item of a vector or an array. */
static inline const hm_part *hm_part_at(const hm_part *whole, size_t index) {
    return whole->kind == HM_PART_STRUCT ? &whole->parts[index] : whole->parts;
}
