// What a run may do to which memory. Nothing else in the program grants access to a dax device.
#pragma once

#include "prepare/prepare.hpp"

namespace lanecheck {

class Policy {
 public:
  Policy(CxlSettings settings, Permission permission)
      : settings_(std::move(settings)), permission_(permission) {}

  const CxlSettings& settings() const { return settings_; }
  bool may_arrange() const { return permission_.may_change && !settings_.hands_off; }
  bool wants(CxlMode mode) const;
  bool wants_devdax() const { return wants(CxlMode::alone) || wants(CxlMode::interleaved); }
  bool makes_regions() const { return may_arrange() && (wants_devdax() || wants(CxlMode::system_ram)); }

  // Whether it is memory that firmware left, and that the run will switch to devdax.
  bool adopts(const DaxDevice& dax, const Inventory& inventory) const;
  // Whether the run will online it.
  bool onlines(const DaxDevice& dax, const Inventory& inventory) const;
  // Whether it cannot hold anyone's data. Only such a device has its mode changed.
  bool owns(const DaxDevice& dax, const Inventory& inventory) const;

  // Decides each dax device's access, and leaves interleave weights only where they are to be tested.
  Arrangement arrangement(std::string phase, Inventory inventory) const;

 private:
  std::pair<Access, std::string> access_to(const DaxDevice& dax, const Inventory& inventory) const;

  CxlSettings settings_;
  Permission permission_;
};

namespace phase_names {
inline constexpr const char* as_found = "as-found";
inline constexpr const char* alone = "alone";
inline constexpr const char* interleaved = "interleaved";
inline constexpr const char* system_ram = "system-ram";
}  // namespace phase_names

}  // namespace lanecheck
