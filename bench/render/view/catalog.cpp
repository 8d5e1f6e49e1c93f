#include "render/view/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

namespace lanecheck {
namespace {

using enum Chapter;

constexpr auto catalog = std::to_array<TestInfo>({
    {"gpu.h2d.ce", gpu, "To the GPU, by copy engine"},
    {"gpu.d2h.ce", gpu, "From the GPU, by copy engine"},
    {"gpu.h2d.sm", gpu, "To the GPU, by kernel"},
    {"gpu.d2h.sm", gpu, "From the GPU, by kernel"},
    {"gpu.duplex.ce", gpu, "Both ways (to + from), by copy engine"},
    {"gpu.duplex.sm", gpu, "Both ways (to + from), by kernel"},
    {"gpu.latency", gpu, "Latency from the GPU to memory"},
    {"gpu.roundtrip", gpu, "Latency of the link alone"},
    {"gpu.local", gpu, "Copy inside the GPU's own memory"},
    {"gpu.all.h2d", together, "To all GPUs at once"},
    {"gpu.all.d2h", together, "From all GPUs at once"},
    {"gpu.p2p.read", peer, "Peer read"},
    {"gpu.p2p.write", peer, "Peer write"},
    {"gpu.p2p.duplex", peer, "Peer copy, both ways"},
    {"gpu.p2p.latency", peer, "Peer latency"},
    {"cpu.triad", cpu, "Triad"},
    {"cpu.latency", cpu, "Idle latency"},
    {"cpu.copy", cpu, "Copy"},
    {"cpu.scale", cpu, "Scale"},
    {"cpu.add", cpu, "Add"},
    {"cpu.read", cpu, "Read"},
    {"cpu.write", cpu, "Write"},
    {"cpu.mix", cpu, "Reads to writes"},
    {"gpu.ladder", habits, "The tuning ladder"},
    {"gpu.alloc.h2d", habits, "One buffer, or a fresh one for each copy"},
    {"gpu.noisy.h2d", habits, "To the GPU, under noisy neighbours"},
    {"cpu.pinning", habits, "Pinned and unpinned threads"},
    {"gpu.sweep.h2d", curve, "To the GPU, by size of copy"},
    {"gpu.sweep.d2h", curve, "From the GPU, by size of copy"},
    {"gpu.streams.h2d", curve, "To the GPU, by streams"},
    {"cpu.scaling", curve, "Read, by threads"},
    {"cpu.loaded", curve, "Latency under load"},
    {"cpu.block.seq.read", block, "Sequential read"},
    {"cpu.block.seq.write", block, "Sequential write"},
    {"cpu.block.seq.flush", block, "Sequential write, flushed"},
    {"cpu.block.seq.mix", block, "Sequential 70/30"},
    {"cpu.block.rand.read", block, "Random read"},
    {"cpu.block.rand.write", block, "Random write"},
    {"cpu.block.rand.flush", block, "Random write, flushed"},
    {"cpu.block.rand.mix", block, "Random 70/30"},
    {"memory.check", check, "Pattern check of CXL and devdax memory"},
});

}  // namespace

std::vector<TestResults> group_by_test(const Report& report) {
  std::map<std::string_view, std::vector<const Result*>> by_name;
  for (const auto& result : report.results) by_name[result.cell.test].push_back(&result);

  std::vector<TestResults> tests;
  for (const auto& info : catalog) {
    if (auto entry = by_name.extract(info.name)) tests.push_back({info, std::move(entry.mapped())});
  }
  for (auto& [name, results] : by_name) {
    const Chapter chapter = results.front()->cell.gpus.empty() ? cpu : gpu;
    tests.push_back({{name, chapter, name}, std::move(results)});
  }
  return tests;
}

bool any_ran(const TestResults& test) {
  return std::ranges::any_of(test.results,
                             [](const Result* result) { return result->status != Status::skipped; });
}

std::string full_title(const TestResults& test) {
  return fmt::format("{} ({}, {})", test.info.title, test.info.name, test.results.front()->unit);
}

}  // namespace lanecheck
