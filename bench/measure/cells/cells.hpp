// The tests. core/tests.inc gives each its name and its parts; docs/tests.md has the methods.
#pragma once

#include "core/job.hpp"
#include "core/tests.hpp"
#include "measure/gpu/gpus.hpp"
#include "measure/host/kernels.hpp"

namespace lanecheck {

class Workbench;

using CellFunction = Measurement(Workbench&, const Job&);

#define LANECHECK_TEST(name, title, measure, ...) CellFunction measure;
#include "core/tests.inc"
#undef LANECHECK_TEST
CellFunction gpu_probe;
// The far end of a pair. It gives no figure; its reason says what it served.
CellFunction serve_partner;

inline const TestInfo& test_in(const Job& job) { return *find_test(job.cell.test); }

inline Direction direction_in(const Job& job) {
  return test_in(job).traffic == Traffic::writes ? Direction::to_host : Direction::to_gpu;
}

inline Bytes whole_parameter(const Job& job, const std::string& name) {
  return static_cast<Bytes>(job.cell.parameters.at(name));
}

}  // namespace lanecheck
