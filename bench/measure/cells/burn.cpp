// Every core, memory and GPU under load at once. The cores' own threads start the GPUs, so that all keep step
// by one clock and no thread has to wait for a core.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <thread>

#include "core/statistics.hpp"
#include "core/topology.hpp"
#include "measure/cells/cells.hpp"
#include "measure/gpu/stress.hpp"
#include "measure/host/placement.hpp"
#include "measure/host/sweeping.hpp"
#include "measure/workbench.hpp"

namespace lanecheck {
namespace {

using BurnTime = std::chrono::time_point<std::chrono::steady_clock, std::chrono::duration<double>>;

constexpr double longest_launch_seconds = 0.1;  // and so the most by which a GPU can outlast its worker
constexpr Bytes most_link_bytes = 256 * MiB;    // twice the largest L2

// The load is on for the first part of each period.
struct Rhythm {
  double period = 0;
  double on = 0;
  int periods = 1;  // between two heartbeats
};

BurnTime burn_now() { return std::chrono::steady_clock::now(); }
BurnTime later(BurnTime time, double seconds) { return time + BurnTime::duration(seconds); }

// Host memory that one GPU goes round over its link.
class LinkMemory {
 public:
  LinkMemory(Workbench& bench, const Target& target, const std::string& gpu)
      : gpus_(bench.gpus()), mapping_(target, std::min(target.buffer_bytes, most_link_bytes)) {
    const Span whole = mapping_.span();
    bench.team().share(whole.size(), [&](Bytes at, Bytes length) { kernels().fill(&whole[at], length, {}); });
    gpus_.pin(gpu, whole, true);
  }
  ~LinkMemory() { gpus_.unpin(mapping_.span()); }

  const Mapping& mapping() const { return mapping_; }

 private:
  Gpus& gpus_;
  Mapping mapping_;
};

// What one thread keeps busy.
struct alignas(line_bytes) Stoker {
  int cpu = 0;
  std::vector<Circuit> circuits;
  std::vector<GpuLoad*> gpus;
  Bytes checked = 0;
  Word steps = 0;

  void step() {
    for (Circuit& circuit : circuits) checked += circuit.step();
    if (kernels().multiplies_right(golden_ratio * ++steps)) return;
    throw CellFailure(Cause::miscalculated, fmt::format("CPU {} got its vector arithmetic wrong", cpu),
                      {{detail::cpu, std::to_string(cpu)}});
  }

  // It takes a step however late it is, so that a slow machine is still loaded.
  void work_until(BurnTime end) {
    do {
      const BurnTime launch_end = std::min(end, later(burn_now(), longest_launch_seconds));
      for (GpuLoad* gpu : gpus) gpu->start((launch_end - burn_now()).count());
      do {
        step();
      } while (burn_now() < launch_end);
      for (GpuLoad* gpu : gpus) gpu->finish();
    } while (burn_now() < end);
  }

  void keep_rhythm(const Rhythm& rhythm, BurnTime begin, BurnTime end) {
    for (BurnTime edge = begin; edge < end;) {
      std::this_thread::sleep_until(edge);
      work_until(std::min(end, later(edge, rhythm.on)));
      edge = later(begin, rhythm.period * std::ceil((burn_now() - begin).count() / rhythm.period));
    }
    std::this_thread::sleep_until(end);
  }
};

class Burn {
 public:
  Burn(Workbench& bench, const Job& job) : bench_(bench), job_(job), stokers_(job.cpus.size()) {
    for (std::size_t thread = 0; thread < stokers_.size(); ++thread) stokers_[thread].cpu = job.cpus[thread];
    for (std::size_t i = 0; i < job.memories.size(); ++i) share_out(job.memories[i], job.crews.at(i));
    for (std::size_t i = 0; i < job.gpu_addresses.size(); ++i) add_gpu(i);
    for_each_circuit(&Circuit::lay_marking);
  }

  Measurement run(std::span<const Rhythm> rhythms) {
    const auto burn = [&](Sampler& sampler) {
      const BurnTime end = later(burn_now(), job_.cell.parameters.at(parameter::seconds));
      for (std::size_t turn = 0; turn == 0 || burn_now() < end; ++turn)
        sampler.add(keep_rhythm(rhythms[turn % rhythms.size()], end));
    };
    Measurement measurement = bench_.sample({}, burn).summary();
    for_each_circuit(&Circuit::go_once_round);
    for (GpuLoad& gpu : gpus_) gpu.conclude();
    for (const auto& [name, rates] : gpu_rates_) measurement.metrics[name] = rates.value().value();
    measurement.metrics[metric::threads] = static_cast<double>(stokers_.size());
    return measurement;
  }

 private:
  void share_out(const Target& target, const std::vector<int>& crew) {
    Buffer& buffer = bench_.buffer(target);
    const Span whole = buffer.whole();
    buffer.mark_overwritten(whole);
    const auto edge = [&](Bytes place) { return round_down(whole.size() * place / crew.size(), 256); };
    for (Bytes place = 0; place < crew.size(); ++place) {
      const Span part = whole.subspan(edge(place), edge(place + 1) - edge(place));
      if (!part.empty())
        std::ranges::find(stokers_, crew[place], &Stoker::cpu)->circuits.emplace_back(buffer.mapping(), part);
    }
    bench_.beat();
  }

  void add_gpu(std::size_t seat) {
    const std::string& gpu = job_.gpu_addresses[seat];
    const Mapping& host =
        links_.emplace_back(bench_, job_.memories.at(job_.gpu_hosts.at(seat)), gpu).mapping();
    prove_placement(host, host.span(), Thoroughness::every_page);
    gpus_.emplace_back(bench_.gpus(), gpu, bench_.gpu_buffers(gpu, job_.gpu_buffer_bytes).source, &host);
    stokers_[seat * stokers_.size() / job_.gpu_addresses.size()].gpus.push_back(&gpus_.back());
    bench_.beat();
  }

  void for_each_circuit(void (Circuit::*work)()) {
    bench_.team().run([&](std::size_t thread) {
      for (Circuit& circuit : stokers_[thread].circuits) (circuit.*work)();
    });
    bench_.beat();
  }

  // Gives the GB/s that the CPUs checked.
  double keep_rhythm(const Rhythm& rhythm, BurnTime burn_end) {
    const BurnTime begin = burn_now();
    const BurnTime end =
        std::clamp(burn_end, later(begin, 1e-3), later(begin, rhythm.period * rhythm.periods));
    const double seconds = bench_.team().run([&](std::size_t thread) {
      stokers_[thread].checked = 0;
      stokers_[thread].keep_rhythm(rhythm, begin, end);
    });
    std::vector<double> tflop_s;
    for (std::size_t seat = 0; seat < gpus_.size(); ++seat) {
      const GpuLoad::Rates rates = gpus_[seat].take_rates();
      const std::string name = gpu_name(job_.cell.gpus[seat]);
      gpu_rates_[name + metric::tflop_s_suffix].add(tflop_s.emplace_back(rates.tflop_s));
      gpu_rates_[name + metric::memory_suffix].add(rates.own_gb_s);
      gpu_rates_[name + metric::link_suffix].add(rates.host_gb_s);
    }
    bench_.beat(tflop_s);
    Bytes checked = 0;
    for (const Stoker& stoker : stokers_) checked += stoker.checked;
    return gigabytes_per_second(checked, seconds);
  }

  Workbench& bench_;
  const Job& job_;
  std::vector<Stoker> stokers_;  // beside the team's threads
  std::deque<LinkMemory> links_;
  std::deque<GpuLoad> gpus_;
  std::map<std::string, Mean> gpu_rates_;
};

}  // namespace

Measurement burn_steady(Workbench& bench, const Job& job) {
  return Burn(bench, job).run(std::array{Rhythm{1, 1}});
}

Measurement burn_pulse(Workbench& bench, const Job& job) {
  return Burn(bench, job)
      .run(std::to_array<Rhythm>({{0.004, 0.002, 250}, {0.04, 0.02, 25}, {0.4, 0.2, 5}, {4, 2}}));
}

}  // namespace lanecheck
