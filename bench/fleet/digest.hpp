// The little of a report that the fleet view needs, so that thousands fit in memory.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/files.hpp"
#include "core/report.hpp"
#include "fleet/facts.hpp"
#include "fleet/identity.hpp"

namespace lanecheck::fleet {

struct CellName {
  std::string id;
  std::string test;
  std::string unit;
  bool lower_is_better = false;
};

// Keeps each cell's name once, for all reports. Threads may share it.
class CellNames {
 public:
  const CellName* intern(const Result& result);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, CellName> names_;
};

struct Figure {
  const CellName* cell = nullptr;
  float median = 0;
  float stddev = 0;
  bool operator==(const Figure&) const = default;
};

// A finding, less its prose.
struct Trouble {
  std::string code;
  Severity severity = Severity::info;
  std::string part;
  bool waived = false;
};

struct Digest {
  fs::path file;
  fs::file_time_type saved;
  RunInfo run;
  Verdict verdict = Verdict::INCOMPLETE;
  Identity identity;
  std::string product;
  std::string hardware;
  // How it was measured: "standard v1, partial". Figures are compared only where this is the same.
  std::string conditions;
  std::vector<Fact> facts;
  std::vector<Trouble> troubles;
  std::vector<Figure> figures;  // sorted by the address of their names
};

// The digest points into `names`.
Digest digest_of(const Report& report, CellNames& names);

}  // namespace lanecheck::fleet
