#include "judge/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "core/codes.hpp"
#include "core/tests.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/coverage.hpp"
#include "judge/figure.hpp"

namespace lanecheck::judging {
namespace {

std::string_view in_words(Cause cause) {
  switch (cause) {
    case Cause::corrupt:
      return "the data arrived wrong";
    case Cause::poison:
      return "the memory is poisoned";
    case Cause::misplaced:
      return "the pages were not on the node named";
    case Cause::cuda:
      return "a CUDA error";
    case Cause::crash:
      return "the worker crashed";
    case Cause::hang:
      return "timed out";
    case Cause::gpu_unavailable:
      return "the GPU cannot be used";
    case Cause::gpu_set_aside:
      return "the GPU stopped answering";
    case Cause::no_peer_access:
      return "the GPUs cannot reach each other";
    case Cause::too_small:
      return "too little memory for a valid buffer";
    case Cause::movable_only:
      return "movable memory cannot be pinned";
    case Cause::read_only:
      return "the memory may only be read";
    case Cause::hidden:
      return "hidden from this process";
    case Cause::target_missing:
      return "the memory did not appear";
    case Cause::interrupted:
      return "the run stopped first";
    case Cause::miscalculated:
      return "the arithmetic was wrong";
    case Cause::overheated:
      return "a GPU grew too hot";
    case Cause::in_use:
      return "another process had the GPU";
    case Cause::no_verbs:
      return "libibverbs cannot reach the NIC";
    case Cause::no_dma_buf:
      return "the GPU and the NIC cannot share memory";
    case Cause::memlock:
      return "too little memory may be locked";
    case Cause::port_inactive:
      return "the port has no link";
    case Cause::port_lost:
      return "the link went down";
    case Cause::rdma:
      return "an RDMA error";
    case Cause::partner_absent:
      return "the partner never came";
    case Cause::partner_lost:
      return "the partner stopped answering";
    case Cause::wrong_key:
      return "the partner has another key";
    case Cause::none:
    case Cause::system:
      break;
  }
  return "a system error";
}

void add_rdma(const Report& report, std::vector<std::string>& lines) {
  for (const bool to_a_partner : {false, true}) {
    std::set<std::string> ports;
    std::size_t cells = 0;
    for (const auto& result : report.results) {
      if (!has_figure(result) || result.cell.nic.empty() || result.cell.far_memory.empty() == to_a_partner)
        continue;
      const auto port = find_rdma_port(report.inventory, result.cell.nic);
      ports.insert(result.cell.nic + (port && port->is_software() ? " (Soft-RoCE)" : ""));
      ++cells;
    }
    if (cells == 0) continue;
    lines.push_back(fmt::format("RDMA {} on {}: {}", to_a_partner ? "to a partner" : "by loopback",
                                list_some({ports.begin(), ports.end()}), count_of(cells, "cell")));
  }
}

std::vector<std::string> what_was_tested(const Report& report) {
  struct Reach {
    std::size_t cells = 0;
    std::set<int> actors;
    std::set<std::string> targets;
  };
  Reach host;
  Reach peers;
  Reach cpus;
  std::map<double, std::vector<std::string>, std::greater<>> checked;  // by the percentage covered
  std::vector<int> computed;
  std::vector<std::string> burns;
  for (const auto& result : report.results) {
    if (!has_figure(result)) continue;
    const Cell& cell = result.cell;
    const TestInfo test = test_of(result);
    if (const auto covered = metric_of(result, metric::covered_percent)) {
      // Rounded down, so that 100% means all.
      checked[std::floor(as_saved(*covered) * 10) / 10].push_back(cell.gpus.empty() ? join(cell.targets, ", ")
                                                                                    : gpu_name(cell.gpus[0]));
    } else if (test.quantity == Quantity::arithmetic) {
      computed.insert(computed.end(), cell.gpus.begin(), cell.gpus.end());
    } else if (test.quantity == Quantity::endurance && cell.parameters.contains(parameter::seconds)) {
      burns.push_back(fmt::format(
          "{} on {}, {} and {}: {}", test.title,
          count_of(static_cast<std::size_t>(metric_of(result, metric::threads).value_or(0)), "core"),
          count_of(cell.targets.size(), "memory target"), count_of(cell.gpus.size(), "GPU"),
          format_duration(cell.parameters.at(parameter::seconds))));
    }
    if (!test.is_a_figure() || test.draws_full_power() || test.shape == Shape::nic) continue;
    Reach& reach = cell.gpus.empty() ? cpus : (test.between_peers() ? peers : host);
    ++reach.cells;
    reach.actors.insert(cell.gpus.begin(), cell.gpus.end());
    if (cell.cpu_node) reach.actors.insert(*cell.cpu_node);
    if (test.shape == Shape::cpu_group) {
      for (const Node& node : report.inventory.nodes) {
        if (std::ranges::count(cell.targets, node_name(node.id)) > 0) reach.actors.insert(node.id);
      }
    }
    reach.targets.insert(cell.targets.begin(), cell.targets.end());
  }

  std::vector<std::string> lines;
  const auto add = [&](const Reach& reach, std::string_view actor, const std::string& against) {
    if (reach.cells > 0)
      lines.push_back(fmt::format("{} {}: {}", count_of(reach.actors.size(), actor), against,
                                  count_of(reach.cells, "cell")));
  };
  add(host, "GPU", "against " + count_of(host.targets.size(), "memory target"));
  add(peers, "GPU", "peer to peer");
  add(cpus, "CPU node", "against " + count_of(cpus.targets.size(), "memory target"));
  add_rdma(report, lines);
  for (const auto& [percent, memories] : checked)
    lines.push_back(fmt::format("Pattern check of {}: {:g}% covered", list_some(memories), percent));
  if (!computed.empty())
    lines.push_back("Checked arithmetic on every SM of " + count_of(computed.size(), "GPU"));
  lines.insert(lines.end(), burns.begin(), burns.end());
  return lines;
}

// The kinds of test that this run had no cell of, and then those that lanecheck does not have.
void add_beyond_the_battery(const Report& report, std::vector<std::string>& lines) {
  const auto has = [&](const TestInfo& test, bool of_main_memory = false) {
    return std::ranges::any_of(report.results, [&](const Result& result) {
      return result.cell.test == test.name &&
             (!of_main_memory || result.cell.parameters.contains(parameter::most_bytes));
    });
  };
  std::vector<std::string> left_out;
  if (!has(test_named("memory.check"), true)) left_out.emplace_back("patterns in DRAM");
  if (!has(test_named("gpu.memory")) && !report.inventory.gpus.empty())
    left_out.emplace_back("patterns in GPU memory");
  if (!has(test_named("burn.steady"))) left_out.emplace_back("steady full load");
  if (!has(test_named("burn.pulse"))) left_out.emplace_back("pulsed full load");
  if (!left_out.empty()) lines.push_back("By this run: " + join(left_out, ", "));
  lines.emplace_back(
      "By any run: drives, NICs without RDMA, video engines, most CPU instructions, memory that the system "
      "itself holds, row hammer, data retention, and the loss of a supply or a fan");
}

std::vector<std::string> what_was_not(const Report& report, const Coverage& coverage) {
  std::map<std::string_view, std::vector<std::string>> by_cause;
  for (const auto& result : report.results) {
    if (!has_figure(result)) by_cause[in_words(result.cause)].push_back(result.cell.id);
  }
  std::vector<std::string> lines;
  if (cells_were_chosen(report))
    lines.emplace_back("Every cell that --only left out: this report is partial");
  for (const auto& parts : coverage.unplanned) lines.push_back(parts.label + ": no cell was planned");
  for (const auto& parts : coverage.unmeasured) lines.push_back(parts.label + ": no cell gave a figure");
  for (const auto& parts : coverage.untestable) lines.push_back(parts.label + ": no test loads them");
  for (const auto& dax : report.inventory.dax) {
    if (dax.access == Access::read_only)
      lines.push_back(fmt::format("Writing to {}: it may only be read", dax_name(dax)));
  }
  if (report.inventory.driver.fabric.nvlink_off)
    lines.emplace_back("NVLink: the driver was loaded with it off");
  if (report.inventory.gpus.empty()) lines.emplace_back("GPUs: there is none on the bus");
  for (const auto& [cause, cells] : by_cause) {
    lines.push_back(fmt::format("{} ({}): {}", count_of(cells.size(), "cell"), list_some(cells, 1), cause));
  }
  constexpr auto without_cells = std::to_array<std::string_view>(
      {codes::expectation_unused.name, codes::cxl_region_failed.name, codes::cxl_devdax_failed.name,
       codes::cxl_online_failed.name, codes::cxl_untested.name, codes::cxl_unclaimed.name,
       codes::memory_left_alone.name});
  for (const auto& finding : report.findings) {
    if (std::ranges::count(without_cells, finding.code) > 0)
      lines.push_back(finding.part + ": " + finding.message);
  }
  if (!report.run.speed_floors)
    lines.push_back(fmt::format("Speed: the {} profile has no floors", report.run.profile));
  add_beyond_the_battery(report, lines);
  return lines;
}

// Floors, ceilings and waivers say nothing of what the machine should hold.
bool expects_inventory(ExpectSettings expect) {
  expect.profile.reset();  // a demand on the run
  bool any = !expect.gpu_slots.empty() || !expect.dimm_parts.empty();
  for_each_field(expect, [&](std::string_view, const auto& member) {
    if constexpr (requires { member.has_value(); }) any = any || member.has_value();
  });
  return any;
}

}  // namespace

Summary summarise_run(const Report& report, const Coverage& coverage) {
  Summary summary{.planned = static_cast<int>(report.results.size()),
                  .inventory_checked = expects_inventory(report.settings.expect),
                  .tested = what_was_tested(report),
                  .not_tested = what_was_not(report, coverage)};
  for (const auto& result : report.results) {
    if (!has_figure(result)) continue;
    ++summary.measured;
    ++(result.judgement == Judgement::unjudged ? summary.unjudged : summary.judged);
  }
  for (auto* lines : {&summary.tested, &summary.not_tested}) {
    for (auto& line : *lines) line = printable(line);
  }
  return summary;
}

}  // namespace lanecheck::judging
