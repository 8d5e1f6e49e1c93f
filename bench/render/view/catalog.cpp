#include "render/view/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace lanecheck {

std::vector<TestResults> group_by_test(const Report& report) {
  std::map<std::string_view, std::vector<const Result*>> by_name;
  for (const auto& result : report.results) by_name[result.cell.test].push_back(&result);

  std::vector<TestResults> tests;
  for (const auto& info : all_tests) {
    if (auto entry = by_name.extract(info.name)) tests.push_back({info, std::move(entry.mapped())});
  }
  for (auto& [name, results] : by_name) tests.push_back({test_of(*results.front()), results});
  std::ranges::stable_partition(tests, [](const TestResults& test) { return !test.info.is_latency(); });
  return tests;
}

const Result* find_result(const Report& report, std::initializer_list<TestInfo> tests, const Cell& where) {
  const auto parts = [](const Cell& cell) { return std::tie(cell.gpus, cell.cpu_node, cell.targets); };
  for (const TestInfo& test : tests) {
    for (const auto& result : report.results) {
      if (result.cell.test == test.name && parts(result.cell) == parts(where)) return &result;
    }
  }
  return nullptr;
}

bool any_ran(const TestResults& test) {
  return std::ranges::any_of(test.results,
                             [](const Result* result) { return result->status != Status::skipped; });
}

bool has_one_point(const TestResults& test) {
  const auto point = [](const Result* result) { return result->cell.point; };
  return std::ranges::count(test.results, point(test.results.front()), point) == std::ssize(test.results);
}

std::string full_title(const TestResults& test) {
  return fmt::format("{} ({}, {})", test.info.title, test.info.name, test.results.front()->unit);
}

}  // namespace lanecheck
