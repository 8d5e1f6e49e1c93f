#include "core/report.hpp"

namespace lanecheck {

const Target* find_target(const Report& report, const Result& result, std::string_view name) {
  for (const auto& phase : report.phases) {
    if (phase.name != result.phase) continue;
    for (const auto& target : phase.targets) {
      if (target.name == name) return &target;
    }
  }
  return nullptr;
}

int exit_code(Verdict verdict, bool strict) {
  switch (verdict) {
    case Verdict::PASS:
      return 0;
    case Verdict::WARN:
      return strict ? 1 : 0;
    case Verdict::FAIL:
      return 1;
    case Verdict::INCOMPLETE:
      break;
  }
  return 3;
}

}  // namespace lanecheck
