/* The sizes by which the algorithms divide their work, each with its reason. */
#include "algorithms/algorithms.h"

/* A CPU's driver runs a group's threads in turn, so one thread with a long loop is the fastest. A
 * tile of 16 KiB hides the cost of starting a group, and keeps within a device's `most_loop_turns`.
 */
const hm_algorithm_tuning hm_cpu_tuning = {.id = 0,
                                           .group = 1,
                                           .thread_bytes = 16 * HM_KIB,
                                           .patience = 0,
                                           .few_sort_words = 32768,
                                           .many_sort_words = 32768,
                                           .sort_chunks_per_processor = 4};

/* With eight loads of 16 bytes under way in each thread, a few groups on each processor keep the
 * memory busy while others look back. Each time that a group asks takes a trip to the cache, so its
 * patience lasts some tens of microseconds, which is several times what a running group needs.
 *
 * A short sort waits for one tile in each launch, so its tiles are small. A long one waits for its
 * stores, and a large tile has more keys in a row for each digit. A processor then runs two or
 * three groups at once, and six make whole rounds either way. */
const hm_algorithm_tuning hm_gpu_tuning = {.id = 1,
                                           .group = 256,
                                           .thread_bytes = 128,
                                           .patience = 128,
                                           .few_sort_words = 24,
                                           .many_sort_words = 64,
                                           .sort_chunks_per_processor = 6};

/* A scan keeps its tile in `local` memory, of which OpenCL promises only 32 KiB. */
const hm_algorithm_tuning hm_small_gpu_tuning = {.id = 2,
                                                 .group = 64,
                                                 .thread_bytes = 128,
                                                 .patience = 128,
                                                 .few_sort_words = 24,
                                                 .many_sort_words = 64,
                                                 .sort_chunks_per_processor = 6};

const hm_algorithm_tuning *hm_forced_algorithm_tuning;

const hm_algorithm_tuning *hm_algorithm_tuning_for(const hm_device_info *device) {
    if (HM_UNLIKELY(hm_forced_algorithm_tuning != NULL))
        return hm_forced_algorithm_tuning;
    if (!device->gpu)
        return &hm_cpu_tuning;
    /* NVIDIA's OpenCL has 48 KiB, less a little that it keeps for itself. */
    bool is_large =
        device->local_bytes >= 47 * HM_KIB && device->group_extent[0] >= hm_gpu_tuning.group;
    return is_large ? &hm_gpu_tuning : &hm_small_gpu_tuning;
}
