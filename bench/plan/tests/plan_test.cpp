#include "plan/plan.hpp"

#include <fmt/core.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <numeric>
#include <set>

#include "core/statistics.hpp"
#include "core/text.hpp"
#include "plan/curves.hpp"
#include "testing/files.hpp"

namespace lanecheck {
namespace {

using Catch::Matchers::ContainsSubstring;

Node socket_node(int id) {
  Node node{.id = id,
            .cpus = std::vector<int>(56),
            .socket = id,
            .bytes = 1008 * GiB,
            .available_bytes = 1000 * GiB,
            .kind = MemoryKind::dram,
            .cache_bytes = 412 * MiB,
            .interleave_weight = 9};
  std::iota(node.cpus.begin(), node.cpus.end(), 56 * id);
  node.cores = node.cpus;
  return node;
}

Inventory two_sockets(int gpus = 8) {
  Inventory inventory{.nodes = {socket_node(0), socket_node(1)}};
  for (int i = 0; i < gpus; ++i) {
    inventory.gpus.push_back({.index = i,
                              .pci = fmt::format("0000:{:02x}:00.0", i),
                              .node = 2 * i / gpus,
                              .state = GpuState::ready,
                              .memory_bytes = 141 * GiB});
  }
  return inventory;
}

Node cxl_node(int id, const std::string& device) {
  return {.id = id,
          .bytes = 256 * GiB,
          .available_bytes = 256 * GiB,
          .kind = MemoryKind::cxl,
          .interleave_weight = 1,
          .devices = {device}};
}

DaxDevice dax_on(const std::vector<std::string>& devices, Access access = Access::read_write) {
  return {.mode = DaxMode::devdax,
          .kind = MemoryKind::cxl,
          .devices = devices,
          .bytes = 256 * GiB * devices.size(),
          .access = access};
}

std::vector<PlannedCell> planned(const Inventory& inventory, const std::vector<std::string>& only = {}) {
  const Profile profile = load_profile({});
  auto cells = plan_cells(inventory, find_targets(inventory, profile), profile);
  keep_matching(cells, only);
  return cells;
}

// Two expanders: each alone, then interleaved, then as nodes.
std::vector<std::vector<PlannedCell>> reference_phases(const std::string& profile_name) {
  std::vector<Inventory> phases(4, two_sockets());
  phases[1].dax = {dax_on({"0000:0d:00.0"}), dax_on({"0000:0e:00.0"})};
  phases[2].dax = {dax_on({"0000:0d:00.0", "0000:0e:00.0"})};
  phases[3].nodes.insert(phases[3].nodes.end(), {cxl_node(2, "0000:0d:00.0"), cxl_node(3, "0000:0e:00.0")});
  const Profile profile = load_profile({.profile = profile_name}, true);
  std::vector<Phase> earlier;
  std::vector<std::vector<PlannedCell>> cells;
  for (const auto& inventory : phases) {
    const auto targets = find_targets(inventory, profile);
    cells.push_back(plan_cells(inventory, targets, profile, earlier));
    earlier.push_back({.targets = targets});
    if (&inventory != &phases.back())
      std::erase_if(cells.back(), [](const PlannedCell& cell) { return cell.turn != Turn::in_its_phase; });
  }
  return cells;
}

}  // namespace

TEST_CASE("ids are unique over all phases, and have their public forms") {
  std::multiset<std::string> ids;
  for (const auto& cells : reference_phases("standard")) {
    for (const auto& cell : cells) ids.insert(cell.cell.id);
  }
  CHECK(std::set(ids.begin(), ids.end()).size() == ids.size());
  for (const char* id :
       {"gpu.h2d.ce/gpu0/node2", "gpu.d2h.sm/gpu3/dax@0000:0d:00.0", "cpu.triad/node0/node2",
        "gpu.duplex.ce/gpu7/dax@0000:0d:00.0+0000:0e:00.0", "gpu.p2p.read/gpu0/gpu1", "gpu.all.h2d/remote",
        "gpu.all.d2h/node3", "gpu.sweep.h2d/gpu0/node0/4KiB", "gpu.sweep.h2d/gpu0/node0/1GiB",
        "gpu.local/gpu7", "cpu.read/node1/weighted@node0+node2",
        "cpu.block.rand.mix/node0/dax@0000:0d:00.0/256B/56", "memory.check/dax@0000:0e:00.0",
        "memory.check/node1", "gpu.memory/gpu0", "gpu.compute/gpu7", "gpu.all.p2p/all", "burn.steady/all"}) {
    CHECK(ids.contains(id));
  }
  CHECK(std::ranges::count_if(ids, [](const auto& id) { return id.starts_with("memory.check"); }) == 4);
}

TEST_CASE("the profiles' estimates fit their promises on the reference server") {
  for (const auto& [name, limit] : {std::pair{"quick", 60}, {"standard", 360}}) {
    double seconds = 0;
    for (const auto& cells : reference_phases(name)) seconds += estimate_seconds(cells, seconds == 0);
    CHECK(seconds < limit);
  }
}

TEST_CASE("whatever heats the machine follows every bandwidth, and the pattern tests run side by side") {
  const auto cells = reference_phases("standard").back();
  std::vector<std::string> sets;
  for (const auto& set : side_by_side(cells))
    sets.push_back(fmt::format("{} {}", set.size(), cells[set[0]].cell.test));
  CHECK(sets == std::vector<std::string>{"2 memory.check", "8 gpu.memory", "8 gpu.compute", "1 burn.steady"});
  CHECK(std::ranges::is_partitioned(cells, [](const PlannedCell& cell) { return !cell.is_stress(); }));

  const PlannedCell& burn = cells.back();
  CHECK(burn.cell.targets == std::vector<std::string>{"node0", "node1", "node2", "node3"});
  CHECK(transformed(burn.crews, [](auto& crew) { return crew.size(); }) ==
        std::vector<std::size_t>{48, 56, 4, 4});
  CHECK(burn.cpus.size() == 112);
  CHECK(burn.gpu_hosts == std::vector{0, 0, 0, 0, 1, 1, 1, 1});
}

TEST_CASE("the DRAM check takes nearly all in the image, and half of what is free elsewhere") {
  Inventory inventory = two_sockets();
  const auto share_of_node = [&](bool booted_image) {
    return static_cast<double>(
               bytes_to_check(inventory, 0, load_profile({}, booted_image).dram_check_share)) /
           static_cast<double>(inventory.nodes[0].bytes);
  };
  CHECK(share_of_node(true) > 0.97);
  CHECK(share_of_node(false) > 0.48);
  CHECK(share_of_node(false) < 0.5);

  inventory.limits.push_back({LimitKind::memory_limit});
  for (Node& node : inventory.nodes) node.available_bytes = 8 * GiB;
  CHECK(bytes_to_check(inventory, 0, 1) + bytes_to_check(inventory, 1, 1) < 8 * GiB);
}

TEST_CASE("the burn profile fills the soak time, and standard's burn does not") {
  CHECK(load_profile({.profile = "burn"}).load.pulse_seconds == 300);
  const Profile hour = load_profile({.profile = "burn", .soak_time = 3600});
  CHECK(std::pair(hour.load.steady_seconds, hour.load.pulse_seconds) == std::pair(1800.0, 1800.0));
  CHECK(load_profile({.soak_time = 3600}).load.steady_seconds == 30);
}

TEST_CASE("no GPU has more than eight peers at once") {
  const auto pairs = planned(two_sockets(16), {"gpu.all.p2p"}).at(0).pairs;
  CHECK(pairs.size() == 16 * 8);
  CHECK(std::ranges::count(pairs, 15, &GpuPair::to) == 8);
}

TEST_CASE("buffers are at least four times the caches") {
  for (const auto& target : find_targets(two_sockets(1), load_profile({}))) {
    CHECK(target.buffer_bytes == 4 * (412 + 128) * MiB);
  }
}

TEST_CASE("threads are near the GPU wherever the memory is") {
  const auto cell = planned(two_sockets(), {"gpu.h2d.ce/gpu7/node0"}).at(0);
  CHECK(cell.cpus.front() == 56);
  CHECK(cell.memories.at(0).nodes == std::vector{0});
  CHECK(planned(two_sockets(4), {"gpu.all.h2d/half"}).at(0).cell.targets ==
        std::vector<std::string>{"node0", "node1", "node1", "node0"});
}

TEST_CASE("a cell that cannot give a valid figure says why") {
  Inventory inventory = two_sockets(2);
  inventory.nodes.push_back(cxl_node(2, "a"));
  inventory.nodes[2].movable_only = true;
  inventory.nodes[1].available_bytes = GiB;
  inventory.gpus[1].state = GpuState::not_in_driver;
  const auto skip = [&](const char* id) { return planned(inventory, {id}).at(0).skip; };

  CHECK_FALSE(skip("cpu.triad/node0/node2"));
  CHECK_THAT(skip("gpu.h2d.ce/gpu0/node2").value().reason, ContainsSubstring("--no-movable"));
  CHECK(skip("cpu.triad/node0/node1").value().reason ==
        "node1 has 448 MiB to spare, and getting past the caches takes 2.1 GiB");
  CHECK(skip("gpu.local/gpu1").value().cause == Cause::gpu_unavailable);
  inventory.nodes[1].cores.clear();
  CHECK(skip("cpu.triad/node1/node0").value().cause == Cause::hidden);
}

TEST_CASE("nodes without memory, and GPUs' own nodes, are no targets") {
  Inventory inventory = two_sockets(0);
  inventory.nodes[1].bytes = 0;
  inventory.nodes.push_back({.id = 250, .bytes = 16 * GiB, .kind = MemoryKind::gpu});
  const auto cells = planned(inventory, {"cpu.triad"});
  REQUIRE(cells.size() == 2);
  CHECK(cells[1].cell.id == "cpu.triad/node1/node0");
}

TEST_CASE("devdax gets no cell that its access does not allow") {
  Inventory inventory = two_sockets(1);
  inventory.dax = {dax_on({"theirs"}, Access::none), dax_on({"readable"}, Access::read_only)};
  std::set<std::string> tests;
  for (const auto& cell : planned(inventory, {"*dax@*"})) {
    CHECK(cell.cell.targets == std::vector<std::string>{"dax@readable"});
    tests.insert(cell.cell.test);
  }
  CHECK(tests == std::set<std::string>{"cpu.block.rand.read", "cpu.block.seq.read", "cpu.read", "cpu.scaling",
                                       "gpu.alloc.h2d", "gpu.h2d.ce", "gpu.h2d.sm", "gpu.ladder",
                                       "gpu.streams.h2d", "gpu.sweep.h2d"});
}

TEST_CASE("peer cells say what carries them") {
  Inventory inventory = two_sockets(3);
  inventory.gpus[0].nvlinks = {{.up = true, .peer = inventory.gpus[1].pci}};
  inventory.gpus[1].nvlinks = {{.up = true, .peer = inventory.gpus[0].pci}};
  CHECK(planned(inventory, {"gpu.p2p.read/gpu0/gpu1"}).at(0).details.at("path") == "nvlink");
  CHECK(planned(inventory, {"gpu.p2p.read/gpu0/gpu2"}).at(0).details.at("path") == "pcie");
}

TEST_CASE("a profile that is unknown, misspelt or would measure the caches is refused") {
  const testing::TemporaryFolder folder;
  const auto load = [&](const std::string& text) {
    return load_profile({.profile = folder.write("mine.toml", text)});
  };
  CHECK(load("name = 'mine'\nseats_per_gpu = 4").seats_per_gpu == 4);
  CHECK_THROWS_WITH(load_profile({.profile = "fast"}), ContainsSubstring("burn, emulator, ladder, matrix"));
  CHECK_THROWS_WITH(load("name = 'mine'\n[grid]\nstream = [1]"),
                    ContainsSubstring("line 3: unknown key 'stream'"));
  CHECK_THROWS_WITH(load("name = 'mine'\nbuffer_limit_kib = 256"), ContainsSubstring("speed_floors = false"));
  CHECK_THROWS_WITH(load("name = 'mine'\n\u00e9 = 1"), ContainsSubstring("line 2"));
  CHECK_THROWS_WITH(load("tests = ['cpu.*']"), ContainsSubstring("a name of its own"));
  CHECK_THROWS_WITH(load("name = ''"), ContainsSubstring("a name of its own"));
  for (const std::string seconds : {"nan", "inf", "1e30"})
    CHECK_THROWS_WITH(load("name = 'mine'\nload.steady_seconds = " + seconds), ContainsSubstring("line 2"));
  CHECK_THROWS_WITH(load_profile({.ladder_size = TiB}), ContainsSubstring("the ladder needs"));
}

TEST_CASE("a profile's tests must each match something") {
  const testing::TemporaryFolder folder;
  const auto load = [&](const std::string& tests) {
    return load_profile({.profile = folder.write("mine.toml", "name = 'mine'\ntests = " + tests)});
  };
  CHECK(load("['cpu.*', 'gpu.h2d.*']").tests.size() == 2);
  CHECK_THROWS_WITH(load("['cpu.*', 'gpu.hd2.*']"),
                    ContainsSubstring("'gpu.hd2.*' in tests matches no test"));
  CHECK_THROWS_WITH(load("['cpu.triad/node0/*']"), ContainsSubstring("'cpu.triad/node0/*'"));
  CHECK_THROWS_WITH(load("['']"), ContainsSubstring("'' in tests"));
  CHECK_THROWS_WITH(load("[]"), ContainsSubstring("the list of tests is empty"));
  for (const char* name : {"quick", "standard", "soak", "emulator"})
    CHECK_NOTHROW(load_profile({.profile = name}));
}

TEST_CASE("the ladder takes both ends of each range that the settings allow") {
  CHECK_NOTHROW(
      load_profile({.ladder_copies = 1, .ladder_streams = 1, .ladder_warmup = 0, .ladder_size = 4 * KiB}));
  CHECK_NOTHROW(load_profile(
      {.ladder_copies = 100000, .ladder_streams = 64, .ladder_warmup = 100000, .ladder_size = 64 * GiB}));
}

TEST_CASE("a curve saturates where it first reaches 95% of its peak") {
  std::vector<Result> results;
  for (const auto& [threads, figure] : {std::pair{1, 12.0}, {2, 23.0}, {8, 77.0}, {16, 80.0}, {32, 78.0}}) {
    Result& result = results.emplace_back();
    settle(result, {summarise({figure})});
    result.cell = {.id = fmt::format("cpu.scaling/node0/node0/{}", threads),
                   .test = "cpu.scaling",
                   .parameters = {{"threads", threads}}};
  }
  const auto curves = find_curves(results);
  REQUIRE(curves.size() == 1);
  CHECK(curves[0].id == "cpu.scaling/node0/node0");
  CHECK(curves[0].peak == 80);
  CHECK(curves[0].saturates_at == 8);
  results[3].median.reset();
  CHECK(find_curves(results).empty());
}

TEST_CASE("with a node for each L3 cache, standard keeps its time and soak keeps every pair") {
  for (const int nodes : {8, 12, 16, 24, 32}) {
    Inventory inventory = two_sockets();
    inventory.nodes.clear();
    for (int id = 0; id < nodes; ++id) {
      Node& node = inventory.nodes.emplace_back(socket_node(id));
      node.cores.resize(8);
      node.bytes = node.available_bytes = 2048 * GiB / nodes;
      node.cache_bytes = 40 * MiB;
      node.socket = 2 * id / nodes;
      for (int other = 0; other < nodes; ++other)
        node.distances.push_back(
            other == id ? 10 : (2 * other / nodes == node.socket ? 11 + std::abs(other - id) % 2 : 32));
    }
    for (Gpu& gpu : inventory.gpus) gpu.node = gpu.index * nodes / 8;
    CAPTURE(nodes);
    const auto cells = planned(inventory);
    CHECK(std::accumulate(cells.begin(), cells.end(), 0.0,
                          [](double sum, auto& cell) { return sum + cell.estimated_seconds; }) < 360);

    // Each node's own memory, and from each socket one node at each of three distances.
    const auto reads = planned(inventory, {"cpu.read"});
    CHECK(std::ssize(reads) == (nodes > 8 ? nodes + 6 : nodes * nodes));
    const Profile soak = load_profile({.profile = "soak"});
    auto soaked = plan_cells(inventory, find_targets(inventory, soak), soak);
    keep_matching(soaked, {"cpu.read"});
    CHECK(std::ssize(soaked) == nodes * nodes);
  }
}

}  // namespace lanecheck
