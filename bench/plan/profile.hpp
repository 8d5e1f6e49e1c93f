// A battery: which tests run, how large and for how long. docs/tests.md describes each key.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/settings.hpp"

namespace lanecheck {

using TimeRange = std::array<double, 2>;  // least and most seconds

inline constexpr int most_streams = 32;
// So that the copies of every GPU fit the buffers at once.
inline constexpr Bytes largest_subset_copy = 16 * MiB;

struct Profile {
  struct Method {
    TimeRange gpu_seconds{};
    TimeRange cpu_seconds{};
    TimeRange point_seconds{};
    int min_samples = 0;
    int min_kept_samples = 0;
    double stable_within = 0;
    Bytes gpu_window_mib = 0;
    Bytes gpu_buffer_mib = 0;
    LANECHECK_FIELDS(gpu_seconds, cpu_seconds, point_seconds, min_samples, min_kept_samples, stable_within,
                     gpu_window_mib, gpu_buffer_mib)
  };
  struct Grid {
    std::vector<Bytes> sweep_kib;
    std::vector<int> streams;
    std::vector<int> load_percent;
    std::vector<Bytes> block_bytes;
    std::vector<int> block_threads;
    std::vector<int> more_threads;  // besides the usual counts of a scaling curve
    std::vector<std::string> gpu_subsets;
    std::vector<Bytes> subset_kib;
    std::vector<Bytes> rdma_block_bytes;
    std::vector<int> rdma_queues;
    LANECHECK_FIELDS(sweep_kib, streams, load_percent, block_bytes, block_threads, more_threads, gpu_subsets,
                     subset_kib, rdma_block_bytes, rdma_queues)
  };
  struct Ladder {
    int copies = 0;
    Bytes bytes = 0;
    int streams = 0;
    int warmup = 0;
    LANECHECK_FIELDS(copies, bytes, streams, warmup)
  };
  struct Load {
    double compute_seconds = 0;
    double steady_seconds = 0;
    double pulse_seconds = 0;
    bool fills_soak_time = false;
    LANECHECK_FIELDS(compute_seconds, steady_seconds, pulse_seconds, fills_soak_time)
  };

  std::string name;
  int version = 0;
  std::vector<std::string> tests;
  std::vector<std::string> widen;         // globs over cells, which run beyond the usual parts
  std::vector<std::string> keep_samples;  // the same, for those whose distribution is the point
  bool speed_floors = true;
  bool every_pair = false;
  Bytes buffer_mib = 0;
  Bytes buffer_limit_kib = 0;
  Bytes cxl_buffer_limit_kib = 0;
  double check_seconds = 0;
  double dram_check_seconds = 0;
  double dram_check_share = 0;
  double soak_seconds = 0;
  double cell_deadline_seconds = 0;
  int seats_per_gpu = 1;
  Method method;
  Grid grid;
  Ladder ladder;
  Load load;
  LANECHECK_FIELDS(name, version, tests, widen, keep_samples, speed_floors, every_pair, buffer_mib,
                   buffer_limit_kib, cxl_buffer_limit_kib, check_seconds, dram_check_seconds,
                   dram_check_share, soak_seconds, cell_deadline_seconds, seats_per_gpu, method, grid, ladder,
                   load)
};

// The built-in profile or the file that run.profile names, with the settings that adjust it.
// What a profile leaves out is as in `standard`. In the image, all free DRAM may be checked. Throws
// InputError.
Profile load_profile(const RunSettings& settings, bool booted_image = false);

// Every key, as a profile's file would have it.
std::string profile_as_toml(const Profile& profile);

}  // namespace lanecheck
