// The data that every test moves. It is a function of position, so either side can check it without a copy.
#pragma once

#include "core/units.hpp"

#ifdef __CUDACC__
#define LANECHECK_ON_BOTH_SIDES __host__ __device__
#else
#define LANECHECK_ON_BOTH_SIDES
#endif

namespace lanecheck {

using Word = std::uint64_t;

inline constexpr Word golden_ratio = 0x9e3779b97f4a7c15;

// For one word or a vector of them. Bit 61 is the opposite of bit 62, which makes each word a double of
// moderate size: the STREAM kernels meet no NaN, overflow or slow subnormal.
// Always inlined, so that no copy built for AVX-512 is left for a lesser CPU to call.
template <class Words>
[[gnu::always_inline]] LANECHECK_ON_BOTH_SIDES inline Words pattern_word(Words index) {
  constexpr Word bit_61 = Word{1} << 61;
  Words x = index * golden_ratio;
  x = (x ^ (x >> 32)) * Word{0xd6e8feb86659fd93};
  x ^= x >> 29;
  return (x & ~bit_61) | ((~x >> 1) & bit_61);
}

// The words pattern_word(start), pattern_word(start + 1), and so on, each xor the key.
struct Pattern {
  Word start = 0;
  Word key = 0;

  // One that no memory holds yet.
  static Pattern fresh();
  Pattern after(Bytes offset) const { return {start + offset / sizeof(Word), key}; }
  Pattern xored(Word bits) const { return {start, key ^ bits}; }
  template <class Words>
  [[gnu::always_inline]] LANECHECK_ON_BOTH_SIDES Words word(Words index) const {
    return pattern_word(index + start) ^ key;
  }
  Word word_at(Bytes offset) const { return word(offset / sizeof(Word)); }
  // Not defaulted: Debian 12's CMake, which Buildroot may use, gives nvcc only C++17.
  bool operator==(const Pattern& other) const { return start == other.start && key == other.key; }
};

}  // namespace lanecheck
