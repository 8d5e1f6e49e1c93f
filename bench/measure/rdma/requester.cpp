#include "measure/rdma/requester.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "measure/cells/cells.hpp"
#include "measure/host/placement.hpp"
#include "measure/rdma/near_end.hpp"

namespace lanecheck {
namespace {

constexpr double longest_stall_seconds = 20;
constexpr unsigned polls_between_looks = 4096;

Word writes_in_ten_of(const TestInfo& test) {
  return test.traffic == Traffic::reads ? 0 : test.traffic == Traffic::both ? 3 : 10;
}

}  // namespace

Requester::Requester(Workbench& bench, const Job& job, Bytes block_bytes, std::size_t queues,
                     std::size_t depth)
    : bench_(bench),
      job_(job),
      queues_(queues),
      depth_(depth),
      flushed_(test_in(job).flushed),
      buffer_(bench.buffer(job.rdma.value().home)),
      memory_(buffer_.whole().last(job.rdma.value().span_bytes)),
      walk_{.block_bytes = block_bytes,
            .blocks = memory_.size() / block_bytes,
            .writes_in_ten = writes_in_ten_of(test_in(job))} {
  if (most_turns_each() == 0)
    throw CellFailure(Cause::too_small, "the buffers hold less than a block for each queue");
  if (test_in(job).random) walk_.stride = walk_.blocks * 618 / 1000 + 1;
  while (std::gcd(walk_.stride, walk_.blocks) != 1) --walk_.stride;

  const RdmaJob& rdma = job.rdma.value();
  const bool link_local = rdma.rendezvous && rdma.rendezvous->meeting.pair.value().far.is_mac;
  buffer_.mark_overwritten(memory_);
  endpoint_ = bench.nics().open(
      {.port = rdma.port, .queues = queues, .depth = depth, .link_local = link_local, .memory = memory_});
  prove_placement(buffer_.mapping(), memory_, Thoroughness::every_page);
  try {
    responder_ = find_responder({endpoint_->grant(), memory_.size(), walk_.writes_in_ten > 0, link_local});
    endpoint_->connect(responder_->grant());
  } catch (const CellFailure& failure) {
    explain(failure);
  }
}

std::unique_ptr<Responder> Requester::find_responder(const Exposure& exposure) {
  const RdmaJob& rdma = job_.rdma.value();
  if (rdma.rendezvous)
    return respond_from_partner(rdma, job_.cell.far_memory, exposure, [this] { check_for_stall(0); });
  if (job_.memories.empty()) return respond_from_gpu(bench_, rdma.port, job_.gpu_addresses.at(0), exposure);
  return respond_from(bench_, rdma.port, job_.memories[0], exposure);
}

Transfer Requester::transfer_at(Bytes turn) const {
  using enum Transfer::Kind;
  return {walk_.writes(turn) ? (flushed_ ? flushed_write : write) : read, turn * walk_.block_bytes,
          walk_.offset_of(turn), walk_.block_bytes};
}

void Requester::check_for_stall(double seconds) const {
  if (!endpoint_->is_active()) throw CellFailure(Cause::port_lost, "the link went down");
  if (seconds > longest_stall_seconds)
    throw CellFailure(Cause::partner_lost,
                      fmt::format("no transfer completed for {:g} s", longest_stall_seconds));
}

void Requester::explain(const CellFailure& failure) const {
  const bool may_be_the_link = failure.cause == Cause::partner_lost || failure.cause == Cause::rdma;
  if (may_be_the_link) check_for_stall(0);
  if (may_be_the_link && job_.cell.far_memory.empty()) throw CellFailure(Cause::rdma, failure.what());
  throw failure;
}

void Requester::drive(std::size_t thread, std::size_t threads, Durations* durations) {
  struct Progress {
    Bytes posted = 0;
    Bytes done = 0;
    std::uint64_t posted_at = 0;
  };
  std::array<Progress, most_rdma_queues> queues{};
  const Bytes turns_each = walk_.turns / queues_;
  const Bytes depth = durations != nullptr ? 1 : depth_;
  Stopwatch stall;
  for (unsigned idle_polls = 0, busy = 1; busy > 0;) {
    busy = 0;
    for (std::size_t queue = thread; queue < queues_; queue += threads) {
      auto& [posted, done, posted_at] = queues[queue];
      if (done == turns_each) continue;
      ++busy;
      for (Bytes room = std::min(turns_each, done + depth) - posted; room > 0; --room) {
        const Transfer transfer = transfer_at(queue * turns_each + posted++);
        if (durations != nullptr) posted_at = ticks_now();
        endpoint_->post(queue, transfer);
      }
      const std::size_t completed = endpoint_->poll(queue);
      if (completed == 0) continue;
      if (durations != nullptr) durations->add(ticks_now() - posted_at);
      done += completed;
      idle_polls = 0;
    }
    if (++idle_polls % polls_between_looks != 0) continue;
    if (idle_polls == polls_between_looks) stall = {};
    // To ask for the port's state takes a system call, which must not be in a healthy transfer's time.
    if (stall.seconds() > 1) check_for_stall(stall.seconds());
  }
}

void Requester::flush_writes() {
  const Bytes turns_each = walk_.turns / queues_;
  for (std::size_t queue = 0; queue < queues_; ++queue) {
    const Transfer last = transfer_at((queue + 1) * turns_each - 1);
    endpoint_->post(queue, {Transfer::Kind::read, last.own, last.other, flush_bytes});
    for (const Stopwatch stall; endpoint_->poll(queue) == 0;) check_for_stall(stall.seconds());
  }
}

double Requester::pass(Bytes turns_each, Durations* durations) {
  Team& team = bench_.team();
  const Bytes next = walk_.first + walk_.turns;
  walk_.turns = turns_each * queues_;
  walk_.first = next + walk_.turns <= walk_.blocks ? next : 0;
  walk_.held = Pattern::fresh().start;
  walk_.sent = Pattern::fresh().start;
  const std::size_t threads = std::min(team.size(), queues_);
  std::vector<Durations> by_thread(durations != nullptr ? threads : 0);
  try {
    responder_->fill(walk_);
    fill_blocks(memory_, walk_.packed(), {walk_.sent}, team);
    const double seconds = team.run([&](std::size_t thread) {
      if (thread < threads) drive(thread, threads, durations != nullptr ? &by_thread[thread] : nullptr);
    });
    if (walk_.writes_in_ten > 0 && !flushed_) flush_writes();
    // First, since a wrong word there is the cause of one here.
    responder_->prove(walk_);
    prove_outcome(buffer_.mapping(), memory_, walk_.packed(), team);
    for (const Durations& own : by_thread) durations->merge(own);
    return seconds;
  } catch (const CellFailure& failure) {
    explain(failure);
  }
}

}  // namespace lanecheck
