// NICs, and the RDMA grid in brief.
#include <fmt/core.h>

#include <algorithm>

#include "render/view/tables.hpp"

namespace lanecheck {

Table nic_table(const Inventory& inventory) {
  Table table{.title = "NICs",
              .header = {"NIC", "Address", "Slot", "Node", "GPU", "Model", "Serial", "Firmware", "Link",
                         "RDMA", "Ports"}};
  for (const Nic& nic : inventory.nics) {
    const PciDevice* device = find_pci(inventory, nic.pci);
    const auto ports = transformed(nic.ports, [](const NicPort& port) {
      return join_known({port.interface, port.mac, port.link_layer, std::string(name_of(port.state)),
                         port.rate_gbit_s ? fmt::format("{:g} Gb/s", *port.rate_gbit_s) : ""},
                        " ");
    });
    table.rows.push_back(
        {nic_name(nic.index), nic.pci, device != nullptr ? device->slot : "", node_text(nic.node),
         nic.gpu ? gpu_name(*nic.gpu) : "", nic.model, nic.serial, nic.firmware,
         nic.link ? format_link(nic.link->speed_gts, nic.link->width) : "",
         nic.rdma == RdmaKind::none ? "" : fmt::format("{} ({})", nic.rdma_device, name_of(nic.rdma)),
         join(ports, "; ")});
  }
  return without_empty_columns(table);
}

std::string rdma_route_text(const Result& result, const ShortNames& names) {
  const Cell& cell = result.cell;
  return cell.far_memory.empty() ? names(cell.nic + "/" + join(cell.targets, "+"))
                                 : cell.nic + " to far " + cell.far_memory;
}

Table rdma_block_table(const std::vector<TestResults>& tests, const ShortNames& names) {
  Table table{.title = "RDMA blocks (rdma.block)",
              .note = "The best bandwidth on each route, and the latency of its smallest block on one queue.",
              .header = {"Test", "Route", "GB/s", "at", "Mean ns", "p99.9", "p99.99"}};
  for (const auto& test : tests) {
    if (test.info.chapter != Chapter::nic_block) continue;
    std::map<std::string, std::vector<const Result*>> by_route;
    for (const Result* result : test.results) {
      if (figure_of(*result)) by_route[rdma_route_text(*result, names)].push_back(result);
    }
    for (const auto& [route, results] : by_route) {
      const Result& best =
          **std::ranges::max_element(results, {}, [](const Result* it) { return it->median; });
      const Result& least =
          **std::ranges::min_element(results, {}, [](const Result* it) { return it->cell.parameters; });
      table.rows.push_back(
          {std::string(test.info.name.substr(std::size("rdma.block"))), route, figure_text(best.median),
           best.cell.point, figure_text(metric_of(least, "mean_ns")),
           figure_text(metric_of(least, "p99.9_ns")), figure_text(metric_of(least, "p99.99_ns"))});
    }
  }
  return table;
}

}  // namespace lanecheck
