// The only stage that reads the machine.
#pragma once

#include "core/files.hpp"
#include "core/health.hpp"
#include "core/inventory.hpp"

namespace lanecheck {

// The running machine, unless one of these names another to replay.
struct SurveySource {
  fs::path root;      // a folder that holds sys/ and proc/
  fs::path topology;  // hwloc XML
  fs::path pci_dump;  // the output of lspci -xxxx
};

// Throws InputError for a source that cannot be read.
Inventory survey(const SurveySource& source = {});

// Of the running machine. Like survey, it returns even when a driver hangs.
Health read_health(const Inventory& inventory);

}  // namespace lanecheck
