// A cell is one test on one set of parts.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/fields.hpp"
#include "core/memory.hpp"

namespace lanecheck {

// Somewhere that a test can put its buffer.
struct Target {
  std::string name;  // node2, dax@0000:0d:00.0, or weighted@node0+node2
  MemoryKind kind = MemoryKind::unknown;
  std::vector<int> nodes;    // one; several under weighted interleave; none for devdax
  std::vector<int> weights;  // beside `nodes`, under weighted interleave
  std::optional<DaxDevice> dax;
  std::optional<int> near_node;      // the nearest node with CPUs
  std::vector<std::string> devices;  // PCI addresses of the CXL devices behind it
  Bytes bytes = 0;
  Bytes usable_bytes = 0;  // what a test may take without starving the system
  Bytes buffer_bytes = 0;  // what traffic must walk to get past every cache
  bool movable_only = false;
  Advertised advertised;
  LANECHECK_FIELDS(name, kind, nodes, weights, dax, near_node, devices, bytes, usable_bytes, buffer_bytes,
                   movable_only, advertised)
};

// By their places in a list of GPUs.
struct GpuPair {
  int from = 0;
  int to = 0;
  LANECHECK_FIELDS(from, to)
};

struct Cell {
  std::string id;                    // gpu.sweep.h2d/gpu0/node0/4KiB
  std::string test;                  // gpu.sweep.h2d
  std::vector<int> gpus;             // one, a pair, or a group
  std::optional<int> cpu_node;       // where the threads of a CPU test run
  std::string nic;                   // the port that moves the data in an RDMA test
  std::string far_memory;            // the partner's name for its memory, where the test reaches a partner
  std::vector<std::string> targets;  // one; in a group, one for each GPU
  std::string point;                 // the id's last part, in a sweep or a group: 4KiB, pinned, remote
  std::map<std::string, double> parameters;  // bytes, threads, streams, load_percent, ...
  LANECHECK_FIELDS(id, test, gpus, cpu_node, nic, far_memory, targets, point, parameters)
};

}  // namespace lanecheck
