// A battery or a re-test on the image's consoles, up to its report.
#pragma once

#include <optional>

#include "boot/consoles.hpp"
#include "boot/readiness.hpp"

namespace lanecheck {

struct BootRun {
  Readiness ready;                // its stick is still mounted
  std::optional<Report> earlier;  // in a re-test
  Report report;
  Conclusion conclusion;

  // What a re-test would now compare with.
  std::optional<Report> to_retest() const;
};

// If the stick holds a FAIL of this machine, it first offers to re-test that instead.
BootRun run_at_boot(Consoles& consoles);

// Without `failed`, of the FAIL on the stick. Throws InputError, with nothing measured.
BootRun retest_on_request(Consoles& consoles, std::optional<Report> failed);

}  // namespace lanecheck
