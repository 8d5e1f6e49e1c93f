// What measuring a cell gave, and what was made of it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/cell.hpp"
#include "core/fields.hpp"
#include "core/health.hpp"
#include "core/keys.hpp"

namespace lanecheck {

LANECHECK_ENUM(Status, ok, error, timeout, skipped)

// Why a cell has no figure. `reason` says the same to a person.
LANECHECK_ENUM(Cause, none, corrupt, poison, misplaced, cuda, crash, hang, system, gpu_unavailable,
               gpu_set_aside, no_peer_access, too_small, movable_only, read_only, hidden, target_missing,
               interrupted, miscalculated, overheated, in_use, no_verbs, no_dma_buf, memlock, port_inactive,
               port_lost, rdma, partner_absent, partner_lost, wrong_key)

// One try at a cell. Without both proofs, of placement and of data, it has no figures.
struct Attempt {
  Status status = Status::skipped;
  Cause cause = Cause::none;
  std::string reason;
  int samples = 0;
  std::optional<double> median;
  std::optional<double> mean;
  std::optional<double> stddev;
  std::optional<double> min;
  std::optional<double> max;
  double seconds = 0;  // wall time, with set-up and checks
  // What else had its CPUs or GPUs meanwhile, as measured: "process 4711 (python) was using gpu0".
  std::vector<std::string> disturbances;
  LANECHECK_FIELDS(status, cause, reason, samples, median, mean, stddev, min, max, seconds, disturbances)
};

struct Measurement : Attempt {
  using Base = Attempt;
  std::map<std::string, double> metrics;       // further figures: h2d, d2h, p99, gpu3, fairness, ...
  std::map<std::string, std::string> details;  // facts in words: path, offset, address, cuda_error, ...
  std::vector<double> values;                  // the samples, where their distribution is the point
  Telemetry telemetry;
  LANECHECK_FIELDS(metrics, details, values, telemetry)
};

// `impossible` is a figure above what physics allows: a fault in the measurement.
LANECHECK_ENUM(Judgement, unjudged, pass, warn, fail, impossible)
LANECHECK_ENUM(ExpectationSource, physics, siblings, settings)

// The limits are floors for a bandwidth and ceilings for a latency.
struct Expectation {
  ExpectationSource source = ExpectationSource::physics;
  std::string basis;  // "Gen5 x16, 256-byte payloads"
  double value = 0;
  std::optional<double> warn_at;
  std::optional<double> fail_at;
  LANECHECK_FIELDS(source, basis, value, warn_at, fail_at)
};

// The inherited figures are those of the attempt that stands for the cell: see settle.
struct Result : Measurement {
  using Base = Measurement;
  Cell cell;  // in JSON, its fields stand beside these
  std::string phase;
  std::string unit;  // GB/s, ns or TFLOP/s
  std::vector<Attempt> attempts;
  Judgement judgement = Judgement::unjudged;
  std::optional<Expectation> expected;
  LANECHECK_FIELDS(cell, phase, unit, attempts, judgement, expected)
};

inline constexpr const char* unit_bandwidth = "GB/s";
inline constexpr const char* unit_latency = "ns";
inline constexpr const char* unit_arithmetic = "TFLOP/s";

inline bool lower_is_better(const Result& result) { return result.unit == unit_latency; }

inline bool has_figure(const Result& result) { return result.status == Status::ok && result.median; }
std::optional<double> metric_of(const Measurement& measurement, const std::string& key);
std::string detail_of(const Measurement& measurement, const std::string& key);  // empty where there is none

Measurement no_figure(Status status, Cause cause, std::string reason);

// Fills in a result from every try at its cell. The middle attempt stands for it (of two, the worse), never
// the best. An attempt that ended without a figure outranks them all: a retry cannot erase corrupt data.
void settle(Result& result, const std::vector<Measurement>& attempts);

}  // namespace lanecheck
