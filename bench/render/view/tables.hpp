// The tables of a report. One that has nothing to say has no rows, and is not shown.
#pragma once

#include <vector>

#include "core/report.hpp"
#include "render/view/catalog.hpp"
#include "render/view/table.hpp"
#include "render/view/words.hpp"

namespace lanecheck {

// inventory_tables.cpp: the system and its settings, nodes, DIMMs, GPUs and links, then cxl_tables.
std::vector<Table> inventory_tables(const Report& report);

// cxl_tables.cpp: devices, regions, dax, and where the capacity went.
std::vector<Table> cxl_tables(const Inventory& inventory, const Links& links);

// nic_tables.cpp
Table nic_table(const Inventory& inventory);
// The port and the memory of a block test: "nic0/node0", "nic0 to far node0".
std::string rdma_route_text(const Result& result, const ShortNames& names);
Table rdma_block_table(const std::vector<TestResults>& tests, const ShortNames& names);

// bmc_tables.cpp
Table bmc_table(const Inventory& inventory);
Table bmc_event_table(const Report& report);

// run_tables.cpp
Table targets_table(const Report& report, const ShortNames& names);
// What was changed, what went wrong, the settings and the build.
std::vector<Table> run_tables(const Report& report);

// health_tables.cpp
std::vector<Table> health_tables(const Report& report);

// trouble_tables.cpp: figures that fell short, cells measured again, and cells without a figure.
std::vector<Table> trouble_tables(const Report& report, const ShortNames& names, std::size_t most_rows);

// burn_tables.cpp
std::vector<Table> burn_tables(const Report& report);

// result_tables.cpp
Table together_table(const Report& report, const ShortNames& names);
Table saturation_table(const Report& report, const ShortNames& names);
Table percentile_table(const Report& report, const ShortNames& names);
Table advertised_table(const Report& report, const ShortNames& names);
Table memory_check_table(const Report& report, const ShortNames& names);
Table block_table(const std::vector<TestResults>& tests, const ShortNames& names);
// The results of a soak, those that drifted most first.
std::vector<const Result*> by_drift(const Report& report);
Table drift_table(const Report& report, const ShortNames& names);

}  // namespace lanecheck
