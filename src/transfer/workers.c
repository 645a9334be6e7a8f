/* A worker takes short turns at a job. Between them it holds nothing that the job's owner could
 * wait for, and offers its processor to any other thread. So it lives on idle time. */
#include "transfer/workers.h"

#include "base/error.h"
#include "base/numbers.h"

#include <stdlib.h>

enum { /* in nanoseconds */
       TURN = 100000,
       LINGER = 200000,  /* awake after a job, since waking takes as long as a small transfer */
       STALL = 2000000,  /* awake for a job that has nothing to do */
       CROWDED = 500000, /* a yield that takes this long has let another thread work */
       EXIT = 200000000
};
/* A thread that is woken on a busy processor may then be moved to an idle one. */
enum { CROWDED_YIELDS = 2 };
enum { RECRUITS_EACH = 3, ROUSED = 6, POLLS_IN_TURN = 256 };

/* Set at exit. Later transfers do their own copying. */
static atomic_bool stopped;

static struct {
    hm_spin_lock lock; /* also guards the jobs' members, but for `help` */
    hm_job *jobs;
    atomic_size_t places; /* the jobs' `wanted`, added up */
    size_t seeking;       /* threads without a job that are awake, or on their way */
    size_t sleeping;
    size_t members;        /* threads that are started, or being started */
    size_t max_members;    /* the largest `wanted` so far */
    atomic_uint wake_ups;  /* that no sleeper has taken yet */
    atomic_size_t copying; /* threads that are taking a turn */
    hm_mutex starting;
    atomic_size_t started;
} workers;

static void *run_worker(void *unused);

/* exit() may interrupt a transfer, and the driver then unmaps the ring. The wait has an end, since
 * a worker may itself be the thread that exits. */
static void stop_workers(void) {
    stopped = true;
    uint64_t until = hm_os_nanoseconds() + EXIT;
    for (unsigned turns = 0; !hm_forked && workers.copying && hm_os_nanoseconds() < until;)
        hm_back_off(&turns);
}

/* With the lock, which it drops. */
static void add_member(void) {
    workers.members++;
    workers.seeking++;
    hm_unspin(&workers.lock, HM_WORKERS);
    hm_lock(&workers.starting, HM_STARTING);
    bool created = !stopped && hm_os_start_thread(run_worker);
    if (created && !workers.started++)
        (void)atexit(stop_workers);
    hm_unlock(&workers.starting, HM_STARTING);
    hm_spin(&workers.lock, HM_WORKERS);
    workers.members -= !created;
    workers.seeking -= !created;
    hm_unspin(&workers.lock, HM_WORKERS);
}

/* Each thread that comes brings others, so that no one thread pays for all the system calls. */
static void recruit(size_t least) {
    for (size_t i = 0; i < hm_max(least, RECRUITS_EACH); i++) {
        hm_spin(&workers.lock, HM_WORKERS);
        bool short_handed = workers.seeking < hm_max(HM_PEEK(workers.places), least);
        if (short_handed && workers.sleeping) {
            workers.sleeping--;
            workers.seeking++;
            hm_unspin(&workers.lock, HM_WORKERS);
            workers.wake_ups++;
            hm_os_wake_one(&workers.wake_ups);
        } else if (short_handed && workers.members < workers.max_members) {
            add_member();
        } else {
            hm_unspin(&workers.lock, HM_WORKERS);
        }
    }
}

void hm_workers_recruit(void) {
    recruit(0);
}

/* A thread takes far longer to wake than to call. For a short transfer, recruits' recruits are
 * late. */
void hm_workers_rouse(void) {
    recruit(ROUSED);
}

static void set_wanted(hm_job *job, size_t wanted) {
    HM_ASSERT(hm_holds(HM_WORKERS) && job->wanted <= workers.places);
    HM_POKE(workers.places, HM_PEEK(workers.places) - job->wanted + wanted);
    job->wanted = wanted;
}

static hm_job *neediest_job(void) {
    hm_job *best = NULL;
    for (hm_job *job = workers.jobs; job; job = job->next)
        if (job->wanted && (!best || job->helpers < best->helpers))
            best = job;
    return best;
}

typedef struct shift {
    uint64_t last_work;
    unsigned crowded_yields;
} shift;

/* With the lock, which it drops meanwhile. */
static void take_turn(shift *own, hm_job *job) {
    hm_help (*help)(hm_job *) = job->help;
    set_wanted(job, job->wanted - 1);
    workers.seeking--;
    job->helpers++;
    bool recruits = job->recruiters;
    job->recruiters -= recruits;
    hm_unspin(&workers.lock, HM_WORKERS);
    if (recruits)
        recruit(0);
    workers.copying++;
    hm_help result = HM_NOTHING_YET;
    uint64_t until = hm_os_nanoseconds() + TURN;
    for (unsigned polls = 0; result != HM_NOTHING_LEFT && polls < POLLS_IN_TURN && !stopped;) {
        result = help(job);
        polls += result != HM_HELPED;
        if (result != HM_HELPED)
            hm_pause();
        else if ((own->last_work = hm_os_nanoseconds()) >= until)
            break;
    }
    workers.copying--;
    hm_spin(&workers.lock, HM_WORKERS);
    job->over |= result == HM_NOTHING_LEFT;
    set_wanted(job, job->over ? 0 : job->wanted + 1);
    workers.seeking++;
    job->helpers--;
}

/* Returns when this thread counts as sleeping. */
static void work_a_shift(void) {
    shift own = {.last_work = hm_os_nanoseconds()};
    for (bool ending = false; !ending;) {
        uint64_t before = hm_os_nanoseconds();
        hm_os_yield(false);
        uint64_t now = hm_os_nanoseconds();
        own.crowded_yields += now - before >= CROWDED;
        bool unwelcome = own.crowded_yields >= CROWDED_YIELDS || stopped;
        if (!unwelcome && !HM_PEEK(workers.places) && now - own.last_work < LINGER)
            continue;
        hm_spin(&workers.lock, HM_WORKERS);
        hm_job *job = neediest_job();
        ending = unwelcome || (before - own.last_work >= (job ? STALL : LINGER));
        if (job && !ending)
            take_turn(&own, job);
        workers.seeking -= ending;
        workers.sleeping += ending;
        hm_unspin(&workers.lock, HM_WORKERS);
    }
}

static void sleep_until_woken(void) {
    for (unsigned seen; !(seen = workers.wake_ups) ||
                        !atomic_compare_exchange_weak(&workers.wake_ups, &seen, seen - 1);)
        hm_os_sleep_while(&workers.wake_ups, 0);
}

static void *run_worker(void *unused) {
    for (; !stopped; sleep_until_woken())
        work_a_shift();
    return unused;
}

bool hm_workers_start(void) {
    if (!workers.started) {
        hm_spin(&workers.lock, HM_WORKERS);
        if (workers.members)
            hm_unspin(&workers.lock, HM_WORKERS);
        else
            add_member();
    }
    return workers.started && !stopped;
}

void hm_workers_offer(hm_job *job) {
    hm_spin(&workers.lock, HM_WORKERS);
    job->next = workers.jobs;
    workers.jobs = job;
    workers.max_members = hm_max(workers.max_members, job->wanted);
    HM_POKE(workers.places, HM_PEEK(workers.places) + job->wanted);
    job->recruiters = job->wanted;
    bool alone = !workers.seeking;
    hm_unspin(&workers.lock, HM_WORKERS);
    if (alone)
        recruit(0);
}

void hm_workers_withdraw(hm_job *job) {
    hm_spin(&workers.lock, HM_WORKERS);
    hm_job **link = &workers.jobs;
    while (*link != job)
        link = &(*link)->next;
    *link = job->next;
    job->over = true;
    set_wanted(job, 0);
    hm_unspin(&workers.lock, HM_WORKERS);
    for (unsigned turns = 0; atomic_load(&job->helpers);)
        hm_back_off(&turns);
}
