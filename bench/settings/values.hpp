// Values as people type them. Each reader throws BadValue.
#pragma once

#include <stdexcept>
#include <string_view>

#include "core/units.hpp"

namespace lanecheck {

// Says what the value should be, without quoting it: "should be true or false".
struct BadValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

bool read_switch(std::string_view text);
int read_count(std::string_view text, int least, int most);
Bytes read_size(std::string_view text, Bytes least, Bytes most);
double read_seconds(std::string_view text);
double read_link_speed(std::string_view text);  // GT/s
int read_link_width(std::string_view text);
int read_dimm_speed(std::string_view text);  // MT/s
int read_watts(std::string_view text);
double read_bandwidth(std::string_view text);  // GB/s
double read_latency(std::string_view text);    // ns

}  // namespace lanecheck
