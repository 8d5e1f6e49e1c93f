// One value of the machine against its key in [expect].
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/text.hpp"
#include "judge/inquiry.hpp"

namespace lanecheck::judging {

// A key that is not given is not checked. One that the machine gives no value for is never taken as met.
class ExpectComparison {
 public:
  explicit ExpectComparison(Inquiry& inquiry) : inquiry_(inquiry) {}

  void text(const Code& code, const Subject& part, std::string_view key,
            const std::optional<std::string>& wanted, const std::string& found);
  // Null if it made no finding of a difference.
  Defect* count(const Subject& part, std::string_view key, std::optional<int> wanted,
                std::optional<int> found);
  // `share` of the size is enough: firmware keeps some memory for itself.
  void size(const Subject& part, std::string_view key, std::optional<Bytes> wanted, Bytes found,
            double share);

  void unknown(std::string_view key);
  Defect& differs(const Code& code, const Subject& part, std::string_view key, const std::string& wanted,
                  const std::string& found);

 private:
  Inquiry& inquiry_;
};

inline bool meets_pattern(const std::string& wanted, const std::string& found) {
  return wanted == found || glob_matches(wanted, found);
}

}  // namespace lanecheck::judging
