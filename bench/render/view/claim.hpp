// What a vendor needs to know of one FAIL. Each table is short, so that all fit one page.
#pragma once

#include "core/parts.hpp"
#include "render/view/table.hpp"

namespace lanecheck {

// The parts that it names, its figures with their expectations, and what alike parts gave.
std::vector<Table> claim_tables(const Parts& parts, const Finding& finding);

}  // namespace lanecheck
