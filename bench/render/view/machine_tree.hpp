// The machine as the drawing shows it: what hangs from each socket, and how each link did.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/report.hpp"
#include "render/view/words.hpp"

namespace lanecheck {

LANECHECK_ENUM(BoxKind, socket, memory, cxl, gpu, nic, bridge)

// What the findings say of a part.
struct Mark {
  std::optional<Severity> fault;  // fail or warn
  bool of_link = false;           // its link is at fault, and not only the part
};

// `link_codes` are globs over the codes that blame the link in the picture.
Mark mark_of(const Report& report, const std::vector<std::string>& ids,
             const std::vector<std::string>& link_codes);
// "28.1 vs 55.0 GB/s"
std::string speed_text(const Result* result);

struct TreeBox {
  BoxKind kind = BoxKind::socket;
  std::string name;
  std::vector<std::string> facts;
  std::string link;   // to the part above: "Gen5 x8 of x16"
  std::string speed;  // over that link: "28.1 vs 55.0 GB/s"
  Mark mark;
  std::vector<TreeBox> below;
};

std::vector<TreeBox> machine_tree(const Report& report, const ShortNames& names);
// Each GPU on its NVLinks, and then the NVSwitches.
std::vector<TreeBox> nvlink_trees(const Report& report);

}  // namespace lanecheck
