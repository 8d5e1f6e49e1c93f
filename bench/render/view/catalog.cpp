#include "render/view/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

namespace lanecheck {
namespace {

constexpr auto catalog = std::to_array<TestInfo>({
    {"gpu.h2d.ce", Chapter::gpu, "To the GPU, by copy engine"},
    {"gpu.d2h.ce", Chapter::gpu, "From the GPU, by copy engine"},
    {"gpu.h2d.sm", Chapter::gpu, "To the GPU, by kernel"},
    {"gpu.d2h.sm", Chapter::gpu, "From the GPU, by kernel"},
    {"gpu.duplex.ce", Chapter::gpu, "Both ways (to + from), by copy engine"},
    {"gpu.duplex.sm", Chapter::gpu, "Both ways (to + from), by kernel"},
    {"gpu.latency", Chapter::gpu, "Latency from the GPU to memory"},
    {"gpu.roundtrip", Chapter::gpu, "Latency of the link alone"},
    {"gpu.local", Chapter::gpu, "Copy inside the GPU's own memory"},
    {"gpu.all.h2d", Chapter::together, "To all GPUs at once"},
    {"gpu.all.d2h", Chapter::together, "From all GPUs at once"},
    {"gpu.p2p.read", Chapter::peer, "Peer read"},
    {"gpu.p2p.write", Chapter::peer, "Peer write"},
    {"gpu.p2p.duplex", Chapter::peer, "Peer copy, both ways"},
    {"gpu.p2p.latency", Chapter::peer, "Peer latency"},
    {"cpu.triad", Chapter::cpu, "Triad"},
    {"cpu.latency", Chapter::cpu, "Idle latency"},
    {"cpu.copy", Chapter::cpu, "Copy"},
    {"cpu.scale", Chapter::cpu, "Scale"},
    {"cpu.add", Chapter::cpu, "Add"},
    {"cpu.read", Chapter::cpu, "Read"},
    {"cpu.write", Chapter::cpu, "Write"},
    {"cpu.mix", Chapter::cpu, "Reads to writes"},
    {"gpu.ladder", Chapter::habits, "The tuning ladder"},
    {"gpu.alloc.h2d", Chapter::habits, "One buffer, or a fresh one for each copy"},
    {"gpu.noisy.h2d", Chapter::habits, "To the GPU, under noisy neighbours"},
    {"cpu.pinning", Chapter::habits, "Pinned and unpinned threads"},
    {"gpu.sweep.h2d", Chapter::curve, "To the GPU, by size of copy"},
    {"gpu.sweep.d2h", Chapter::curve, "From the GPU, by size of copy"},
    {"gpu.streams.h2d", Chapter::curve, "To the GPU, by streams"},
    {"cpu.scaling", Chapter::curve, "Read, by threads"},
    {"cpu.loaded", Chapter::curve, "Latency under load"},
    {"cpu.block.seq.read", Chapter::block, "Sequential read"},
    {"cpu.block.seq.write", Chapter::block, "Sequential write"},
    {"cpu.block.seq.flush", Chapter::block, "Sequential write, flushed"},
    {"cpu.block.seq.mix", Chapter::block, "Sequential 70/30"},
    {"cpu.block.rand.read", Chapter::block, "Random read"},
    {"cpu.block.rand.write", Chapter::block, "Random write"},
    {"cpu.block.rand.flush", Chapter::block, "Random write, flushed"},
    {"cpu.block.rand.mix", Chapter::block, "Random 70/30"},
    {"memory.check", Chapter::check, "Pattern check of CXL and devdax memory"},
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
    const Chapter chapter = results.front()->cell.gpus.empty() ? Chapter::cpu : Chapter::gpu;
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
