#include "survey/monitor.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "core/clock.hpp"
#include "core/telemetry.hpp"
#include "core/topology.hpp"
#include "core/trace.hpp"
#include "survey/nvidia/gpu_watch.hpp"
#include "survey/nvidia/nvml.hpp"
#include "survey/pci/bus.hpp"
#include "survey/readers.hpp"

namespace lanecheck {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A cell can be over in 40 ms or last for minutes, so the interval starts short and doubles.
constexpr Clock::duration first_interval = 4ms;
constexpr Clock::duration longest_interval = 250ms;
constexpr Clock::duration longest_wait = 500ms;

// The hardware's own slowdown tells where the driver gives no temperature for it.
bool is_too_hot(const Gpu& gpu, const GpuSample& sample) {
  if (gpu.slowdown_temperature_c && sample.temperature_c >= gpu.slowdown_temperature_c) return true;
  return sample.slowed_for(throttle::thermal) && sample.slowed_for(throttle::hardware_slowdown) &&
         !sample.slowed_for(throttle::power_brake);
}

std::vector<Counter> risen_between(const std::vector<Counter>& before, const std::vector<Counter>& after) {
  std::vector<Counter> risen;
  for (const Counter& now : after) {
    for (const Counter& then : before) {
      if (then.kind == now.kind && then.part == now.part && now.count > then.count) {
        risen.push_back({now.kind, now.part, now.count - then.count});
      }
    }
  }
  return risen;
}

// The other GPUs whose copies cross one of these links. All copies take memory bandwidth from a CPU test.
std::vector<std::string> neighbours_of(const Inventory& inventory, const std::vector<std::string>& gpus,
                                       const std::vector<Hop>& hops) {
  const auto is_shared = [&](const Hop& hop) {
    return std::ranges::count(hops, hop.device, &Hop::device) > 0;
  };
  std::vector<std::string> neighbours;
  for (const Gpu& gpu : inventory.gpus) {
    if (std::ranges::count(gpus, gpu.pci) > 0) continue;
    if (gpus.empty() || std::ranges::any_of(path_to_root(inventory, gpu.pci), is_shared))
      neighbours.push_back(gpu.pci);
  }
  return neighbours;
}

}  // namespace

// One cell: what to watch, and what was seen.
struct CellWatch {
  std::vector<Hop> hops;
  std::vector<std::string> gpus;  // PCI addresses
  std::optional<RdmaPort> port;
  Nvml::Counters counters = Nvml::Counters::link;

  bool under_load = false;
  int load_changes = 0;
  bool ended = false;
  bool counting = false;  // the errors before it are counted
  bool counted = false;   // and those after it

  // A sample stands for the time since the one before, so that a link still waking as load begins counts
  // least.
  std::map<std::string, std::map<std::pair<double, int>, Clock::duration>> time_at_link;
  std::map<std::string, GpuSample> gpu_samples;
  std::vector<Counter> risen;
  std::optional<Stopwatch> since_load;
  std::map<std::string, TraceRecorder> traces;
  std::optional<GpuSample> overheated;
};

struct Monitor::State {
  using Lock = std::unique_lock<std::mutex>;

  Inventory inventory;
  Root root;
  std::shared_ptr<Nvml> nvml;

  std::mutex mutex;
  std::condition_variable changed;
  std::shared_ptr<CellWatch> current;
  bool stopping = false;
  bool stopped = false;

  // The port's word counts where the two ends disagree, unless a hypervisor invented it.
  std::vector<LinkSample> read_links(const CellWatch& watch) const {
    std::vector<LinkSample> samples;
    for (const auto& [device, port] : watch.hops) {
      Link link;
      if (port != nullptr && !port->is_virtual) link = read_current_link(root, port->address);
      if (!is_up(link)) link = read_current_link(root, device->address);
      if (!is_up(link) && nvml && is_nvidia_gpu(*device)) link = nvml->read_link(device->address);
      if (is_up(link)) samples.push_back({device->address, link.speed_gts, link.width});
    }
    return samples;
  }

  std::vector<Counter> read_errors(const CellWatch& watch) const {
    auto counters = nvml ? nvml->read_counters(watch.gpus, watch.counters) : std::vector<Counter>();
    if (watch.port) std::ranges::copy(read_port_counters(root, *watch.port), std::back_inserter(counters));
    std::map<std::string, const PciDevice*> ends;
    for (const auto& [device, port] : watch.hops) {
      ends[device->address] = device;
      if (port != nullptr) ends[port->address] = port;
    }
    for (const auto& [address, end] : ends) {
      for (const Counter& counter : read_aer_counters(root, *end)) counters.push_back(counter);
    }
    return counters;
  }

  // Reads with the lock let go. Gives nothing unless the load lasted all through the reading.
  template <class Read>
  static auto sample(Lock& lock, const CellWatch& watch, const Read& read)
      -> std::optional<decltype(read())> {
    if (!watch.under_load) return std::nullopt;
    const int load_changes = watch.load_changes;
    lock.unlock();
    auto reading = read();
    lock.lock();
    if (watch.load_changes != load_changes) return std::nullopt;
    return reading;
  }

  static void note(CellWatch& watch, const Gpu& gpu, GpuSample seen) {
    seen.gpu = gpu.index;
    keep_worst(watch.gpu_samples[gpu.pci], seen);
    watch.traces[gpu.pci].add(seen);
    if (!watch.overheated && is_too_hot(gpu, seen)) watch.overheated = seen;
  }

  void sample_until_end(Lock& lock, CellWatch& watch) {
    Clock::time_point links_due;
    Clock::time_point gpus_due;
    Clock::duration interval = first_interval / 2;
    while (true) {
      changed.wait_until(lock, links_due, [&] { return watch.ended; });
      changed.wait(lock, [&] { return watch.ended || watch.under_load; });
      if (watch.ended) return;
      if (const auto links = sample(lock, watch, [&] { return read_links(watch); })) {
        for (const auto& link : *links)
          watch.time_at_link[link.address][{link.speed_gts, link.width}] += interval;
        interval = std::min(2 * interval, longest_interval);
        links_due = Clock::now() + interval;
      }
      // Seldom, since these calls take locks in the driver that the cell's own calls need; and not before the
      // links' second sample, which they could delay past the end of a short cell.
      if (!nvml || interval <= first_interval || Clock::now() < gpus_due) continue;
      if (const auto gpus = sample(lock, watch, [&] { return nvml->sample(watch.gpus); })) {
        for (const auto& [pci, seen] : *gpus)
          note(watch, *std::ranges::find(inventory.gpus, pci, &Gpu::pci), seen);
        gpus_due = Clock::now() + longest_interval;
      }
    }
  }

  void run() {
    Lock lock(mutex);
    while (true) {
      changed.wait(lock, [&] { return stopping || (current && !current->counted); });
      if (stopping) break;
      const auto watch = current;
      lock.unlock();
      const auto before = read_errors(*watch);
      lock.lock();
      watch->counting = true;
      changed.notify_all();
      sample_until_end(lock, *watch);
      lock.unlock();
      const auto after = read_errors(*watch);
      lock.lock();
      watch->risen = risen_between(before, after);
      watch->counted = true;
      changed.notify_all();
    }
    stopped = true;
    changed.notify_all();
  }

  void end_watch() {
    if (!current) return;
    current->ended = true;
    current->under_load = false;
    ++current->load_changes;
    changed.notify_all();
  }
};

Monitor::Monitor(const Inventory& inventory) : Monitor(inventory, Root(), Nvml::installed()) {}

Monitor::Monitor(const Inventory& inventory, const Root& root, std::shared_ptr<Nvml> nvml)
    : state_(std::make_shared<State>()), gpu_watch_(std::make_unique<GpuWatch>(inventory, root, nvml)) {
  state_->inventory = inventory;
  state_->root = root;
  state_->nvml = std::move(nvml);
  std::thread([state = state_] { state->run(); }).detach();
}

Monitor::~Monitor() {
  State::Lock lock(state_->mutex);
  state_->end_watch();
  state_->stopping = true;
  state_->changed.notify_all();
  state_->changed.wait_for(lock, longest_wait, [&] { return state_->stopped; });
}

void Monitor::begin_cell(const std::vector<int>& gpus, const std::vector<std::string>& devices,
                         Counting counting, const std::string& port) {
  const auto watch = std::make_shared<CellWatch>();
  if (counting == Counting::everything) watch->counters = Nvml::Counters::all;
  for (const int index : gpus) {
    if (const Gpu* gpu = find_gpu(state_->inventory, index)) watch->gpus.push_back(gpu->pci);
  }
  auto addresses = devices;
  watch->port = find_rdma_port(state_->inventory, port);
  if (watch->port) addresses.push_back(card_of(state_->inventory, *watch->port->nic));
  addresses.insert(addresses.end(), watch->gpus.begin(), watch->gpus.end());
  for (const auto& address : addresses) {
    for (const Hop& hop : path_to_root(state_->inventory, address)) {
      const bool known = std::ranges::count(watch->hops, hop.device, &Hop::device) > 0;
      if (!known && !hop.device->is_virtual) watch->hops.push_back(hop);
    }
  }
  gpu_watch_->begin_cell(watch->gpus, neighbours_of(state_->inventory, watch->gpus, watch->hops));
  State::Lock lock(state_->mutex);
  state_->end_watch();
  state_->current = watch;
  state_->changed.notify_all();
  // Errors that come before the first count would be missed.
  state_->changed.wait_for(lock, longest_wait, [&] { return watch->counting; });
}

void Monitor::set_under_load(bool under_load) {
  const State::Lock lock(state_->mutex);
  const auto& watch = state_->current;
  if (!watch || watch->ended || watch->under_load == under_load) return;
  watch->under_load = under_load;
  if (!watch->since_load) watch->since_load.emplace();
  ++watch->load_changes;
  state_->changed.notify_all();
}

std::vector<std::string> Monitor::gpu_holders() const { return gpu_watch_->holders(); }

void Monitor::add_rates(const std::vector<double>& tflop_s) {
  const State::Lock lock(state_->mutex);
  const auto& watch = state_->current;
  if (!watch || !watch->since_load || tflop_s.size() != watch->gpus.size()) return;
  for (std::size_t i = 0; i < tflop_s.size(); ++i)
    watch->traces[watch->gpus[i]].end_step(watch->since_load->seconds(), tflop_s[i]);
}

std::optional<GpuSample> Monitor::overheated() const {
  const State::Lock lock(state_->mutex);
  return state_->current ? state_->current->overheated : std::nullopt;
}

void Monitor::end_cell(Measurement& measurement) {
  State::Lock lock(state_->mutex);
  const auto watch = state_->current;
  if (!watch) return;
  state_->end_watch();
  state_->changed.wait_for(lock, longest_wait, [&] { return watch->counted; });
  state_->current.reset();

  Telemetry& telemetry = measurement.telemetry = {.risen = watch->risen};
  for (const auto& [address, times] : watch->time_at_link) {
    const auto longest = std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; });
    telemetry.links.push_back({address, longest->first.first, longest->first.second});
  }
  for (const Gpu& gpu : state_->inventory.gpus) {
    if (Trace trace = watch->traces[gpu.pci].trace(gpu.index); !trace.points.empty())
      telemetry.traces.push_back(std::move(trace));
    if (!watch->gpu_samples.contains(gpu.pci)) continue;
    telemetry.gpus.push_back(watch->gpu_samples.at(gpu.pci));
    telemetry.gpus.back().gpu = gpu.index;
  }
  lock.unlock();
  gpu_watch_->end_cell(measurement);
}

}  // namespace lanecheck
