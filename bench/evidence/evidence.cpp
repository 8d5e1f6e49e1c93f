#include "evidence/evidence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <future>

#include "core/clock.hpp"
#include "core/codes.hpp"
#include "core/error.hpp"
#include "core/parts.hpp"
#include "evidence/archive.hpp"
#include "evidence/smbios_dump.hpp"
#include "survey/cxl_commands.hpp"

namespace lanecheck {
namespace {

constexpr Bytes largest_output = 16 * MiB;
constexpr Bytes largest_log_end = 4 * MiB;
constexpr Bytes largest_bug_report = 32 * MiB;
constexpr double bug_report_patience = 5;

// Only its owner can enter it, since the bug report lies there before its secrets are taken out.
class ScratchFolder {
 public:
  ScratchFolder() : path_(fs::temp_directory_path() / "lanecheck-evidence-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) throw_errno("cannot make a temporary folder");
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// In a process of its own, which can be ended where a driver hangs.
Exhibit take_snapshot(Snapshot& snapshot, double seconds) {
  Exhibit exhibit{"sys/, proc/, commands/", "lanecheck survey --save"};
  try {
    const ScratchFolder scratch;
    const std::string file = scratch.path() + "/snapshot.tar.gz";
    exhibit.trouble =
        output_of("", {"/proc/self/exe", "survey", "--save", file}, seconds, largest_output).trouble;
    if (exhibit.trouble.empty()) snapshot = Snapshot::load(file);
  } catch (const std::runtime_error& error) {
    exhibit.trouble = error.what();
  }
  return exhibit;
}

// The script writes a gzip stream for each section, so zcat gives those before one that hung.
Exhibit nvidia_bug_report(double seconds) {
  Exhibit exhibit{"nvidia-bug-report.log", "nvidia-bug-report.sh"};
  try {
    const ScratchFolder scratch;
    // Kernel parameters are in init's environment, and the script leaves files where it runs.
    const Exhibit run = output_of("",
                                  {"env", "-i", "PATH=/usr/bin:/bin", "sh", "-c",
                                   R"(cd "$0" && exec nvidia-bug-report.sh)", scratch.path()},
                                  bug_report_patience * seconds, largest_output);
    Exhibit log =
        output_of("", {"zcat", scratch.path() + "/" + exhibit.name + ".gz"}, seconds, largest_bug_report);
    exhibit.bytes = std::move(log.bytes);
    exhibit.trouble = run.trouble.empty() ? log.trouble : run.trouble;
  } catch (const std::system_error& error) {
    exhibit.trouble = error.what();
  }
  return exhibit;
}

void add_logs(std::vector<Exhibit>& exhibits, bool booted_image) {
  const std::string folder = booted_image ? "/run/lanecheck/" : "/var/log/";
  for (const fs::path log : {folder + "fabricmanager.log", std::string("/var/log/nvlsm.log"),
                             std::string("/run/lanecheck/nvidia.log")}) {
    if (Root().exists(log)) exhibits.push_back(end_of_log(log.filename(), log, largest_log_end));
  }
}

}  // namespace

bool has_gpu_fault(const Report& report) {
  const Parts parts(report);
  const auto is_nvidias = [&](const std::string& id) {
    return parts.find(PartKind::gpu, id) != nullptr || parts.find(PartKind::nvswitch, id) != nullptr;
  };
  return std::ranges::any_of(report.findings, [&](const Finding& finding) {
    const bool is_logged = finding.code == codes::gpu_xid.name && finding.severity == Severity::warn;
    const bool is_grave = finding.severity == Severity::fail || is_logged;
    return is_grave && (finding.code.starts_with("gpu_") || finding.code.starts_with("nv") ||
                        std::ranges::any_of(finding.part_ids, is_nvidias));
  });
}

std::string gather_evidence(const Report& report, const Settings& settings, double seconds) {
  const Stopwatch clock;
  const Inventory& inventory = report.inventory;
  // All at once, so that one that hangs takes no time from the others.
  std::vector<std::future<Exhibit>> coming;
  const auto ask = [&](const char* name, const std::vector<std::string>& command) {
    coming.push_back(std::async(std::launch::async, output_of, name, command, seconds, largest_output));
  };
  ask("dmesg.txt", {"dmesg"});
  ask("lspci.txt", {"lspci", "-vvvxxxx"});
  // The image has tried to load the driver, and nvidia-smi would only try again.
  if (!report.run.booted_image || inventory.driver.state == DriverState::loaded)
    ask("nvidia-smi.txt", {"nvidia-smi", "-q"});
  if (!inventory.cxl.devices.empty() || !inventory.dax.empty()) {
    ask("cxl-list.txt", command_line(CxlCommand::list));
    ask("cxl-health.txt", command_line(CxlCommand::list_health));
  }

  Snapshot snapshot;
  std::vector<Exhibit> exhibits{take_snapshot(snapshot, seconds)};
  // After the survey, since a BMC answers one question at a time.
  if (inventory.bmc && inventory.bmc->state == BmcState::answering) {
    exhibits.push_back(output_of("bmc-events.txt", {"ipmitool", "-I", "open", "sel", "elist"},
                                 std::max(seconds - clock.seconds(), 0.0), largest_output));
  }
  exhibits.push_back(smbios_dump(Root()));
  add_logs(exhibits, report.run.booted_image);
  for (auto& exhibit : coming) exhibits.push_back(exhibit.get());
  // Last, since it keeps the driver and the bus busy.
  if (report.run.booted_image && has_gpu_fault(report)) exhibits.push_back(nvidia_bug_report(seconds));

  return pack_evidence(
      fmt::format("Evidence gathered after run {} of {}.", report.run.id, report.run.started),
      std::move(snapshot), std::move(exhibits), Scrubber(settings, try_read("/proc/cmdline").value_or("")));
}

}  // namespace lanecheck
