// Cells beyond the usual parts, by a profile and by --only.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <set>

#include "core/text.hpp"
#include "model/server.hpp"
#include "plan/offer.hpp"
#include "plan/plan.hpp"
#include "testing/files.hpp"

namespace lanecheck {
namespace {

// Four GPUs on two switches, one on each socket, and CXL nodes 2 and 3.
const Inventory& four_gpus() {
  static const Inventory inventory = model::build_server({.gpus = 4, .nics = 2}).inventory;
  return inventory;
}

std::vector<PlannedCell> chosen(const Profile& profile, const std::vector<std::string>& only = {}) {
  return plan_cells(four_gpus(), find_targets(four_gpus(), profile), profile, {}, {only});
}

std::string chosen_ids(const std::string& profile, const std::string& only) {
  return join(transformed(chosen(load_profile({.profile = profile}), {only}),
                          [](const auto& it) { return it.cell.id; }),
              " ");
}

Profile profile_of(const std::string& text) {
  const testing::TemporaryFolder folder;
  return load_profile({.profile = folder.write("own.toml", "name = 'own'\n" + text)});
}

}  // namespace

TEST_CASE("--only can name any cell that the machine could run") {
  const char* id =
      GENERATE("gpu.ladder/gpu3/node0/warm", "gpu.sweep.d2h/gpu1/node3/48KiB", "gpu.streams.h2d/gpu2/node0/5",
               "gpu.noisy.h2d/gpu3/node1/remote", "cpu.scaling/node1/node2/7", "cpu.loaded/node1/node0/33",
               "cpu.block.rand.mix/node1/node3/512B/5", "cpu.all.triad/unpinned/10", "gpu.all.h2d/node1",
               "gpu.subset.d2h/gpu0+gpu3/half/2MiB", "rdma.block.seq.flush/nic1/node2/1KiB/7",
               "rdma.read/nic0/gpu3", "burn.pulse/all");
  CHECK(chosen_ids(GENERATE("quick", "standard"), id) == id);
}

TEST_CASE("--only keeps to the profile unless it names more") {
  CHECK(chosen_ids("standard", "burn.*") == "burn.steady/all");
  CHECK(chosen_ids("quick", "cpu.*/node1/node0") ==
        "cpu.latency/node1/node0 cpu.read/node1/node0 cpu.triad/node1/node0");
  CHECK(chosen_ids("standard", "gpu.ladder/*") == chosen_ids("standard", "gpu.ladder"));
  CHECK(chosen_ids("quick", "gpu.ladder") == chosen_ids("standard", "gpu.ladder"));
  CHECK(chosen_ids("standard", "gpu.ladder").find("node1") == std::string::npos);
  CHECK(chosen_ids("standard", "gpu.ladder/gpu4/*").empty());
}

TEST_CASE("a profile widens a test to chosen parts, or to all") {
  const auto count = [](const std::string& widen) {
    return chosen(profile_of("tests = ['gpu.ladder']\nwiden = " + widen)).size() / 4;
  };
  CHECK(count("[]") == 3);
  CHECK(count("['gpu.ladder/gpu2/node0/*']") == 4);
  CHECK(count("['*']") == 4 * 6);
  CHECK_THROWS_WITH(count("['gpu.leader/*']"), Catch::Matchers::ContainsSubstring("'gpu.leader/*' in widen"));
}

TEST_CASE("subsets of GPUs are by socket, by switch, in twos or by name") {
  const auto subsets = [](const std::string& kind) {
    const auto cells = chosen(
        profile_of("tests = ['gpu.subset.h2d']\n[grid]\nsubset_kib = [4]\ngpu_subsets = ['" + kind + "']"));
    std::set<std::string> names;
    for (const auto& planned : cells) names.emplace(split(planned.cell.point, '/')[0]);
    return join({names.begin(), names.end()}, " ");
  };
  CHECK(subsets("socket") == "gpu0+gpu1 gpu2+gpu3");
  CHECK(subsets("switch") == "gpu0+gpu1 gpu2+gpu3");
  CHECK(subsets("two") == "gpu0+gpu1 gpu0+gpu2 gpu0+gpu3 gpu1+gpu2 gpu1+gpu3 gpu2+gpu3");
  CHECK(subsets("gpu3+gpu1") == "gpu1+gpu3");
  CHECK_THROWS_WITH(subsets("rack"), Catch::Matchers::ContainsSubstring("'rack' in gpu_subsets"));
}

TEST_CASE("STREAM on all sockets gives each node's memory to its own cores") {
  const PlannedCell planned = chosen(load_profile({.profile = "stream"}), {"cpu.all.add/pinned/4"}).at(0);
  CHECK(planned.cell.targets == std::vector<std::string>{"node0", "node1"});
  CHECK(planned.crews == std::vector<std::vector<int>>{{0, 28}, {56, 84}});
  CHECK(planned.cpus == std::vector{0, 28, 56, 84});
  CHECK(planned.keeps_samples);
  CHECK(planned.sampling.min_samples == 50);
}

TEST_CASE("a profile's contents are a profile that plans the same") {
  Profile study = load_profile({.profile = GENERATE("standard", "placement", "emulator")});
  study.name = "again";
  const testing::TemporaryFolder folder;
  const Profile again = load_profile({.profile = folder.write("again.toml", profile_as_toml(study))});
  CHECK(profile_as_toml(again) == profile_as_toml(study));
  CHECK(chosen(again).size() == chosen(study).size());
}

TEST_CASE("memory that may hold someone's data is neither offered nor looped through") {
  Inventory inventory = four_gpus();
  inventory.nodes[2].movable_only = true;
  inventory.dax[1].mode = DaxMode::devdax;
  const Access access = inventory.dax[1].access = GENERATE(Access::read_only, Access::read_write);
  const Profile profile = load_profile({});
  const auto targets = find_targets(inventory, profile);
  const std::string dax = access == Access::read_write ? dax_name(inventory.dax[1]) + " " : "";
  const Offer offer = offer_of(inventory, targets, {.ports = {"nic1"}});
  CHECK(join(transformed(offer.at(0).memories, &OfferedMemory::name), " ") ==
        "node1 node0 node3 " + dax + "gpu2");
  CHECK(plan_cells(inventory, targets, profile, {}, {{"rdma.*/*/dax@*"}}).empty() == dax.empty());
  CHECK(plan_cells(inventory, targets, profile, {}, {{"rdma.read/nic0/node2"}}).at(0).skip.value().cause ==
        Cause::movable_only);
}

}  // namespace lanecheck
