// Keeps imported tensors alive while hetmem's work on them is queued.
//
// A producer reuses a tensor's memory as soon as its last reference is dropped. The C library makes
// that safe by waiting, in the last release of wrapped memory. But Python imports a tensor for just
// one call, so every launch on one would wait for its kernel. Instead, a reference is kept here
// until the work is complete, and is dropped in some later call. These calls all need the GIL.
#pragma once

#include "memory.hpp"

// Holds the memory until the event `end`, which was recorded on `stream`, is complete.
void keep_alive(const std::shared_ptr<Memory> &memory, hetmem_stream *stream,
                const SharedEvent &end);

// Drops the references whose work is complete. It does not wait for the others. It also ends the
// exports that another library's own thread has let go of.
void release_finished_imports();

// Waits for the work on all that is held now, and drops those references.
void wait_and_release_imports();
