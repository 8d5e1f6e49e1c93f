// The metrics, parameters, details and points that one stage writes and another acts on.
#pragma once

namespace lanecheck {

namespace metric {
inline constexpr const char* threads = "threads";
inline constexpr const char* fairness = "fairness";
inline constexpr const char* covered_percent = "covered_percent";
inline constexpr const char* multiprocessors = "multiprocessors";
inline constexpr const char* sm_clock_mhz = "sm_clock_mhz";
inline constexpr const char* port_gbit_s = "port_gbit_s";  // as it was during the cell
// After a GPU's name, in a burn.
inline constexpr const char* tflop_s_suffix = "_tflop_s";
inline constexpr const char* memory_suffix = "_memory_gb_s";
inline constexpr const char* link_suffix = "_link_gb_s";

inline constexpr const char* drift_percent = "drift_percent";
inline constexpr const char* worst = "worst";
inline constexpr const char* stalled_rounds = "stalled_rounds";
inline constexpr const char* worst_link_errors = "worst_link_errors";
inline constexpr const char* worst_link_error_rate = "worst_link_errors_per_second";
}  // namespace metric

namespace parameter {
inline constexpr const char* seconds = "seconds";
inline constexpr const char* patterns = "patterns";
inline constexpr const char* most_bytes = "most_bytes";  // of a memory that the system uses too
inline constexpr const char* queues = "queues";
// What the partner's port and PCIe route carry. Absent for Soft-RoCE.
inline constexpr const char* partner_gb_s = "partner_gb_s";
inline constexpr const char* beside_partners_nic = "beside_partners_nic";  // 1 for DRAM on that NIC's node
}  // namespace parameter

namespace detail {
inline constexpr const char* path = "path";
inline constexpr const char* path_nvlink = "nvlink";
inline constexpr const char* path_unknown = "unknown";
inline constexpr const char* cuda_error = "cuda_error";
inline constexpr const char* partner = "partner";
// The parts at which it went wrong, where the cell has several.
inline constexpr const char* gpu = "gpu";
inline constexpr const char* peer = "peer";
inline constexpr const char* target = "target";
inline constexpr const char* cpu = "cpu";
inline constexpr const char* probe = "probe";  // only where its GPU failed one afterwards
inline constexpr const char* shared_gpu = "shared_gpu";
inline constexpr const char* offset = "offset";
inline constexpr const char* address = "address";
}  // namespace detail

namespace throttle {
inline constexpr const char* power_cap = "power_cap";
inline constexpr const char* thermal = "thermal";
inline constexpr const char* hardware_slowdown = "hardware_slowdown";  // for heat or for power
inline constexpr const char* power_brake = "power_brake";
}  // namespace throttle

namespace point {
inline constexpr const char* pageable = "pageable";
inline constexpr const char* pinned = "pinned";
inline constexpr const char* unpinned = "unpinned";
inline constexpr const char* fresh = "fresh";
inline constexpr const char* busy_cpus = "cpu";
inline constexpr const char* local = "local";
inline constexpr const char* all = "all";
}  // namespace point

// Values of detail::cuda_error that more than one stage acts on.
namespace cuda_status {
inline constexpr const char* out_of_memory = "2";
inline constexpr const char* not_ready = "802";
}  // namespace cuda_status

}  // namespace lanecheck
