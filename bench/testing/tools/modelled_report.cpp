// Writes reports of the modelled server, as OUT_DIR/SCENARIO-SEED/report.json, and prints their paths.
#include <fmt/core.h>

#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/report_json.hpp"
#include "core/text.hpp"
#include "model/model.hpp"

namespace lanecheck {
namespace {

void write_reports(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2) {
    throw InputError("usage: modelled_report SCENARIO OUT_DIR [SEED [COUNT [PROFILE]]]\nscenarios: " +
                     join(model::scenario_names(), ", "));
  }
  const std::uint64_t first = arguments.size() > 2 ? std::stoull(arguments[2]) : 1;
  const std::uint64_t count = arguments.size() > 3 ? std::stoull(arguments[3]) : 1;
  Settings settings;
  if (arguments.size() > 4) settings.run.profile = arguments[4];
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const std::string json = report_to_json(model::modelled_report(arguments[0], seed, settings));
    const fs::path file = fs::path(arguments[1]) / fmt::format("{}-{}", arguments[0], seed) / "report.json";
    fs::create_directories(file.parent_path());
    write_whole_file(file, json);
    fmt::print("{}\n", file.string());
  }
}

}  // namespace
}  // namespace lanecheck

int main(int argc, char** argv) {
  try {
    lanecheck::write_reports({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return lanecheck::exit_bad_input;
  }
}
