#include <fmt/core.h>

#include <map>

#include "core/input.hpp"
#include "core/report_json.hpp"
#include "core/text.hpp"
#include "deliver/dump.hpp"
#include "fuzz/fuzz.hpp"
#include "measure/rdma/messages.hpp"
#include "model/model.hpp"
#include "settings/settings.hpp"

namespace lanecheck::fuzz {
namespace {

std::string example(const char* name) {
  return read_input(fs::path(LANECHECK_REPOSITORY) / "configs/expect" / name, MiB);
}

// A few cells of each test, so that an input stays small and every chapter of a report is there.
Report small_report(model::Fault fault, const Settings& settings) {
  model::Server server = model::build_server({.gpus = 4, .nvlinks = 4, .nics = 2, .has_partner = true});
  model::plant(server, fault, 1);
  Report report = model::run(server, settings);
  std::map<std::string, int> kept;
  std::erase_if(report.results, [&](const Result& result) { return ++kept[result.cell.test] > 2; });
  return report;
}

std::string journal_records(Report report) {
  std::string records;
  for (const auto& result : std::exchange(report.results, {})) {
    records += fmt::format("step measuring\nstart {}\nresult {}\n", result.cell.id, to_json_line(result));
  }
  return fmt::format("report {}\n{}start gpu.local/gpu1\n", to_json_line(report), records);
}

std::string console_log(const Report& report) {
  std::string log = "[    1.000000] \x1b[1mkernel\x1b[0m\r\n[1/2] start gpu.local/gpu0\r\n";
  for (const auto& line : dump_lines(to_json_line(report.results.at(0)))) log += "12:00:00 " + line + "\r\n";
  return log;
}

// The bytes that are not given are 1, which as a string's number is the first.
std::string smbios_structure(char type, char length, const std::map<std::size_t, char>& bytes,
                             const char* text) {
  std::string structure(static_cast<std::size_t>(length), 1);
  structure[0] = type;
  structure[1] = length;
  for (const auto& [offset, byte] : bytes) structure.at(offset) = byte;
  return structure + text + std::string(2, '\0');
}

std::string smbios_table() {
  std::string table = smbios_structure(0, 0x18, {}, "2.4.1") + smbios_structure(1, 0x1B, {}, "S1") +
                      smbios_structure(2, 0x0F, {}, "Board") +
                      smbios_structure(4, 0x30, {{0x18, 0x41}}, "CPU0") +
                      smbios_structure(9, 0x18, {}, "Slot 5") + smbios_structure(16, 0x17, {{5, 3}}, "");
  for (const char* label : {"P0_CHANNEL_A_DIMM0", "CPU1_DIMM_B1", "PROC 2 DIMM 3", "A12"}) {
    table += smbios_structure(17, 0x5C, {{0x12, 0x22}}, label);
  }
  return table + smbios_structure(127, 4, {}, "");
}

// A 16550 at I/O port 0x2F8, at 115200 baud.
std::string spcr_table() {
  std::string table = "SPCR" + std::string(76, '\0');
  table[4] = 80;
  table[40] = 1;
  table.replace(44, 2, "\xF8\x02");
  table[58] = 7;
  return table;
}

}  // namespace

std::vector<std::string> seed_inputs() {
  std::vector<std::string> seeds;
  const auto add = [&](Parser parser, const std::string& bytes) {
    seeds.push_back(static_cast<char>(parser) + bytes);
  };
  add(Parser::settings, example("cxl-memory-server.toml"));
  add(Parser::settings,
      "\ufeffrun = { only = [a, 'b'], deadline = 1h30m }\r\n[report]\r\nurl = \"https://a:b@c/d\"\r\n"
      "label = \u201ca\u201d # b\n[[expect.waivers]]\ncode = a\nreason = \"\"\"b\\\n\\u00e9\"\"\"\n");
  add(Parser::kernel_command_line,
      "quiet lanecheck.config=http://a/b?c lanecheck.run.only=a,b lanecheck.cxl.hands_off "
      "lanecheck.report.token=t \"lanecheck.run.ladder_size=1 GiB\" lanecheck.expect.floors.a/*=5");
  Settings settings = parse_settings(example("8x-h100-sxm.toml"), "example");
  for (const auto fault :
       {model::Fault::uplink_narrow, model::Fault::expander_poison, model::Fault::dimms_missing}) {
    const Report report = small_report(fault, std::exchange(settings, {}));
    add(Parser::report, report_to_json(report));
    if (fault != model::Fault::uplink_narrow) continue;
    add(Parser::journal, journal_records(report));
    add(Parser::capture, console_log(report));
  }
  add(Parser::settings,
      "[rdma]\npairs = ['b8:3f:d2:00:00:01 <-> b83f.d200.0002', '10.0.0.1 -> [fd00::2]:7']\nkey = k\n");
  const Grant grant{.gids = {"fe80::1"}, .mtu = 1024, .queues = {17, 18}};
  add(Parser::rdma_request,
      write_message(Question{.ask = Ask::open, .port = "nic0", .memory = "node0", .exposure = {grant, MiB}}));
  add(Parser::rdma_request,
      write_message(Question{.ask = Ask::prove, .walk = {4096, 32768, 32000, 700, 20251, 3}}));
  add(Parser::rdma_reply,
      write_message(
          Answer{.offer = {{"nic0", 50, {{"node0", MemoryKind::dram, false, true, MiB}}}}, .grant = grant}));
  add(Parser::rdma_stream,
      "lanecheck rdma 1" + std::string(32, 'n') + "00000002" + std::string(32, 's') + "{}");
  add(Parser::smbios, smbios_table());
  add(Parser::spcr, spcr_table());
  add(Parser::serial_keys, "\rdetails\r\nresend 3,17-20\r");
  return seeds;
}

}  // namespace lanecheck::fuzz
