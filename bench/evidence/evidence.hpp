// What a vendor asks for besides the report: the machine's logs and listings, without secrets.
#pragma once

#include <string>

#include "core/report.hpp"

namespace lanecheck {

inline constexpr double evidence_seconds = 25;

// The bytes of evidence.tar.gz, from the machine that this runs on. Whatever fails or takes longer than
// `seconds` is listed as such in its contents.txt. NVIDIA's bug report has five times as long.
// `settings` are the real ones: those in a report have lost their secrets.
std::string gather_evidence(const Report& report, const Settings& settings,
                            double seconds = evidence_seconds);

bool has_gpu_fault(const Report& report);

}  // namespace lanecheck
