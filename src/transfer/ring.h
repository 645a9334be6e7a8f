/* A device's pinned memory for staging. Pinning is slow, so a ring grows only as traffic pays for
 * it, and by segments, because freeing pinned memory can wait for the whole device. */
#pragma once

#include "order/stream.h"
#include "transfer/tuning.h"

enum { HM_RING_SEGMENTS = 5, HM_RING_SLOTS = 32 };

/* The long transfers in one direction. */
typedef struct hm_trials {
    size_t count;
    double rates[2]; /* of the latest with the ring out of the shared cache, and in it */
} hm_trials;

/* For one transfer at a time. */
typedef struct hm_ring {
    hm_mutex mutex;
    hm_raw_stream stream; /* from its first growth on. No caller's work is ever on it. */
    atomic_size_t bytes;
    size_t resume;       /* where the last transfer ended, in bytes round and round the segments */
    hm_trials trials[2]; /* of downloads, and of uploads */
    size_t segment_count;
    hm_memory segments[HM_RING_SEGMENTS];
    hm_raw_event *events[HM_RING_SLOTS];
} hm_ring;

/* The link runs both ways at once, so a transfer that finds the first ring busy takes another. */
typedef struct hm_rings {
    hm_ring ring[2];
    atomic_size_t traffic; /* the weight of the transfers that wanted one */
    atomic_uint waits;
} hm_rings;

/* Pinned memory, divided for one transfer. */
typedef struct hm_slots {
    size_t bytes, count;
    char *start[HM_RING_SLOTS];
} hm_slots;

static inline size_t hm_rings_bytes(const hm_rings *rings) {
    return rings->ring[0].bytes + rings->ring[1].bytes;
}

/* Frees all that they have. */
void hm_rings_trim(hm_rings *rings, const hm_context *context);

/* Takes a ring until hm_ring_leave(). NULL if there is none yet, or none can be had. */
hm_ring *hm_ring_enter(hm_slots *slots, hm_rings *rings, const hm_context *context,
                       const hm_tuning *tuning, size_t bytes, size_t weight, bool upload);
void hm_ring_leave(hm_ring *ring);

void hm_ring_validate(const hm_ring *ring, const hm_tuning *tuning);
void hm_slots_validate(const hm_slots *slots, const hm_ring *ring);
