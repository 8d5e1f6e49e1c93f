// The output of lspci -xxxx, read by libpci.
#include <fmt/core.h>
extern "C" {
#include <pci/pci.h>
}

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdarg>
#include <cstdio>
#include <map>
#include <memory>

#include "core/error.hpp"
#include "survey/pci/bus.hpp"
#include "survey/readers.hpp"

namespace lanecheck {
namespace {

constexpr Bytes largest_dump = 256 * MiB;

// libpci's error handler must not return, and an exception may not pass through C.
thread_local std::jmp_buf on_error;
thread_local std::array<char, 256> error_message;

// NOLINTNEXTLINE(cert-dcl50-cpp,modernize-avoid-variadic-functions): the signature is libpci's
[[noreturn]] void fail(char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(error_message.data(), error_message.size(), format, arguments);
  va_end(arguments);
  std::longjmp(on_error, 1);  // NOLINT(cert-err52-cpp,modernize-avoid-setjmp-longjmp)
}

bool load(pci_access* access, char* file) {
  std::array parameter = std::to_array("dump.name");
  access->error = fail;
  access->method = PCI_ACCESS_DUMP;
  pci_set_param(access, parameter.data(), file);
  if (setjmp(on_error) != 0) return false;  // NOLINT(cert-err52-cpp,modernize-avoid-setjmp-longjmp)
  pci_init(access);
  pci_scan_bus(access);
  return true;
}

std::optional<std::uint32_t> read_register(pci_dev* device, unsigned offset) {
  std::uint32_t value = 0;
  if (pci_read_block(device, static_cast<int>(offset), reinterpret_cast<u8*>(&value), sizeof value) == 0)
    return {};
  return value;
}

// lspci prints 64, 128, 256 or 4096 bytes of a device.
bool is_whole(pci_dev* device) {
  constexpr std::array sizes{64U, 128U, 256U, 4096U};
  return std::ranges::any_of(
      sizes, [&](unsigned size) { return read_register(device, size - 4) && !read_register(device, size); });
}

}  // namespace

Inventory read_pci_dump(const fs::path& file) {
  std::string name = file;
  std::error_code ignored;
  // For its clear errors. A pipe can be read only once.
  if (!fs::is_fifo(file, ignored)) read_input(file, largest_dump);
  const std::unique_ptr<pci_access, decltype(&pci_cleanup)> access(pci_alloc(), pci_cleanup);
  if (!load(access.get(), name.data())) {
    throw InputError(fmt::format("{}: not the whole output of lspci -xxxx ({})", name, error_message.data()));
  }
  if (access->devices == nullptr) throw InputError(name + ": no device in it; make it with lspci -xxxx");

  Inventory inventory;
  std::map<std::pair<int, int>, std::string> bridge_above;  // by domain and bus
  for (pci_dev* found = access->devices; found != nullptr; found = found->next) {
    PciDevice device{.address = pci_address(found->domain, found->bus, found->dev, found->func)};
    if (!is_whole(found)) {
      throw InputError(
          fmt::format("{}: the configuration space of {} is missing or cut short; make it with lspci -xxxx",
                      name, device.address));
    }
    device.vendor_id = fmt::format("{:04x}", pci_read_word(found, PCI_VENDOR_ID));
    device.device_id = fmt::format("{:04x}", pci_read_word(found, PCI_DEVICE_ID));
    device.class_code = fmt::format("{:04x}", pci_read_word(found, PCI_CLASS_DEVICE));
    decode_config_space([&](unsigned offset) { return read_register(found, offset); }, device);
    const int below = pci_read_byte(found, PCI_SECONDARY_BUS);
    if (is_bridge(device) && below > found->bus) bridge_above[{found->domain, below}] = device.address;
    inventory.pci.push_back(std::move(device));
  }
  auto device = inventory.pci.begin();
  for (const pci_dev* found = access->devices; found != nullptr; found = found->next, ++device) {
    device->parent = bridge_above[{found->domain, found->bus}];
  }
  arrange_bus(inventory);
  list_gpus(inventory, "a PCI dump says nothing of the driver");
  return inventory;
}

}  // namespace lanecheck
