#include "transfer/tuning.h"

#include "base/os.h"
#include "base/settings.h"

static size_t count_workers(void) {
    if (hm_settings.threads != HM_UNSET)
        return (size_t)hm_settings.threads;
    size_t processors = hm_max(hm_os_processors(), 1);
    size_t reserved = processors > HM_FEW_PROCESSORS ? 2 : 1; /* for the caller and the driver */
    return hm_min(processors - reserved, HM_MAX_WORKERS);
}

hm_tuning hm_tuning_for(const hm_device_info *info) {
    hm_tuning tuning = {
        .workers = count_workers(),
        .staging_cost = HM_STAGING_COST,
        .pageable_rows = HM_PAGEABLE_ROWS,
        .min_chunk = HM_MIN_CHUNK,
        .pinned_unit = HM_PINNED_UNIT,
        .task_bytes = HM_TASK_BYTES,
        .traffic_per_pinned_byte = HM_TRAFFIC_PER_PINNED_BYTE,
        .narrow_row = HM_NARROW_ROW,
        .narrow_rows = HM_NARROW_ROWS,
        .batch_entries = HM_BATCH_ENTRIES,
        .batch_entry = HM_BATCH_ENTRY,
        .batch_waits = HM_BATCH_WAITS,
        .batch_rows = HM_BATCH_ROWS,
        .small_block = HM_SMALL_BLOCK,
        .odd_calls = HM_ODD_CALLS,
        .odd_call_bytes = HM_ODD_CALL_BYTES,
        .split_fill = HM_SPLIT_FILL,
        .max_threads = info->gpu ? HM_GPU_THREADS : HM_CPU_THREADS,
        .cpu_thread_bytes = info->gpu ? 0 : HM_CPU_THREAD_BYTES,
        .max_scratch = HM_MAX_SCRATCH,
    };
    /* A device that shares the host's memory has no link to save time on. There the driver's own
     * copy is the fastest. */
    if (info->shares_host_memory) {
        tuning.staging_cost = SIZE_MAX;
        tuning.pageable_rows = SIZE_MAX;
        tuning.narrow_rows = SIZE_MAX;
        tuning.batch_entries = SIZE_MAX;
        tuning.batch_waits = SIZE_MAX;
        tuning.odd_calls = SIZE_MAX;
    }
    return tuning;
}
