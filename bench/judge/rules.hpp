// A rule states defects from the record of the run. It sees neither the figures' judgements nor another
// rule's defects, so the order of the rules does not matter.
#pragma once

#include <span>

#include "judge/inquiry.hpp"

namespace lanecheck::judging {

// One row for each file in rules/.
// clang-format off
#define LANECHECK_RULES(ROW) \
  ROW(bmc) \
  ROW(boards) \
  ROW(configuration) \
  ROW(counters) \
  ROW(cxl_coverage) \
  ROW(cxl_health) \
  ROW(dram) \
  ROW(expected_inventory) \
  ROW(fabric) \
  ROW(full_load) \
  ROW(gpu_health) \
  ROW(gpus) \
  ROW(idle_links) \
  ROW(incidents) \
  ROW(kernel_log) \
  ROW(nvlinks) \
  ROW(pcie_links) \
  ROW(ports) \
  ROW(rdma_cells)
// clang-format on

#define LANECHECK_DECLARE_RULE(name) \
  namespace name##_rule {            \
    void examine(Inquiry & inquiry); \
  }
LANECHECK_RULES(LANECHECK_DECLARE_RULE)

using Rule = void (*)(Inquiry&);
#define LANECHECK_LIST_RULE(name) name##_rule::examine,
inline constexpr std::array all_rules{LANECHECK_RULES(LANECHECK_LIST_RULE)};

// As `judge`.
void judge_by(std::span<const Rule> rules, Report& report);

}  // namespace lanecheck::judging
