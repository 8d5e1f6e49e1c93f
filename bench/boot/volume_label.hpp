// Tells what a partition holds without mounting it: even a read-only mount can write to some file systems.
#pragma once

#include <optional>
#include <string>

#include "core/files.hpp"

namespace lanecheck {

// The label as Windows, macOS and blkid show it: the root directory's. Windows leaves the boot sector's copy
// as it was when a stick is renamed. Gives nothing unless the device holds FAT12, FAT16 or FAT32 with a
// label.
std::optional<std::string> fat_label(const fs::path& device);

std::optional<std::string> iso9660_label(const fs::path& device);

}  // namespace lanecheck
