#include "run/meetings.hpp"

#include <fmt/format.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <netpacket/packet.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"
#include "plan/choice.hpp"

namespace lanecheck {
namespace {

std::string spelt(const sockaddr& address) {
  if (address.sa_family == AF_PACKET) {
    const auto& link = reinterpret_cast<const sockaddr_ll&>(address);
    return link.sll_halen == 6 ? fmt::format("{:02x}", fmt::join(std::span(link.sll_addr).first(6), ":"))
                               : "";
  }
  std::array<char, NI_MAXHOST> text{};
  ::getnameinfo(&address, sizeof(sockaddr_in6), text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  const std::string_view whole = text.data();
  return std::string(whole.substr(0, whole.find('%')));
}

const LocalAddress* find_end(const std::vector<LocalAddress>& here, const PairEnd& end) {
  const auto found = std::ranges::find(here, end.address, &LocalAddress::address);
  return found == here.end() ? nullptr : &*found;
}

// By the profile and --only, which every machine of the rack has alike.
bool asks_for(const Profile& profile, const std::vector<std::string>& only, bool only_with_a_partner) {
  const Choice choice(profile, only);
  return std::ranges::any_of(all_tests, [&](const TestInfo& test) {
    const bool can_reach_one = test.chapter == Chapter::nic_block || test.name.starts_with("rdma.far.");
    const auto is_named = [&](const std::string& pattern) { return names_test(pattern, test); };
    return test.shape == Shape::nic && (can_reach_one || !only_with_a_partner) && choice.includes(test) &&
           (only.empty() || std::ranges::any_of(only, is_named));
  });
}

std::vector<Meeting> usable_meetings(const Inventory& inventory, const RdmaSettings& settings,
                                     bool booted_image, const std::vector<LocalAddress>& here,
                                     std::vector<Incident>& incidents) {
  if (settings.key.empty()) {
    incidents.push_back({IncidentKind::rdma_failed, "[rdma]", "rdma.pairs needs rdma.key"});
    return {};
  }
  auto meetings = find_meetings(inventory, settings, here);
  if (meetings.empty()) {
    auto addresses =
        transformed(here, [](const LocalAddress& it) { return it.interface == "lo" ? "" : it.address; });
    std::erase(addresses, "");
    incidents.push_back({IncidentKind::not_paired, "",
                         "it has " + (addresses.empty() ? "no address" : list_some(addresses, 16))});
  }
  std::erase_if(meetings, [&](const Meeting& meeting) {
    if (!booted_image || find_end(here, meeting.pair.value().near) == nullptr ||
        find_end(here, meeting.pair.value().far) == nullptr)
      return !booted_image && !meeting.is_near;
    if (meeting.is_near)
      incidents.push_back(
          {IncidentKind::rdma_failed, meeting.pair.value().name(), "both ends are on this machine"});
    return true;
  });
  for (const Meeting& meeting : meetings) {
    if (!meeting.ports.empty()) continue;
    incidents.push_back({IncidentKind::rdma_failed, meeting.pair.value().name(),
                         "this machine has no RDMA port for the pair; rdma.software makes one in the image"});
  }
  return meetings;
}

}  // namespace

std::vector<LocalAddress> local_addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) throw_errno("cannot list the network's addresses");
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, ::freeifaddrs);
  std::vector<LocalAddress> here;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr != nullptr) here.push_back({entry->ifa_name, spelt(*entry->ifa_addr)});
  }
  return here;
}

std::vector<Meeting> find_meetings(const Inventory& inventory, const RdmaSettings& settings,
                                   const std::vector<LocalAddress>& here) {
  const auto ports = rdma_ports(inventory);
  std::vector<Meeting> meetings;
  for (const RdmaPair& pair : read_pairs(settings.pairs)) {
    for (const bool is_near : {true, false}) {
      const LocalAddress* own = find_end(here, is_near ? pair.near : pair.far);
      if (own == nullptr) continue;
      Meeting& meeting = meetings.emplace_back(pair, is_near, own->interface);
      for (const RdmaPort& port : ports) {
        if (port.port->interface == own->interface) meeting.ports.push_back(port.name);
      }
    }
  }
  // An end that is no RDMA port stands for all those that have no partner of their own.
  for (Meeting& meeting : meetings) {
    if (!meeting.ports.empty()) continue;
    for (const RdmaPort& port : ports) {
      const auto has_it = [&](const Meeting& other) {
        return other.is_near == meeting.is_near && std::ranges::count(other.ports, port.name) > 0;
      };
      if (std::ranges::none_of(meetings, has_it)) meeting.ports.push_back(port.name);
    }
  }
  return meetings;
}

Brief make_brief(const Inventory& inventory, const Profile& profile, const Settings& settings,
                 const RunInfo& run, const std::vector<LocalAddress>& here,
                 std::vector<Incident>& incidents) {
  const RdmaSettings& rdma = settings.rdma;
  Brief brief{.only = settings.run.only, .may_use_nics = !run.booted_image || rdma.is_asked_for()};
  if (!rdma.is_asked_for() || !asks_for(profile, brief.only, false)) return brief;
  if (!rdma.pairs.empty() && asks_for(profile, brief.only, true)) {
    for (Meeting& meeting : usable_meetings(inventory, rdma, run.booted_image, here, incidents))
      brief.meetings.push_back({std::move(meeting), rdma.key, run.id, rdma.wait_time});
  }
  // A port that is cabled to its partner has no link until that has started.
  if (brief.meetings.empty() && std::ranges::none_of(rdma_ports(inventory), &RdmaPort::is_active))
    incidents.push_back({IncidentKind::rdma_failed, "[rdma]", "no RDMA port is active"});
  return brief;
}

Incident account_of_meeting(const Meeting& meeting, const Measurement& outcome) {
  static const std::map<Cause, IncidentKind> kinds{{Cause::none, IncidentKind::partner_served},
                                                   {Cause::partner_absent, IncidentKind::partner_absent},
                                                   {Cause::partner_lost, IncidentKind::partner_lost},
                                                   {Cause::wrong_key, IncidentKind::wrong_key}};
  const auto kind = kinds.find(outcome.cause);
  return {kind != kinds.end() ? kind->second : IncidentKind::rdma_failed,
          meeting.pair ? meeting.pair->name() : "", outcome.reason};
}

}  // namespace lanecheck
