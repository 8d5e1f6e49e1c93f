// What a machine is made of and how it is set up, as text that can be compared.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/report.hpp"
#include "fleet/part_list.hpp"

namespace lanecheck::fleet {

enum class FactKind : std::uint8_t {
  build,   // machines that differ in it cannot be compared: their cells or figures differ by design
  detail,  // alike machines should agree
  unique,  // differs between machines, but its change on one machine is news
};

struct Fact {
  std::string name;
  std::string value;  // empty where the run could not see it
  FactKind kind = FactKind::detail;
};

std::vector<Fact> facts_of(const Report& report, const std::vector<ListedPart>& parts);

// Null if there is none of that name.
const Fact* find_fact(const std::vector<Fact>& facts, const std::string& name);

}  // namespace lanecheck::fleet
