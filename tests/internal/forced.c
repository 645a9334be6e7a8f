#include "forced.h"

#include "device/device.h"

#include <stdlib.h>

hm_rule hm_broken_rule;

void force_routes(hetmem_device *device) {
    device->link.tuning = (hm_tuning){.workers = 2,
                                      .staging_cost = 4 * KIB,
                                      .pageable_rows = 10,
                                      .min_chunk = 512,
                                      .task_bytes = 256,
                                      .pinned_unit = 2 * KIB,
                                      .traffic_per_pinned_byte = 1,
                                      .narrow_row = 32,
                                      .narrow_rows = 16,
                                      .batch_entries = 4,
                                      .batch_entry = 20 * KIB,
                                      .batch_waits = 3,
                                      .batch_rows = 40,
                                      .small_block = KIB,
                                      .odd_calls = 4,
                                      .odd_call_bytes = 2 * KIB,
                                      .split_fill = KIB,
                                      .max_threads = KIB,
                                      .max_scratch = 32 * KIB};
    device->link.context.info.fill_bytes = 2 * KIB;
    device->link.context.info.small_download_bytes = 300;
    device->link.context.info.largest_pitch = 64 * KIB;
}

size_t setting(const char *name, size_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}
