// The only stage that reads the machine.
#pragma once

#include "core/files.hpp"
#include "core/health.hpp"
#include "core/inventory.hpp"

namespace lanecheck {

// The running machine, unless one of these names another to replay.
struct SurveySource {
  fs::path root;          // a folder that holds sys/ and proc/, or a snapshot
  fs::path topology;      // hwloc XML
  fs::path pci_dump;      // the output of lspci -xxxx
  bool with_bmc = false;  // which takes seconds
};

// Throws InputError for a source that cannot be read.
Inventory survey(const SurveySource& source = {});

// Also writes all that it read to a .tar.gz, which SurveySource::root replays.
Inventory survey_and_save(const SurveySource& source, const fs::path& snapshot_file);

// Of the running machine. Like survey, it returns even when a driver hangs.
Health read_health(const Inventory& inventory);

// Only this machine's nodes and the limits on them, as they are now.
Inventory survey_memory();
// Only its bus and its NICs.
Inventory survey_network();

}  // namespace lanecheck
