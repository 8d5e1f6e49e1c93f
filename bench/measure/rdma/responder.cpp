#include "measure/rdma/responder.hpp"

#include <fmt/core.h>

#include "measure/host/placement.hpp"
#include "measure/workbench.hpp"

namespace lanecheck {
namespace {

std::unique_ptr<Endpoint> expose(Workbench& bench, const VerbsPort& port, const Exposure& exposure,
                                 Span memory, int dma_buf = -1) {
  auto endpoint = bench.nics().open({.port = port,
                                     .queues = exposure.grant.queues.size(),
                                     .link_local = exposure.link_local,
                                     .memory = memory,
                                     .dma_buf = dma_buf,
                                     .rights = exposure.writes ? Rights::read_and_write : Rights::read});
  endpoint->connect(exposure.grant);
  return endpoint;
}

class HostResponder final : public Responder {
 public:
  HostResponder(Workbench& bench, const VerbsPort& port, const Target& target, const Exposure& exposure)
      : team_(bench.team()), buffer_(bench.buffer(target)), memory_(buffer_.whole().first(exposure.bytes)) {
    buffer_.mark_overwritten(memory_);
    endpoint_ = expose(bench, port, exposure, memory_);
    prove_placement(buffer_.mapping(), memory_, Thoroughness::every_page);
  }

  Grant grant() const override { return endpoint_->grant(); }
  void fill(const Walk& walk) override { fill_blocks(memory_, walk, {walk.held}, team_); }
  void prove(const Walk& walk) override { prove_outcome(buffer_.mapping(), memory_, walk, team_); }

 private:
  Team& team_;
  Buffer& buffer_;
  Span memory_;
  std::unique_ptr<Endpoint> endpoint_;
};

class GpuResponder final : public Responder {
 public:
  GpuResponder(Workbench& bench, const VerbsPort& port, std::string gpu, const Exposure& exposure)
      : gpus_(bench.gpus()),
        gpu_(std::move(gpu)),
        memory_(bench.gpu_rdma_buffer(gpu_).first(exposure.bytes)) {
    // Whatever an earlier user of the GPU left there must not be readable.
    gpus_.fill(gpu_, memory_, Pattern::fresh());
    dma_buf_ = gpus_.share(gpu_, memory_);
    endpoint_ = expose(bench, port, exposure, memory_, dma_buf_.get());
  }

  Grant grant() const override { return endpoint_->grant(); }
  void fill(const Walk& walk) override { gpus_.fill(gpu_, range_of(walk), {walk.held}); }
  void prove(const Walk& walk) override {
    const auto wrong = gpus_.first_wrong_word(gpu_, range_of(walk), walk.outcome(0));
    if (!wrong) return;
    const std::string offset = fmt::format("{:#x}", walk.offset_of(0) + *wrong);
    throw CellFailure(Cause::corrupt,
                      fmt::format("wrong data at offset {} in the memory of GPU {}", offset, gpu_),
                      {{detail::offset, offset}});
  }

 private:
  Span range_of(const Walk& walk) const {
    if (!walk.is_plain()) throw CellFailure(Cause::rdma, "a GPU's memory is only walked in order");
    return memory_.subspan(walk.offset_of(0), walk.bytes());
  }

  Gpus& gpus_;
  std::string gpu_;
  Span memory_;
  Descriptor dma_buf_;
  std::unique_ptr<Endpoint> endpoint_;
};

}  // namespace

std::unique_ptr<Responder> respond_from(Workbench& bench, const VerbsPort& port, const Target& target,
                                        const Exposure& exposure) {
  return std::make_unique<HostResponder>(bench, port, target, exposure);
}

std::unique_ptr<Responder> respond_from_gpu(Workbench& bench, const VerbsPort& port, const std::string& gpu,
                                            const Exposure& exposure) {
  return std::make_unique<GpuResponder>(bench, port, gpu, exposure);
}

}  // namespace lanecheck
