// The phrases that every format uses for the same thing. What is not known comes out empty.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/links.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck {

// The median, where the cell has a figure that counts.
std::optional<double> figure_of(const Result& result);
// Its figure was judged, and did not pass.
bool fell_short(const Result& result);
// It fell short, or ended in an error or a timeout.
bool went_wrong(const Result& result);

// Its values are its samples, and not the rounds of a soak.
inline bool has_kept_samples(const Result& result) {
  return !result.values.empty() && !result.metrics.contains(metric::drift_percent);
}

// "55.3", or with a unit "55.3 GB/s".
std::string figure_text(std::optional<double> value, std::string_view unit = {});
// The figure, or the status where there is none.
std::string figure_or_status(const Attempt& attempt);
// The judgement, or the status where there is no figure.
std::string_view outcome_text(const Result& result);
// "57.0 by physics"
std::string expected_briefly(const Result& result);
// "57.0 by physics (Gen5 x16); warn below 48.5; fail below 39.9"
std::string expectation_text(const Result& result);
// "28.1, timeout, 55.0", where there were several.
std::string attempts_text(const Result& result);
// "p50 112, p99 140"
std::string metrics_text(const Result& result);
std::string details_text(const Result& result);
// For an amount that arrived as a double.
std::string bytes_text(std::optional<double> bytes);
std::string size_text(Bytes bytes);  // zero is not known
// The rate that the findings go by. Where there is none, the reading at rest.
std::string rate_text(const Links& links, const PciDevice* device);

std::string on_off(std::optional<bool> value);
template <class Number>
std::string number_text(std::optional<Number> value, const std::string& suffix = {}) {
  return value ? std::to_string(*value) + suffix : "";
}
std::string node_text(std::optional<int> node);
// An enumerator's name, with spaces for its underscores.
std::string spaced(std::string_view name);
// Joins the pieces that are not empty.
std::string join_known(std::vector<std::string> pieces, std::string_view separator = ", ");

// "Vendor Product"
std::string machine_name(const System& system);
// With its bank. Findings use this where several slots have the same locator.
inline std::string full_locator(const Dimm& dimm) { return dimm.bank + " " + dimm.locator; }

// A cell's id without its test: gpu0/node2.
std::string_view parts_of(const Result& result);

// Names that fit over a column: dax-A for dax@0000:0d:00.0, and wgt-A for weighted@node0+node2.
class ShortNames {
 public:
  explicit ShortNames(const Report& report);
  // Shortens each part of an id.
  std::string operator()(std::string_view parts) const;

 private:
  std::map<std::string, std::string, std::less<>> names_;
};

}  // namespace lanecheck
