#include "survey/cxl_dvsec.hpp"

#include <cstring>

namespace lanecheck {
namespace {

// PCIe 6.0, 7.9.6, and CXL 3.0, 8.1.3.
constexpr std::size_t first_extended_capability = 0x100;
constexpr unsigned dvsec_capability = 0x23;
constexpr unsigned cxl_vendor = 0x1e98;
constexpr unsigned device_dvsec = 0;
constexpr std::size_t capability_register = 0x0a;
constexpr std::size_t control_register = 0x0c;
constexpr std::size_t first_range = 0x18;
constexpr std::size_t range_stride = 0x10;
constexpr unsigned memory_enabled = 1U << 2U;
constexpr unsigned range_valid = 1U << 0U;
constexpr unsigned media_nonvolatile = 1;

std::uint32_t dword(std::string_view config, std::size_t offset) {
  std::uint32_t value = 0;
  if (offset + sizeof value <= config.size()) std::memcpy(&value, config.data() + offset, sizeof value);
  return value;
}

// A high register, then a low one whose bits under 256 MiB are flags.
Bytes quantity(std::string_view config, std::size_t offset) {
  return Bytes{dword(config, offset)} << 32U | (dword(config, offset + 4) & 0xf0000000U);
}

std::optional<std::size_t> find_device_dvsec(std::string_view config) {
  std::size_t at = first_extended_capability;
  // The count ends a list that loops.
  for (std::size_t seen = 0; at >= first_extended_capability && seen < config.size(); ++seen) {
    if ((dword(config, at) & 0xffffU) == dvsec_capability &&
        (dword(config, at + 4) & 0xffffU) == cxl_vendor &&
        (dword(config, at + 8) & 0xffffU) == device_dvsec) {
      return at;
    }
    at = dword(config, at) >> 20U;
  }
  return std::nullopt;
}

}  // namespace

std::vector<DvsecRange> read_dvsec_ranges(std::string_view config_space) {
  const auto dvsec = find_device_dvsec(config_space);
  if (!dvsec) return {};
  const unsigned count = dword(config_space, *dvsec + capability_register) >> 4U & 3U;
  const bool enabled = (dword(config_space, *dvsec + control_register) & memory_enabled) != 0;
  std::vector<DvsecRange> ranges;
  for (unsigned i = 0; i < count; ++i) {
    const std::size_t at = *dvsec + first_range + i * range_stride;
    const auto flags = dword(config_space, at + 4);
    if ((flags & range_valid) == 0 || quantity(config_space, at) == 0) continue;
    ranges.push_back({.range = {enabled ? quantity(config_space, at + 8) : 0, quantity(config_space, at)},
                      .persistent = (flags >> 2U & 7U) == media_nonvolatile});
  }
  return ranges;
}

}  // namespace lanecheck
