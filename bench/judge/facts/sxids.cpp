// The numbers and their severities are from appendix D of NVIDIA's guide to Fabric Manager.
#include <algorithm>
#include <vector>

#include "judge/facts/xids.hpp"

namespace lanecheck::judging::facts {
namespace {

using enum Effect;

constexpr std::string_view reset_fabric =
    "Power-cycle the machine, or reset every GPU and NVSwitch, and run again. If it recurs, give the kernel "
    "log and Fabric Manager's to the board's vendor.";
constexpr std::string_view watch_switch =
    "Run again. If it keeps coming, give the kernel log to the board's vendor.";
constexpr std::string_view reseat_link =
    "Unless a GPU was being reset just then, reseat the GPU on that link, and run again.";

struct SxidRow {
  std::vector<int> codes;
  XidMeaning meaning;
};

const std::vector<SxidRow>& sxid_rows() {
  static const std::vector<SxidRow> rows{
      {{10001, 10002}, {"an access from the host failed", WARN, watch_switch}},
      {{10003}, {"an interrupt that nothing handled", FAIL, reset_fabric}},
      {{10004, 10005},
       {"the switch was too hot", WARN, "Check the fans and the air flow over the NVSwitches."}},
      {{11004},
       {"a packet that the routes do not allow", WARN, "Check Fabric Manager's partitions, and restart it."}},
      {{11012, 11021, 11022, 11023, 12021, 12023, 15008, 15011, 19049, 19055, 19057, 19059, 19062, 19065,
        19068, 19071, 24001, 24002, 24003},
       {"a corrected ECC error", WARN, watch_switch}},
      {{12028}, {"a GPU refused a request", WARN, watch_switch}},
      {{19084}, {"a link's heartbeat stopped", WARN, reset_fabric}},
      {{20001, 20009}, {"errors on a link, whose packets were sent again", WARN, reseat_link}},
      {{20012, 22012, 22013}, {"a link lost its connection", WARN, reseat_link}},
      {{20034}, {"a link went down", FAIL, reset_fabric}},
      {{11013, 11018, 11019, 11020, 12022, 12024, 12030, 12031, 15009, 15010, 15012, 15013, 19047, 19048,
        19054, 19056, 19058, 19060, 19061, 19063, 19064, 19066, 19067, 19069, 19070, 24004, 24005, 24006},
       {"an uncorrectable ECC or parity error", FAIL, reset_fabric}},
      {{11001, 11009, 12001, 12002, 12020, 12025, 12026, 12027, 12032, 15001, 15006},
       {"a packet could not be passed on", FAIL, reset_fabric}},
      {{14017, 24007}, {"a request timed out", FAIL, reset_fabric}},
      {{22003, 22011}, {"a link's controller stopped", FAIL, reset_fabric}},
      {{23001, 23002, 23003, 23004, 23005, 23006, 23007, 23008, 23009, 23010, 23011, 23012, 23013, 23014,
        23015, 23016, 23017},
       {"an error in the crossbar", FAIL, reset_fabric}},
  };
  return rows;
}

}  // namespace

XidMeaning switch_xid_meaning(const Xid& xid) {
  const auto row =
      std::ranges::find_if(sxid_rows(), [&](auto& it) { return std::ranges::count(it.codes, xid.code) > 0; });
  XidMeaning meaning = row != sxid_rows().end()
                           ? row->meaning
                           : XidMeaning{"a number unknown to lanecheck", WARN, watch_switch};
  // Many are fatal only on some ports, so the driver's own word outranks the table.
  if (xid.message.starts_with("Fatal")) return {meaning.what, FAIL, reset_fabric};
  if (xid.message.starts_with("Non-fatal")) meaning.effect = WARN;
  return meaning;
}

}  // namespace lanecheck::judging::facts
