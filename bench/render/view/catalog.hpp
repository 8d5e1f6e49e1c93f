// How each test is introduced to a reader. A test that is not listed still appears, under its own name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/report.hpp"

namespace lanecheck {

// Where a test's figures are shown.
enum class Chapter { gpu, peer, cpu, habits, curve, block, together, check };

struct TestInfo {
  std::string_view name;
  Chapter chapter;
  std::string_view title;
};

// The results of one test, in the order they were planned. There is at least one.
struct TestResults {
  TestInfo info;
  std::vector<const Result*> results;
};

// Those in the catalog first, in its order.
std::vector<TestResults> group_by_test(const Report& report);

// Where nothing ran, a grid of "skipped" would add nothing to the list of cells without a figure.
bool any_ran(const TestResults& test);

// "To the GPU, by copy engine (gpu.h2d.ce, GB/s)"
std::string full_title(const TestResults& test);

}  // namespace lanecheck
