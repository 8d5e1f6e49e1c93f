#include "boot/boot_settings.hpp"

#include <catch2/catch_test_macros.hpp>

#include "testing/files.hpp"

namespace lanecheck {
namespace {

class Boot {
 public:
  BootSettings with(std::string_view file, const std::string& command_line) const {
    stick_.write("LANECHECK.TOML", file);
    stick_.write("site.pem", "a certificate");
    return gather_settings(
        {.command_line = command_line, .stick = stick_.path(), .scratch = scratch_.path()});
  }

 private:
  testing::TemporaryFolder stick_;
  testing::TemporaryFolder scratch_;
};

TEST_CASE("the kernel command line goes before the stick, and the CA file outlasts the stick") {
  const Boot boot;
  const auto settings = boot.with("[run]\nprofile='soak'\nafter='reboot'\n[report]\nca_file='site.pem'\n",
                                  "quiet lanecheck.run.profile=quick");
  CHECK(settings.request.incidents.empty());
  CHECK(settings.request.prepare);
  CHECK(settings.request.settings.run.profile == "quick");
  CHECK(settings.request.settings.run.after == EndAction::reboot);
  CHECK(settings.request.settings.report.ca_file == "site.pem");
  CHECK(settings.destination.ca_file.ends_with("/ca.pem"));
  CHECK(try_read(settings.destination.ca_file) == "a certificate");
}

TEST_CASE("after a mistake the default battery runs, and the report still goes where it should") {
  const auto settings = Boot().with(
      "[run]\nprofile='soak'\nafter='poweroff'\nonyl=[]\n[cxl]\nhands_off=true\n[report]\nurl='http://lab/in/"
      "'\n",
      "");
  REQUIRE(settings.request.incidents.size() == 1);
  CHECK(settings.request.incidents[0].kind == IncidentKind::bad_settings);
  CHECK(settings.request.incidents[0].message.find("onyl") != std::string::npos);
  CHECK(settings.request.settings.run.profile == "standard");
  CHECK(settings.request.settings.run.after == EndAction::poweroff);
  CHECK(settings.request.settings.cxl.hands_off);
  CHECK(settings.destination.url == "http://lab/in/");
}

TEST_CASE("settings that cannot be fetched are a mistake, told without the URL's token") {
  const auto settings = Boot().with("[run]\nafter='poweroff'\n", "lanecheck.config=tftp://lab/SECRET/a.toml");
  REQUIRE(settings.request.incidents.size() == 1);
  CHECK(settings.request.incidents[0].message ==
        "cannot fetch the settings from tftp://lab/...: the URL must start with http:// or https://");
  CHECK(settings.request.settings.run.after == EndAction::poweroff);
}

TEST_CASE("a refused profile or pattern is dropped, and the other kept") {
  const auto run = [](const std::string& profile, const std::string& pattern) {
    return run_despite_mistakes({.settings = {.run = {.profile = profile, .only = {pattern}}}},
                                [](const RunRequest& request) {
                                  if (request.settings.run.profile == "wrong")
                                    throw InputError("no such profile");
                                  if (request.settings.run.only == std::vector<std::string>{"wrong"})
                                    throw InputError("no such cell");
                                  return Report{.settings = request.settings, .incidents = request.incidents};
                                });
  };
  CHECK(run("quick", "cpu.*").incidents.empty());
  CHECK(run("quick", "wrong").settings.run.profile == "quick");
  CHECK(run("quick", "wrong").incidents.at(0).message == "no such cell");
  CHECK(run("wrong", "cpu.*").settings.run.only.size() == 1);
  CHECK(run("wrong", "wrong").settings.run.profile == "standard");
}

}  // namespace
}  // namespace lanecheck
