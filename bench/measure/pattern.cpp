#include "measure/pattern.hpp"

#include <sys/random.h>

#include "core/error.hpp"

namespace lanecheck {

Pattern Pattern::fresh() {
  static Word last = [] {
    Word seed = 0;
    if (::getrandom(&seed, sizeof seed, 0) != sizeof seed) throw_errno("cannot get a random seed");
    return seed;
  }();
  last += golden_ratio;
  return {last};
}

}  // namespace lanecheck
