// All GPUs at once: each should give what it gives alone, until something that they share is full.
#pragma once

#include "judge/expectations/expectations.hpp"

namespace lanecheck::judging {

struct Seat {
  const Gpu* gpu = nullptr;
  const Target* target = nullptr;
  Locality locality = Locality::local;
  double predicted = 0;
  std::optional<double> measured;
};

struct GroupForecast {
  std::vector<Seat> seats;  // empty where nothing can be predicted
  std::vector<const LinkState*> full_uplinks;
  bool memory_is_full = false;

  double total() const;
  bool crosses_sockets() const;
};

GroupForecast forecast_group(const Report& report, const Links& links, const std::vector<Figure>& figures,
                             const Figure& group);

void hold_group(const Report& report, const Links& links, const std::vector<Figure>& figures, Figure& group);

}  // namespace lanecheck::judging
