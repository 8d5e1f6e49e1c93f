#include <random>

#include "core/text.hpp"
#include "survey/firmware/smbios.hpp"
#include "survey/tests/fake_sysfs.hpp"

namespace lanecheck::testing {
namespace {

std::string structure(int type, int length, const std::map<std::size_t, int>& bytes,
                      const std::vector<std::string>& strings) {
  std::string fields(length, '\0');
  fields[0] = static_cast<char>(type);
  fields[1] = static_cast<char>(length);
  for (const auto& [offset, value] : bytes) fields.at(offset) = static_cast<char>(value);
  return fields + join(strings, {"\0", 1}) + std::string(2, '\0');
}

std::string small_table() {
  const std::map<std::size_t, int> ddr5_64_gib{{0x0c, 0xff}, {0x0d, 0x7f}, {0x1e, 1},    {0x10, 1},
                                               {0x12, 0x22}, {0x15, 0xe0}, {0x16, 0x15}, {0x20, 0xc0},
                                               {0x21, 0x12}, {0x1a, 2}};
  return structure(1, 0x1b, {{0x04, 1}, {0x07, 2}, {0x08, 0xab}, {0x17, 0x01}}, {"Acme", "SN1 "}) +
         structure(9, 0x11, {{0x04, 1}, {0x06, 0x0b}, {0x07, 4}, {0x0f, 0x12}, {0x10, 1 << 3}}, {"RISER 2"}) +
         structure(9, 0x11, {{0x04, 1}, {0x06, 0x0d}, {0x07, 3}, {0x0f, 0x13}}, {"EMPTY"}) +
         structure(17, 0x28, ddr5_64_gib, {"CPU1_DIMM_A1", "PART"}) +
         structure(17, 0x15, {{0x10, 1}, {0x11, 9}}, {"CPU2_DIMM_A1"}) + structure(127, 4, {}, {});
}

// "socket/channel" for each pair of locator and bank, with channels numbered as they first appear.
std::string placed(const std::vector<std::pair<const char*, const char*>>& labels, int sockets) {
  std::vector<Dimm> dimms;
  dimms.reserve(labels.size());
  for (const auto& [locator, bank] : labels) dimms.push_back({.locator = locator, .bank = bank});
  place_dimms(dimms, std::vector<int>(dimms.size()), sockets);
  std::map<std::string, std::size_t> channels;
  std::vector<std::string> places;
  for (const Dimm& dimm : dimms) {
    const auto channel = channels.emplace(dimm.channel, channels.size()).first->second;
    places.push_back((dimm.socket ? std::to_string(*dimm.socket) : "?") + "/" +
                     (dimm.channel.empty() ? "?" : std::to_string(channel)));
  }
  return join(places, " ");
}

TEST_CASE("SMBIOS gives the system, its DIMMs and the labels of its slots") {
  const FakeSysfs machine;
  machine.write("sys/firmware/dmi/tables/DMI", small_table());
  const Inventory inventory = machine.survey();
  CHECK(inventory.system.serial == "SN1");
  CHECK(inventory.system.uuid == "000000ab-0000-0000-0000-000000000001");
  REQUIRE(inventory.dimms.size() == 2);
  CHECK(inventory.dimms[0].fields() ==
        std::tuple("CPU1_DIMM_A1", "", 0, "socket0 A", 64 * GiB, "DDR5", 4800, 5600, "", "PART", ""));
  CHECK(inventory.dimms[1].bytes == 0);
  CHECK(inventory.dimms[1].socket == 1);
  REQUIRE(inventory.slots.size() == 2);
  CHECK(inventory.slots[0].fields() == std::tuple("RISER 2", port_1, 8, true));
  CHECK(find_pci(inventory, gpu_1)->slot == "RISER 2");
  CHECK(find_pci(inventory, gpu_0)->slot.empty());
}

TEST_CASE("sockets and channels come from labels in each vendor's style, or not at all") {
  CHECK(placed({{"P1-DIMMA1", ""}, {"P1-DIMMA2", ""}, {"P1-DIMMB1", ""}, {"P2-DIMMA1", ""}}, 2) ==
        "0/0 0/0 0/1 1/2");
  CHECK(placed({{"CPU0_A0", "NODE 0"}, {"CPU0_B0", "NODE 1"}, {"CPU1_A0", "NODE 2"}}, 2) == "0/0 0/1 1/2");
  CHECK(placed({{"DIMM 0", "P0 CHANNEL A"}, {"DIMM 1", "P0 CHANNEL A"}, {"DIMM 0", "P1 CHANNEL A"}}, 2) ==
        "0/0 0/0 1/1");
  CHECK(placed({{"D1", "P0_Node0_Channel0_Dimm0"}, {"D2", "P0_Node1_Channel0_Dimm0"}}, 1) == "0/0 0/1");
  CHECK(placed({{"ChannelA-DIMM0", "BANK 0"}, {"ChannelB-DIMM0", "BANK 2"}}, 1) == "0/0 0/1");
  CHECK(placed({{"PROC 1 DIMM 1", ""}, {"PROC 1 DIMM 2", ""}, {"PROC 2 DIMM 1", ""}}, 2) == "0/? 0/? 1/?");
  CHECK(placed({{"A1", ""}, {"A2", ""}, {"B1", ""}, {"B2", ""}}, 2) == "0/? 0/? 1/? 1/?");
  CHECK(placed({{"DIMM_A1", ""}, {"DIMM_A2", ""}, {"DIMM_A3", ""}, {"DIMM_A4", ""}, {"DIMM_B1", ""}}, 2) ==
        "0/? 0/? 0/? 0/? 1/?");
  CHECK(placed({{"DIMM 0", ""}, {"DIMM 1", ""}}, 2) == "?/? ?/?");
}

// Most telling under the sanitizers: each table is in a heap block of exactly its size.
TEST_CASE("a damaged SMBIOS table gives only text that is in it") {
  std::mt19937 random(20240611);  // NOLINT(cert-msc*,bugprone-random-generator-seed): to be repeatable
  const std::string whole = small_table();
  std::size_t dimms = 0;
  for (int round = 0; round < 3000; ++round) {
    const auto size = round % 2 == 0 ? whole.size() : 1 + random() % whole.size();
    std::vector<char> bytes(whole.data(), whole.data() + size);
    for (auto flips = random() % 12; flips > 0; --flips) bytes[random() % size] = static_cast<char>(random());
    const std::string_view table(bytes.data(), size);
    const Smbios smbios = parse_smbios(table, round % 3);
    REQUIRE(4 * (smbios.dimms.size() + smbios.slots.size()) <= size);
    for (const Slot& slot : smbios.slots) REQUIRE(table.find(slot.label) != std::string_view::npos);
    for (const Dimm& dimm : smbios.dimms) REQUIRE(table.find(dimm.locator) != std::string_view::npos);
    dimms += smbios.dimms.size();
  }
  CHECK(dimms > 1000);
}

}  // namespace
}  // namespace lanecheck::testing
