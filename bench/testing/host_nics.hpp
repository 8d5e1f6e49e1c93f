// RDMA ports within one process, so that the tests' own code can run without one. Data really moves, and
// keys, bounds and rights are enforced. A device's name says how it misbehaves.
#pragma once

#include <atomic>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>

#include "measure/rdma/nics.hpp"

namespace lanecheck::testing {

// What all the ports are plugged into.
struct HostFabric {
  std::mutex mutex;
  std::map<std::uint32_t, EndpointPlan> exposed;  // by key
  std::uint32_t last_key = 0;
  std::vector<Transfer> transfers;
  std::size_t misbehaves_at = 20;  // a transfer's number
  std::function<void(void* to, const void* from, Bytes bytes)> copy =
      [](void* to, const void* from, Bytes bytes) { std::memcpy(to, from, bytes); };
  std::function<void(const EndpointPlan&)> on_open = [](const EndpointPlan&) {};
};

class HostEndpoint final : public Endpoint {
 public:
  HostEndpoint(HostFabric& fabric, const EndpointPlan& plan)
      : fabric_(fabric), plan_(plan), completed_(plan.queues) {
    const std::scoped_lock lock(fabric_.mutex);
    fabric_.exposed[key_ = ++fabric_.last_key] = plan;
  }
  ~HostEndpoint() override {
    const std::scoped_lock lock(fabric_.mutex);
    fabric_.exposed.erase(key_);
  }

  Grant grant() const override {
    return {.mtu = 4096, .queues = std::vector<std::uint32_t>(plan_.queues), .key = key_};
  }
  void connect(const Grant& other) override { other_key_ = other.key; }

  void post(std::size_t queue, const Transfer& transfer) override {
    const std::scoped_lock lock(fabric_.mutex);
    fabric_.transfers.push_back(transfer);
    const bool is_due =
        fabric_.transfers.size() >= fabric_.misbehaves_at && transfer.bytes > flush_bytes && !has_misbehaved_;
    const auto misbehaves = [&](const char* name) {
      return is_due && plan_.port.device == name && (has_misbehaved_ = true);
    };
    if (misbehaves("unplugged") || misbehaves("unanswered"))
      throw CellFailure(Cause::partner_lost, "retries exceeded");

    const EndpointPlan& other = fabric_.exposed.at(other_key_);
    const bool writes = transfer.kind != Transfer::Kind::read;
    if (other.rights < (writes ? Rights::read_and_write : Rights::read) ||
        transfer.other + transfer.bytes > other.memory.size() ||
        transfer.own + transfer.bytes > plan_.memory.size() || completed_.at(queue) >= plan_.depth)
      throw CellFailure(Cause::rdma, "remote access error, or a full queue");
    std::byte* own = &plan_.memory[transfer.own];
    std::byte* theirs = &other.memory[transfer.other];
    std::vector<std::byte> wire(transfer.bytes);
    fabric_.copy(wire.data(), writes ? own : theirs, wire.size());
    if (misbehaves("flipping")) wire.back() ^= std::byte{1};
    if (!misbehaves("lazy")) fabric_.copy(writes ? theirs : own, wire.data(), wire.size());
    ++completed_[queue];
  }

  std::size_t poll(std::size_t queue) override { return std::exchange(completed_.at(queue), 0); }
  bool is_active() const override { return !has_misbehaved_ || plan_.port.device != "unplugged"; }
  std::optional<double> rate_gbit_s() const override { return 100; }

 private:
  HostFabric& fabric_;
  EndpointPlan plan_;
  std::vector<std::size_t> completed_;
  std::uint32_t key_ = 0;
  std::uint32_t other_key_ = 0;
  std::atomic<bool> has_misbehaved_ = false;
};

class HostNics final : public Nics {
 public:
  explicit HostNics(HostFabric& fabric) : fabric_(fabric) {}

  std::unique_ptr<Endpoint> open(const EndpointPlan& plan) override {
    if (plan.port.device == "locked") throw CellFailure(Cause::memlock, "locked memory is limited");
    fabric_.on_open(plan);
    return std::make_unique<HostEndpoint>(fabric_, plan);
  }

 private:
  HostFabric& fabric_;
};

}  // namespace lanecheck::testing
