#pragma once

#include <optional>

#include "core/files.hpp"
#include "core/report.hpp"

namespace lanecheck {

// Among the folders of reports in this one, this machine's latest FAIL, unless a whole run has passed since
// or a re-test has found it fixed. What cannot be read is passed over.
std::optional<Report> find_open_fail(const fs::path& reports, const Inventory& machine);

}  // namespace lanecheck
