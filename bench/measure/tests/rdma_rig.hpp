#pragma once

#include "measure/workbench.hpp"
#include "plan/battery.hpp"
#include "testing/host_gpus.hpp"
#include "testing/host_nics.hpp"
#include "testing/small_jobs.hpp"

namespace lanecheck::testing {

// One machine's worker, on a fabric that it may share with another.
struct RdmaRig {
  explicit RdmaRig(HostFabric& fabric, std::unique_ptr<Gpus> gpus = std::make_unique<HostGpus>())
      : bench(std::move(gpus), [](bool) {}) {
    bench.use_nics(std::make_unique<HostNics>(fabric));
  }

  Measurement measure(const Job& job) {
    return bench.measure(job, std::ranges::find(battery(), job.cell.test, &Test::name)->measure);
  }

  Workbench bench;
};

}  // namespace lanecheck::testing
