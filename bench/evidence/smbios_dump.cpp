#include "evidence/smbios_dump.hpp"

#include <numeric>

#include "survey/firmware/smbios.hpp"

namespace lanecheck {
namespace {

// A 64-bit entry point, for a table that follows it at once.
std::string entry_point(std::string_view version, std::size_t table_bytes) {
  enum Offset : std::size_t { checksum = 5, length = 6, major = 7, revision = 10, size = 12, address = 16 };
  std::string entry = "_SM3_";
  entry.resize(32);
  entry[length] = 24;
  version.copy(&entry[major], 2);
  entry[revision] = 1;
  for (std::size_t i = 0; i < 4; ++i) entry[size + i] = static_cast<char>(table_bytes >> (8 * i));
  entry[address] = static_cast<char>(entry.size());
  entry[checksum] = static_cast<char>(-std::accumulate(entry.begin(), entry.end(), 0));
  return entry;
}

}  // namespace

Exhibit smbios_dump(const Root& root) {
  const fs::path folder = "/sys/firmware/dmi/tables";
  Exhibit exhibit{"smbios.bin", folder};
  const auto whole = root.read(folder / "DMI");
  const std::string original = root.read(folder / "smbios_entry_point").value_or("");
  if (!whole || original.size() < 9) {
    exhibit.trouble = "there is none, or only root may read it";
    return exhibit;
  }
  constexpr std::string_view end_of_table("\x7f\x04\xff\xfe\0\0", 6);
  const std::string table = used_structures(*whole).append(end_of_table);
  exhibit.bytes =
      entry_point(original.substr(original.starts_with("_SM3_") ? 7 : 6, 2), table.size()) + table;
  return exhibit;
}

}  // namespace lanecheck
