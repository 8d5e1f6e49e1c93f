#pragma once

#include <string>

namespace lanecheck {

// A text file's bytes as UTF-8 with no byte-order mark. Notepad and PowerShell write one, and often UTF-16.
// Throws InputError for UTF-16 that is broken.
std::string to_utf8(std::string bytes);

}  // namespace lanecheck
