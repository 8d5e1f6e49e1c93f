// What the rules read, and the defects that they state.
#pragma once

#include <deque>

#include "core/parts.hpp"
#include "core/verdict.hpp"
#include "judge/coverage.hpp"
#include "judge/dimms.hpp"

namespace lanecheck::judging {

// What a defect does to one part's speed.
struct Loss {
  const Part* part = nullptr;
  double leaves = 1;               // a share of the capacity that the part should have
  const Result* during = nullptr;  // where it held only for one cell
};

// One without losses, such as a counter's, is evidence and explains no slow figure.
struct Defect : Finding {
  std::vector<Loss> losses;

  void take(const Cell& cell, const std::string& text);
};

struct Inquiry {
  const Parts& parts;
  const Coverage& coverage;
  const Dram& dram;
  const Report& report = parts.report;
  const Inventory& inventory = report.inventory;
  const ExpectSettings& expect = report.settings.expect;
  const Links& links = parts.links;
  std::deque<Defect> defects;  // a deque, so that what `add` gives stays valid

  Defect& add(const Code& code, Subject subject, std::string message);
  bool has(const Code& code) const;
  Defect* find(const Code& code, const std::string& part_id);
  // Adds the cell to the part's finding, which it makes if there is none.
  Defect& add_cell(const Code& code, const Subject& part, const Cell& cell, const std::string& text);
};

// Turns the defects that [expect] accepts into notes.
void apply_waivers(Inquiry& inquiry);

}  // namespace lanecheck::judging
