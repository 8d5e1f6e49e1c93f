// The numbers and their first steps are from NVIDIA's Xid catalogue of October 2025.
#include "judge/facts/xids.hpp"

#include <algorithm>
#include <vector>
#include "judge/facts/gpu_states.hpp"

namespace lanecheck::judging::facts {
namespace step {
constexpr std::string_view none = "None.";
constexpr std::string_view see_others = "Go by the other Xids of this GPU. Alone, it needs nothing.";
constexpr std::string_view run_again =
    "A faulty program can cause this. If it recurs while only lanecheck runs, swap the GPU with a good one.";
constexpr std::string_view memory =
    "Reset the GPU, so that it sets the bad memory aside, and run again. If that fails or the errors go on, "
    "run NVIDIA's field diagnostic and replace it.";
constexpr std::string_view nvlink =
    "Reset the GPUs and any NVSwitches, or power-cycle the machine. If it recurs, reseat the GPU or its "
    "NVLink bridges; then replace it.";
constexpr std::string_view software = "Update the driver and the GPU's firmware, and run again.";
constexpr std::string_view vendor = "Give the kernel log to the GPU's vendor.";
}  // namespace step

namespace {

using enum Effect;

struct XidRow {
  std::vector<int> codes;
  XidMeaning meaning;
};

const std::vector<XidRow>& xid_rows() {
  static const std::vector<XidRow> rows{
      {{8, 43}, {"a program's work stopped", WARN, step::run_again}},
      {{11, 25, 32}, {"a bad stream of commands", WARN, step::run_again}},
      {{13, 44, 69}, {"a fault in the graphics engine", WARN, step::run_again}},
      {{31}, {"a page fault", WARN, step::run_again}},
      {{37, 38}, {"an error in the driver's firmware", WARN, step::software}},
      {{39, 40, 41, 70, 71, 72, 75, 76, 77, 85, 126, 127, 128, 129, 130, 131, 132, 133, 134, 135},
       {"a fault in a copy engine", WARN, step::run_again}},
      {{45}, {"work was cleared away after an earlier error or a kill", WARN, step::see_others}},
      {{46, 158}, {"the GPU timed out, and needs a reset", FAIL, step::reset}},
      {{48, 171, 172}, {"an uncorrectable ECC error", FAIL, step::memory}},
      {{54}, {"a power cable is not connected", FAIL, step::power}},
      {{57, 58}, {"an error on the memory's interface", FAIL, step::reset}},
      {{59, 61}, {"an error in a microcontroller", WARN, step::reset}},
      {{60, 68, 82, 83, 84, 86, 88, 89, 96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 139, 142},
       {"a fault in a video or image engine", WARN, step::run_again}},
      {{62, 169}, {"a microcontroller halted", FAIL, step::reset}},
      {{63}, {"bad memory is to be set aside", WARN, step::memory}},
      {{64}, {"bad memory could not be set aside", FAIL, step::memory}},
      {{66, 67}, {"an access that the driver may not make", WARN, step::software}},
      {{74}, {"an NVLink error", FAIL, step::nvlink}},
      {{78}, {"a virtual GPU did not start", WARN, step::software}},
      {{79}, {"the GPU fell off the bus", FAIL, step::bus}},
      {{80}, {"commands reached the GPU damaged", WARN, step::run_again}},
      {{92}, {"very many corrected ECC errors", FAIL, step::memory}},
      {{93}, {"its flash memory is written too often", WARN, step::vendor}},
      {{94}, {"an ECC error that stopped only one program", WARN, step::memory}},
      {{95, 140}, {"an ECC error that could not be contained", FAIL, step::memory}},
      {{106, 107}, {"a test message from the BMC", note, step::none}},
      {{109}, {"a context switch timed out", WARN, step::reset}},
      {{110}, {"a security fault", WARN, step::reset}},
      {{119, 120}, {"its system processor (GSP) failed or timed out", FAIL, step::reset}},
      {{121}, {"corrected errors on the link to the CPU", WARN, step::vendor}},
      {{136}, {"an NVLink did not train", FAIL, step::nvlink}},
      {{137, 141, 159}, {"a bad access by a program", WARN, step::run_again}},
      {{143}, {"the GPU did not start properly", FAIL, step::reset}},
      {{144, 145, 146, 147, 148, 149, 150}, {"an NVLink error", WARN, step::nvlink}},
      {{151, 166, 170}, {"an error of confidential computing", WARN, step::reset}},
      {{152, 153}, {"an error in a deep-learning engine", WARN, step::vendor}},
      {{154}, {"the driver says how to recover from another error", WARN, step::reset}},
      {{155}, {"an NVLink was taken down", WARN, step::reset}},
      {{156, 160}, {"a faulty unit is to be set aside", WARN, step::reset}},
      {{157, 161}, {"a faulty unit could not be set aside", WARN, step::vendor}},
      {{162, 163}, {"power smoothing came on or went off", note, step::none}},
      {{164, 165}, {"its power smoothing is wearing out", WARN, step::vendor}},
      {{167}, {"a fatal timeout on PCIe", FAIL, step::bus}},
      {{168}, {"errors have reduced its memory", WARN, step::memory}},
  };
  return rows;
}

constexpr int last_in_catalogue = 172;
constexpr std::pair graded_by_the_driver{144, 150};

}  // namespace

XidMeaning gpu_xid_meaning(const Xid& xid) {
  const auto row =
      std::ranges::find_if(xid_rows(), [&](auto& it) { return std::ranges::count(it.codes, xid.code) > 0; });
  if (row == xid_rows().end()) {
    return {xid.code <= last_in_catalogue ? "a number that current drivers do not use"
                                          : "a number unknown to lanecheck",
            WARN, "Look it up in NVIDIA's Xid catalogue, and give the kernel log to the GPU's vendor."};
  }
  XidMeaning meaning = row->meaning;
  if (xid.code >= graded_by_the_driver.first && xid.code <= graded_by_the_driver.second &&
      xid.message.find("Fatal") != std::string::npos)  // the other word is Nonfatal
    meaning.effect = FAIL;
  return meaning;
}

}  // namespace lanecheck::judging::facts
