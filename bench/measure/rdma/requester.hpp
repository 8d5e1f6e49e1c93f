// The active end of an RDMA test: timed passes whose every byte is checked.
#pragma once

#include "core/statistics.hpp"
#include "measure/histogram.hpp"
#include "measure/rdma/responder.hpp"
#include "measure/workbench.hpp"

namespace lanecheck {

// How long single transfers took, in ticks.
struct Durations {
  Histogram each;
  Mean mean;

  void add(std::uint64_t ticks) { each.add(ticks), mean.add(static_cast<double>(ticks)); }
  void merge(const Durations& other) { each.merge(other.each), mean.join(other.mean); }
};

class Requester {
 public:
  // Connects to the job's memory: a target, a GPU or the partner's. The test says what is done to each block.
  Requester(Workbench& bench, const Job& job, Bytes block_bytes, std::size_t queues, std::size_t depth);

  Bytes most_turns_each() const { return walk_.blocks / queues_; }
  std::optional<double> port_gbit_s() const { return endpoint_->rate_gbit_s(); }

  // Each queue moves this many blocks. Gives the seconds that it took. With `durations`, each queue has one
  // block in flight at a time, and each is timed.
  double pass(Bytes turns_each, Durations* durations = nullptr);

 private:
  std::unique_ptr<Responder> find_responder(const Exposure& exposure);
  Transfer transfer_at(Bytes turn) const;
  void drive(std::size_t thread, std::size_t threads, Durations* durations);
  // A NIC acknowledges a write before it is in memory.
  void flush_writes();
  // For a wait that has lasted this long.
  void check_for_stall(double seconds) const;
  // Says whether the link, the partner or neither is the reason.
  [[noreturn]] void explain(const CellFailure& failure) const;

  Workbench& bench_;
  const Job& job_;
  std::size_t queues_;
  std::size_t depth_;
  bool flushed_;
  Buffer& buffer_;
  Span memory_;
  Walk walk_;
  std::unique_ptr<Responder> responder_;
  std::unique_ptr<Endpoint> endpoint_;  // after the responder, so that its queues stop first
};

}  // namespace lanecheck
