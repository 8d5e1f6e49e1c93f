// What a run leaves when its machine stops: a journal on the stick, or on a server its pieces and
// started.txt.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "fleet/digest.hpp"

namespace lanecheck::fleet {

// Of a folder's files, the one that tells most of an unfinished run. Nothing if its report is there.
std::optional<fs::path> trace_of_a_run(const std::set<fs::path>& files);

bool is_journal(const fs::path& file);
// Of the journal, or of all the pieces beside this one. Throws InputError.
Report load_journal(const fs::path& file);

// The name of the run's folder gives its machine and its time, where nothing else does.
bool is_upload(const fs::path& file);
Digest digest_of_start(const fs::path& file, CellNames& names);

// Drops the trace of a run whose report is there too, and gives a mere start the identity of the machine
// that its folder is named after.
void reconcile(std::vector<Digest>& digests);

}  // namespace lanecheck::fleet
