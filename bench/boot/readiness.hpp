// What precedes a run in the image, at boot or in its shell: the stick, the settings and the clock.
#pragma once

#include <optional>
#include <string>

#include "boot/stick.hpp"
#include "deliver/upload.hpp"
#include "run/run.hpp"

namespace lanecheck {

inline constexpr const char* run_folder = "/run/lanecheck";

struct Readiness {
  RunRequest request;  // each mistake is among its incidents
  Stick stick;
  fs::path journal_folder;  // on the stick, once there is one
  ReportSettings server;
  decltype(TransferHooks::connect) connect;
};

// Mounts the stick, and turns the journals on it into reports.
Stick open_stick(const Say& say, StickWait wait);

// With the settings of the stick, of lanecheck.config and of the kernel command line.
Readiness get_ready(const Stick& stick, const Say& say);

// This machine's FAIL on the mounted stick, if no later run has settled it.
std::optional<Report> open_fail_on_stick();

}  // namespace lanecheck
