// How fast traffic moves through the modelled server, without noise. GB/s and nanoseconds.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/job.hpp"
#include "model/server.hpp"

namespace lanecheck::model {

class Flows {
 public:
  explicit Flows(const Server& server);

  // `reads` is the share of the traffic that reads the memory: 1 from host to device.
  double gpu_copy(int gpu, const Target& target, bool by_kernel, double reads) const;
  // Host to device, then device to host.
  std::pair<double, double> gpu_duplex(int gpu, const Target& target, bool by_kernel) const;
  // For each GPU of the job.
  std::vector<double> gpus_together(const Job& job, double reads) const;
  double gpu_local(int gpu) const;
  double peer_copy(int gpu, int peer, bool over_nvlink) const;
  // For each pair of the job.
  std::vector<double> peers_together(const Job& job, bool over_nvlink) const;
  // To its job's memory, GPU or partner.
  double rdma(const Nic& nic, const Job& job, double reads) const;
  double cpu_stream(int node, const Target& target, double threads, double reads) const;
  double memory_latency(int from_node, const Target& target) const;

  int home_of(int gpu) const;
  // The addresses of the links from a GPU or an expander to the root complex.
  const std::vector<std::string>& links_above(const std::string& address) const { return above_.at(address); }

 private:
  const Gpu& gpu_of(int gpu) const { return server_.inventory.gpus.at(static_cast<std::size_t>(gpu)); }
  const GpuPhysics& physics_of(int gpu) const { return server_.gpus.at(static_cast<std::size_t>(gpu)); }
  double link_rate(const std::string& address, bool toward_host) const;
  double path_rate(const std::string& address, bool toward_host) const;
  double dram_rate(int node, double reads) const;
  double expander_rate(const std::vector<std::string>& devices, double reads) const;
  double memory_rate(const Target& target, double reads) const;
  double memory_rate_from(int node, const Target& target, double reads) const;
  bool is_remote(int node, const Target& target) const;

  const Server& server_;
  std::map<std::string, std::vector<std::string>> above_;
  std::map<std::string, double> payload_;
};

}  // namespace lanecheck::model
