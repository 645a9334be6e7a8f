/* Algorithms on whole arrays: convert, reduce, scan, select, sort and histogram.
 *
 * THE JOB. Each algorithm is a small program in OpenCL C (NAME.cl), and a public call that checks
 * the arguments and launches it (NAME.c). This header has what they share, so that an algorithm
 * deals only with dense, aligned items on the device, whatever arrays the caller has.
 *
 * THE DATA. A *variant* is one build of a program, for some types and options. It is built at first
 * need, by the compiler that the caller's kernels use, and is kept in the device's table of own
 * programs (module/module.h). A *job* is one call: it lies on the stack, and lists the arrays, the
 * results for the host, and the scratch memory. A *tuning* has the sizes that suit a device.
 *
 * AN EXAMPLE, with the steps of hetmem_convert() from a box of an image of bytes to floats.
 *
 *  1. hm_job_start() begins the list. hm_job_add_numbers() checks each array and adds it.
 *  2. hm_job_kernels() finds the variant of convert.cl for U8 and F32, or builds it.
 *  3. hm_job_run() begins an operation on the stream, and orders it after the arrays' other work.
 *     It refuses arrays that overlap. The box has gaps between its rows, so it is *staged*: copied
 *     to dense scratch memory, which stands in for it.
 *  4. hm_job_run() calls the algorithm back. That may take more scratch memory, and then queues its
 *     kernels with hm_job_launch().
 *  5. hm_job_run() copies back what was staged for writing, notes the work in the arrays'
 *     histories, and gives the scratch memory back. It waits only if the call has to block.
 *
 * Nothing of the caller's changes before the first launch, so a call that is refused has no effect.
 *
 * THE FILES.
 *
 *     types.c       describes the types of numbers.
 *     arguments.c   checks the caller's arrays, and adds them to a job.
 *     job.c         runs a job: order, staging, scratch memory, launches and results.
 *     programs.c    builds variants. numbers.cl stands before the text of each.
 *     sort.h        has what sort.c tells its kernels. sort.c explains the sort.
 *     tuning.c      is the table of tunings.
 *     look_back.h   explains how scan and select pass sums from tile to tile in a single pass. */
#pragma once

#include "array/array.h"

#include <hetmem/algorithms.h>
#include <string.h>

/* ---- types.c ---- */

typedef struct hm_type_info {
    const char *name;    /* A message calls it this. */
    const char *storage; /* A kernel holds an item as this. For F16 that is ushort. */
    const char *value;   /* A kernel computes with it as this. For F16 that is float. */
    size_t bytes;
    hm_number number; /* BOOL counts as unsigned. */
} hm_type_info;

/* Gives NULL for NONE, and for what is no type. */
const hm_type_info *hm_type_info_of(hetmem_type type);
/* Gives INVALID unless items of the type `item` may be added up in the type `sum`. Both are known.
 */
hetmem_status hm_check_sum_type(hetmem_type sum, hetmem_type item);
/* Gives INVALID unless the type is an integer of 32 or 64 bits, and RANGE unless it can hold
 * `largest`. The message calls the numbers `name`. */
hetmem_status hm_check_count_type(hetmem_type type, size_t largest, const char *name);

/* ---- tuning.c ---- */

/* How the kernels divide their work on one sort of device. A *tile* is the items of one group. */
typedef struct hm_algorithm_tuning {
    unsigned id; /* It tells the variants of each tuning apart, and is less than 8. */
    /* The threads in a group. If it is 1, the kernels are plain loops, as suits a CPU. */
    unsigned group;
    unsigned thread_bytes; /* A thread has about this many bytes of a tile. */
    /* How often a group asks for another tile's sum before it works that out by itself. */
    unsigned patience;
    bool runs_backwards; /* The first group takes the last tile. Only tests want that. */
    /* A thread of a sort holds words of 32 bits: keys, values and their places. It has the first
     * number of them while that leaves each tile a processor to itself, and then the second. */
    unsigned few_sort_words, many_sort_words;
    unsigned sort_chunks_per_processor; /* A sort has at most this many groups for each. */
} hm_algorithm_tuning;

extern const hm_algorithm_tuning hm_cpu_tuning, hm_gpu_tuning, hm_small_gpu_tuning;
/* If a test sets this, every device uses it. */
extern const hm_algorithm_tuning *hm_forced_algorithm_tuning;

const hm_algorithm_tuning *hm_algorithm_tuning_for(const hm_device_info *device);

/* ---- Jobs ---- */

/* No vector that a kernel loads or stores needs to be aligned to more bytes than this. */
enum { HM_VECTOR_ALIGNMENT = 32 };
enum { HM_JOB_ARRAYS = 8, HM_JOB_RESULTS = 8, HM_JOB_SCRATCH_BLOCKS = HM_JOB_ARRAYS + 8 };

/* Dense items on the device. All zeros stand for none, and a kernel gets NULL for that. */
typedef struct hm_items {
    void *buffer;
    size_t offset;    /* This is in bytes. */
    size_t alignment; /* The first item's, as a power of two up to HM_VECTOR_ALIGNMENT. */
} hm_items;

typedef enum hm_job_access {
    HM_JOB_READS,
    HM_JOB_WRITES, /* Every item is written, and none is read before that. */
    HM_JOB_UPDATES /* Some items may be read, and some may be left as they are. */
} hm_job_access;

/* What an algorithm does with one of the caller's arrays. */
typedef struct hm_job_role {
    const char *name; /* A message calls it this, as in "the source". */
    hm_job_access access;
    /* For an array that is written: the source whose very items it may be, or NULL. */
    const hm_items *in_place_of;
} hm_job_role;

typedef struct hm_job_array {
    const hetmem_array *array; /* It is not empty. */
    hm_job_role role;
    size_t alignment; /* A kernel needs this of it. */
    hm_items *items;  /* The algorithm's variable, which hm_job_run() fills in. */
    hm_operand operand;
    const struct hm_job_array *same_as; /* This source has the very same items, or is NULL. */
    bool is_staged;
} hm_job_array;

/* A number that goes to the host. */
typedef struct hm_job_result {
    void *host;
    size_t bytes;
    hm_items *items;
} hm_job_result;

/* An algorithm reads the first three members, and leaves the rest to job.c. */
typedef struct hm_job {
    hm_link *link; /* This and the tuning are set with the first array. */
    const hm_algorithm_tuning *tuning;
    hm_operation op; /* It has begun by the time that the algorithm is called back. */

    const char *name;
    hetmem_stream *stream;
    hm_block *first_block; /* A job with no stream runs on this block's home. */
    size_t array_count, result_count, scratch_count;
    hm_job_array arrays[HM_JOB_ARRAYS];
    hm_job_result results[HM_JOB_RESULTS];
    hm_block *scratch[HM_JOB_SCRATCH_BLOCKS];
    hm_operand result_memory; /* Kernels write the results here. Its block may be NULL. */
    bool has_launched;
} hm_job;

/* ---- arguments.c. These change nothing but the job, which needs no end if it is not run. ----
 *
 * Each call that adds something is given one of the algorithm's variables, which has to last until
 * the job has run. It is cleared now, and holds the items when the algorithm is called back. It
 * stays clear for an empty array. */

/* The trace calls the job `name`. The stream is the caller's, and may be NULL. */
void hm_job_start(hm_job *job, const char *name, hetmem_stream *stream);
/* Adds an array of numbers, which the kernels get aligned for their type. */
hetmem_status hm_job_add_numbers(hm_job *job, hm_items *items, hetmem_numbers numbers,
                                 hm_job_role role);
/* Adds an array of items of any size, which the kernels get at any alignment. */
hetmem_status hm_job_add_array(hm_job *job, hm_items *items, const hetmem_array *array,
                               hm_job_role role);
/* Adds one number for a kernel to write. Some array must have been added before it. */
hetmem_status hm_job_add_output(hm_job *job, hm_items *item, hetmem_output output,
                                const char *name);
/* Gives INVALID unless the arrays can go together item by item. */
hetmem_status hm_check_same_items(const hetmem_array *one, const char *one_name,
                                  const hetmem_array *other, const char *other_name);

static inline size_t hm_array_count(const hetmem_array *array) {
    return hm_extent_count(array->layout.extent);
}

/* ---- programs.c ---- */

/* What a program is built for. Its text sees these macros, and numbers.cl adds more:
 *
 *     SRC, DST    a type's `storage`, if that type is not NONE. With each come SRC_VALUE,
 *                 SRC_BYTES, and four that are 0 or 1: SRC_IS_BOOL, SRC_IS_HALF, SRC_IS_REAL and
 *                 SRC_IS_SIGNED.
 *     MASK        the same, for a third type.
 *     OPTIONS     a number below 2^16, whose meaning is the program's own.
 *     GROUP, THREAD_BYTES, PACK_BYTES, PATIENCE and RUNS_BACKWARDS, from the tuning. */
typedef struct hm_variant {
    hetmem_type src, dst, mask;
    unsigned options;
    bool needs_doubles; /* Set this if it does so even though none of its types is F64. */
} hm_variant;

/* Defines a program's recipe, from the texts that make it up. Those are the .cl files of this
 * folder: "hm_algorithm_NAME.h" has NAME.cl as `hm_algorithm_NAME`. */
#define HM_ALGORITHM_PROGRAM(recipe, ...)                                                          \
    static hetmem_status build_##recipe(hm_raw_module **module, hm_translation **source,           \
                                        const hm_context *context, unsigned variant) {             \
        const char *const texts[] = {__VA_ARGS__, NULL};                                           \
        return hm_build_variant(module, source, context, variant, texts);                          \
    }                                                                                              \
    static const hm_recipe recipe = {.build = build_##recipe, .free_source = hm_translation_free}

hetmem_status hm_build_variant(hm_raw_module **module, hm_translation **source,
                               const hm_context *context, unsigned variant,
                               const char *const *texts);

/* Gives the variant's kernels, in the order of its text, which last as long as the device. The
 * first call blocks while it builds them. It gives UNSUPPORTED for doubles that the device lacks.
 */
hetmem_status hm_job_kernels(hm_loaded_kernel **kernels, const hm_job *job,
                             const hm_recipe *program, hm_variant variant);

/* ---- job.c ---- */

/* Runs the job, and has `queue(job, context)` queue the algorithm's own work. A failure after the
 * first launch is reported as BACKEND, since the caller's data may have changed by then. So `queue`
 * takes all its scratch memory first. */
hetmem_status hm_job_run(hm_job *job, hetmem_status (*queue)(hm_job *, void *), void *context);

/* The rest is for `queue` to call. */

/* Gives memory of unspecified contents, which lasts until the job's work is complete. */
hetmem_status hm_job_scratch(hm_items *out, hm_job *job, size_t bytes);
/* Sets bytes to 0. That is a launch, or costs as much. */
hetmem_status hm_job_zero(hm_job *job, hm_items items, size_t bytes);
/* Queues `groups` groups, which is not 0, of the size that the kernel requires. */
hetmem_status hm_job_launch(hm_job *job, hm_loaded_kernel *kernel, size_t groups,
                            const hm_argument *arguments);

enum { HM_REDUCING_ARGUMENTS = 32 };
/* Queues a kernel that has reduction parameters, over a row of items, which may be none. It fills
 * in the arguments after the declared ones. That of a histogram has its bytes in `span`. */
hetmem_status hm_job_reduce(hm_job *job, hm_loaded_kernel *kernel, size_t items,
                            hm_argument arguments[HM_REDUCING_ARGUMENTS]);

/* Whether the two are the very same items. */
static inline bool hm_items_are_same(hm_items one, hm_items other) {
    return one.buffer == other.buffer && one.offset == other.offset;
}

/* These make the arguments for a `global` pointer, a ulong, a uint and a real. */

static inline hm_argument hm_pass_items(hm_items items) {
    return (hm_argument){.array = {.buffer = items.buffer, .offset = items.offset}};
}

#define HM_DEFINE_PASSING(function, Type)                                                          \
    static inline hm_argument function(Type number) {                                              \
        hm_argument argument = {.bytes = {0}};                                                     \
        memcpy(argument.bytes, &number, sizeof number);                                            \
        return argument;                                                                           \
    }
HM_DEFINE_PASSING(hm_pass_ulong, uint64_t)
HM_DEFINE_PASSING(hm_pass_uint, uint32_t)
HM_DEFINE_PASSING(hm_pass_float, float)
HM_DEFINE_PASSING(hm_pass_double, double)

/* ---- Programs that read their source with packs.cl ---- */

enum { HM_IN_PACKS = 1 }; /* This is an option of such a program. */
enum { HM_GPU_PACK_BYTES = 16, HM_CPU_PACK_BYTES = 4096 };

static inline size_t hm_pack_bytes(const hm_algorithm_tuning *tuning) {
    return tuning->group == 1 ? HM_CPU_PACK_BYTES : HM_GPU_PACK_BYTES;
}

static inline size_t hm_count_packs(const hm_job *job, size_t count, hm_variant variant) {
    if (!(variant.options & HM_IN_PACKS))
        return count;
    return hm_ceil_div(count, hm_pack_bytes(job->tuning) / hetmem_type_size(variant.src));
}

/* Writes the arguments for `src`, `count` and `is_aligned`, and gives how many those are. */
static inline size_t hm_pass_packs(hm_argument *arguments, hm_items src, size_t count) {
    arguments[0] = hm_pass_items(src);
    arguments[1] = hm_pass_ulong(count);
    arguments[2] = hm_pass_uint(src.alignment >= HM_GPU_PACK_BYTES);
    return 3;
}
