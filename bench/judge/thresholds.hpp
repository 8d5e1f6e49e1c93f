// Every default threshold. docs/verdict.md explains each one, and a test keeps the two alike.
#pragma once

namespace lanecheck::judging {

// Multiples of a reference figure: what a healthy part gives, and where WARN and FAIL begin. Zero is never.
struct Shares {
  double typical = 0;
  double warn = 0;
  double fail = 0;
};

namespace thresholds {

// Of the payload rate of the narrowest hop; in duplex, of both directions together.
inline constexpr Shares copy_engine{0.95, 0.80, 0.62};
inline constexpr Shares kernel_h2d{0.88, 0.52, 0.38};
inline constexpr Shares kernel_d2h{0.90, 0.68, 0.50};
inline constexpr Shares duplex_copy_engine{0.80, 0.50, 0.33};
inline constexpr Shares duplex_kernel{0.72, 0.42, 0.28};
inline constexpr Shares pcie_peer{0.60, 0.10, 0};
inline constexpr double hidden_path_fail = 0.25;

// Of other physical peaks.
inline constexpr Shares gpu_memory{0.88, 0.65, 0.50};
inline constexpr Shares nvlink{0.85, 0.65, 0.50};
inline constexpr Shares dram{0.78, 0.48, 0.30};
inline constexpr Shares cxl_read{0.60, 0.36, 0};
inline constexpr Shares cxl_write{0.50, 0.22, 0};
inline constexpr Shares advertised_bandwidth{0.90, 0.50, 0};
inline constexpr Shares advertised_latency{1, 2.5, 0};

// GB/s for each thread, where threads are too few to fill the memory.
inline constexpr Shares thread_on_dram{9, 2.5, 1.2};
inline constexpr Shares thread_on_cxl{4, 1, 0};

// Nanoseconds.
inline constexpr Shares dram_latency{120, 300, 0};
inline constexpr Shares cxl_latency{260, 700, 0};
inline constexpr Shares gpu_latency{1400, 4000, 0};
inline constexpr Shares gpu_roundtrip{1200, 2500, 0};
inline constexpr double least_cpu_latency = 25;
inline constexpr double least_gpu_latency = 150;

// Of the figure on local memory.
inline constexpr Shares gpu_remote{0.95, 0.55, 0};
inline constexpr Shares cpu_remote{0.50, 0.20, 0};
inline constexpr Shares remote_latency{1.6, 3.5, 0};

// Of what alike parts give.
inline constexpr Shares sibling{1, 0.89, 0.82};
inline constexpr Shares loose_sibling{1, 0.75, 0};
inline constexpr Shares sibling_latency{1, 1.35, 0};

// Of the total that the GPUs' figures alone, and what they share, allow.
inline constexpr Shares together{1, 0.75, 0.50};
inline constexpr Shares together_remote{0.70, 0.30, 0};
inline constexpr Shares together_even{1, 0.90, 0};

// Above a physical peak, a figure is impossible.
inline constexpr double timing_slack = 1.03;
inline constexpr double cache_slack = 1.35;

// Diagnosis and health.
inline constexpr double clearly_better = 1.10;
inline constexpr double link_errors_fail_rate = 10;
inline constexpr double link_errors_fail_count = 50;
inline constexpr double soak_drift_percent = 10;
inline constexpr double soak_worst_round = 0.70;
inline constexpr double visible_capacity = 0.92;
inline constexpr double cxl_hot_celsius = 85;
inline constexpr double cxl_worn_percent = 90;

}  // namespace thresholds
}  // namespace lanecheck::judging
