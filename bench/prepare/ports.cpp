#include "prepare/ports.hpp"

#include <linux/netlink.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <set>
#include <thread>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/process.hpp"
#include "core/rdma_pairs.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"
#include "survey/survey.hpp"

namespace lanecheck {
namespace {

constexpr double nic_driver_seconds = 180;
// A 400 Gb/s link can take this long, and so can a subnet manager's sweep.
constexpr double training_seconds = 30;

// What `rdma link add NAME type rxe netdev INTERFACE` sends. The numbers are those of <rdma/rdma_netlink.h>
// from Linux 5.1 on.
void add_soft_roce(const std::string& interface) {
  constexpr std::uint16_t new_link = (5 << 10) + 3;
  const std::array<std::pair<std::uint16_t, std::string>, 3> attributes{
      {{2, "rxe_" + interface}, {65, "rxe"}, {51, interface}}};
  std::string message(sizeof(nlmsghdr), '\0');
  for (const auto& [type, text] : attributes) {
    const nlattr head{static_cast<std::uint16_t>(sizeof(nlattr) + text.size() + 1), type};
    message.append(reinterpret_cast<const char*>(&head), sizeof head).append(text);
    message.resize(round_up(message.size() + 1, NLA_ALIGNTO));
  }
  const nlmsghdr head{static_cast<std::uint32_t>(message.size()), new_link, NLM_F_REQUEST | NLM_F_ACK};
  std::memcpy(message.data(), &head, sizeof head);

  const Descriptor kernel(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_RDMA));
  struct {
    nlmsghdr head;
    nlmsgerr outcome;
  } answer{};
  const bool answered = kernel && ::send(kernel.get(), message.data(), message.size(), 0) >= 0 &&
                        ::recv(kernel.get(), &answer, sizeof answer, MSG_DONTWAIT) >= 0;
  if (answered) errno = -answer.outcome.error;
  if (!answered || errno != 0) throw_errno("cannot add Soft-RoCE to " + interface);
}

class PortStarter {
 public:
  explicit PortStarter(const RdmaSettings& settings) : settings_(settings) {
    for (const RdmaPair& pair : read_pairs(settings.pairs)) {
      if (pair.near.is_mac) paired_macs_.insert({pair.near.address, pair.far.address});
      needs_addresses_ = needs_addresses_ || !pair.near.is_mac;
    }
  }

  std::vector<Incident> start() && {
    run({"/usr/libexec/lanecheck/load-rdma-drivers"});
    if (needs_addresses_) run({"/usr/libexec/lanecheck/network-up"});
    const Inventory inventory = survey_network();
    // Soft-RoCE takes a paired port, or else the first ordinary one that turns out to have a cable.
    const bool is_paired =
        !interfaces(inventory, [&](const Nic&, const NicPort& port) { return is_named(port); }).empty();
    const auto is_wanted = [&](const Nic& nic, const NicPort& port) {
      return is_named(port) || nic.rdma == RdmaKind::hardware || (settings_.software && !is_paired);
    };
    for (const auto& interface : interfaces(inventory, is_wanted))
      run({"/usr/libexec/lanecheck/port-up", interface});
    await_links([&](const Nic& nic, const NicPort& port) {
      return is_named(port) || nic.rdma == RdmaKind::hardware;
    });
    if (settings_.software) start_soft_roce(is_paired);
    return std::move(incidents_);
  }

 private:
  using Chooser = std::function<bool(const Nic&, const NicPort&)>;

  bool is_named(const NicPort& port) const { return paired_macs_.contains(port.mac); }

  static std::vector<std::string> interfaces(const Inventory& inventory, const Chooser& is_chosen) {
    std::vector<std::string> names;
    for (const Nic& nic : inventory.nics) {
      for (const NicPort& port : nic.ports) {
        if (is_chosen(nic, port)) names.push_back(port.interface);
      }
    }
    return names;
  }

  void run(const std::vector<std::string>& command) {
    if (command.back().empty()) return;  // InfiniBand has no interface here, and comes up by itself
    const auto result = run_command(command, nic_driver_seconds, {}, OnStop::end);
    if (!result.failure.empty()) incidents_.push_back({IncidentKind::rdma_failed, "[rdma]", result.failure});
  }

  static void await(const std::function<bool(const Inventory&)>& is_ready) {
    for (const Stopwatch clock;
         !is_ready(survey_network()) && clock.seconds() < training_seconds && !stop_requested();)
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
  }

  static void await_links(const Chooser& is_chosen) {
    await([&](const Inventory& now) {
      return interfaces(now,
                        [&](const Nic& nic, const NicPort& port) {
                          return is_chosen(nic, port) && port.state != PortState::active;
                        })
          .empty();
    });
  }

  void start_soft_roce(bool is_paired) {
    const auto can_carry_it = [&](const Nic& nic, const NicPort& port) {
      return nic.rdma != RdmaKind::hardware && (is_paired ? is_named(port) : port.state == PortState::active);
    };
    if (!is_paired)
      await([&](const Inventory& now) { return now.nics.empty() || !interfaces(now, can_carry_it).empty(); });
    auto chosen = interfaces(survey_network(), can_carry_it);
    if (!is_paired && chosen.size() > 1) chosen.resize(1);
    for (const auto& interface : chosen) {
      try {
        add_soft_roce(interface);
      } catch (const std::system_error& error) {
        if (error.code() != std::errc::file_exists)
          incidents_.push_back({IncidentKind::rdma_failed, "[rdma]", error.what()});
      }
    }
  }

  const RdmaSettings& settings_;
  std::set<std::string> paired_macs_;
  bool needs_addresses_ = false;
  std::vector<Incident> incidents_;
};

}  // namespace

std::vector<Incident> bring_up_ports(const RdmaSettings& settings) { return PortStarter(settings).start(); }

}  // namespace lanecheck
