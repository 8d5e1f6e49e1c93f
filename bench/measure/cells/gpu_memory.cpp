// The patterns, over all of a GPU's memory that can be had. Every sweep takes the stripes in the same order,
// so each has long left the L2 when it is read back.
#include <algorithm>

#include "measure/cells/coverage.hpp"
#include "measure/gpu/stress.hpp"
#include "measure/workbench.hpp"

namespace lanecheck {
namespace {

constexpr Bytes least_stripes = 8;
constexpr Bytes largest_stripe = 4 * GiB;
constexpr Bytes drivers_reserve = 32 * MiB;  // for its page tables

class GpuStripes {
 public:
  GpuStripes(Gpus& gpus, std::string gpu) : gpus_(gpus), gpu_(std::move(gpu)) {}
  GpuStripes(const GpuStripes&) = delete;
  GpuStripes& operator=(const GpuStripes&) = delete;
  ~GpuStripes() {
    try {
      for (const Span stripe : stripes_) gpus_.free(gpu_, stripe);
    } catch (const CellFailure&) {  // NOLINT(*-empty-catch): an error that sticks has been reported already
    }
  }

  void take_all(Bytes total) {
    const Bytes unit = total >= GiB ? huge_page_bytes : page_bytes;
    Bytes most = std::min(largest_stripe, total / least_stripes);
    while (true) {
      const Bytes free = gpus_.free_bytes(gpu_);
      const Bytes next =
          round_down(std::min({most, total - bytes_, free - std::min(free, drivers_reserve)}), unit);
      if (next == 0) return;
      try {
        bytes_ += stripes_.emplace_back(gpus_.allocate(gpu_, next)).size();
      } catch (CellFailure& failure) {
        if (failure.details[detail::cuda_error] != cuda_status::out_of_memory) throw;
        most = next / 2;
      }
    }
  }

  const std::vector<Span>& all() const { return stripes_; }
  Bytes bytes() const { return bytes_; }

 private:
  Gpus& gpus_;
  std::string gpu_;
  std::vector<Span> stripes_;
  Bytes bytes_ = 0;
};

}  // namespace

Measurement gpu_memory_check(Workbench& bench, const Job& job) {
  const std::string& gpu = job.gpu_addresses.at(0);
  const Bytes total = whole_parameter(job, parameter::most_bytes);
  GpuStripes stripes(bench.gpus(), gpu);
  stripes.take_all(total);
  if (stripes.bytes() == 0) throw CellFailure(Cause::too_small, "the GPU has no memory to spare");

  const auto march_over = [&](Sampler& sampler) {
    for (const Sweep& sweep : march_in(job)) {
      const Stopwatch clock;
      Bytes start = 0;
      for (const Span stripe : stripes.all()) {
        bench.beat();
        if (const auto miss = bench.gpus().sweep(gpu, stripe, sweep.after(start))) {
          fail_for_gpu_miss(bench.gpus(), gpu, &stripe[miss->offset],
                            {start + miss->offset, miss->wanted, miss->found}, stripes.all());
        }
        start += stripe.size();
      }
      if (sweep.checks) sampler.add(gigabytes_per_second(stripes.bytes(), clock.seconds()));
    }
  };
  Measurement measurement = bench.sample({}, march_over).summary();
  measurement.metrics = coverage_metrics(job, stripes.bytes(), total);
  return measurement;
}

}  // namespace lanecheck
