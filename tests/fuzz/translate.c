/* A libFuzzer target for hm_translate(). An input is a source and then options, with a zero before
 * each. It stands in for the operating system, so no file is ever opened; an input that is a bundle
 * brings its own includes.
 *
 * If FUZZ_ACCEPTED names a folder, the text printed for each input that is accepted goes there, so
 * that .ci/fuzz can have a compiler judge it. */
#include "base/memory.h"
#include "cuda/dialect.h"
#include "language/unit.h"
#include "opencl/dialect.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* ---- The system ---- */

/* It runs out early, which keeps runs short and tries that path too. */
static size_t memory_left;

void *hm_new(size_t bytes) {
    size_t cost = bytes + 256;
    if (cost > memory_left)
        return NULL;
    memory_left -= cost;
    return calloc(1, bytes);
}

void hm_os_free(void *memory) {
    free(memory);
}

FILE *hm_os_open_source(hm_os_source *out, const char *path) {
    (void)out, (void)path;
    errno = ENOENT;
    return NULL;
}

uint64_t hm_os_nanoseconds(void) {
    return 0;
}

/* ---- One run ---- */

#define REQUIRE(truth) ((truth) ? (void)0 : (fputs("false: " #truth "\n", stderr), abort()))

static bool is_passed_by_value(const hm_parameter *parameter) {
    return parameter->passing == HM_PASS_NUMBER || parameter->passing == HM_PASS_VALUE ||
           parameter->passing == HM_PASS_SHAPE;
}

static void check(hetmem_status status, const hm_translation *result) {
    REQUIRE(!result == (status == HETMEM_ERROR_INVALID || status == HETMEM_ERROR_NO_MEMORY));
    if (status == HETMEM_ERROR_BUILD)
        REQUIRE(strstr(result->log, "error: ") && strchr(hm_save_cause().text, '\n'));
    if (status != HETMEM_OK)
        return;
    REQUIRE(strlen(result->text) == result->length);
    for (size_t k = 0; k < result->kernel_count; k++) {
        const hm_signature *kernel = &result->kernels[k];
        REQUIRE(*kernel->name && strstr(result->text, kernel->symbol));
        for (size_t i = 0; i < kernel->count; i++) {
            const hm_parameter *parameter = &kernel->parameters[i];
            REQUIRE(*parameter->name && *parameter->type && parameter->alignment);
            REQUIRE(parameter->bytes || !is_passed_by_value(parameter));
        }
    }
}

/* Native code is for the backend's compiler to refuse, and the host has none of CUDA's textures. */
static bool must_compile(const char *source, const hm_translation *result) {
    return result->kernel_count && !strstr(source, "HETMEM_CUDA") &&
           !strstr(source, "HETMEM_OPENCL") && !strstr(result->text, "_HM_IMAGE_FUNCTIONS");
}

/* The name is a hash of the text, so equal texts are kept once, and the names sort at random. */
static void keep_text(const char *folder, const char *text, const char *extension) {
    uint32_t hash = 0;
    for (const char *at = text; *at; at++)
        hash = (hash + (unsigned char)*at) * 2654435761U;
    char path[HM_MAX_PATH];
    snprintf(path, sizeof path, "%s/%08x.%s", folder, (unsigned)hash, extension);
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(text, file) >= 0 && !fclose(file));
}

/* Inputs that are refused soon fill the corpus, so the mutator also starts from these. */
enum { REMEMBERED = 64, REMEMBERED_BYTES = 4096 };
static struct remembered {
    uint8_t bytes[REMEMBERED_BYTES];
    size_t size;
} accepted[REMEMBERED];
static size_t accepted_count;

static size_t below(unsigned *state, size_t bound) {
    *state = *state * 1664525U + 1013904223U;
    return (*state >> 8) % bound;
}

/* The first ones, which are the seeds, keep their places. */
static void remember(const uint8_t *data, size_t size) {
    if (size > REMEMBERED_BYTES)
        return;
    const size_t half = REMEMBERED / 2;
    size_t place = accepted_count < half ? accepted_count : half + accepted_count % half;
    memcpy(accepted[place].bytes, data, size);
    accepted[place].size = size;
    accepted_count++;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *source = calloc(1, size + 1);
    REQUIRE(source);
    memcpy(source, data, size);
    const char *options[8] = {NULL};
    for (size_t i = 0, count = 0; i < size && count + 1 < HM_COUNT_OF(options); i++)
        if (!source[i])
            options[count++] = source + i + 1;

    const char *folder = getenv("FUZZ_ACCEPTED");
    hm_target targets[] = {hm_cuda_target, hm_opencl_target(HM_CL_POCL, HM_FULL_DEVICE)};
    targets[1].checks_indices = true; /* The two then cover both forms of hetmem_at(). */
    for (size_t i = 0; i < HM_COUNT_OF(targets); i++) {
        memory_left = 16 * HM_MIB;
        hm_translation *result = NULL;
        hetmem_status status = hm_translate(&result, source, NULL, options, &targets[i]);
        check(status, result);
        if (i == 0 && status == HETMEM_OK && result->kernel_count)
            remember(data, size);
        if (folder && status == HETMEM_OK && must_compile(source, result))
            keep_text(folder, result->text, targets[i].dialect->name == HM_OPENCL_C ? "cl" : "cpp");
        hm_translation_free(result);
    }
    free(source);
    return 0;
}

/* ---- Mutation. Few changes of bytes get past the parser, so most are of whole words. ---- */

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static const char vocabulary[] =
    "void bool char uchar short int uint long ulong float double half size_t event_t char2 uchar3 "
    "int4 ulong8 float2 float3 double16 struct union enum typedef const volatile restrict static "
    "inline global constant local private kernel if else for while do switch case default break "
    "goto return sizeof vec_step packed aligned xy s0 lo odd 0 1 3 64 2147483648 "
    "0xffffffffffffffff "
    "1.5f 1e400 'a' \"%v4hlf%s\" NAN true min select shuffle2 dot frexp vload3 vstore_half_rtz "
    "convert_int4_sat as_float2 atomic_add printf barrier get_global_id async_work_group_copy "
    "defined HETMEM_CUDA HETMEM_OPENCL __VA_ARGS__ + - * / % << >> & | ~ ! < == && || = += <<= ++ "
    "-> . , ; ? : [0] [] () {} {0} ... # ## ({1;}) ({}) ({ }) 1ULL _Alignof __alignof__ pack push "
    "pop max_constant_size FP_CONTRACT OFF fma sqrt pipe generic /= %= -- hi zyx";

typedef enum word_class { NAME_OR_NUMBER, SPACE, OPERATOR, PUNCTUATION } word_class;

static word_class class_of(char c) {
    if (isalnum((unsigned char)c) || c == '_')
        return NAME_OR_NUMBER;
    if (isspace((unsigned char)c))
        return SPACE;
    return c && strchr("+-*/%<>=!&|^~", c) ? OPERATOR : PUNCTUATION;
}

typedef struct word {
    const char *start;
    size_t length;
} word;

/* A run of characters of one class, or one mark of punctuation. */
static word word_of_input(unsigned *seed, const char *text, size_t size) {
    size_t start = below(seed, size);
    size_t end = start + 1;
    word_class class = class_of(text[start]);
    while (class != PUNCTUATION && start && class_of(text[start - 1]) == class)
        start--;
    while (class != PUNCTUATION && end < size && class_of(text[end]) == class)
        end++;
    return (word){text + start, end - start};
}

static word word_of_vocabulary(unsigned *seed) {
    const char *start = vocabulary + below(seed, sizeof vocabulary - 1);
    while (start > vocabulary && start[-1] != ' ')
        start--;
    return (word){start, strcspn(start, " ")};
}

/* A word is mostly replaced by one of its class, so that many inputs reach lowering. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    if (accepted_count && below(&seed, 2)) {
        const struct remembered *from = &accepted[below(&seed, hm_min(accepted_count, REMEMBERED))];
        size = hm_min(from->size, room);
        memcpy(data, from->bytes, size);
    }
    if (!size || !below(&seed, 8))
        return LLVMFuzzerMutate(data, size, room);
    char *text = (char *)data;
    word old, new;
    bool is_alike = false;
    do {
        old = word_of_input(&seed, text, size);
        new = below(&seed, 2) ? word_of_input(&seed, text, size) : word_of_vocabulary(&seed);
        word_class class = class_of(*old.start);
        is_alike = class == class_of(*new.start) && (class == NAME_OR_NUMBER || class == OPERATOR);
    } while (!is_alike && below(&seed, 16));

    char with[64];
    size_t length = hm_min(new.length, sizeof with);
    memcpy(with, new.start, length);
    if (size - old.length + length > room)
        return LLVMFuzzerMutate(data, size, room);
    size_t start = (size_t)(old.start - text);
    memmove(text + start + length, text + start + old.length, size - start - old.length);
    memcpy(text + start, with, length);
    return size - old.length + length;
}
