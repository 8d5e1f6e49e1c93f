// GPUs made of host memory, so that the tests' own code can run without one. Data really moves; time is
// modelled. A GPU's name says how it misbehaves.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "measure/gpu/gpus.hpp"
#include "measure/host/kernels.hpp"

namespace lanecheck::testing {

class HostGpus : public Gpus {
 public:
  static constexpr double gb_s = 50;
  static constexpr double tflop_s = 400;
  static constexpr double latency_ns = 900;
  static constexpr unsigned compiling_seconds = 4;
  static constexpr Bytes flipped_offset = 0x238;

  Bytes memory_bytes = GiB;
  std::vector<Copy> copies;
  Mover last_mover = Mover::copy_engine;
  int pins = 0;

  ~HostGpus() override {
    for (void* memory : allocations_) std::free(memory);
  }

  void open(const std::string& gpu) override {
    if (gpu == "waiting")
      throw CellFailure(Cause::cuda, "system not yet initialized", {{"cuda_error", "802"}});
    // As with CUDA, one that is lost keeps all that are visible with it from starting.
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    if (gpu == "dead" || (visible != nullptr && std::strstr(visible, "GPU-lost") != nullptr))
      throw CellFailure(Cause::cuda, "unknown error", {{"cuda_error", "999"}});
    if (gpu == "stuck") ::pause();
    if (gpu == "compiling") ::sleep(compiling_seconds);
  }
  std::vector<std::string> connect(const std::string& gpu, const std::vector<std::string>& peers) override {
    if (gpu.starts_with("acs")) ::pause();
    return gpu == "lonely" ? std::vector<std::string>() : peers;
  }

  Bytes free_bytes(const std::string& /*gpu*/) override { return memory_bytes; }
  Span allocate(const std::string& /*gpu*/, Bytes bytes) override {
    return {static_cast<std::byte*>(
                allocations_.emplace_back(std::aligned_alloc(page_bytes, round_up(bytes, page_bytes)))),
            bytes};
  }
  void free(const std::string& /*gpu*/, Span memory) override {
    std::erase(allocations_, memory.data());
    std::free(memory.data());
  }
  void pin(const std::string& /*gpu*/, Span /*host*/, bool /*writable*/) override { ++pins; }
  void unpin(Span /*host*/) noexcept override { --pins; }
  Descriptor share(const std::string& gpu, Span /*memory*/) override {
    if (gpu == "private") throw CellFailure(Cause::no_dma_buf, "the GPU cannot export a dma-buf");
    return Descriptor(::dup(STDERR_FILENO));
  }

  void fill(const std::string& /*gpu*/, Span memory, Pattern pattern) override {
    kernels().fill(memory.data(), memory.size(), pattern);
  }
  std::optional<Bytes> first_wrong_word(const std::string& /*gpu*/, Span memory, Pattern pattern) override {
    const Bytes offset = kernels().check_fill(memory.data(), memory.size(), pattern);
    return offset < memory.size() ? std::optional(offset) : std::nullopt;
  }
  Word sum(const std::string& /*gpu*/, Span memory) override {
    return kernels().sum(memory.data(), memory.size());
  }

  std::optional<Miss> sweep(const std::string& /*gpu*/, Span memory, const Sweep& sweep) override {
    const Miss miss = sweep_(memory.data(), memory.size(), sweep);
    return miss.offset < memory.size() ? std::optional(miss) : std::nullopt;
  }

  void set_load(const std::string& gpu, const Workload& workload) override { loads_[gpu] = {workload}; }
  // All of the work is done at once, whatever the time.
  void start_load(const std::string& gpu, std::optional<double> seconds) override {
    auto& [workload, state] = loads_.at(gpu);
    state.multiprocessors = 4;
    state.multiprocessors_at_work = gpu == "idle" ? 3 : 4;
    state.seconds += seconds.value_or(1e-3);
    state.problems += static_cast<Word>(std::ceil(seconds.value_or(1e-3) * tflop_s * 1e12 / Problem::flop));
    state.cycles += 1500;
    state.nanoseconds += 1000;
    const ThreadProblem& first = workload.problems.at(0).thread[0];
    const Answers answers = solve(workload.problems[0], 0);
    if (answers.matrix != first.answers.matrix) state.fault = LoadFault::matrix;
    if (answers.fp32 != first.answers.fp32) state.fault = LoadFault::fp32;
    if (answers.fp64 != first.answers.fp64) state.fault = LoadFault::fp64;
    for (const auto& [memory, fault] :
         {std::pair(workload.own, LoadFault::own_memory), {workload.host, LoadFault::host_memory}}) {
      if (const auto miss = sweep(gpu, memory, {workload.marking, workload.marking.inverse()})) {
        state.fault = fault;
        state.miss = *miss;
      }
    }
    workload.marking = workload.marking.inverse();
  }
  LoadState finish_load(const std::string& gpu) override {
    if (gpu == "seizing" && loads_.at(gpu).state.seconds > 0.3) ::pause();
    return loads_.at(gpu).state;
  }

  std::vector<Timeline> run(const std::vector<CopyQueue>& flows, Start /*start*/) override {
    std::vector<Timeline> timelines;
    for (const CopyQueue& flow : flows) {
      const double rate = (flow.gpu == "slow" ? gb_s / 4 : gb_s) * 1e9;
      last_mover = flow.mover;
      double seconds = 0;
      timelines.emplace_back();
      for (const auto& step : flow.steps) {
        for (const Copy& one : step) copy(flow.gpu, one);
        const Bytes in_turn = flow.mover == Mover::kernel_both_ways ? 1 : step.size();
        timelines.back().push_back(seconds += static_cast<double>(in_turn * step[0].bytes) / rate);
      }
    }
    return timelines;
  }

  void copy(const std::string& gpu, Copy copy) override {
    copies.push_back(copy);
    if (gpu == "crashing" && copy.bytes != MiB) std::abort();  // it passes the probe
    if (gpu == "lazy" && copies.size() > 40) return;           // after some honest laps
    std::memcpy(copy.to, copy.from, copy.bytes);
    if (gpu == "flipping") copy.to[flipped_offset] ^= std::byte{4};
  }

  std::vector<TimedLoad> chase(const std::string& gpu, const std::byte* memory,
                               const std::vector<Bytes>& offsets) override {
    std::vector<TimedLoad> loads;
    for (const Bytes offset : offsets) {
      const Word value = *reinterpret_cast<const Word*>(memory + offset);
      loads.push_back({gpu == "flipping" ? ~value : value, latency_ns});
    }
    return loads;
  }

  void mark(const std::string& /*name*/) override {}

 private:
  struct Load {
    Workload workload;
    LoadState state;
  };

  decltype(Kernels::sweep) sweep_ = usable_kernels().front().sweep;  // whatever a test does to the CPU's
  std::vector<void*> allocations_;
  std::map<std::string, Load> loads_;
};

}  // namespace lanecheck::testing
