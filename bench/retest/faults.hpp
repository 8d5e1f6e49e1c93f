// What an earlier report gives to re-test, and the parts that it blames.
#pragma once

#include <string>
#include <vector>

#include "core/flows.hpp"

namespace lanecheck::retesting {

struct Fault {
  const Finding& finding;
  std::vector<const Result*> cells;
  std::vector<const Part*> named;     // the cards and DIMMs that the finding names
  std::vector<const Part*> suspects;  // those, or else the DIMMs of the socket that it names

  // It is about how the machine is fitted, which one look shows. The others may come and go.
  bool is_a_state() const;
  bool is_of_a_link() const;
};

// The FAILs. Without any, the warnings about cells or parts, and the cell that a run died in.
std::vector<Fault> faults_of(const Parts& parts);

bool names(const Finding& finding, const Part& part);
// The expect.KEY that it is about, if any.
std::string expected_key(const Finding& finding);
bool loads(const Parts& parts, const Result& result, const Part& part);

}  // namespace lanecheck::retesting
