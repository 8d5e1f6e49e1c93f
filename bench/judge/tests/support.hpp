#pragma once

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <stdexcept>
#include <string>

#include "core/statistics.hpp"
#include "core/text.hpp"
#include "judge/judge.hpp"
#include "model/model.hpp"

namespace lanecheck::testing {

inline model::Server quiet_server(const model::Design& design = {}) {
  model::Server server = model::build_server(design);
  server.noise = 0;
  return server;
}

// One socket, and GPUs on root ports of their own with no NVLink.
inline model::Design plain(int gpus, double speed_gts = 32, int expanders = 0) {
  return {.sockets = 1,
          .gpus = gpus,
          .gpus_per_switch = 0,
          .gpu_speed_gts = speed_gts,
          .nvlinks = 0,
          .nvswitch = false,
          .expanders = expanders};
}

inline Report run_on(const model::Server& server, const ExpectSettings& expect = {},
                     const char* profile = "quick") {
  return model::run(server, {.run = {.profile = profile}, .expect = expect});
}

inline Report judged(Report report, const ExpectSettings& expect) {
  report.settings.expect = expect;
  judge(report);
  return report;
}

// Makes the cells that match a pattern give this, after any earlier such call.
inline void give(model::Server& server, const std::string& pattern, const Measurement& given) {
  server.tamper = [pattern, given, earlier = server.tamper](const Cell& cell, int attempt,
                                                            Measurement& measurement) {
    if (earlier) earlier(cell, attempt, measurement);
    if (!glob_matches(pattern, cell.id)) return;
    static_cast<Attempt&>(measurement) = given;
    measurement.details.insert(given.details.begin(), given.details.end());
    if (given.status != Status::ok) measurement.metrics.clear();
  };
}

inline void give(model::Server& server, const std::string& pattern, double figure) {
  give(server, pattern, summarise({figure}));
}

inline bool mentions(const std::string& text, const std::string& words) {
  return text.find(words) != std::string::npos;
}

inline bool names(const Finding& finding, const std::string& id) {
  return std::ranges::count(finding.part_ids, id) > 0;
}

// "FAIL link_degraded cxl_slow": the verdict, and the findings that are more than a note.
inline std::string outcome(const Report& report) {
  std::string text(name_of(report.verdict));
  for (const auto& finding : report.findings)
    text += finding.severity != Severity::info ? " " + finding.code : "";
  return text;
}

inline Finding finding(const Report& report, const std::string& code) {
  const auto found = std::ranges::find(report.findings, code, &Finding::code);
  if (found == report.findings.end()) throw std::out_of_range("no " + code + " in " + outcome(report));
  return *found;
}

inline Result result(const Report& report, const std::string& id) {
  const auto found = std::ranges::find(report.results, id, [](const Result& each) { return each.cell.id; });
  if (found == report.results.end()) throw std::out_of_range("no cell " + id);
  return *found;
}

// Its own end and the port above it. The port can do no more than `port_width`.
inline void narrow_link(model::Server& server, const std::string& address, int width, int port_width) {
  server.links.at(address).width = width;
  PciDevice& device = model::pci_device(server, address);
  PciDevice& port = model::pci_device(server, device.parent);
  const double speed = server.links.at(address).speed_gts;
  device.link = Link{speed, width, speed, device.link.value_or(Link{}).max_width};
  port.link = Link{speed, width, speed, port_width};
}

}  // namespace lanecheck::testing
