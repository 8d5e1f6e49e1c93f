#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <set>

#include "measure/workbench.hpp"
#include "plan/battery.hpp"
#include "testing/host_gpus.hpp"
#include "testing/host_nics.hpp"
#include "testing/small_jobs.hpp"

namespace lanecheck {
namespace {

using testing::HostGpus;

struct Rig {
  Measurement measure(const Job& job) {
    return bench.measure(job, std::ranges::find(battery(), job.cell.test, &Test::name)->measure);
  }
  Measurement measure(const std::vector<std::string>& names, const std::string& id) {
    return measure(testing::small_cells(testing::small_machine(names), {id}).at(0));
  }

  HostGpus* gpus = new HostGpus;
  Workbench bench{std::unique_ptr<Gpus>(gpus), [](bool) {}};
};

}  // namespace

TEST_CASE("every test of the battery gives a figure") {
  Inventory inventory = testing::with_nic(testing::small_machine({"a", "b"}));
  testing::HostFabric fabric;
  Rig rig;
  rig.bench.use_nics(std::make_unique<testing::HostNics>(fabric));
  std::set<std::string> tests{"rdma.far.read", "rdma.far.write", "rdma.far.latency"};  // see partner_test.cpp
  if (inventory.nodes[0].cores.size() < 2) tests.insert({"cpu.loaded", "gpu.noisy.h2d"});
  for (const auto& planned : testing::small_cells(inventory, {})) {
    const Measurement measurement = rig.measure(planned);
    INFO(planned.cell.id << ": " << measurement.reason);
    REQUIRE(measurement.status == Status::ok);
    CHECK(measurement.samples >= (planned.turn == Turn::burn ? 1 : 2));
    CHECK(measurement.min > 0);
    tests.insert(planned.cell.test);
  }
  CHECK(tests.size() == battery().size());
  rig.bench.release_buffers();
  CHECK(rig.gpus->pins == 0);
}

TEST_CASE("a copy goes the way that its test's name says") {
  Rig rig;
  for (const Job& job :
       testing::small_cells(testing::small_machine({"a", "b"}), {"*h2d*", "*d2h*", "gpu.duplex.*"})) {
    const std::string& name = job.cell.test;
    INFO(name);
    rig.gpus->last_mover = Mover::copy_engine;
    REQUIRE(rig.bench.measure(job, std::ranges::find(battery(), name, &Test::name)->measure).status ==
            Status::ok);
    CHECK((rig.gpus->last_mover != Mover::copy_engine) == name.ends_with(".sm"));
    const bool to_host = rig.bench.buffer(job.memories.back()).mapping().holds(rig.gpus->copies.back().to);
    CHECK(to_host == (name.find("h2d") == std::string::npos));
  }
}

TEST_CASE("GPU figures follow from the device's clock") {
  Rig rig;
  const auto figure = [&](const std::string& id) { return rig.measure({"a", "slow"}, id).median.value(); };
  CHECK(figure("gpu.h2d.ce/gpu0/node0") == Catch::Approx(50));
  CHECK(figure("gpu.d2h.sm/gpu1/node0") == Catch::Approx(12.5));
  CHECK(figure("gpu.local/gpu0") == Catch::Approx(50));
  CHECK(figure("gpu.p2p.duplex/gpu0/gpu1") == Catch::Approx(62.5));
  CHECK(figure("gpu.roundtrip/gpu0/node0") == Catch::Approx(HostGpus::latency_ns));
  CHECK(rig.measure({"a"}, "gpu.sweep.h2d/gpu0/node0/4KiB").metrics.at("us_per_copy") ==
        Catch::Approx(4096 / 50e3));

  for (const char* id : {"gpu.duplex.ce/gpu0/node0", "gpu.duplex.sm/gpu0/node0"}) {
    const Measurement duplex = rig.measure({"a"}, id);
    CHECK(*duplex.median == Catch::Approx(100));
    CHECK(duplex.metrics.at("d2h") == Catch::Approx(50));
  }
  const Measurement all = rig.measure({"a", "slow"}, "gpu.all.d2h/local");
  CHECK(*all.median == Catch::Approx(62.5));
  CHECK(all.metrics.at("gpu1") == Catch::Approx(12.5));
  CHECK(all.metrics.at("fairness") == Catch::Approx(0.25));
}

TEST_CASE("no GPU test gives a figure for data that arrived wrong") {
  Rig rig;
  for (const auto& planned :
       testing::small_cells(testing::small_machine({"flipping", "flipping"}), {"gpu.*"})) {
    if (planned.is_stress()) continue;  // which copy nothing
    const Measurement measurement = rig.measure(planned);
    INFO(planned.cell.id);
    CHECK(measurement.cause == Cause::corrupt);
    CHECK(measurement.details.contains("offset"));
    CHECK_FALSE(measurement.median);
  }
  CHECK(rig.measure({"flipping", "b"}, "gpu.p2p.write/gpu0/gpu1").details.at("offset") == "0x238");
}

TEST_CASE("a copy that does nothing is caught, even where an earlier one went to the same place") {
  const std::string id = GENERATE("gpu.h2d.ce/gpu0/node0", "gpu.d2h.ce/gpu0/node0", "gpu.local/gpu0");
  Job job = testing::small_cells(testing::small_machine({"lazy"}), {id}).at(0);
  job.sampling.min_samples = 60;
  CHECK(Rig().measure(job).cause == Cause::corrupt);
}

TEST_CASE("the ladder makes the copies that were asked for, and its first rung pins nothing") {
  Rig rig;
  rig.measure({"a"}, "gpu.ladder/gpu0/node0/streams");
  CHECK(rig.gpus->copies.size() == 45 + 3);
  CHECK(rig.gpus->pins == 1);
  rig.gpus->copies.clear();
  rig.measure({"a"}, "gpu.ladder/gpu0/node0/pageable");
  CHECK(rig.gpus->copies.size() == 45);
  CHECK(rig.gpus->pins == 0);
}

TEST_CASE("copies that the usual buffers cannot hold get their own, where the machine has room") {
  const auto cell = [](const std::string& id, double bytes) {
    Job job = testing::small_cells(testing::small_machine({"a"}), {id}).at(0);
    job.cell.parameters = {{"bytes", bytes}, {"copies", 48}, {"warmup", 0}, {"streams", 48}};
    return job;
  };
  Rig rig;
  const Job streams = cell("gpu.ladder/gpu0/node0/streams", 100 * KiB);
  CHECK(rig.measure(streams).status == Status::ok);
  CHECK(rig.gpus->copies.size() == 48);
  for (const char* id : {"gpu.alloc.h2d/gpu0/node0/reused", "gpu.alloc.h2d/gpu0/node0/fresh"}) {
    CHECK(rig.measure(cell(id, 5 * MiB)).status == Status::ok);
    CHECK(rig.gpus->copies.back().bytes == 5 * MiB);
  }
  CHECK(rig.bench.buffer(streams.memories[0]).whole().size() == 2 * MiB);

  CHECK(rig.measure(cell("gpu.ladder/gpu0/node0/streams", GiB)).cause == Cause::too_small);
  rig.gpus->memory_bytes = 4 * MiB;
  CHECK(rig.measure(streams).cause == Cause::too_small);
}

TEST_CASE("peers without access are skipped, not measured through the host") {
  const Measurement measurement = Rig().measure({"lonely", "b"}, "gpu.p2p.read/gpu1/gpu0");
  CHECK(measurement.status == Status::skipped);
  CHECK(measurement.cause == Cause::no_peer_access);
}

TEST_CASE("CPU tests that read give no figure for memory that changed under them") {
  const std::string test =
      GENERATE("cpu.read", "cpu.triad", "cpu.copy", "cpu.block.rand.read", "cpu.block.seq.mix");
  const Job job = testing::small_cells(testing::small_machine(), {test}).at(0);
  Rig rig;
  REQUIRE(rig.measure(testing::small_cells(testing::small_machine(), {"cpu.read"}).at(0)).status ==
          Status::ok);
  const Span memory = rig.bench.buffer(job.memories[0]).whole();
  for (Bytes offset = 0; offset < memory.size(); offset += 256) memory[offset + 7] = std::byte{0x3f};
  CHECK(rig.measure(job).cause == Cause::corrupt);
  CHECK(rig.measure(job).status == Status::ok);
}

TEST_CASE("the memory check covers everything, or what its time allows") {
  Inventory inventory = testing::small_machine();
  inventory.nodes[0].kind = MemoryKind::cxl;
  inventory.nodes[0].bytes = 100 * MiB;
  inventory.nodes[0].available_bytes = 74 * MiB;
  Job job = testing::small_cells(inventory, {"memory.check"}).at(0);
  job.cell.parameters["seconds"] = 0;
  CHECK(Rig().measure(job).metrics.at("covered_percent") == 10);
  job.cell.parameters["seconds"] = 1e-9;
  CHECK(Rig().measure(job).metrics.at("covered_bytes") == 2 * MiB);
}

}  // namespace lanecheck
