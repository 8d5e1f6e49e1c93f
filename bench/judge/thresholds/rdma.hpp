// RDMA. No real NIC has been measured, so these are wide.
#pragma once

#include "judge/shares.hpp"

namespace lanecheck::judging::thresholds {

// Source: our own choice, below the loopback floors of Azure's HPC health checks, which are 88 to 97%.
inline constexpr Shares rdma_write{0.95, 0.78, 0.55};    // the port's rate
inline constexpr Shares rdma_read{0.92, 0.70, 0.45};     // the same
inline constexpr Shares rdma_on_pcie{0.85, 0.55, 0.35};  // the payload rate of each hop
inline constexpr Shares rdma_near_gpu{0.95, 0.85, 0};    // those, to a GPU below the NIC's switch
inline constexpr Shares rdma_elsewhere{0.5, 0.03, 0};    // those, to other GPUs and a partner's far memory

// Source: our own choice, well above the 1.9 us of Intel's RPMA performance report.
inline constexpr Shares rdma_latency{2000, 20000, 0};      // 1 ns
inline constexpr Shares rdma_far_latency{3000, 30000, 0};  // 1 ns

// Source: NVIDIA's NVSentinel.
inline constexpr double symbol_errors_an_hour = 120;     // more is a FAIL
inline constexpr double link_recoveries_an_hour = 300;   // more is a WARN
inline constexpr double receive_errors_an_hour = 36000;  // more is a WARN

// Source: our own choice.
inline constexpr double least_counting_seconds = 600;  // a shorter run is allowed as many errors as this
inline constexpr double downs_by_a_partner = 2;        // its driver's start and its end, on a direct cable
inline constexpr double cable_of_a_slow_nic = 0.7;     // of its loopback; below that the cable is slow too

}  // namespace lanecheck::judging::thresholds
