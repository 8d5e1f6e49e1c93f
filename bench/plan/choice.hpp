// Which tests run, and which of their cells beyond the usual parts: by the profile, and by --only.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/tests.hpp"
#include "plan/profile.hpp"

namespace lanecheck {

inline constexpr auto kinds_of_subset =
    std::to_array<std::string_view>({"one", "two", "switch", "socket", "all"});

// Whether the part of a pattern before its first slash matches the test.
bool names_test(const std::string& pattern, const TestInfo& test);
// "gpu0+gpu2" gives {0, 2}, and anything else nothing.
std::vector<int> gpus_named_in(std::string_view text);

// A pattern of --only reaches beyond the profile in two ways. One that names none of the profile's tests adds
// those that it does name. One that spells out a part or a point is looked up among all that the machine has.
class Choice {
 public:
  Choice(const Profile& profile, const std::vector<std::string>& only);

  bool includes(const TestInfo& test) const;
  // The patterns that choose among the test's further cells.
  std::vector<std::string> widening(const TestInfo& test) const;
  const Profile& usual_profile() const { return usual_; }
  // With every point that a pattern names.
  const Profile& wide_profile() const { return wide_; }

 private:
  Profile usual_;
  Profile wide_;
  std::vector<std::string> added_;  // patterns whose tests the profile lacks
};

}  // namespace lanecheck
