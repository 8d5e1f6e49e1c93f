#include <catch2/generators/catch_generators.hpp>

#include "core/topology.hpp"
#include "judge/tests/support.hpp"

using namespace lanecheck;
using namespace lanecheck::testing;

namespace {

// nic0 and nic1 share switches with GPUs. nic2 and nic3 have their own.
model::Server cluster_node(bool has_partner = true) {
  return quiet_server({.gpus = 4, .expanders = 0, .nics = 4, .has_partner = has_partner});
}

Report rdma_run(const model::Server& server, const char* only = "rdma.*", const char* profile = "standard") {
  return model::run(server, {.run = {.profile = profile, .only = {only, "cpu.read", "gpu.h2d.ce"}}});
}

bool is_untested(const Report& report, const std::string& words) {
  return std::ranges::any_of(report.summary.not_tested,
                             [&](const auto& line) { return mentions(line, words); });
}

void count_at_port(model::Server& server, CounterKind kind, std::uint64_t count) {
  server.health_before.counters = {{kind, "nic1", 7}};
  server.health_after.counters = {{kind, "nic1", 7 + count}};
}

}  // namespace

TEST_CASE("sound NICs pass, with every RDMA figure judged") {
  const Report report = model::run(quiet_server({.nics = 4, .has_partner = true}));
  CHECK(outcome(report) == "PASS");
  for (const Result& each : report.results)
    CHECK((each.cell.nic.empty() || each.judgement == Judgement::pass));
  CHECK(result(report, "rdma.write/nic2/gpu4").expected.value().basis == "a port of 400 Gb/s");
  CHECK(result(report, "rdma.far.write/nic0/node0").phase == "alone");
  CHECK(std::ranges::any_of(report.results, [](const Result& it) {
    return it.cell.id.starts_with("rdma.block.seq.flush/nic0/dax@");
  }));
  CHECK(!is_untested(report, "RDMA cables"));
  CHECK(report.settings.rdma.key == "...");
}

TEST_CASE("NICs that nobody asked to test are listed, and spoil no PASS") {
  model::Server server = cluster_node();
  server.rdma = {};
  const Report report = run_on(server);
  CHECK(outcome(report) == "PASS");
  CHECK(!report.run.partial);
  CHECK(is_untested(report, "NICs (" + server.inventory.nics[0].pci));
  CHECK(is_untested(run_on(cluster_node(false)), "RDMA cables (nic0, nic1, nic2, nic3)"));
}

TEST_CASE("each fault of a NIC is named, and no other part") {
  using enum model::Fault;
  const auto [fault, code] = GENERATE(table<model::Fault, std::string>({{nic_slow, "nic_slow"},
                                                                        {port_flapping, "port_flapping"},
                                                                        {nic_uplink_narrow, "link_degraded"},
                                                                        {cable_slow, "cable_slow"}}));
  const std::uint64_t seed = GENERATE(1, 2, 3);
  model::Server server = cluster_node();
  const std::string part = model::plant(server, fault, seed);
  const Report report = rdma_run(server);
  CAPTURE(seed, finding(report, code).part, finding(report, code).message);
  CHECK(outcome(report) == "FAIL " + code);
  CHECK(names(finding(report, code), part));
  CHECK(!names(finding(report, code), "nic2"));
}

TEST_CASE("a narrow way to a NIC counts only where the port needs more") {
  model::Server server = cluster_node(false);
  const std::string card = server.inventory.nics[3].pci;
  const bool of_uplink = GENERATE(true, false);
  const std::string link = of_uplink ? path_to_root(server.inventory, card).at(1).device->address : card;
  narrow_link(server, link, 8, 8);
  server.inventory.slots.clear();
  const Report narrow = rdma_run(server);
  CHECK(outcome(narrow) == "WARN slot_narrow");
  CHECK(names(finding(narrow, "slot_narrow"), link));

  for (Nic& nic : server.inventory.nics) nic.ports[0].rate_gbit_s = 200;
  CHECK(outcome(rdma_run(server)) == "PASS");
}

TEST_CASE("a port is held to its siblings' rate and state") {
  model::Server server = cluster_node(false);
  server.inventory.nics[1].ports[0].rate_gbit_s = 200;
  CHECK(outcome(rdma_run(server)) == "WARN port_rate_low");

  server.inventory.nics[1].ports[0] = {.state = PortState::down, .link_layer = "Ethernet"};
  const Report report = rdma_run(server);
  CHECK(outcome(report) == "WARN port_inactive");
  CHECK(is_untested(report, "NICs (" + server.inventory.nics[1].pci));

  for (Nic& nic : server.inventory.nics) nic.ports[0].state = PortState::initializing;
  CHECK(outcome(run_on(server)) == "INCOMPLETE rdma_failed");
}

TEST_CASE("a port's counters are judged by how much they rose") {
  using enum CounterKind;
  const auto [kind, count, has_partner, expected] =
      GENERATE(table<CounterKind, std::uint64_t, bool, std::string>(
          {{port_downs, 0, false, "PASS"},
           {port_downs, 1, false, "FAIL port_flapping"},
           {port_downs, 1, true, "PASS"},
           {port_downs, 3, true, "FAIL port_flapping"},
           {port_integrity_errors, 1, false, "FAIL port_errors"},
           {port_symbol_errors, 20, false, "PASS"},
           {port_symbol_errors, 21, false, "FAIL port_errors"},
           {port_recoveries, 51, false, "WARN port_errors"},
           {port_receive_errors, 100, false, "PASS"}}));
  CAPTURE(name_of(kind), count, has_partner);
  model::Server server = cluster_node(has_partner);
  count_at_port(server, kind, count);
  CHECK(outcome(rdma_run(server, "rdma.*write")) == expected);
}

TEST_CASE("each cause of a missing RDMA figure has its own finding") {
  const auto [cause, expected] =
      GENERATE(table<Cause, std::string>({{Cause::port_lost, "FAIL port_lost"},
                                          {Cause::partner_lost, "INCOMPLETE partner_lost"},
                                          {Cause::partner_absent, "INCOMPLETE partner_absent"},
                                          {Cause::wrong_key, "INCOMPLETE wrong_key"},
                                          {Cause::memlock, "INCOMPLETE memlock_low"},
                                          {Cause::no_verbs, "INCOMPLETE rdma_unavailable"},
                                          {Cause::port_inactive, "INCOMPLETE port_inactive"},
                                          {Cause::rdma, "INCOMPLETE rdma_failed"},
                                          {Cause::corrupt, "FAIL data_corrupt"},
                                          {Cause::no_dma_buf, "PASS"}}));
  model::Server server = cluster_node();
  give(server, "rdma.far.*/nic2/*", no_figure(Status::skipped, cause, "as planted"));
  const Report report = rdma_run(server, "rdma.far.write");
  CHECK(outcome(report) == expected);
  CHECK((expected == "PASS" || names(report.findings.at(0), "nic2")));
  CHECK(is_untested(report, "RDMA cables (nic2): no cell gave a figure"));
}

TEST_CASE("nothing is expected of Soft-RoCE's speed") {
  model::Server server = cluster_node();
  for (Nic& nic : server.inventory.nics) nic.rdma = RdmaKind::software;
  server.nics[1].efficiency = 0.001;
  const Report report = rdma_run(server);
  CHECK(outcome(report) == "PASS");
  CHECK(result(report, "rdma.write/nic1/node0").judgement == Judgement::unjudged);
}

TEST_CASE("pairs that cannot be tested never pass in silence") {
  model::Server server = cluster_node();
  SECTION("no key") {
    server.rdma.key.clear();
    CHECK(outcome(run_on(server)) == "INCOMPLETE rdma_failed");
  }
  SECTION("other machines") {
    server.rdma.pairs = {"02:00:00:00:07:00 <-> 02:00:00:00:08:00"};
    const Report report = run_on(server);
    CHECK(outcome(report) == "WARN not_paired");
    CHECK(mentions(finding(report, "not_paired").message, "02:00:00:00:01:03"));
  }
  SECTION("a far end that nobody visits") {
    server.rdma.pairs = {"02:00:00:00:07:00 -> 02:00:00:00:01:00"};
    CHECK(outcome(run_on(server)) == "INCOMPLETE partner_absent");
    CHECK(outcome(run_on(server, {}, "burn")) == "PASS");
  }
}

TEST_CASE("a NIC whose cells hang is named") {
  model::Server server = cluster_node();
  server.tamper = [](const Cell& cell, int, Measurement& measurement) {
    if (cell.nic == "nic1") measurement = no_figure(Status::timeout, Cause::hang, "no answer");
  };
  const Report report = rdma_run(server, "rdma.write");
  CHECK(outcome(report) == "INCOMPLETE cell_timeout");
  CHECK(finding(report, "cell_timeout").part.starts_with("NIC 1"));
}
