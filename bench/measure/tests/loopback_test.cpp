#include <sys/mman.h>
#include <sys/vfs.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>
#include <set>

#include "measure/tests/rdma_rig.hpp"

namespace lanecheck {
namespace {

using testing::HostFabric;
using testing::RdmaRig;

std::vector<PlannedCell> looping(const std::string& device, const std::string& pattern,
                                 const std::string& gpu = "a") {
  return testing::small_cells(testing::with_nic(testing::small_machine({gpu}), device), {pattern});
}

}  // namespace

TEST_CASE("an RDMA test notices one wrong bit and one transfer that never happened") {
  const char* device = GENERATE("flipping", "lazy");
  const auto cells = looping(device, "rdma.*");
  CHECK(cells.size() == 3 * 2 + 6 * 2);
  for (const auto& planned : cells) {
    CAPTURE(device, planned.cell.id);
    HostFabric fabric;
    const Measurement measurement = RdmaRig(fabric).measure(planned);
    CHECK(measurement.cause == Cause::corrupt);
    CHECK(!measurement.median);
    CHECK(fabric.exposed.empty());
  }
}

TEST_CASE("an RDMA test does what its name says") {
  using enum Transfer::Kind;
  const auto [test, least_writes, most_writes, in_order] =
      GENERATE(table<std::string, double, double, bool>({{"seq.read", 0, 0, true},
                                                         {"rand.read", 0, 0, false},
                                                         {"seq.flush", 1, 1, true},
                                                         {"rand.mix", 0.25, 0.35, false}}));
  CAPTURE(test);
  HostFabric fabric;
  Job job = looping("sound", "rdma.block." + test + "/nic0/node0/256B/3").at(0);
  job.cell.parameters[parameter::queues] = 1;
  job.sampling.min_samples = 200;
  std::set<Rights> rights;
  fabric.on_open = [&](const EndpointPlan& plan) { rights.insert(plan.rights); };
  const Measurement measurement = RdmaRig(fabric).measure(job);
  REQUIRE(measurement.status == Status::ok);

  const auto& sent = fabric.transfers;
  const double writes = static_cast<double>(std::ranges::count(sent, flushed_write, &Transfer::kind)) /
                        static_cast<double>(sent.size());
  CHECK((writes >= least_writes && writes <= most_writes));
  CHECK(std::ranges::count(sent, write, &Transfer::kind) == 0);
  CHECK(std::ranges::count(sent, 256, &Transfer::bytes) == std::ssize(sent));
  CHECK((sent[1].other == sent[0].other + 256) == in_order);
  CHECK(rights == std::set{Rights::none, most_writes > 0 ? Rights::read_and_write : Rights::read});
  CHECK(measurement.metrics.at("p99.9_ns") <= measurement.metrics.at("p99.99_ns"));
  CHECK(measurement.metrics.at("mean_ns") > 0);
  CHECK(measurement.metrics.at(metric::port_gbit_s) == 100);
}

TEST_CASE("each way in which loopback can fail has its own cause") {
  HostFabric fabric;
  const auto cause_of = [&](const char* device, const char* memory, const char* gpu = "a") {
    return RdmaRig(fabric)
        .measure(looping(device, std::string("rdma.write/nic0/") + memory, gpu).at(0))
        .cause;
  };
  CHECK(cause_of("unplugged", "node0") == Cause::port_lost);
  CHECK(cause_of("unanswered", "node0") == Cause::rdma);
  CHECK(cause_of("locked", "node0") == Cause::memlock);
  CHECK(cause_of("sound", "gpu0", "private") == Cause::no_dma_buf);
  CHECK(cause_of("sound", "gpu0") == Cause::none);
}

TEST_CASE("pages that registering takes away leave no figure") {
  HostFabric fabric;
  const Rights moved = GENERATE(Rights::none, Rights::read);
  fabric.on_open = [&](const EndpointPlan& plan) {
    if (plan.rights == moved) ::madvise(plan.memory.data(), page_bytes, MADV_DONTNEED);
  };
  CHECK(RdmaRig(fabric).measure(looping("sound", "rdma.read/nic0/node0").at(0)).cause == Cause::misplaced);
}

TEST_CASE("without libibverbs or its device a cell is skipped") {
  Workbench bench(std::make_unique<testing::HostGpus>(), [](bool) {});
  const Measurement measurement = bench.measure(looping("no-such-device", "rdma.read").at(0), rdma_bandwidth);
  CHECK(measurement.status == Status::skipped);
  CHECK(measurement.cause == Cause::no_verbs);
}

TEST_CASE("a real GPU exports its buffer as a dma-buf, and finds wrong data in it", "[.gpu]") {
  const char* address = std::getenv("LANECHECK_TEST_GPU");
  REQUIRE(address != nullptr);
  for (const char* device : {"sound", "flipping", "lazy"}) {
    HostFabric fabric;
    RdmaRig rig(fabric, cuda_gpus());
    fabric.copy = [&](void* to, const void* from, Bytes bytes) {
      rig.bench.gpus().copy(address,
                            {static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes});
    };
    int dma_bufs = 0;
    fabric.on_open = [&](const EndpointPlan& plan) {
      if (plan.dma_buf < 0) return;
      struct statfs kind{};
      ::fstatfs(plan.dma_buf, &kind);
      constexpr long dma_buf_magic = 0x444d4142;
      CHECK(kind.f_type == dma_buf_magic);
      CHECK(static_cast<Bytes>(::lseek(plan.dma_buf, 0, SEEK_END)) == plan.memory.size());
      ++dma_bufs;
    };
    for (Job job : looping(device, "rdma.*/nic0/gpu0", address)) {
      job.rdma.value().home.buffer_bytes = 2 * (job.rdma.value().span_bytes = largest_rdma_span);
      const Measurement measurement = rig.measure(job);
      CAPTURE(device, job.cell.id, measurement.reason);
      CHECK(measurement.cause == (std::string(device) == "sound" ? Cause::none : Cause::corrupt));
    }
    CHECK(dma_bufs == 3);
  }
}

}  // namespace lanecheck
