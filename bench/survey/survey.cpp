#include "survey/survey.hpp"

#include <cstdlib>

#include "core/error.hpp"
#include "survey/bmc/reader.hpp"
#include "survey/cxl.hpp"
#include "survey/nvidia/nvml.hpp"
#include "survey/readers.hpp"
#include "survey/snapshot.hpp"

namespace lanecheck {
namespace {

Inventory survey_root(const Root& root, bool with_bmc) {
  // First, so that the library starts up while we read files.
  const auto nvml = root.is_live() ? Nvml::installed() : nullptr;
  Inventory inventory;
  survey_nodes(root, inventory);
  survey_system(root, inventory);
  survey_pci(root, inventory);
  survey_configuration(root, inventory);
  survey_limits(root, inventory);
  survey_gpus(root, nvml.get(), std::getenv("CUDA_VISIBLE_DEVICES"), inventory);
  survey_nics(root, inventory);
  survey_cxl(root, inventory);
  find_high_bandwidth_nodes(inventory);
  if (const auto found = with_bmc ? BmcReader(root).read_before() : std::nullopt) inventory.bmc = found->bmc;
  return inventory;
}

}  // namespace

Inventory survey(const SurveySource& source) {
  if (!source.topology.empty()) return read_hwloc_xml(source.topology);
  if (!source.pci_dump.empty()) return read_pci_dump(source.pci_dump);
  return survey_root(Root(source.root), source.with_bmc);
}

Inventory survey_and_save(const SurveySource& source, const fs::path& snapshot_file) {
  if (!source.topology.empty() || !source.pci_dump.empty()) {
    throw InputError("--save gathers /sys and /proc, so it cannot be used with --topology or --pci-dump");
  }
  const auto snapshot = std::make_shared<Snapshot>();
  Root root(source.root);
  root.record_in(snapshot);
  Inventory inventory = survey_root(root, source.with_bmc);
  try {
    snapshot->save(snapshot_file);
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
  return inventory;
}

Inventory survey_memory() {
  Inventory inventory;
  survey_nodes(Root(), inventory);
  survey_limits(Root(), inventory);
  return inventory;
}

Inventory survey_network() {
  Inventory inventory;
  survey_pci(Root(), inventory);
  survey_nics(Root(), inventory);
  return inventory;
}

Health read_health(const Inventory& inventory) {
  return read_health(Root(), Nvml::installed().get(), inventory);
}

}  // namespace lanecheck
