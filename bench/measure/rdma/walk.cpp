#include "measure/rdma/walk.hpp"

#include <algorithm>

#include "measure/host/kernels.hpp"

namespace lanecheck {
namespace {

// Calls visit(memory, turn, position in the walk) for each block, or for each piece of a large one.
template <class Visitor>
void share_blocks(Span buffer, const Walk& walk, Team& team, const Visitor& visit) {
  team.share(walk.bytes(), [&](Bytes start, Bytes length) {
    for (Bytes at = start; at < start + length;) {
      const Bytes turn = at / walk.block_bytes;
      const Bytes within = at % walk.block_bytes;
      const Span piece = buffer.subspan(walk.offset_of(turn) + within,
                                        std::min(walk.block_bytes - within, start + length - at));
      visit(piece, turn, at);
      at += piece.size();
    }
  });
}

}  // namespace

Walk Walk::packed() const {
  Walk near = *this;
  near.first = 0;
  near.stride = 1;
  return near;
}

bool Walk::fits(Bytes buffer_bytes) const {
  return block_bytes > 0 && block_bytes % 256 == 0 && blocks <= buffer_bytes / block_bytes &&
         first < blocks && turns > 0 && turns <= blocks && stride > 0 && stride <= blocks &&
         writes_in_ten <= 10;
}

void fill_blocks(Span buffer, const Walk& walk, Pattern pattern, Team& team) {
  share_blocks(buffer, walk, team, [&](Span piece, Bytes /*turn*/, Bytes at) {
    kernels().fill(piece.data(), piece.size(), pattern.after(at));
  });
}

void prove_outcome(const Mapping& mapping, Span buffer, const Walk& walk, Team& team) {
  share_blocks(buffer, walk, team, [&](Span piece, Bytes turn, Bytes at) {
    const Bytes wrong = kernels().check_fill(piece.data(), piece.size(), walk.outcome(turn).after(at));
    if (wrong < piece.size()) throw mapping.failure_at(&piece[wrong], Cause::corrupt, "wrong data");
  });
}

}  // namespace lanecheck
