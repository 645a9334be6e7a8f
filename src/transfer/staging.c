/* Only the calling thread talks to the driver. */
#include "transfer/routes.h"
#include "transfer/workers.h"

#include <string.h>

enum { ENOUGH_HELPERS = 4, ROWS_IN_SHARE = 2048, LEAST_SHARES = 32 };
enum { RECRUITING_NANOSECONDS = 4000000 };
/* A long transfer goes this many times round the ring. */
enum { LONG_LAPS = 4, RETRY_PERIOD = 32 };

typedef struct counter {
    _Alignas(HM_CACHE_LINE) atomic_size_t value;
} counter;

/* Chunk i uses slot i % count. Each is a fixed number of shares, which threads claim in order. */
typedef struct pipeline {
    hm_job job;
    _Alignas(HM_CACHE_LINE) const hm_stage *stage;
    hm_link *link;
    const hm_raw_stream *stream;
    atomic_bool lets_go;   /* of what it has read from the ring */
    atomic_bool *trial;    /* that or `through_cache`, while a long transfer has no rival */
    hm_raw_event **events; /* one for each slot, if any chunk is watched */
    hm_slots slots;
    hm_cut cut;
    size_t share_bytes, shares_in_chunk, shares;
    /* Chunks given to the link, through it, and done by the host. */
    _Alignas(HM_CACHE_LINE) size_t queued;
    size_t landed, copied;
    counter claimed, claimable;  /* shares; `claimed` is all of them after a failure */
    counter done[HM_RING_SLOTS]; /* shares, over all the chunks that a slot has held */
} pipeline;

void hm_stage_copy(const hm_stage *stage, char *packed, char *host, size_t bytes) {
    if (stage->through_cache)
        memcpy(packed, host, bytes);
    else if (hm_stage_is_upload(stage))
        hm_copy_streaming(packed, host, bytes);
    else
        hm_copy_streaming(host, packed, bytes);
}

/* The host's side as the source, in stretches that may be longer than the device's rows. */
static hm_move host_box(const hm_stage *stage) {
    const hm_move *move = &stage->move;
    hm_move box = {hm_side_dense(HM_IN_PINNED, NULL, move->shape),
                   hm_stage_is_upload(stage) ? move->src : move->dst, move->shape};
    hm_move_simplify(&box);
    return box;
}

void hm_stage_copy_box(const hm_stage *stage, char *packed, size_t first, size_t bytes) {
    hm_move box = host_box(stage);
    const hm_side *host = &box.src;
    hm_shape shape = box.shape;
    hm_walk walk = {.rank = 3,
                    .axes = {{shape.row, {1, 1}},
                             {shape.rows, {[HM_LOOSE] = (ptrdiff_t)host->row_pitch}},
                             {shape.slices, {[HM_LOOSE] = (ptrdiff_t)host->slice_pitch}}}};
    hm_walk_compact(&walk, HM_BOX);
    hm_walk_copy_range(&walk, packed, (char *)host->base + host->offset, first, bytes,
                       hm_stage_is_upload(stage) ? HM_BOX : HM_LOOSE, !stage->through_cache);
}

static bool host_is_behind(const pipeline *p) {
    return HM_PEEK(p->claimable.value) > HM_PEEK(p->claimed.value) + 2 * p->shares_in_chunk;
}

/* On some hosts the link writes at under half its speed into lines that a core still holds, and the
 * caches of many cores hold the whole ring. Letting go takes as long as copying, so it is for spare
 * time, and for a ring whose long downloads have shown that it pays. */
static bool should_let_go(const pipeline *p, size_t chunk) {
    return HM_PEEK(p->lets_go) && chunk + p->slots.count < p->cut.count && !host_is_behind(p);
}

static bool copy_a_share(pipeline *p) {
    size_t share = atomic_load(&p->claimed.value);
    do {
        if (share >= atomic_load(&p->claimable.value))
            return false;
    } while (!atomic_compare_exchange_weak(&p->claimed.value, &share, share + 1));
    size_t chunk = share / p->shares_in_chunk;
    size_t slot = chunk % p->slots.count;
    size_t first = 0;
    size_t bytes = hm_shape_bytes(hm_cut_part(&first, &p->cut, &p->stage->move, chunk).shape);
    size_t at = share % p->shares_in_chunk * p->share_bytes;
    if (at < bytes) {
        char *packed = p->slots.start[slot] + at;
        bytes = hm_min(p->share_bytes, bytes - at);
        p->stage->copy(p->stage, packed, first + at, bytes);
        if (should_let_go(p, chunk))
            hm_let_go_of_lines(packed, bytes);
    }
    hm_copy_fence();
    atomic_fetch_add(&p->done[slot].value, 1);
    return true;
}

static hm_help help(hm_job *job) {
    pipeline *p = HM_CONTAINER(job, pipeline, job);
    if (copy_a_share(p))
        return HM_HELPED;
    return atomic_load(&p->claimed.value) < p->shares ? HM_NOTHING_YET : HM_NOTHING_LEFT;
}

/* The chunks whose crossing something waits for: an upload's last ones free no slot. */
static size_t watched_chunks(const pipeline *p) {
    size_t unwatched = hm_stage_is_upload(p->stage) ? hm_min(p->cut.count, p->slots.count) : 0;
    return p->cut.count - unwatched;
}

static hetmem_status queue_chunk(pipeline *p) {
    HM_ASSERT(p->landed <= p->queued && p->queued < p->landed + p->slots.count);
    size_t slot = p->queued % p->slots.count;
    hm_move move = hm_cut_part(NULL, &p->cut, &p->stage->move, p->queued);
    *(hm_stage_is_upload(p->stage) ? &move.src : &move.dst) =
        hm_side_dense(HM_IN_PINNED, p->slots.start[slot], move.shape);
    bool watched = p->queued++ < watched_chunks(p);
    return hm_route_on(&p->link->context, p->stream, move, watched ? &p->events[slot] : NULL);
}

/* The caller's first task is to keep the link fed. With enough helpers, it copies only if the link
 * is waiting for the host anyway, and a chunk takes far longer than a share. */
static bool may_copy(const pipeline *p) {
    return HM_PEEK(p->job.helpers) < ENOUGH_HELPERS ||
           (p->slots.bytes == p->link->tuning.max_chunk && host_is_behind(p));
}

/* Does the most urgent thing that can be done now, if there is one. */
static hetmem_status step(bool *progress, pipeline *p) {
    bool upload = hm_stage_is_upload(p->stage);
    size_t slots = p->slots.count;
    *progress = true;
    if (p->queued < hm_min(p->copied + (upload ? 0 : slots), p->cut.count))
        return queue_chunk(p);
    if (atomic_load(&p->done[p->copied % slots].value) >=
        (p->copied / slots + 1) * p->shares_in_chunk) {
        p->copied++;
        return HETMEM_OK;
    }
    if (p->landed < hm_min(p->queued, watched_chunks(p))) {
        HM_TRY(hm_backend_event_done(progress, p->link->context.raw, p->events[p->landed % slots]));
        if (*progress || !HM_RULE(RING_SLOT)) {
            p->landed++;
            atomic_fetch_add(&p->claimable.value, p->shares_in_chunk);
            return HETMEM_OK;
        }
    }
    *progress = may_copy(p) && copy_a_share(p);
    return HETMEM_OK;
}

static hetmem_status drive(pipeline *p) {
    uint64_t recruited = hm_os_nanoseconds();
    for (unsigned turns = 0; p->queued < p->cut.count || p->copied < p->cut.count;) {
        bool progress = false;
        HM_TRY(step(&progress, p));
        if (!progress) {
            hm_back_off(&turns);
            continue;
        }
        turns = 0;
        uint64_t now = hm_os_nanoseconds();
        if (now - recruited >= RECRUITING_NANOSECONDS) {
            recruited = now;
            hm_workers_recruit();
        }
        if (p->trial && HM_PEEK(p->link->rings.ring[1].mutex)) {
            HM_POKE(*p->trial, false);
            p->trial = NULL;
        }
    }
    return HETMEM_OK;
}

static hetmem_status run(pipeline *p, bool wait) {
    const hm_tuning *tuning = &p->link->tuning;
    hm_shape shape = p->stage->move.shape;
    p->cut = hm_cut_up(shape, p->slots.bytes);
    size_t share = tuning->share;
    while (share > tuning->share / 4 && share * LEAST_SHARES > hm_shape_bytes(shape))
        share /= 2;
    p->share_bytes = hm_min(share, p->cut.part.row * ROWS_IN_SHARE);
    p->shares_in_chunk = hm_ceil_div(hm_shape_bytes(p->cut.part), p->share_bytes);
    p->shares = p->shares_in_chunk * p->cut.count;
    if (hm_stage_is_upload(p->stage))
        atomic_init(&p->claimable.value, (p->cut.count - watched_chunks(p)) * p->shares_in_chunk);
    p->job.help = help;
    p->job.wanted = hm_min(tuning->workers, p->shares * p->share_bytes / tuning->share);
    hm_workers_offer(&p->job);
    hetmem_status status = drive(p);
    atomic_store(&p->claimed.value, p->shares);
    hetmem_status waited = HETMEM_OK;
    if (wait && (status != HETMEM_OK || p->landed < p->queued))
        waited = hm_backend_sync(p->stream);
    hm_workers_withdraw(&p->job);
    return status == HETMEM_OK ? waited : status;
}

/* Whether the first ring is better kept in the cache that the cores share depends on how much of it
 * the host has to spare. So both ways are timed. A trial ends if a second transfer starts. */
static hetmem_status run_as_trial(pipeline *p, hm_trials *trials) {
    bool untried = trials->rates[true] <= 0 || trials->rates[false] <= 0;
    bool explores = untried || ++trials->count % RETRY_PERIOD == 0;
    bool cached = (trials->rates[true] > trials->rates[false]) != explores;
    *p->trial = cached;
    uint64_t start = hm_os_nanoseconds();
    HM_TRY(run(p, true));
    double bytes = (double)hm_shape_bytes(p->stage->move.shape);
    double rate = bytes / (double)(hm_os_nanoseconds() - start);
    /* Of two rates of downloads that are far apart, the lower was into fresh pages. */
    double *kept = &trials->rates[cached];
    if (p->trial && (hm_stage_is_upload(p->stage) || 2 * rate > *kept))
        *kept = rate > 2 * *kept ? rate : (*kept + rate) / 2;
    return HETMEM_OK;
}

hetmem_status hm_stage_into(const hm_slots *slots, const hm_operation *op, const hm_stage *stage) {
    pipeline p = {
        .stage = stage, .link = hm_link_of(op), .stream = hm_operation_raw(op), .slots = *slots};
    return run(&p, false);
}

hetmem_status hm_stage_run(bool *staged, hm_operation *op, hm_stage *stage) {
    if (stage->needs_workers && !hm_workers_start())
        return HETMEM_OK;
    if (hm_link_of(op)->tuning.workers && hm_rings_bytes(&hm_link_of(op)->rings))
        hm_workers_rouse();
    /* The chunks go on the ring's stream, so that no caller's stream can tie up the ring. */
    if (HM_RULE(STAGING))
        HM_TRY(hm_timeline_drain(&op->stream->timeline));
    pipeline p = {.stage = stage, .link = hm_link_of(op)};
    size_t bytes = hm_shape_bytes(stage->move.shape);
    bool upload = hm_stage_is_upload(stage);
    hm_ring *ring = hm_ring_enter(&p.slots, &p.link->rings, &p.link->context, &p.link->tuning,
                                  bytes, stage->weight, upload);
    *staged = ring;
    if (!ring)
        return HETMEM_OK;
    p.stream = &ring->stream;
    p.events = ring->events;
    bool is_long = stage->copy == hm_stage_copy_box &&
                   (!upload || hm_shape_is_flat(host_box(stage).shape)) &&
                   bytes >= LONG_LAPS * HM_PEEK(ring->bytes) &&
                   ring->segment_count == HM_RING_SEGMENTS && ring == p.link->rings.ring;
    hm_trials *trials = &ring->trials[upload];
    p.lets_go = !upload && trials->rates[true] > trials->rates[false];
    p.trial = !is_long ? NULL : upload ? &stage->through_cache : &p.lets_go;
    hetmem_status status = is_long ? run_as_trial(&p, trials) : run(&p, true);
    hm_ring_leave(ring);
    return status;
}
