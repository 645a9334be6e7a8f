/* A whole program: a depth camera's frames at 30 Hz, each through a pyramid of three levels. */
#include "frames_cl.h"
#include "harness.h"
#include "plain.h"
#include "rows.h"

#include <string.h>

enum { WIDTH = 640, HEIGHT = 480, FRAME_BYTES = 2 * WIDTH * HEIGHT, LEVELS = 3 };
enum { DENOISE, HALVE, SLOPES, SCORE, KERNELS };
/* The raw frame; then for each level its depths, slopes and scores. */
enum { TEMPORARIES = 1 + 3 * LEVELS };

typedef struct scores {
    int32_t of_level[LEVELS][WIDTH];
} scores;

typedef struct camera {
    unsigned char *frames; /* Each is new to the cache, as one from a camera is. */
    size_t count, next;
    double due;
    scores expected; /* Of the first frame. */
} camera;

/* One contender. `stream` is NULL for the plain ones, which use the default queue. */
typedef struct tracker {
    camera *source;
    hetmem_stream *stream;
    void *kernels[KERNELS];
    const plain_allocator *allocator;
    bool keeps_buffers;
    bool clears;        /* The next frame's arrays, which might hold its results already. */
    void *pinned_frame; /* If the camera writes there. */
    void *buffers[TEMPORARIES];
    size_t used;
    scores result;
} tracker;

static void *temporary(tracker *self, size_t item_size, size_t count) {
    void **slot = &self->buffers[self->used++];
    if (self->stream) {
        hetmem_array *array = NULL;
        hetmem_space space = {bench.device, HETMEM_KIND_DEVICE, self->stream};
        bench_check(hetmem_array_create(&array, space, item_size, count, 0));
        if (self->clears)
            bench_check(hetmem_zero(array, self->stream));
        *slot = array;
    } else if (!*slot) {
        *slot = self->keeps_buffers ? plain_buffer(item_size * count)
                                    : self->allocator->take(NULL, item_size * count);
    }
    return *slot;
}

static void release_temporaries(tracker *self) {
    for (size_t i = 0; i < self->used && !self->keeps_buffers; i++) {
        hetmem_array *array = self->buffers[i];
        if (self->stream)
            hetmem_array_release(&array);
        else if (self->buffers[i])
            self->allocator->give(NULL, self->buffers[i]);
        self->buffers[i] = NULL;
    }
    self->used = 0;
    self->clears = false;
}

/* Queues a kernel that writes a new temporary, and returns that. */
static void *apply(tracker *self, int kernel, void *in, int level) {
    int32_t width = WIDTH >> level, height = HEIGHT >> level;
    size_t rows = kernel == SCORE ? 1 : (size_t)height;
    void *out = temporary(self, sizeof(int32_t), (size_t)width * rows);
    hetmem_grid grid =
        hetmem_grid_in_groups(hetmem_grid_2d((size_t)width, rows), 32, rows > 1 ? 8 : 1, 1);
    static const size_t sizes[] = {sizeof out, sizeof in, sizeof width, sizeof height};
    void *values[] = {(void *)&out, (void *)&in, &width, &height};
    if (self->stream)
        bench_check(HETMEM_LAUNCH(self->kernels[kernel], grid, self->stream, (hetmem_array *)out,
                                  (hetmem_array *)in, width, height));
    else if (!bench_failed())
        plain_launch(NULL, self->kernels[kernel], &grid, values, sizes, COUNT_OF(sizes));
    return out;
}

static void track(tracker *self, void *frame) {
    void *depths = temporary(self, sizeof(uint16_t), FRAME_BYTES / 2);
    if (self->stream)
        bench_check(hetmem_upload(depths, frame, FRAME_BYTES / 2, self->stream));
    else
        plain_move(NULL, &(plain_transfer){PLAIN_UPLOAD, depths, frame, FRAME_BYTES, .rows = 1,
                                           .only_queues = true});
    for (int level = 0; level < LEVELS; level++) {
        depths = apply(self, level ? HALVE : DENOISE, depths, level);
        void *sums = apply(self, SCORE, apply(self, SLOPES, depths, level), level);
        int32_t *host = self->result.of_level[level];
        size_t count = (size_t)WIDTH >> level;
        if (self->stream)
            bench_check(hetmem_download(host, sums, count, self->stream));
        else
            plain_move(NULL, &(plain_transfer){PLAIN_DOWNLOAD, host, sums, count * sizeof *host,
                                               .rows = 1});
    }
    release_temporaries(self);
}

/* From the frame's arrival until the program is ready for the next. */
static double run_now(void *job) {
    tracker *self = job;
    camera *source = self->source;
    void *frame = source->frames + source->next++ % source->count * FRAME_BYTES;
    if (self->pinned_frame)
        frame = memcpy(self->pinned_frame, frame, FRAME_BYTES);
    double start = bench_now();
    track(self, frame);
    return bench_now() - start;
}

static double run_when_due(void *job) {
    camera *source = ((tracker *)job)->source;
    bench_sleep(source->due - bench_now());
    source->due = bench_now() + (bench.options->quick ? 0 : 1.0 / 30);
    return run_now(job);
}

static void spoil(void *job) {
    tracker *self = job;
    self->source->next = 0;
    memset(&self->result, 0, sizeof self->result);
    self->clears = true;
}

static bool verify(void *job) {
    const tracker *self = job;
    return memcmp(&self->result, &self->source->expected, sizeof self->result) == 0;
}

void row_frames(void) {
    static const char *const names[KERNELS] = {"denoise", "halve", "slopes", "score"};
    size_t bytes = GIB / bench.shrink;
    camera source = {bench_shared_data(bytes), .count = bytes / FRAME_BYTES};
    tracker ours = {&source, .stream = bench_stream()};
    tracker toolkit = {&source, .allocator = plain_get_peers().allocator};
    hetmem_program *program = bench_program(frames_cl, NULL);
    void *by_hand = plain_program(frames_cl, "");
    for (size_t i = 0; i < KERNELS; i++) {
        ours.kernels[i] = bench_kernel(program, names[i]);
        toolkit.kernels[i] = plain_kernel(by_hand, names[i]);
    }
    tracker kept = toolkit;
    kept.keeps_buffers = true;
    tracker best = kept;
    best.pinned_frame = plain_pinned(FRAME_BYTES);
    if (bench_failed())
        return;
    run_now(&toolkit);
    source.expected = toolkit.result;
    if (source.expected.of_level[LEVELS - 1][0] == 0)
        bench_fail("the plain kernels wrote nothing");

    contender race[] = {
        {"hetmem", &ours, run_now, spoil, .verify = verify},
        {"plain, allocating in each frame", &toolkit, run_now, spoil, .verify = verify},
        {"plain, with buffers kept", &kept, run_now, spoil, .verify = verify},
        {"the same, with a pinned frame", &best, run_now, spoil, .verify = verify}};
    bench_warm_up(race, COUNT_OF(race), 0.2); /* For the seconds that a program has run. */
    for (size_t i = 0; i < COUNT_OF(race); i++)
        race[i].run = run_when_due;
    bench_race(race, COUNT_OF(race), 1.3);
    race[0].limit = race[3].seconds;
    for (size_t i = 1; i < 3; i++)
        bench_report(
            bench_compare(i == 1 ? "a depth frame, at 30 Hz" : "the same, against kept buffers",
                          FRAME_BYTES, BENCH_TIME, race, &race[i], NO_TARGET));
}
