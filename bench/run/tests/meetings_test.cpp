#include "run/meetings.hpp"

#include <catch2/catch_test_macros.hpp>

#include "core/text.hpp"
#include "model/server.hpp"

namespace lanecheck {
namespace {

std::string meetings_for(const std::vector<std::string>& pairs, bool booted_image) {
  const Inventory inventory = model::build_server({.nics = 3}).inventory;
  const std::vector<LocalAddress> here{
      {"mgmt", "10.0.0.1"}, {"eth1", "02:00:00:00:01:01"}, {"eth2", "02:00:00:00:01:02"}};
  std::vector<Incident> incidents;
  const Brief brief = make_brief(inventory, load_profile({}), {.rdma = {.pairs = pairs, .key = "k"}},
                                 {.booted_image = booted_image}, here, incidents);
  auto parts = transformed(brief.meetings, [](const Rendezvous& it) {
    return (it.meeting.is_near ? "near " : "far ") + join(it.meeting.ports, "+");
  });
  for (const Incident& incident : incidents) parts.push_back(incident.message);
  return join(parts, ", ");
}

}  // namespace

TEST_CASE("a machine finds its parts in a rack's pairs, in their order") {
  const std::vector<std::string> rack{"10.0.0.8 <-> 10.0.0.9", "02:00:00:00:02:01 <-> 02:00:00:00:01:01",
                                      "10.0.0.1 -> 10.0.0.2"};
  CHECK(meetings_for(rack, true) == "far nic1, near nic1, near nic0+nic2");
  CHECK(meetings_for(rack, false) == "near nic1, near nic0+nic2");
  CHECK(meetings_for({"02:00:00:00:01:01 -> 02:00:00:00:01:02"}, true) == "both ends are on this machine");
}

}  // namespace lanecheck
