#include "judge/inquiry.hpp"

#include <algorithm>

namespace lanecheck::judging {

Defect& Inquiry::add(const Code& code, Subject subject, std::string message) {
  return defects.emplace_back(
      make_finding(code, std::move(subject.label), std::move(subject.ids), std::move(message)));
}

bool Inquiry::has(const Code& code) const {
  return std::ranges::count(defects, code.name, &Finding::code) > 0;
}

Defect* Inquiry::find(const Code& code, const std::string& part_id) {
  const auto found = std::ranges::find_if(defects, [&](const Defect& defect) {
    return defect.code == code.name && std::ranges::count(defect.part_ids, part_id) > 0;
  });
  return found == defects.end() ? nullptr : &*found;
}

Defect& Inquiry::add_cell(const Code& code, const Subject& part, const Cell& cell, const std::string& text) {
  Defect* finding = find(code, part.ids[0]);
  if (finding == nullptr) finding = &add(code, part, text);
  finding->take(cell, text);
  return *finding;
}

void Defect::take(const Cell& cell, const std::string& text) {
  if (text != message) evidence.push_back(text);
  if (std::ranges::count(cells, cell.id) == 0) cells.push_back(cell.id);
}

}  // namespace lanecheck::judging
