/* Reduction parameters as they are printed for CUDA. The hidden arguments are those that
 * src/language/reductions.h lists. */
#include "on_host.h"

#include "support/test.h"

static const char source[] =
    "kernel void k(hetmem_sum float sums[3], hetmem_min long *least, hetmem_sum ulong bins[]) {"
    "    int x = get_global_id(0), y = get_global_id(1);"
    "    if (x % 7 == 0)"
    "        return;"
    "    sums[0] += 1, sums[1] += x % 4, sums[2] += y;"
    "    *least = min(*least, (long)y - x);"
    "    bins[x / 100 % 6] += 0x90000000u;"
    "}";

enum { WIDTH = 1301, HEIGHT = 11, BINS = 5, GROUPS_X = 2, GROUPS_Y = 3 };

typedef struct results {
    int64_t least;
    uint64_t bins[BINS];
    float sums[4];
} results;

static results on_host(void) {
    results want = {.least = 1 - WIDTH};
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            if (x % 7 == 0)
                continue;
            want.sums[0] += 1;
            want.sums[1] += (float)(x % 4);
            want.sums[2] += (float)y;
            if (x / 100 % 6 < BINS)
                want.bins[x / 100 % 6] += 0x90000000U;
        }
    return want;
}

/* The shared memory has room for two of the three sums, which so take two rounds. */
TEST_WITHOUT_DEVICE(tiles_of_threads_give_the_totals_and_put_the_zeros_back) {
    host_program *program = host_build(source, NULL);
    const results want = on_host();
    uint64_t zeroed[1 + BINS] = {0};
    uint64_t partials[3 * GROUPS_X * GROUPS_Y];
    /* These give no local bins, a cache that is too small for all, and 2 or 16 copies. */
    uint32_t copies[] = {0, 0, 2, 16};
    uint32_t slots[] = {0, 2, 2 * BINS, 16 * BINS};
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++) {
        results got = {.least = 7, .bins = {7}, .sums = {7}};
        void *pointers[] = {got.sums, &got.least, got.bins, zeroed, partials, zeroed + 1};
        uint32_t shared[] = {0, 129 * 8};
        uint32_t groups[] = {GROUPS_X, GROUPS_Y, 1};
        uint32_t local_bins = 2048;
        uint64_t length = BINS;
        uint32_t is_moved = 1;
        void *const arguments[] = {(void *)&pointers[0],
                                   (void *)&pointers[1],
                                   (void *)&pointers[2],
                                   (void *)&pointers[3],
                                   (void *)&pointers[4],
                                   &shared[0],
                                   &shared[1],
                                   &groups[0],
                                   &groups[1],
                                   &groups[2],
                                   &local_bins,
                                   &copies[i],
                                   &slots[i],
                                   (void *)&pointers[5],
                                   &length,
                                   &is_moved};
        hetmem_grid run = {.rank = 2, .items = {64UL * GROUPS_X, 2UL * GROUPS_Y}, .group = {64, 2}};
        host_run_over(program, "k", run, (hetmem_extent){WIDTH, HEIGHT, 1}, arguments, 16);
        CHECK_BYTES(&got, &want, sizeof want);
        CHECK_BYTES(zeroed, (uint64_t[1 + BINS]){0}, sizeof zeroed);
    }
    host_release(program);
}
