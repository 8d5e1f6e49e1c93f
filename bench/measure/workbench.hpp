#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/job.hpp"
#include "measure/gpu/gpus.hpp"
#include "measure/host/buffer.hpp"
#include "measure/rdma/nics.hpp"
#include "measure/sampler.hpp"

namespace lanecheck {

// What a worker keeps from one cell to the next because it is slow to make: threads, buffers, contexts.
// It holds only the buffers of the current cell's targets, so memory does not grow with the battery.
class Workbench {
 public:
  // A test. It gives a measurement with status ok, or throws.
  using Test = Measurement (*)(Workbench&, const Job&);

  using OnBeat = std::function<void(const std::vector<double>& tflop_s)>;

  // `on_opening` hears when it begins to open a cell's GPUs, and when that has succeeded.
  Workbench(
      std::unique_ptr<Gpus> gpus, std::function<void(bool under_load)> on_load,
      std::function<void(bool opening)> on_opening = [](bool) {}, OnBeat on_beat = [](const auto&) {});
  ~Workbench();

  // A failure of any kind comes back as a measurement without figures.
  Measurement measure(const Job& job, Test test);
  void release_buffers();

  Gpus& gpus() { return *gpus_; }
  Nics& nics() { return *nics_; }
  void use_nics(std::unique_ptr<Nics> nics) { nics_ = std::move(nics); }
  Team& team() { return *team_; }

  Buffer& buffer(const Target& target) { return held(target, 0).buffer; }
  // Pinned, and proven to be on its target after that.
  Buffer& pinned_buffer(const Target& target, const std::string& gpu);
  Buffer& pageable_buffer(const Target& target);
  // A second one, for background load.
  Buffer& load_buffer(const Target& target) { return held(target, 1).buffer; }

  struct GpuBuffers {
    Span source;
    Span destination;
  };
  GpuBuffers gpu_buffers(const std::string& gpu, Bytes bytes);
  // An allocation of its own, since a NIC may reach it.
  Span gpu_rdma_buffer(const std::string& gpu);

  // Calls take_samples until the rule is met, with the machine marked as under load.
  Sampler sample(const Sampling& rule, const std::function<void(Sampler&)>& take_samples);

  // Says that a long cell is getting on. A burn gives each GPU's rate since the last time.
  void beat(const std::vector<double>& tflop_s = {}) { on_beat_(tflop_s); }

 private:
  struct Held {
    Held(const Target& target, int slot, Team& team) : buffer(target, slot, team) {}
    Buffer buffer;
    bool pinned = false;
  };
  using Key = std::pair<std::string, int>;  // target and slot

  Held& held(const Target& target, int slot);
  void unpin(Held& held);
  void set_up(const Job& job);
  Measurement measure_or_throw(const Job& job, Test test);

  std::unique_ptr<Gpus> gpus_;
  std::unique_ptr<Nics> nics_ = verbs_nics();
  std::function<void(bool)> on_load_;
  std::function<void(bool)> on_opening_;
  OnBeat on_beat_;
  std::vector<int> team_cpus_;
  std::unique_ptr<Team> team_;
  std::vector<int> timed_cpus_;  // those whose threads the current cell's figure depends on
  double least_cpu_share_ = 1;
  std::map<Key, Held> buffers_;
  std::map<std::string, GpuBuffers> gpu_buffers_;
  std::map<std::string, Span> gpu_rdma_buffers_;
};

}  // namespace lanecheck
