// Finds the parts and cells of one report in a later one, though parts have moved and numbers have changed.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/parts.hpp"

namespace lanecheck::retesting {

// Its serial number, or a GPU's UUID. Empty where it has neither.
std::string serial_of(const Part& part);

// Absent where they have no kind of serial number in common.
std::optional<bool> is_same_part(const Part& earlier, const Part& later);

// Each takes something of the earlier report, and gives null where the later has no such thing.
class Places {
 public:
  Places(const Parts& its_earlier, const Parts& its_later);

  const Parts& earlier;
  const Parts& later;

  const Part* in_place_of(const Part& part) const;
  // The part itself, if it is somewhere else now.
  const Part* moved(const Part& part) const;
  // The same test on the same slots.
  const Result* in_place_of(const Result& result) const;
  // The same test on the same parts, if that is another cell now, and what that cell gave before.
  std::pair<const Result*, const Result*> moved(const Result& result) const;

 private:
  using Addresses = std::map<std::string, std::string>;
  Addresses by_place_;
  Addresses by_serial_;
  std::map<std::string, const Result*> earlier_cells_;
  std::map<std::string, const Result*> later_cells_;
};

}  // namespace lanecheck::retesting
