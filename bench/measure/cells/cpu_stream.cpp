// STREAM's four kernels, plain writing, and mixes of reads and writes. Bytes count once as they are read or
// written; streaming stores fetch nothing, so that is also what crosses the memory bus.
#include <array>
#include <atomic>
#include <deque>

#include "measure/cells/cpu_windows.hpp"

namespace lanecheck {
namespace {

Bytes sources_of(StreamOp op) {
  using enum StreamOp;
  if (op == add || op == triad || op == xor2) return 2;
  return op == write ? 0 : op == xor3 ? 3 : 1;
}

// One kernel once over fresh windows of a buffer. The team prepares and checks them.
class StreamPass {
 public:
  StreamPass(Buffer& buffer, Team& team, StreamOp op, Bytes window_bytes)
      : buffer_(buffer),
        team_(team),
        op_(op),
        sources_(buffer.take(sources_of(op) + 1, window_bytes)),
        destination_(sources_.back()) {
    sources_.pop_back();
    for (std::size_t i = 0; i < sources_.size(); ++i) patterns_[i] = buffer.pattern_in(sources_[i], team);
    // Or it might hold this very result from the last lap, and sit in the caches from that lap's check.
    buffer.pattern_in(destination_, team);
    buffer.mark_overwritten(destination_);
  }

  // Each of the threads takes pieces as it comes free, until none is left.
  void work(std::size_t threads) {
    const Bytes bytes = destination_.size();
    const Bytes piece = std::min(round_up(bytes / (16 * threads) + 1, page_bytes), timed_piece_bytes);
    for (Bytes at = next_.fetch_add(piece); at < bytes; at = next_.fetch_add(piece)) {
      std::array<const std::byte*, most_sources> from{};
      for (std::size_t i = 0; i < sources_.size(); ++i) from[i] = &sources_[i][at];
      difference_ +=
          kernels().stream(op_, &destination_[at], from.data(), std::min(piece, bytes - at), own_.after(at));
    }
  }

  void prove() {
    const auto check_piece = [&](Bytes at, Bytes length) {
      const std::array here{patterns_[0].after(at), patterns_[1].after(at), patterns_[2].after(at)};
      const auto check = kernels().check_stream(op_, &destination_[at], here.data(), length, own_.after(at));
      difference_ -= check.sum;
      return check.first_wrong;
    };
    try {
      prove_intact(buffer_.mapping(), destination_, team_, check_piece);
      if (difference_ != 0) buffer_.fail_for_wrong_sum(sources_.at(0), patterns_[0], team_);
    } catch (const CellFailure&) {
      // If a source is wrong, that is the address to give.
      for (std::size_t i = 0; i < sources_.size(); ++i) buffer_.prove_holds(sources_[i], patterns_[i], team_);
      throw;
    }
  }

 private:
  Buffer& buffer_;
  Team& team_;
  StreamOp op_;
  std::vector<Span> sources_;
  Span destination_;
  std::array<Pattern, most_sources> patterns_{};
  Pattern own_ = Pattern::fresh();
  std::atomic<Bytes> next_ = 0;
  std::atomic<Word> difference_ = 0;
};

// With several memories, each has a crew of threads and all move as much, as in STREAM with first touch.
Measurement stream(Workbench& bench, const Job& job, StreamOp op) {
  std::optional<Team> unpinned;
  if (job.cell.point.starts_with(point::unpinned)) unpinned.emplace(job.cpus, Team::Pinning::none);
  Team& timed_team = unpinned ? *unpinned : bench.team();

  const auto crews = job.crews.empty() ? std::vector(1, job.cpus) : job.crews;
  std::vector<std::size_t> crew_of_thread;
  std::deque<Team> checkers;  // so that each socket's caches hold only its own memory
  for (std::size_t crew = 0; crew < crews.size(); ++crew) {
    crew_of_thread.insert(crew_of_thread.end(), crews[crew].size(), crew);
    if (crews.size() > 1) checkers.emplace_back(crews[crew]);
  }
  const auto pass = [&](Bytes window_bytes) {
    std::deque<StreamPass> passes;
    for (std::size_t crew = 0; crew < crews.size(); ++crew)
      passes.emplace_back(bench.buffer(job.memories.at(crew)),
                          checkers.empty() ? bench.team() : checkers[crew], op, window_bytes);
    const double seconds = timed_team.run([&](std::size_t thread) {
      passes[crew_of_thread[thread]].work(crews[crew_of_thread[thread]].size());
    });
    for (StreamPass& each : passes) each.prove();
    return seconds;
  };
  const Buffer& smallest = bench.buffer(*std::ranges::min_element(job.memories, {}, &Target::buffer_bytes));
  return summarise_threads(sample_windows(bench, job, smallest, sources_of(op) + 1, pass), job);
}

}  // namespace

Measurement cpu_write(Workbench& bench, const Job& job) { return stream(bench, job, StreamOp::write); }
Measurement cpu_copy(Workbench& bench, const Job& job) { return stream(bench, job, StreamOp::copy); }
Measurement cpu_scale(Workbench& bench, const Job& job) { return stream(bench, job, StreamOp::scale); }
Measurement cpu_add(Workbench& bench, const Job& job) { return stream(bench, job, StreamOp::add); }
Measurement cpu_triad(Workbench& bench, const Job& job) { return stream(bench, job, StreamOp::triad); }

Measurement cpu_mix(Workbench& bench, const Job& job) {
  constexpr std::array by_reads{StreamOp::write, StreamOp::xor1, StreamOp::xor2, StreamOp::xor3};
  return stream(bench, job, by_reads.at(whole_parameter(job, "reads")));
}

}  // namespace lanecheck
