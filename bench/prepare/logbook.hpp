#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/report.hpp"

namespace lanecheck {

// What preparation changed, and what went wrong.
struct Logbook {
  std::vector<Change> changes;
  std::vector<Incident> incidents;

  // Gives its place in `changes`.
  std::size_t add_change(Change change) {
    changes.push_back(std::move(change));
    return changes.size() - 1;
  }

  // A part that fails the same way in several phases is reported once.
  void add_incident(IncidentKind kind, const std::string& part, const std::string& message) {
    const auto same = [&](const Incident& it) { return it.kind == kind && it.part == part; };
    if (std::ranges::none_of(incidents, same)) incidents.push_back({kind, part, message});
  }
};

}  // namespace lanecheck
