#include "gil.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

namespace {

std::atomic<bool> exiting;

// If a daemon thread asks for the GIL during exit, Python ends the thread by unwinding its stack.
// Unwinding out of a destructor would abort the process, so such a thread sleeps here instead.
template <class Take>
void take_gil_or_sleep(Take take) {
    try {
        take();
    } catch (...) {
        for (;;)
            std::this_thread::sleep_for(std::chrono::hours(1));
    }
}

} // namespace

ReleasedGil::~ReleasedGil() {
    take_gil_or_sleep([this] { PyEval_RestoreThread(state_); });
}

#ifdef NB_FREE_THREADED
// A critical section needs an object. This one is static, so it lasts through exit.
nb::handle StateLock::locked_object() {
    static struct { PyObject head; } object = {PyObject_HEAD_INIT(&PyBaseObject_Type)};
    return &object.head;
}
#endif

void with_gil(void (*work)(void *), void *context) noexcept {
    if (exiting && (!Py_IsInitialized() || !PyGILState_GetThisThreadState()))
        return;
    PyGILState_STATE state = PyGILState_UNLOCKED;
    take_gil_or_sleep([&] { state = PyGILState_Ensure(); });
    {
        const nb::error_scope raised_before;
        work(context);
    }
    PyGILState_Release(state);
}

// ---- Work that is left for later ----

namespace {

struct Work {
    void (*function)(void *);
    void *context;
};

// Other libraries' threads may outlast static destructors, so this is never destroyed.
struct LateWork {
    std::mutex lock;
    std::vector<Work> list;
    std::atomic<bool> is_waiting;
} &late_work = *new LateWork();

int run_as_pending_call(void * /*unused*/) {
    run_late_work();
    return 0;
}

void leave_for_later(Work work) {
    const std::lock_guard<std::mutex> guard(late_work.lock);
    if (exiting)
        return;
    late_work.list.push_back(work);
    // If Python's own list is full, the work waits for the next call of hetmem's.
    if (!late_work.is_waiting.exchange(true))
        (void)Py_AddPendingCall(run_as_pending_call, nullptr);
}

} // namespace

void with_gil_or_later(void (*work)(void *), void *context) noexcept {
    if (exiting || PyGILState_GetThisThreadState())
        with_gil(work, context);
    else
        leave_for_later({work, context});
}

void run_late_work() {
    if (!late_work.is_waiting)
        return;
    std::vector<Work> taken;
    {
        const std::lock_guard<std::mutex> guard(late_work.lock);
        taken.swap(late_work.list);
        late_work.is_waiting = false;
    }
    for (const Work &work : taken)
        work.function(work.context);
}

// ---- Exit ----

// With the lock, no thread can be inside Py_AddPendingCall() as the interpreter goes on to end.
void begin_exit() {
    const std::lock_guard<std::mutex> guard(late_work.lock);
    exiting = true;
}

bool is_exiting() {
    return exiting;
}
