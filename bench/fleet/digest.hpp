// The little of a report that the fleet view needs, so that thousands fit in memory.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/files.hpp"
#include "core/report.hpp"
#include "fleet/cells.hpp"
#include "fleet/facts.hpp"
#include "fleet/names.hpp"
#include "fleet/part_list.hpp"
#include "fleet/trouble.hpp"

namespace lanecheck::fleet {

// How hard a run tried the machine, beyond what RunInfo says.
struct Rigour {
  bool soaked = false;
  std::optional<double> soak_time;
  double burn_seconds = 0;  // of its longest burn
  std::string battery;      // its profile, with the version where that changes what a cell measures
  std::optional<std::string> whole_profile;  // nothing under --only
  std::string tuning;      // the settings that change a figure, and leave its cell's id as it is
  std::size_t table = 0;   // a hash of [expect], less its waivers
  bool understood = true;  // this version knows every value in the report
  std::optional<std::string> unrepaired_run;  // the id of what it re-tested, unless it said fixed
};

// What a run is known from, the fullest first.
enum class Source : std::uint8_t { report, journal, start };

struct Digest {
  fs::path file;
  fs::path page;  // the full path of what a browser should open
  Source source = Source::report;
  std::optional<Incident> stop;  // where the machine stopped; its part is the last cell started
  bool adds_to_table = false;    // its own [expect] table has more than the one that it was judged against
  fs::file_time_type saved;
  RunInfo run;
  Verdict verdict = Verdict::INCOMPLETE;
  std::vector<Verdict> earlier_verdicts;
  Identity identity;
  std::string product;
  std::string hardware;
  // How it was measured: "standard, partial". Figures are compared only where this is the same.
  std::string conditions;
  Rigour rigour;
  std::vector<Fact> facts;
  std::vector<Trouble> troubles;
  Cells cells;
  std::vector<Device> devices;
  std::vector<ListedPart> parts;
  std::vector<std::size_t> watched;
  // The [expect] table without its waivers. Null if the run has only notes, since no later run is then
  // judged against it.
  std::shared_ptr<const ExpectSettings> expect;
};

// The file's name in lower case, without .gz.
std::string unpacked_name(const fs::path& file);

// The digest points into `names`.
Digest digest_of(const Report& report, CellNames& names);

}  // namespace lanecheck::fleet
