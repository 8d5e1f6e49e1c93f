// The results, test by test.
#pragma once

#include <string>
#include <vector>

#include "core/report.hpp"
#include "core/tests.hpp"

namespace lanecheck {

// The results of one test, in the order they were planned. There is at least one.
struct TestResults {
  TestInfo info;
  std::vector<const Result*> results;
};

// In the table's order, with latencies after bandwidths.
std::vector<TestResults> group_by_test(const Report& report);

// The result of the first of these tests that was planned on the parts that `where` has. Null if none was.
const Result* find_result(const Report& report, std::initializer_list<TestInfo> tests, const Cell& where);

// False if every cell was skipped. Such a test gets no grid, since its cells are listed elsewhere.
bool any_ran(const TestResults& test);

// A curve at a single point is shown as a figure.
bool has_one_point(const TestResults& test);

// "To the GPU, by copy engine (gpu.h2d.ce, GB/s)"
std::string full_title(const TestResults& test);

}  // namespace lanecheck
