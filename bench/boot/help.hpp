#pragma once

#include <string_view>

namespace lanecheck {

// Each line is indented, so that a port that echoes does not type it.
inline constexpr std::string_view serial_help = R"(
  summary    the verdict again; Enter alone does the same
  details    the whole report, as text
  resend     report.json as lines, which `lanecheck recover LOG` reads
             With numbers, as in resend 3,17-20, only those lines
  retest     measures what failed again, and says whether it is fixed
  shell      a root shell on this port
  stop       ends a run with a partial report, or gives up an upload
  reboot     at once; the machine runs again if it boots the same medium
  poweroff   at once

)";

inline constexpr std::string_view shell_help =
    "This is a root shell; `exit` leaves it. `lanecheck run --prepare` and `lanecheck retest NAME --prepare` "
    "use the stick's settings and save to it; `lanecheck --help` lists the rest.";

}  // namespace lanecheck
