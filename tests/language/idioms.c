/* Ways of writing kernels that are common in real programs, and that a driver has got wrong. */
#include "support/test.h"

enum { GROUP = 64, GROUPS = 1024, ROUNDS = 100 };

/* Each group fills its array with its own number, many times over, and counts any other number that
 * it finds there. That takes long enough for several groups to run at once. */
static const char shared_tile[] =
    "LINKAGE __attribute__((noinline))\n"
    "int count_strangers(local int *tile, int rounds) {\n"
    "    int item = get_local_id(0), group = get_group_id(0), strangers = 0;\n"
    "    for (int i = 0; i < rounds; i++) {\n"
    "        tile[item] = group;\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        strangers += tile[(item + i) % 64] != group;\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    }\n"
    "    return strangers;\n"
    "}\n"
    "kernel void run(global int *total, int rounds) {\n"
    "    local int tile[64];\n"
    "    atomic_add(total, count_strangers(tile, rounds));\n"
    "}\n";

/* Runs a kernel that takes a total, which starts at 0, and a number. */
static int32_t total_of(const char *source, const char *option, hetmem_grid grid, int number) {
    const char *options[] = {option, NULL};
    hetmem_program *program;
    CHECK_OK(hetmem_program_build(&program, test_device, source, options));
    hetmem_kernel *kernel;
    CHECK_OK(hetmem_kernel_get(&kernel, program, "run"));
    int32_t total = 0;
    hetmem_array *array = test_new_array(HETMEM_KIND_DEVICE, sizeof total, 1, &total);
    CHECK_OK(HETMEM_LAUNCH(kernel, grid, NULL, array, number));
    CHECK_OK(hetmem_download(&total, array, 1, NULL));
    hetmem_array_release(&array);
    hetmem_kernel_release(&kernel);
    hetmem_program_release(&program);
    return total;
}

/* A compiler leaves a long function out of line by itself, as it does in a tiled matrix product. */
TEST(each_group_has_its_own_local_array_in_a_function_that_is_not_inlined, threads) {
    hetmem_grid grid = hetmem_grid_in_groups(hetmem_grid_1d((size_t)GROUPS * GROUP), GROUP, 1, 1);
    CHECK_EQ(total_of(shared_tile, "-DLINKAGE=", grid, ROUNDS), 0);
    CHECK_EQ(total_of(shared_tile, "-DLINKAGE=static", grid, ROUNDS), 0);
}

/* The volatile variables keep the compiler from working the answer out for itself. */
TEST(a_vector_is_aligned_in_a_function_that_is_not_inlined) {
    static const char source[] = "__attribute__((noinline)) int is_aligned(void) {\n"
                                 "    volatile float4 color = 1;\n"
                                 "    volatile size_t place = (size_t)&color;\n"
                                 "    return place % sizeof color == 0;\n"
                                 "}\n"
                                 "kernel void run(global int *total, int unused) {\n"
                                 "    volatile int first_on_the_stack = 0;\n"
                                 "    *total = is_aligned();\n"
                                 "}\n";
    CHECK_EQ(total_of(source, NULL, hetmem_grid_1d(1), 0), 1);
}

/* It takes the partly filled Key too for NVIDIA's compiler to go wrong. */
TEST(a_function_takes_a_global_struct_by_value) {
    test_skip_on_rusticl("crashes on a struct that is copied through a cast pointer");
    static const char source[] = "typedef struct { int count; } Tally;\n"
                                 "typedef struct { uchar bytes[24]; } Key;\n"
                                 "global Tally *tally_at(global void *bytes) { return bytes; }\n"
                                 "int add(Tally tally, int more) { return tally.count + more; }\n"
                                 "kernel void run(global int *total, int number) {\n"
                                 "    Key key;\n"
                                 "    key = (Key){{30, 0, 0, 0, 0, 0, 0, 0}};\n"
                                 "    *total = number;\n"
                                 "    *total = add(*tally_at(total), key.bytes[0]);\n"
                                 "}\n";
    CHECK_EQ(total_of(source, NULL, hetmem_grid_1d(1), 5), 35);
}

TEST(a_vector_literal_takes_half_of_a_result_after_a_constant) {
    static const char source[] = "kernel void run(global int *total, int number) {\n"
                                 "    int4 v = (int4)(number, 2 * number, 0, 0);\n"
                                 "    int4 joined = (int4)((int2)(1), (v + v).lo);\n"
                                 "    *total = joined.x + joined.y + joined.z + joined.w;\n"
                                 "}\n";
    CHECK_EQ(total_of(source, NULL, hetmem_grid_1d(1), 5), 32);
}
