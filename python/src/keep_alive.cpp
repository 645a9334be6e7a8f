#include "keep_alive.hpp"

#include "calls.hpp"
#include "gil.hpp"

#include <deque>
#include <map>

namespace {

struct KeptImport {
    SharedEvent end;
    std::shared_ptr<Memory> memory;
};

// Each stream has a queue, with the oldest entry first, and no queue is empty. A stream completes
// its work in order, so only the front of a queue has to be polled. The map is never destroyed,
// since its entries hold Python objects, and static destructors run after the interpreter's end.
auto &queues = *new std::map<hetmem_stream *, std::deque<KeptImport>>;

// An event that has failed counts as complete. The release then waits by itself, if it can.
bool is_finished(const KeptImport &kept) {
    bool done = false;
    const hetmem_status status = kept.memory->device->event_done(&done, *kept.end);
    return status != HETMEM_OK || done;
}

} // namespace

void keep_alive(const std::shared_ptr<Memory> &memory, hetmem_stream *stream,
                const SharedEvent &end) {
    const StateLock lock;
    queues[stream].push_back({end, memory});
}

void release_finished_imports() {
    run_late_work();
    // Dropping a Memory releases the GIL, and other threads may then change the queues. So the
    // finished entries are moved here, and are dropped only after the loop.
    std::vector<KeptImport> finished;
    const StateLock lock;
    auto entry = queues.begin();
    while (entry != queues.end()) {
        std::deque<KeptImport> &queue = entry->second;
        while (!queue.empty() && is_finished(queue.front())) {
            finished.push_back(std::move(queue.front()));
            queue.pop_front();
        }
        if (queue.empty())
            entry = queues.erase(entry);
        else
            ++entry;
    }
}

void wait_and_release_imports() {
    struct LastEvent {
        Device device;
        SharedEvent event;
    };
    // Other threads may change the queues during a wait, so the events are copied first.
    std::vector<LastEvent> last_events;
    const StateLock lock;
    last_events.reserve(queues.size());
    for (const auto &[stream, queue] : queues)
        last_events.push_back({queue.back().memory->device, queue.back().end});
    // The status is ignored, since a failed event counts as complete.
    for (const LastEvent &last : last_events)
        run_interruptibly(last.device, [&] { (void)last.device->event_sync(*last.event); });
    release_finished_imports();
}
