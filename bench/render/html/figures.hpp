// The report's pictures. Each gives markup, or nothing where there is nothing to show.
#pragma once

#include <string>

#include "core/report.hpp"
#include "render/view/catalog.hpp"
#include "render/view/words.hpp"

namespace lanecheck::html {

// drawing.cpp
std::string machine_drawing(const Report& report, const ShortNames& names);

// heat_map.cpp
std::string heat_map(const TestResults& test, const ShortNames& names);

// traces.cpp: each GPU through each burn.
std::string trace_charts(const Report& report);

// rdma_plots.cpp: a line for each memory, so that DRAM stands beside devdax.
std::string rdma_grid_charts(const TestResults& test, const ShortNames& names);

// plots.cpp
std::string curve_charts(const TestResults& test, const ShortNames& names);
std::string ladder_chart(const TestResults& test, const ShortNames& names);
std::string percentile_charts(const TestResults& test, const ShortNames& names);
std::string drift_charts(const Report& report, const ShortNames& names);
// Every sample of each cell, on one scale.
std::string sample_strips(const TestResults& test, const ShortNames& names);

}  // namespace lanecheck::html
