#include "measure/workbench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <future>

#include "measure/host/placement.hpp"
#include "measure/host/thread_times.hpp"

namespace lanecheck {

Workbench::Workbench(std::unique_ptr<Gpus> gpus, std::function<void(bool)> on_load,
                     std::function<void(bool)> on_opening, OnBeat on_beat)
    : gpus_(std::move(gpus)),
      on_load_(std::move(on_load)),
      on_opening_(std::move(on_opening)),
      on_beat_(std::move(on_beat)) {}

Workbench::~Workbench() { release_buffers(); }

Workbench::Held& Workbench::held(const Target& target, int slot) {
  return buffers_.try_emplace({target.name, slot}, target, slot, team()).first->second;
}

void Workbench::unpin(Held& held) {
  if (std::exchange(held.pinned, false)) gpus_->unpin(held.buffer.whole());
}

void Workbench::release_buffers() {
  for (auto& entry : buffers_) unpin(entry.second);
  buffers_.clear();
}

Buffer& Workbench::pinned_buffer(const Target& target, const std::string& gpu) {
  Held& entry = held(target, 0);
  const Mapping& mapping = entry.buffer.mapping();
  if (!entry.pinned) {
    gpus_->pin(gpu, mapping.span(), mapping.writable());
    entry.pinned = true;
    prove_placement(mapping, mapping.span(), Thoroughness::every_page);
  }
  return entry.buffer;
}

Buffer& Workbench::pageable_buffer(const Target& target) {
  Held& entry = held(target, 0);
  unpin(entry);
  return entry.buffer;
}

Workbench::GpuBuffers Workbench::gpu_buffers(const std::string& gpu, Bytes bytes) {
  if (!gpu_buffers_.contains(gpu)) {
    const Span both = gpus_->allocate(gpu, 2 * bytes);
    gpu_buffers_[gpu] = {both.first(bytes), both.last(bytes)};
  }
  return gpu_buffers_.at(gpu);
}

Span Workbench::gpu_rdma_buffer(const std::string& gpu) {
  Span& buffer = gpu_rdma_buffers_[gpu];
  if (buffer.empty()) buffer = gpus_->allocate(gpu, largest_rdma_span);
  return buffer;
}

Sampler Workbench::sample(const Sampling& rule, const std::function<void(Sampler&)>& take_samples) {
  const Stopwatch clock;
  const ThreadTimes before = read_thread_times(timed_cpus_);
  on_load_(true);
  Sampler sampler(rule);
  while (sampler.wants_more()) take_samples(sampler);
  on_load_(false);
  const auto share = starved_share(before, read_thread_times(timed_cpus_), clock.seconds());
  least_cpu_share_ = std::min(least_cpu_share_, share.value_or(1));
  return sampler;
}

void Workbench::set_up(const Job& job) {
  for (auto entry = buffers_.begin(); entry != buffers_.end();) {
    const auto& [name, slot] = entry->first;
    const bool is_used = std::ranges::count(job.memories, name, &Target::name) > 0 ||
                         (job.rdma && job.rdma->home.name == name);
    const bool wanted = is_used && (slot == 0 || !job.load_cpus.empty());
    if (!wanted) unpin(entry->second);
    entry = wanted ? std::next(entry) : buffers_.erase(entry);
  }
  if (!team_ || job.cpus != team_cpus_) {
    team_ = std::make_unique<Team>(job.cpus);
    team_cpus_ = job.cpus;
  }
  pin_this_thread(job.cpus);
  if (!job.gpu_addresses.empty()) {
    // A context takes about as long to make as a buffer, and needs one core.
    auto contexts = std::async(std::launch::async, [&] {
      on_opening_(true);
      for (const auto& gpu : job.gpu_addresses) gpus_->open(gpu);
      on_opening_(false);
    });
    // A burn has too many to make between two heartbeats.
    if (job.heartbeat_seconds == 0) {
      for (const auto& target : job.memories) buffer(target);
    }
    contexts.get();
  }
  pin_this_thread({job.cpus.front()});
  timed_cpus_ = job.gpu_addresses.empty() ? job.cpus : std::vector{job.cpus.front()};
}

Measurement Workbench::measure_or_throw(const Job& job, Test test) {
  try {
    set_up(job);
    Measurement measurement = test(*this, job);
    if (measurement.samples > 0 && !(measurement.min > 0 && std::isfinite(measurement.mean.value()))) {
      throw CellFailure(Cause::system, "a clock stood still or ran backwards during a sample");
    }
    // Pinned pages cannot move. Others can be swapped out or demoted while the cell runs.
    for (auto& [key, entry] : buffers_) {
      if (entry.pinned) continue;
      prove_placement(entry.buffer.mapping(), entry.buffer.whole(), Thoroughness::one_page_in_512);
    }
    return measurement;
  } catch (const BusError& error) {
    for (const auto& [key, entry] : buffers_) {
      const Mapping& mapping = entry.buffer.mapping();
      if (mapping.holds(error.address)) throw mapping.poison_at(error.address);
    }
    throw CellFailure(Cause::crash, "SIGBUS outside the memory under test");
  }
}

Measurement Workbench::measure(const Job& job, Test test) {
  Measurement measurement;
  least_cpu_share_ = 1;
  gpus_->mark(job.cell.id);
  try {
    measurement = measure_or_throw(job, test);
  } catch (const CellFailure& failure) {
    constexpr std::array obstacles{Cause::no_peer_access, Cause::too_small, Cause::no_verbs,
                                   Cause::no_dma_buf, Cause::port_inactive};
    const bool never_ran = std::ranges::count(obstacles, failure.cause) > 0;
    measurement = no_figure(never_ran ? Status::skipped : Status::error, failure.cause, failure.what());
    measurement.details = failure.details;
    measurement.metrics = failure.metrics;
  } catch (const std::exception& error) {
    measurement = no_figure(Status::error, Cause::system, error.what());
  }
  gpus_->mark("");
  if (!job.keeps_samples) measurement.values.clear();
  if (least_cpu_share_ < 1) {
    measurement.disturbances.push_back(
        fmt::format("its threads had as little as {:.0f}% of their CPUs' time", 100 * least_cpu_share_));
  }
  // What the buffers hold, or where they are, is no longer known.
  if (measurement.status != Status::ok) release_buffers();
  return measurement;
}

}  // namespace lanecheck
