#include "evidence/evidence.hpp"

#include <catch2/catch_test_macros.hpp>
#include <numeric>
#include <random>

#include "evidence/archive.hpp"
#include "evidence/smbios_dump.hpp"
#include "model/model.hpp"
#include "testing/files.hpp"

namespace lanecheck {
namespace {

using namespace std::string_literals;

TEST_CASE("no secret survives in any form that the kernel gives its command line") {
  const std::string line =
      "iommu=pt selinux=0 lanecheck.report.token=SECRET "
      "lanecheck.config=https://me:SECRET-password@lab/SECRET-dir/a.toml "
      "rootpw=\"SECRET one\" SECRET2 lanecheck.rdma.key=\"a SECRET key\"";
  const Scrubber scrubber({.report = {.url = "https://lab/in/SECRET-drop?sig=SECRET-signature"}}, line);
  for (const std::string& logged :
       {line, "[    0.0] Command line: " + line, "[    0.1] Kernel command line: " + line.substr(0, 75),
        "[    0.1] Unknown kernel command line parameters \"SECRET2 rootpw=SECRET one\", will be passed"s,
        "[    2.0]   with arguments:\n[    2.0]     /init\n[    2.0]     odd SECRET-quoting"s,
        "[    2.0]   with environment:\n[    2.0]     rootpw=SECRET one"s,
        "Booting kernel: `a SECRET key' invalid for parameter `x'"s,
        "GET /in/SECRET-drop?sig=SECRET-signature"s, "bad sig SECRET-signature"s, "Bearer SECRET"s,
        "see ftp://other/SECRET-of-another"s}) {
    const std::string safe = scrubber.scrub(logged + "\n[    3.0] pci 0000:00:01.0: BAR 0 in use\n");
    INFO(safe);
    CHECK(safe.find("SECRET") == std::string::npos);
    CHECK(safe.ends_with("\n[    3.0] pci 0000:00:01.0: BAR 0 in use\n"));
  }
  CHECK(scrubber.scrub("Command line: " + line).starts_with("Command line: iommu=pt selinux=... "));
}

TEST_CASE("a short word on the kernel command line takes no figure out of a log") {
  const Scrubber scrubber({}, "3 -- 32768");
  CHECK(scrubber.scrub("IRQ 3, max 32768, by --save") == "IRQ 3, max 32768, by --save");
  CHECK(scrubber.scrub("Command line: 3 -- 32768").find("32768") == std::string::npos);
}

TEST_CASE("a command that hangs, never ends its output or is missing gives what it can, in whole lines") {
  const Exhibit hung = output_of("a", {"sh", "-c", "printf 'one\\ntw'; exec sleep 600"}, 2, MiB);
  CHECK(hung.bytes == "one\n");
  CHECK(hung.trouble == "it did not finish within 2 s");
  const Exhibit endless = output_of("b", {"yes", "ab"}, 600, 7);
  CHECK(endless.bytes == "ab\nab\n");
  CHECK(endless.trouble.starts_with("it was cut at"));
  CHECK(output_of("c", {"no-such-program"}, 600, MiB).trouble.starts_with("cannot run no-such-program"));
}

TEST_CASE("the archive leaves out its largest exhibits to stay within its limit, and says so") {
  const testing::TemporaryFolder folder;
  std::string noise(64 * KiB, '\0');
  std::ranges::generate(noise, [random = std::minstd_rand(std::random_device()())]() mutable {
    return static_cast<char>(random() >> 8);
  });
  const Exhibit log = end_of_log("log.txt", folder.write("log", "first line\nlast\n"), 8);
  const std::string archive =
      pack_evidence("", {}, {{"noise.bin", "", noise}, log}, Scrubber({}, ""), 32 * KiB);
  CHECK(archive.size() <= 32 * KiB);
  const Snapshot files = Snapshot::load(folder.write("evidence.tar.gz", archive));
  REQUIRE(files.names_in("/") == std::vector<std::string>{"contents.txt", "log.txt"});
  CHECK(files.find("/log.txt", Snapshot::Type::file)->content == "\nlast\n");
  CHECK(files.find("/contents.txt", Snapshot::Type::file)->content.find("left out") != std::string::npos);
}

TEST_CASE("the SMBIOS dump has a sound entry point, and no OEM strings") {
  const testing::TemporaryFolder folder;
  folder.write("sys/firmware/dmi/tables/smbios_entry_point", "_SM_\x01\x1f\x02\x08\x00"s);
  folder.write("sys/firmware/dmi/tables/DMI", "\x0b\x05\0\0\x01SECRET\0\0\0\x05\x01\0\x01Maker\0\0"s);
  const std::string dump = smbios_dump(Root(folder.path())).bytes;
  CHECK(dump.substr(32) == "\0\x05\x01\0\x01Maker\0\0\x7f\x04\xff\xfe\0\0"s);
  CHECK(dump.substr(6, 11) == "\x18\x02\x08\0\x01\0\x12\0\0\0\x20"s);
  CHECK(std::accumulate(dump.begin(), dump.begin() + 24, 0) % 256 == 0);
}

TEST_CASE("only a fault of a GPU calls for NVIDIA's bug report") {
  const auto calls_for_it = [](const char* scenario) {
    return has_gpu_fault(model::modelled_report(scenario, 1, {.run = {.profile = "quick"}}));
  };
  for (const char* scenario : {"gpu_lost", "gpu_ecc", "gpu_narrow_link"}) CHECK(calls_for_it(scenario));
  for (const char* scenario : {"healthy", "no_gpu", "expander_poison"}) CHECK_FALSE(calls_for_it(scenario));
}

}  // namespace
}  // namespace lanecheck
