// One pass over some blocks of a buffer, and what each must hold before and after it. Both ends work that out
// from these few numbers, so no data has to be sent to check it.
#pragma once

#include "measure/host/mapping.hpp"
#include "measure/host/team.hpp"
#include "measure/pattern.hpp"

namespace lanecheck {

struct Walk {
  Bytes block_bytes = 0;
  Bytes blocks = 0;  // in the buffer
  Bytes first = 0;
  Bytes turns = 0;
  Bytes stride = 1;
  Word writes_in_ten = 0;
  Word held = 0;  // seeds what the far buffer holds before
  Word sent = 0;  // and what the near one does
  LANECHECK_FIELDS(block_bytes, blocks, first, turns, stride, writes_in_ten, held, sent)

  Bytes bytes() const { return turns * block_bytes; }
  Bytes offset_of(Bytes turn) const { return (first + turn) * stride % blocks * block_bytes; }
  bool writes(Bytes turn) const { return pattern_word(sent + turn) % 10 < writes_in_ten; }
  // At both ends, from the start of the walk.
  Pattern outcome(Bytes turn) const { return {writes(turn) ? sent : held}; }

  // The same turns side by side from the start, as the near end keeps them.
  Walk packed() const;
  // Whether it stays within a buffer of this size.
  bool fits(Bytes buffer_bytes) const;
  // Whether it covers one range, and does the same to all of it.
  bool is_plain() const { return stride == 1 && first + turns <= blocks && writes_in_ten % 10 == 0; }
};

// With streaming stores, so that the NIC meets memory and not a cache.
void fill_blocks(Span buffer, const Walk& walk, Pattern pattern, Team& team);
// Throws CellFailure, naming a wrong word.
void prove_outcome(const Mapping& mapping, Span buffer, const Walk& walk, Team& team);

}  // namespace lanecheck
