#pragma once

#include <string>

#include "core/report.hpp"
#include "render/view/words.hpp"

namespace lanecheck::console {

// The matrices and the other tables of figures, under their headings.
std::string figures(const Report& report, const ShortNames& names);

}  // namespace lanecheck::console
