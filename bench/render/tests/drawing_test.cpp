// The drawing and the tables show each link as the findings judged it.
#include <fmt/core.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/parts.hpp"
#include "judge/judge.hpp"
#include "model/model.hpp"
#include "render/view/machine_tree.hpp"
#include "render/view/tables.hpp"

namespace lanecheck {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::StartsWith;

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree
std::optional<TreeBox> find_box(const std::vector<TreeBox>& boxes, const std::string& address) {
  for (const auto& box : boxes) {
    if (box.facts.back() == address) return box;
    if (auto below = find_box(box.below, address)) return below;
  }
  return std::nullopt;
}

TreeBox drawn(const Report& report, const std::string& address) {
  return find_box(machine_tree(report, ShortNames(report)), address).value();
}

// In each table of the inventory that has the device and a column for its link.
std::vector<std::string> tabled(const Report& report, const std::string& address) {
  std::vector<std::string> rates;
  for (const Table& table : inventory_tables(report)) {
    const auto column = std::ranges::find(table.header, "Link");
    for (const auto& row : table.rows) {
      if (column != table.header.end() && row[0] == address)
        rates.push_back(row.at(static_cast<std::size_t>(column - table.header.begin())));
    }
  }
  return rates;
}

std::string link_finding(const Report& report, const std::string& address) {
  for (const auto& finding : report.findings) {
    if (finding.severity == Severity::fail && std::ranges::count(finding.part_ids, address) > 0)
      return finding.message;
  }
  return "";
}

TEST_CASE("the drawing, the tables and the findings give one state of a link") {
  model::Server server = model::build_server({.gpus = 2});
  const std::string address = GENERATE_COPY(server.inventory.gpus[1].pci, model::uplink_of(server, 0),
                                            server.inventory.cxl.devices[0].pci);
  CAPTURE(address);
  Report report = model::run(server, {.run = {.profile = "quick"}});
  REQUIRE(report.verdict == Verdict::PASS);
  const int width = server.links.at(address).width;

  // Sound at rest and in one cell out of two, and a generation slower in the others.
  for (int seen = 0; auto& result : report.results) {
    std::erase_if(result.telemetry.links,
                  [&](const LinkSample& sample) { return sample.address == address; });
    result.telemetry.links.push_back({address, ++seen % 2 == 0 ? 32.0 : 16.0, width});
    if (result.median && result.unit == unit_bandwidth) result.median = std::min(*result.median, 25.0);
  }
  judge(report);

  const std::string running = fmt::format("Gen4 x{}", width);
  const std::string should = fmt::format("Gen5 x{}", width);
  CHECK_THAT(link_finding(report, address),
             ContainsSubstring(fmt::format("runs at {} and should run at {}", running, should)));
  CHECK(drawn(report, address).link == running + " of " + should);
  CHECK(drawn(report, address).mark.fault == Severity::fail);
  CHECK(drawn(report, address).mark.of_link);
  const auto rates = tabled(report, address);
  REQUIRE(!rates.empty());
  for (const auto& rate : rates) CHECK(rate == running);
}

TEST_CASE("a link that was not seen under load is drawn at what it can do, and not at what is expected") {
  Report report = model::run(model::build_server({.gpus = 1, .gpus_per_switch = 0, .gpu_speed_gts = 16}),
                             {.run = {.profile = "quick"}});
  for (auto& result : report.results) result.telemetry.links.clear();
  report.settings.expect.gpu_link_speed = 32;
  judge(report);
  const std::string& address = report.inventory.gpus[0].pci;
  CHECK_THAT(link_finding(report, address), StartsWith("The link can do no more than Gen4 x16"));
  CHECK(drawn(report, address).link == "up to Gen4 x16");
}

TEST_CASE("a slow device is marked as the device, and not as its link") {
  model::Server server = model::build_server({.gpus = 4, .nics = 4});
  const auto fault = GENERATE(model::Fault::gpu_slow, model::Fault::expander_slow, model::Fault::nic_slow);
  const std::string part = model::plant(server, fault, 1);
  const Report report = model::run(server, {.run = {.profile = "quick"}});
  const Parts parts(report);
  const auto named = std::ranges::find_if(parts.all(), [&](const Part& it) {
    return !it.address.empty() && std::ranges::count(it.ids, part) > 0;
  });
  REQUIRE(named != parts.all().end());
  const Mark mark = drawn(report, named->address).mark;
  CHECK((mark.fault.has_value() && !mark.of_link));
}

TEST_CASE("the NVLinks are drawn with their switches, and one that is down is marked there") {
  model::Server server = model::build_server();
  const std::string gpu = model::plant(server, model::Fault::nvlink_down, 1);
  const Report report = model::run(server, {.run = {.profile = "quick"}});
  const TreeBox fabric = nvlink_trees(report).at(0);
  CHECK(nvlink_trees(report).at(1).below.size() == 4);
  for (const Gpu& each : report.inventory.gpus) {
    const TreeBox& box = fabric.below.at(static_cast<std::size_t>(each.index));
    CHECK(box.mark.of_link == (gpu_name(each.index) == gpu));
    CHECK((box.link == "18 of 18 links") != box.mark.of_link);
    CHECK(!drawn(report, each.pci).mark.of_link);
  }
}

}  // namespace
}  // namespace lanecheck
