#pragma once

#include "model/model.hpp"
#include "testing/files.hpp"

namespace lanecheck::testing {

// By default, one test of each kind that a planted fault shows in.
class LeanBattery {
 public:
  explicit LeanBattery(
      const std::string& tests = R"("gpu.h2d.ce", "gpu.local", "gpu.all.h2d", "gpu.p2p.read", "cpu.triad",
          "gpu.all.p2p", "gpu.memory", "memory.check", "gpu.compute", "burn.steady", "rdma.write", "rdma.far.write")") {
    settings_.run.profile = folder_.write("lean.toml", "name = 'lean'\nversion = 1\ntests = [" + tests + "]");
  }

  Report run(const model::Server& server, std::uint64_t seed = 1) const {
    return model::run(server, settings_, seed);
  }

 private:
  TemporaryFolder folder_;
  Settings settings_;
};

}  // namespace lanecheck::testing
