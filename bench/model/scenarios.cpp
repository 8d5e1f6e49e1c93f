#include <fmt/core.h>

#include "core/error.hpp"
#include "core/process.hpp"
#include "core/text.hpp"
#include "model/model.hpp"

namespace lanecheck::model {
namespace {

// Does what Ctrl-C does, when a quarter of the cells are done.
class EarlyStop : public RunObserver {
 public:
  ~EarlyStop() override { set_stop_requested(false); }

  void progress(const Progress& progress) override {
    if (4 * progress.cells_done >= progress.cells_planned) set_stop_requested(true);
  }
};

}  // namespace

std::vector<std::string> scenario_names() {
  std::vector<std::string> names{"healthy", "vm", "no_gpu", "cluster", "interrupted", "troubled"};
  for (const auto name : names_of<Fault>()) names.emplace_back(name);
  return names;
}

Report modelled_report(std::string_view scenario, std::uint64_t seed, const Settings& settings) {
  Design design{.unit = seed};
  if (scenario == "vm")
    design = {.sockets = 1, .gpus = 1, .expanders = 0, .virtual_machine = true, .unit = seed};
  if (scenario == "no_gpu") design.gpus = 0;
  if (scenario == "cluster" || scenario == "troubled" || from_name<Fault>(scenario) >= Fault::nic_slow) {
    design.nics = 4;
    design.has_partner = true;
  }
  Server server = build_server(design);
  server.noise = 0.005;

  if (const auto fault = from_name<Fault>(scenario)) {
    plant(server, *fault, seed);
  } else if (scenario == "troubled") {
    plant(server, Fault::gpu_narrow_link, seed);
    plant(server, Fault::expander_slow, seed);
    plant(server, Fault::gpu_throttled, seed + 1);
  } else if (const auto names = scenario_names(); std::ranges::find(names, scenario) == names.end()) {
    throw InputError(fmt::format("there is no scenario {}; there are {}", scenario, join(names, ", ")));
  }
  if (scenario != "interrupted") return run(server, settings, seed);
  EarlyStop stop;
  return run(server, settings, seed, {&stop});
}

}  // namespace lanecheck::model
