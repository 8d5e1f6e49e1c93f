// Launches of the GPU's kernels. They return at once; the caller checks for errors.
#pragma once

#include <cuda_runtime_api.h>

#include "measure/pattern.hpp"

namespace lanecheck::cuda {

struct Launch {
  cudaStream_t stream;
  int multiprocessors;
};

// Sizes are multiples of 16 bytes.
void launch_copy(Launch launch, void* to, const void* from, Bytes bytes);
void launch_copy_both_ways(Launch launch, void* to_a, const void* from_a, void* to_b, const void* from_b,
                           Bytes bytes);

void launch_fill(Launch launch, Word* memory, Bytes words, Pattern pattern);
// Lowers *first to the index of each wrong word.
void launch_check(Launch launch, const Word* memory, Bytes words, Pattern pattern, Word* first);
void launch_sum(Launch launch, const Word* memory, Bytes words, Word* sum);

// Holds the stream until the host sets *open, or until the time is up.
void launch_gate(Launch launch, const volatile Word* open, double seconds);

// Replaces each offset by the word found there, and gives each load's cycles. The two entries after the last
// of `cycles` are the whole kernel's cycles and nanoseconds.
void launch_chase(Launch launch, const void* memory, Word* offsets, Word* cycles, Bytes loads);

}  // namespace lanecheck::cuda
