// The parts of a machine, derived from its report. Their names are made here, and nowhere taken apart.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/links.hpp"

namespace lanecheck {

// One row for each kind, with the heading that lists them. Each has a reader in part_readers.cpp and a
// capacity in judge/capacity/. Where two parts would explain the same slow figures, the earlier kind is the
// likelier.
#define LANECHECK_PART_KINDS(ROW)                \
  ROW(gpu, "GPUs") /* their PCIe side */         \
  ROW(gpu_memory, "GPU memory")                  \
  ROW(gpu_cores, "GPU arithmetic")               \
  ROW(nvlinks, "NVLinks")                        \
  ROW(cable, "RDMA cables") /* and all beyond */ \
  ROW(nic, "NICs")                               \
  ROW(memory, "Memory")                          \
  ROW(expander, "CXL devices")                   \
  ROW(uplink, "PCIe switches")                   \
  ROW(socket_link, "Socket links")               \
  ROW(cpus, "CPUs")                              \
  ROW(nvswitch, "NVSwitches")                    \
  ROW(root_complex, "What all GPUs share")       \
  ROW(dimm, "DIMMs")                             \
  ROW(drive, "Storage devices")                  \
  ROW(card, "Other PCIe devices")

#define LANECHECK_KIND(kind, heading) kind,
#define LANECHECK_HEADING(kind, heading) heading,
enum class PartKind { LANECHECK_PART_KINDS(LANECHECK_KIND) };
inline constexpr std::array part_headings{LANECHECK_PART_KINDS(LANECHECK_HEADING)};

// What a finding is about: one part or several, or something such as the run.
struct Subject {
  std::string label;  // as a technician finds it
  std::vector<std::string> ids;
};

Subject joined(const std::vector<Subject>& subjects, std::string_view separator);

// `other`: it cannot be used, which a finding says, or it is tested as part of something else.
enum class Reach { testable, untestable, other };

struct Part {
  PartKind kind = PartKind::card;
  std::string label;
  std::vector<std::string> ids;  // its identity within its kind, then its aliases
  std::string address;           // on the PCI bus
  std::string serial;
  std::optional<int> node;  // the nearest
  Reach reach = Reach::testable;
  const Gpu* gpu = nullptr;
  const Target* target = nullptr;
  const Nic* nic = nullptr;         // of a card, its first function
  const LinkState* link = nullptr;  // its own
  const Part* above = nullptr;      // the uplink of the switch that it hangs from

  operator Subject() const { return {label, ids}; }  // NOLINT(google-explicit-constructor)
};

// `earlier` holds the parts of the earlier kinds.
std::vector<Part> read_parts(PartKind kind, const Report& report, const Links& links,
                             std::span<const Part> earlier);

// It points into the report, which must outlive it.
class Parts {
 public:
  explicit Parts(const Report& its_report);

  const Report& report;
  const Links links;

  // By kind, so pointers to them sort the likelier suspect first.
  const std::vector<Part>& all() const { return parts_; }
  std::span<const Part> of_kind(PartKind kind) const;
  const Part* find(PartKind kind, std::string_view id_or_alias) const;
  const Part* at(std::string_view address) const;
  const Part* socket_link(int node_a, int node_b) const;

  // These also name what the inventory lacks.
  Subject device(const std::string& address) const;
  Subject gpus(const std::vector<int>& indices) const;
  Subject port(const std::string& name) const;
  Subject cell(const Cell& cell) const;
  // What an incident or a change names: that may be CXL devices joined by +, with or without dax@ before
  // them.
  Subject named(const std::string& name) const;

 private:
  std::vector<Part> parts_;
  std::map<std::pair<PartKind, std::string_view>, const Part*> by_name_;
};

inline Subject the_machine() { return {"The machine", {"machine"}}; }
inline Subject the_run() { return {"The run", {"run"}}; }
Subject socket_subject(int socket);
Subject node_subject(const Inventory& inventory, int id);
std::string socket_link_name(int socket_a, int socket_b);

}  // namespace lanecheck
