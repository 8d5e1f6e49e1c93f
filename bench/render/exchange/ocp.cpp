// OCP Test and Validation 2.0: a step for each test, with a measurement for each figure, then a step whose
// diagnoses are the findings.
#include <fmt/core.h>

#include <algorithm>

#include <ctime>
#include <iomanip>
#include <sstream>
#include "core/json.hpp"
#include "core/topology.hpp"
#include "render/escape.hpp"
#include "render/exchange/outcome.hpp"
#include "render/render.hpp"
#include "render/view/catalog.hpp"
#include "render/view/overview.hpp"
#include "render/view/words.hpp"

namespace lanecheck {
namespace {

// The schema allows no nulls, and an empty string would say nothing.
Json known_fields(std::initializer_list<std::pair<const char*, std::string_view>> fields) {
  Json object = Json::object();
  for (const auto& [name, value] : fields) {
    if (!value.empty()) object[name] = clean_text(value);
  }
  return object;
}

class Stream {
 public:
  void set_time(std::time_t time) {
    constexpr std::time_t end_of_year_9999 = 253402300799;
    time = std::min(time, end_of_year_9999);
    std::tm utc{};
    timestamp_ = (std::ostringstream() << std::put_time(::gmtime_r(&time, &utc), "%FT%TZ")).str();
  }
  void write(const char* kind, const Json& artifact) {
    text_ += dump_json({{kind, artifact}, {"sequenceNumber", sequence_++}, {"timestamp", timestamp_}}) + "\n";
  }
  void in_run(const char* kind, const Json& content) { write("testRunArtifact", {{kind, content}}); }
  void in_step(const char* kind, const Json& content) {
    write("testStepArtifact", {{"testStepId", std::to_string(step_)}, {kind, content}});
  }
  void start_step(std::string_view name) { in_step("testStepStart", {{"name", clean_text(name)}}); }
  void end_step(const char* status) {
    in_step("testStepEnd", {{"status", status}});
    ++step_;
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::string timestamp_;
  int sequence_ = 0;
  int step_ = 0;
};

// Each part's hardwareInfo, under the id that findings give the part.
using Hardware = std::map<std::string, Json>;

Hardware list_hardware(const Inventory& inventory) {
  Hardware hardware;
  const auto add = [&](const std::string& id, Json fields) {
    if (id.empty()) return;
    fields["hardwareInfoId"] = fields["name"] = clean_text(id);
    hardware.try_emplace(clean_text(id), std::move(fields));
  };
  for (const auto& gpu : inventory.gpus) {
    add(gpu_name(gpu.index), known_fields({{"partType", "GPU"},
                                           {"location", gpu.pci},
                                           {"partNumber", gpu.model},
                                           {"serialNumber", gpu.serial},
                                           {"version", gpu.vbios}}));
  }
  for (const auto& nic : inventory.nics) {
    add(nic_name(nic.index), known_fields({{"partType", "NIC"},
                                           {"location", nic.pci},
                                           {"partNumber", nic.model},
                                           {"serialNumber", nic.serial},
                                           {"version", nic.firmware}}));
  }
  for (const auto& device : inventory.cxl.devices) {
    add(device.pci, known_fields({{"partType", "CXL memory"},
                                  {"location", device.slot},
                                  {"serialNumber", device.serial},
                                  {"version", device.firmware}}));
  }
  for (const auto& dimm : inventory.dimms) {
    if (dimm.bytes == 0) continue;
    add(dimm.locator, known_fields({{"partType", "DIMM"},
                                    {"location", dimm.bank},
                                    {"manufacturer", dimm.manufacturer},
                                    {"manufacturerPartNumber", dimm.part_number},
                                    {"serialNumber", dimm.serial}}));
  }
  for (const auto& node : inventory.nodes) add(node_name(node.id), known_fields({{"partType", "NUMA node"}}));
  for (const auto& device : inventory.pci) {
    if (device.role != PciRole::switch_upstream) continue;
    add(device.address, known_fields({{"partType", "PCIe switch"}, {"location", device.slot}}));
  }
  return hardware;
}

Json dut_info(const Report& report, const Hardware& hardware) {
  const Inventory& inventory = report.inventory;
  const System& system = inventory.system;
  Json dut{{"dutInfoId", clean_text(system.uuid.empty() ? report.run.id : system.uuid)},
           {"name", clean_text(system.hostname.empty() ? machine_name(system) : system.hostname)}};
  dut["platformInfos"].push_back(known_fields({{"info", hardware_text(inventory)}}));
  const auto add_software = [&](const char* name, const char* type, const std::string& version) {
    if (version.empty()) return;
    dut["softwareInfos"].push_back(known_fields(
        {{"softwareInfoId", name}, {"name", name}, {"softwareType", type}, {"version", version}}));
  };
  add_software("bios", "FIRMWARE", system.bios_version);
  add_software("linux", "SYSTEM", inventory.configuration.kernel);
  add_software("nvidia", "SYSTEM", inventory.driver.version);
  for (const auto& [id, fields] : hardware) dut["hardwareInfos"].push_back(fields);
  dut["metadata"] =
      known_fields({{"vendor", system.vendor}, {"product", system.product}, {"serial", system.serial}});
  return dut;
}

Json run_start(const Report& report, const Hardware& hardware) {
  const RunInfo& run = report.run;
  std::string command = "lanecheck run --profile " + run.profile;
  for (const auto& pattern : report.settings.run.only) command += fmt::format(" --only '{}'", pattern);
  if (run.prepared) command += " --prepare";
  if (report.settings.run.strict) command += " --strict";

  Json start = known_fields({{"name", "lanecheck"}, {"commandLine", command}});
  start["version"] = clean_text(run.version);
  start["parameters"] = known_fields({{"profile", run.profile}, {"label", report.settings.report.label}});
  start["parameters"]["profile_version"] = run.profile_version;
  start["dutInfo"] = dut_info(report, hardware);
  start["metadata"] = known_fields({{"run_id", run.id}, {"verdict", name_of(report.verdict)}});
  start["metadata"]["partial"] = run.partial;
  start["metadata"]["modelled"] = run.modelled;
  return start;
}

Json measurement(const Result& result, double figure, const Hardware& hardware) {
  Json json{{"name", clean_text(result.cell.id)},
            {"value", encode_number(figure)},
            {"unit", clean_text(result.unit)}};
  if (hardware.contains(result.cell.nic)) {
    json["hardwareInfoId"] = result.cell.nic;
  } else if (result.cell.gpus.size() == 1 && hardware.contains(gpu_name(result.cell.gpus[0]))) {
    json["hardwareInfoId"] = gpu_name(result.cell.gpus[0]);
  }
  json["metadata"]["judgement"] = name_of(result.judgement);
  if (const auto& expected = result.expected) {
    json["metadata"]["expected"] = encode_number(expected->value);
    json["metadata"]["source"] = name_of(expected->source);
    if (expected->fail_at) {
      const char* type = lower_is_better(result) ? "LESS_THAN_OR_EQUAL" : "GREATER_THAN_OR_EQUAL";
      json["validators"].push_back({{"type", type}, {"value", encode_number(*expected->fail_at)}});
    }
  }
  return json;
}

void write_test(Stream& stream, const TestResults& test, const Hardware& hardware) {
  stream.start_step(test.info.name);
  bool measured = false;
  bool broke = false;
  for (const Result* result : test.results) {
    const std::string why = fmt::format("{}: {}: {}", result->cell.id, outcome_text(*result), result->reason);
    if (const auto figure = figure_of(*result)) {
      measured = true;
      stream.in_step("measurement", measurement(*result, *figure, hardware));
    } else if (result->status == Status::skipped) {
      stream.in_step("log", known_fields({{"severity", "INFO"}, {"message", why}}));
    } else {
      broke = true;
      stream.in_step("error", known_fields({{"symptom", name_of(result->cause)}, {"message", why}}));
    }
  }
  stream.end_step(broke ? "ERROR" : measured ? "COMPLETE" : "SKIP");
}

void write_findings(Stream& stream, const Report& report, const Hardware& hardware) {
  stream.start_step("findings");
  for (const Finding* finding : ranked_findings(report)) {
    const bool harmless =
        !finding->waiver.empty() || (finding->severity == Severity::info && !finding->untested);
    const char* type = counts_as_failure(report, *finding) ? "FAIL" : harmless ? "PASS" : "UNKNOWN";
    Json diagnosis = known_fields({{"type", type}, {"message", finding_sentence(*finding)}});
    diagnosis["verdict"] = clean_text(finding->code);
    const auto part =
        std::ranges::find_if(finding->part_ids, [&](const auto& id) { return hardware.contains(id); });
    if (part != finding->part_ids.end()) diagnosis["hardwareInfoId"] = *part;
    stream.in_step("diagnosis", diagnosis);
  }
  stream.end_step("COMPLETE");
}

// The specification allows COMPLETE with PASS or FAIL, and ERROR or SKIP with NOT_APPLICABLE.
void write_ending(Stream& stream, const Report& report) {
  if (report.verdict == Verdict::INCOMPLETE) {
    const std::string message(verdict_meaning(report));
    stream.in_run("error", known_fields({{"symptom", "incomplete"}, {"message", message}}));
    stream.in_run("testRunEnd", known_fields({{"status", "ERROR"}, {"result", "NOT_APPLICABLE"}}));
    return;
  }
  const bool accepted = exit_code(report.verdict, report.settings.run.strict) == 0;
  stream.in_run("testRunEnd", known_fields({{"status", "COMPLETE"}, {"result", accepted ? "PASS" : "FAIL"}}));
}

}  // namespace

std::string render_ocp(const Report& report) {
  const Hardware hardware = list_hardware(report.inventory);
  Stream stream;
  stream.set_time(start_time(report.run));
  stream.write("schemaVersion", {{"major", 2}, {"minor", 0}});
  stream.in_run("testRunStart", run_start(report, hardware));
  for (const auto& notice : notices(report)) {
    stream.in_run("log",
                  known_fields({{"severity", "WARNING"}, {"message", notice.label + ": " + notice.text}}));
  }
  stream.in_run("log", known_fields({{"severity", "INFO"}, {"message", coverage_text(report)}}));

  // A report has no time for each cell: whatever follows is stamped with the run's end.
  stream.set_time(start_time(report.run) +
                  static_cast<std::time_t>(std::clamp(report.run.seconds, 0.0, 1e9)));
  for (const auto& test : group_by_test(report)) write_test(stream, test, hardware);
  write_findings(stream, report, hardware);
  write_ending(stream, report);
  return stream.text();
}

}  // namespace lanecheck
