#pragma once

#include "evidence/exhibit.hpp"
#include "survey/root.hpp"

namespace lanecheck {

// As `dmidecode --from-dump` reads it. It has only the structures that describe hardware, since others, such
// as the OEM strings, may hold credentials.
Exhibit smbios_dump(const Root& root);

}  // namespace lanecheck
