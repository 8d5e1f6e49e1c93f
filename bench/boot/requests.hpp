// What someone at a console can ask for.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/fields.hpp"

namespace lanecheck {

// On a serial port each is typed as its name.
LANECHECK_ENUM(Action, summary, details, resend, shell, reboot, poweroff, stop, retest, help)

struct Request {
  Action action = Action::summary;
  std::string lines;  // for resend: 3,17-20
};

// BMCs send NULs and stray bytes to keep a session open, so only a whole word and Enter count.
// Enter alone asks for the summary.
class WordReader {
 public:
  std::vector<Request> read(std::string_view bytes, double now_seconds);

 private:
  std::string line_;
  double last_key_seconds_ = 0;
  bool after_return_ = false;
};

// On the screen's keyboard a single key counts. Several bytes at once are an arrow or a function key.
std::optional<Request> read_key(std::string_view bytes);

// The numbers in "3,17-20" that are from 1 to `last`, in order and once each.
std::vector<int> parse_line_numbers(std::string_view list, int last);

}  // namespace lanecheck
