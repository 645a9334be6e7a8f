// Releasing and taking the GIL, in ways that stay safe while the interpreter exits, and the lock
// that stands in for it in a free-threaded Python.
#pragma once

#include "core.hpp"

// Releases the GIL for as long as it lives.
class ReleasedGil {
public:
    ReleasedGil() : state_(PyEval_SaveThread()) {}
    ReleasedGil(const ReleasedGil &) = delete;
    ~ReleasedGil();

private:
    PyThreadState *state_;
};

// Guards the state that threads share, for as long as it lives. With a GIL it does nothing.
//
// In a free-threaded Python it is a critical section, which has the GIL's rules: a thread may take
// it again, and gives it up for the length of a ReleasedGil or of any wait inside Python. So it
// cannot deadlock, and code that is right under the GIL is right under this lock.
class StateLock {
public:
#ifdef NB_FREE_THREADED
    StateLock() : section_(locked_object()) {}

private:
    static nb::handle locked_object();
    nb::ft_object_guard section_;
#else
    StateLock() {} // NOLINT(modernize-use-equals-default): a trivial lock would count as unused.
#endif
};

// Runs `work(context)` with the GIL, from any thread, whether or not that has the GIL already. An
// exception that Python is raising is set aside meanwhile. If the interpreter has ended, or is
// exiting and does not know this thread, the work is left out.
void with_gil(void (*work)(void *), void *context) noexcept;

// Does the same on a thread that Python knows. On any other, it leaves the work for later, since
// that thread's library may be waiting for it. JAX does so at exit, when the GIL never comes.
void with_gil_or_later(void (*work)(void *), void *context) noexcept;

// Runs the work that has been left for later, and needs the GIL. Python's main thread is asked to
// call it too, but may take any time to do so.
void run_late_work();

// Python's `atexit` leads to this call. From then on, other libraries may have been shut down, so
// a DLPack deleter must not call them.
void begin_exit();
bool is_exiting();
