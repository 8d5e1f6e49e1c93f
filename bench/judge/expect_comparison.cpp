#include "judge/expect_comparison.hpp"

#include <fmt/core.h>

namespace lanecheck::judging {

void ExpectComparison::text(const Code& code, const Subject& part, std::string_view key,
                            const std::optional<std::string>& wanted, const std::string& found) {
  if (!wanted) return;
  if (found.empty()) {
    unknown(key);
  } else if (!meets_pattern(*wanted, found)) {
    differs(code, part, key, *wanted, found);
  }
}

Defect* ExpectComparison::count(const Subject& part, std::string_view key, std::optional<int> wanted,
                                std::optional<int> found) {
  if (wanted && !found) unknown(key);
  if (!wanted || !found || wanted == found) return nullptr;
  return &differs(codes::inventory_mismatch, part, key, std::to_string(*wanted), std::to_string(*found));
}

void ExpectComparison::size(const Subject& part, std::string_view key, std::optional<Bytes> wanted,
                            Bytes found, double share) {
  if (wanted && static_cast<double>(found) < static_cast<double>(*wanted) * share) {
    differs(codes::inventory_mismatch, part, key, format_bytes(*wanted), format_bytes(found));
  }
}

void ExpectComparison::unknown(std::string_view key) {
  const std::string id = "expect." + std::string(key);
  if (inquiry_.find(codes::expectation_unchecked, id) != nullptr) return;
  inquiry_.add(codes::expectation_unchecked, {id, {id}},
               fmt::format("{} is expected, but the machine did not show it.", key));
}

Defect& ExpectComparison::differs(const Code& code, const Subject& part, std::string_view key,
                                  const std::string& wanted, const std::string& found) {
  Subject named = part;
  named.ids.push_back("expect." + std::string(key));
  return inquiry_.add(code, std::move(named), fmt::format("{} is {}, and should be {}.", key, found, wanted));
}

}  // namespace lanecheck::judging
