// What `plan` hands to `measure`: a cell, and everything needed to run it without asking the machine.
#pragma once

#include <string>
#include <vector>

#include "core/cell.hpp"
#include "core/partner.hpp"

namespace lanecheck {

// Sampling goes on for the shorter time, and then until the figure is stable or the longer time is spent.
// Both count wall time, with the checks between samples.
struct Sampling {
  double least_seconds = 0;
  double most_seconds = 0;
  int min_samples = 1;
  double stable_within = 0;  // the standard error, as a share of the mean
  LANECHECK_FIELDS(least_seconds, most_seconds, min_samples, stable_within)
};

// An RDMA port, as libibverbs knows it.
struct VerbsPort {
  std::string device;
  int number = 1;
  LANECHECK_FIELDS(device, number)
};

// What it takes to reach a partner, or to be reached.
struct Rendezvous {
  Meeting meeting;
  std::string key;
  std::string visitor;  // the near end's run
  double wait_seconds = 0;
  LANECHECK_FIELDS(meeting, key, visitor, wait_seconds)
};

// What a far end offers through one port.
struct ServedPort {
  VerbsPort port;
  OfferedPort offer;
  std::string gpu_address;  // of the GPU in the offer
  LANECHECK_FIELDS(port, offer, gpu_address)
};

struct RdmaJob {
  VerbsPort port;
  Target home;           // the DRAM beside the NIC, which holds the near end's buffer
  Bytes span_bytes = 0;  // of each end's buffer
  std::optional<Rendezvous> rendezvous;
  std::string far_port;
  std::vector<ServedPort> served;  // by a far end
  LANECHECK_FIELDS(port, home, span_bytes, rendezvous, far_port, served)
};

struct Job {
  Cell cell;
  std::vector<Target> memories;            // beside cell.targets
  std::vector<std::string> gpu_addresses;  // beside cell.gpus
  std::string visible_gpus;                // for CUDA_VISIBLE_DEVICES; empty leaves that as it is
  std::vector<int> cpus;       // the test's threads; in a GPU test, those that drive it and check the data
  std::vector<int> load_cpus;  // threads that make background load
  std::vector<std::vector<int>> crews;  // the CPUs that load each of `memories`, if there are several
  std::vector<int> gpu_hosts;           // in a burn: which of `memories` each GPU reaches over its link
  std::vector<GpuPair> pairs;           // in a mesh
  std::optional<RdmaJob> rdma;
  Sampling sampling;
  bool keeps_samples = false;
  double heartbeat_seconds = 0;  // if not 0, it has hung when it is silent for this long
  Bytes gpu_window_bytes = 0;    // the most that one timed copy moves
  Bytes gpu_buffer_bytes = 0;    // each of a GPU's two buffers, source and destination
  LANECHECK_FIELDS(cell, memories, gpu_addresses, visible_gpus, cpus, load_cpus, crews, gpu_hosts, pairs,
                   rdma, sampling, keeps_samples, heartbeat_seconds, gpu_window_bytes, gpu_buffer_bytes)
};

}  // namespace lanecheck
