#include "run/soak.hpp"

#include <algorithm>

#include "core/statistics.hpp"

namespace lanecheck {

Measurement fold_rounds(const std::vector<Measurement>& rounds, bool lower_is_better) {
  std::vector<double> figures;
  double seconds = 0;
  for (const auto& round : rounds) {
    if (!round.median) {
      Measurement failed = round;
      failed.values = figures;
      return failed;
    }
    figures.push_back(*round.median);
    seconds += round.seconds;
  }
  const auto worst = lower_is_better ? std::ranges::max_element(figures) : std::ranges::min_element(figures);
  Measurement folded = rounds.at(static_cast<std::size_t>(worst - figures.begin()));
  static_cast<Attempt&>(folded) = summarise(figures);
  folded.seconds = seconds;
  folded.values = figures;
  folded.metrics["worst"] = *worst;

  const auto quarter = std::max<std::ptrdiff_t>(std::ssize(figures) / 4, 1);
  const double early = median_of({figures.begin(), figures.begin() + quarter});
  const double late = median_of({figures.end() - quarter, figures.end()});
  folded.metrics["drift_percent"] = 100 * (late / early - 1);
  return folded;
}

}  // namespace lanecheck
