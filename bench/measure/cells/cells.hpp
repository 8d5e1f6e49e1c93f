// The tests. plan/battery.cpp gives each its name and its parts; docs/tests.md has the methods.
#pragma once

#include "core/job.hpp"
#include "core/result.hpp"

namespace lanecheck {

class Workbench;

using CellFunction = Measurement(Workbench&, const Job&);

CellFunction gpu_one_way, gpu_duplex, gpu_local, gpu_probe;
CellFunction gpu_latency, gpu_roundtrip, gpu_peer_latency;
CellFunction gpu_sweep, gpu_streams;
CellFunction gpu_allocation, gpu_ladder;
CellFunction gpu_all_at_once, gpu_noisy;
CellFunction gpu_peer;
CellFunction cpu_stream, cpu_pinning;
CellFunction cpu_read;
CellFunction cpu_latency, cpu_loaded_latency;
CellFunction cpu_blocks;
CellFunction memory_check;

// Whether the test's name has this among its dotted words: "d2h" in gpu.d2h.ce.
inline bool is_variant(const Job& job, const std::string& word) {
  return (job.cell.test + ".").find("." + word + ".") != std::string::npos;
}

inline Bytes whole_parameter(const Job& job, const std::string& name) {
  return static_cast<Bytes>(job.cell.parameters.at(name));
}

}  // namespace lanecheck
