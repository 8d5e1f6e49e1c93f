// Most cells sample for a set time, so the estimate hardly depends on the machine's speed. The rates here
// cover the rest, and are those of a current server.
#include "plan/estimate.hpp"

#include <algorithm>
#include <set>

#include "plan/plan.hpp"

namespace lanecheck {
namespace {

constexpr double context_seconds = 0.6;
constexpr double cell_overhead_seconds = 0.012;
constexpr double registering_seconds = 0.06;  // with the queues, and two passes to warm them
constexpr double dram_gb_s = 100;
constexpr double socket_gb_s = 200;  // all of its cores, over all of its memory
constexpr double gpu_memory_gb_s = 2000;
constexpr double expander_gb_s = 18;
constexpr double core_gb_s = 8;
constexpr double first_touch_core_gb_s = 1.5;
constexpr double gpu_link_gb_s = 50;
constexpr double pageable_gb_s = 8;

double gigabytes(Bytes bytes) { return static_cast<double>(bytes) / 1e9; }

double memory_gb_s(const Target& target) {
  if (target.kind == MemoryKind::dram || target.kind == MemoryKind::hbm) return dram_gb_s;
  return expander_gb_s * static_cast<double>(std::max<std::size_t>(target.devices.size(), 1));
}

double pass_seconds(const Job& job, const Target& target, Bytes bytes, double each_core_gb_s = core_gb_s) {
  const auto cores = static_cast<double>(std::max<std::size_t>(job.cpus.size(), 1));
  return gigabytes(bytes) / std::min(memory_gb_s(target), each_core_gb_s * cores);
}

// Copies that outgrow the usual buffers get new ones in each cell.
double own_buffer_seconds(const Job& job, double copies) {
  const auto needed = static_cast<Bytes>(job.cell.parameters.at("bytes") * copies);
  if (needed <= std::min(job.memories[0].buffer_bytes, job.gpu_buffer_bytes)) return 0;
  return pass_seconds(job, job.memories[0], needed, first_touch_core_gb_s);
}

double check_seconds(const Job& job) {
  const auto& parameters = job.cell.parameters;
  // Each pattern is written and read.
  const double passes = 2 * parameters.at(parameter::patterns);
  const auto most = parameters.find(parameter::most_bytes);
  if (job.memories.empty()) return passes * most->second / 1e9 / gpu_memory_gb_s;
  const Target& target = job.memories[0];
  double whole = passes * pass_seconds(job, target, target.usable_bytes);
  if (most != parameters.end()) {
    // The kernel clears each page first.
    whole = (passes + 1) * most->second / 1e9 /
            std::min(socket_gb_s, core_gb_s * static_cast<double>(job.cpus.size()));
  }
  const double budget = parameters.at(parameter::seconds);
  return budget > 0 ? std::min(budget, whole) : whole;
}

// A stress cell starts a worker of its own.
double start_seconds(const Job& job) {
  return cell_overhead_seconds +
         (job.cell.gpus.empty() ? 0 : context_seconds * static_cast<double>(job.cell.gpus.size() + 1));
}

}  // namespace

double estimate_cell(const TestInfo& test, const Job& job) {
  const Cell& cell = job.cell;
  if (test.quantity == Quantity::check) return start_seconds(job) + check_seconds(job);
  if (test.draws_full_power()) return start_seconds(job) + cell.parameters.at(parameter::seconds);
  const Sampling& sampling = job.sampling;
  // Few figures are stable before their time is spent.
  double seconds = cell_overhead_seconds + (sampling.least_seconds + 3 * sampling.most_seconds) / 4;
  if (job.rdma) return seconds + registering_seconds;
  if (job.memories.empty()) return seconds;

  const Target& target = job.memories[0];
  const double link_gb_s = std::min(gpu_link_gb_s, memory_gb_s(target));
  if (test.pace == Pace::fixed) {
    const double bytes =
        cell.parameters.at("bytes") * (cell.parameters.at("copies") + cell.parameters.at("warmup"));
    return cell_overhead_seconds + own_buffer_seconds(job, cell.parameters.at("streams")) +
           bytes / 1e9 / (cell.point == point::pageable ? pageable_gb_s : link_gb_s);
  }
  if (test.shape == Shape::gpu_and_memory && cell.parameters.contains("bytes")) {
    const double one_copy = cell.parameters.at("bytes") / 1e9 / link_gb_s;
    return own_buffer_seconds(job, 1) + std::max(seconds, 1.5 * one_copy * (sampling.min_samples + 1));
  }
  if (job.keeps_samples) return std::max(seconds, 0.02 * sampling.min_samples);
  // Under load, a GPU's figure is also taken without it.
  if (!job.load_cpus.empty() && !cell.gpus.empty()) seconds *= 2;
  const int passes = test.passes + (job.load_cpus.empty() ? 0 : 1);
  return seconds + passes * pass_seconds(job, target, target.buffer_bytes);
}

double estimate_seconds(const std::vector<PlannedCell>& cells, bool makes_contexts) {
  double seconds = 0;
  std::set<int> contexts;
  std::set<std::string> buffers;
  for (const auto& planned : cells) {
    if (planned.skip) continue;
    seconds += planned.estimated_seconds;
    if (planned.is_stress()) continue;
    if (makes_contexts) contexts.insert(planned.cell.gpus.begin(), planned.cell.gpus.end());
    for (const auto& target : planned.memories) {
      for (const char* use : {"/test", planned.load_cpus.empty() ? "/test" : "/load"}) {
        if (buffers.insert(target.name + use).second) {
          seconds += pass_seconds(planned, target, target.buffer_bytes, first_touch_core_gb_s);
        }
      }
    }
  }
  return seconds + context_seconds * static_cast<double>(contexts.size());
}

}  // namespace lanecheck
