/* Views in the text for CUDA. tests/api/kernel_views.c and members.c launch them on a device. */
#include "running.h"

#include "host/on_host.h"

#include <stdlib.h>

TEST_WITHOUT_DEVICE(views_and_members_are_put_together_and_indexed_in_cudas_text) {
#ifdef CAN_RUN_ON_HOST
    /* This is the hm_view_value of src/language/views.h. */
    typedef struct view {
        int64_t unused_items, row, slice;
        int32_t extent[3];
    } view;
    struct {
        view cells;
        float by[2];
        int64_t unused_out;
    } job = {.cells = {.row = 7 * sizeof(int32_t), .extent = {2, 2, 1}}, .by = {0, 10}};
    view far = {.row = 1 << 22, .slice = (int64_t)1 << 34, .extent = {2, 4096, 3}};
    int32_t cells[14] = {[10] = 1, [11] = 2, [12] = 3};
    int32_t out[2] = {0};
    int32_t *pointers[] = {cells, out, out};

    text source = read_kernels("views.cl");
    host_program *program = host_build(source.bytes, NULL);
    host_run(program, "use", 1,
             (void *const[]){&job, &far, (void *)&pointers[0], (void *)&pointers[1],
                             (void *)&pointers[2]},
             5);
    CHECK_EQ(cells[11], 14);
    CHECK_EQ(out[0], 41);
    int32_t mib_to_far_item = out[1];
    CHECK_EQ(mib_to_far_item, 4 * 4095 + 2 * 16384);
    host_release(program);
    free(source.bytes);
#else
    test_skip("a cross build, or one for Windows, cannot run CUDA's text on the host");
#endif
}

TEST_WITHOUT_DEVICE(views_compile) {
    CHECK_OK(hetmem_program_check(KERNELS "/views.cl", NULL, NULL, NULL));
}

TEST_WITHOUT_DEVICE(views_compile_with_their_indices_checked) {
    setenv("HETMEM_DEBUG", "guard", 1);
    CHECK_OK(hetmem_program_check(KERNELS "/views.cl", NULL, NULL, NULL));
}
