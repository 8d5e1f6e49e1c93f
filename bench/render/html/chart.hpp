// Line charts. A series is told from the others by its marker and its dashes, as well as its colour.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "render/html/svg.hpp"

namespace lanecheck::html {

struct Series {
  std::string name;
  std::vector<svg::Point> points;
};

struct Chart {
  std::string title;
  std::string subtitle;
  std::string x_label;
  std::string y_label;
  std::map<double, std::string> x_ticks;  // round numbers are chosen where it is empty
  std::vector<Series> series;
};

// One figure, or several where there are more series than can be told apart.
std::string line_charts(const Chart& chart);

// An axis from zero to a round number.
struct Scale {
  explicit Scale(double largest);
  double step = 1;
  int steps = 1;
  double end() const { return step * steps; }
};

}  // namespace lanecheck::html
