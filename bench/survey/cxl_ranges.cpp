#include "survey/cxl_ranges.hpp"

#include <algorithm>

namespace lanecheck {
namespace {

Bytes end_of(AddressRange range) { return range.address + range.bytes; }

}  // namespace

AddressSet::AddressSet(const std::vector<AddressRange>& ranges) {
  for (const auto range : ranges) add(range);
}

void AddressSet::add(AddressRange range) {
  if (end_of(range) <= range.address) return;
  const auto first = std::ranges::lower_bound(ranges_, range.address, {}, end_of);
  const auto last = std::ranges::upper_bound(ranges_, end_of(range), {}, &AddressRange::address);
  if (first != last) {
    const Bytes start = std::min(range.address, first->address);
    range = {.address = start, .bytes = std::max(end_of(range), end_of(*(last - 1))) - start};
  }
  ranges_.insert(ranges_.erase(first, last), range);
}

void AddressSet::add(const AddressSet& other) {
  for (const auto range : other.ranges_) add(range);
}

Bytes AddressSet::bytes() const {
  Bytes total = 0;
  for (const auto range : ranges_) total += range.bytes;
  return total;
}

AddressSet AddressSet::intersection(const AddressSet& other) const {
  AddressSet common;
  for (const auto ours : ranges_) {
    for (const auto theirs : other.ranges_) {
      const Bytes start = std::max(ours.address, theirs.address);
      const Bytes end = std::min(end_of(ours), end_of(theirs));
      if (start < end) common.add({.address = start, .bytes = end - start});
    }
  }
  return common;
}

}  // namespace lanecheck
