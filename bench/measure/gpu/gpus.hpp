// What the tests need of the machine's GPUs, which are named by PCI address. Errors are CellFailure.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/files.hpp"
#include "measure/gpu/load_tally.hpp"
#include "measure/host/mapping.hpp"
#include "measure/overlap.hpp"
#include "measure/problems.hpp"

namespace lanecheck {

struct Copy {
  std::byte* to;
  const std::byte* from;
  Bytes bytes;
};

enum class Direction { to_gpu, to_host };

// In `kernel_both_ways` each step has two copies of one size, which a single kernel makes in lockstep.
enum class Mover { copy_engine, kernel, kernel_both_ways };

// Copies that one GPU makes one after another, timed on the device at the end of each step.
struct CopyQueue {
  std::string gpu;
  Mover mover = Mover::copy_engine;
  std::vector<std::vector<Copy>> steps;
};

// `held`: the flows start together once everything is queued, so the cost of queueing is not in the figure.
enum class Start { held, as_queued };

struct TimedLoad {
  Word value;
  double nanoseconds;
};

// What a GPU works on under load: every SM solves the problems again and again, and meanwhile goes round
// each memory, checking the marking and inverting it.
struct Workload {
  std::vector<Problem> problems;
  Marking marking;  // which both memories hold
  Span own;         // in whole pages; either may be empty
  Span host;        // pinned
};

struct LoadState : LoadTally {
  unsigned multiprocessors = 0;
  double seconds = 0;  // under load
};

// Different GPUs may be used from different threads once they are open.
class Gpus {
 public:
  virtual ~Gpus() = default;

  // Makes the context, which is slow. Any other call does so too, if it must.
  virtual void open(const std::string& gpu) = 0;
  // Lets it reach the memory of these peers and no others. Gives those that the hardware allows.
  virtual std::vector<std::string> connect(const std::string& gpu, const std::vector<std::string>& peers) = 0;

  virtual Bytes free_bytes(const std::string& gpu) = 0;
  virtual Span allocate(const std::string& gpu, Bytes bytes) = 0;
  virtual void free(const std::string& gpu, Span memory) = 0;
  // For every GPU, through this one's context.
  virtual void pin(const std::string& gpu, Span host, bool writable) = 0;
  virtual void unpin(Span host) noexcept = 0;
  // A dma-buf of whole pages of its own memory, for a NIC.
  virtual Descriptor share(const std::string& gpu, Span memory) = 0;

  // On the GPU's own memory. Sizes are multiples of a word.
  virtual void fill(const std::string& gpu, Span memory, Pattern pattern) = 0;
  virtual std::optional<Bytes> first_wrong_word(const std::string& gpu, Span memory, Pattern pattern) = 0;
  virtual Word sum(const std::string& gpu, Span memory) = 0;
  // In whole pages.
  virtual std::optional<Miss> sweep(const std::string& gpu, Span memory, const Sweep& sweep) = 0;

  virtual void set_load(const std::string& gpu, const Workload& workload) = 0;
  // Returns at once, and the load ends by itself. Given no time, it goes once round each memory.
  virtual void start_load(const std::string& gpu, std::optional<double> seconds) = 0;
  virtual LoadState finish_load(const std::string& gpu) = 0;

  virtual std::vector<Timeline> run(const std::vector<CopyQueue>& flows, Start start) = 0;
  // One plain copy, which has ended when this returns.
  virtual void copy(const std::string& gpu, Copy copy) = 0;
  // One thread loads the word at each offset, each load depending on the one before.
  virtual std::vector<TimedLoad> chase(const std::string& gpu, const std::byte* memory,
                                       const std::vector<Bytes>& offsets) = 0;

  // Names what follows on a profiler's time line; an empty name ends it.
  virtual void mark(const std::string& name) = 0;
};

// Touches no driver until a GPU is used.
std::unique_ptr<Gpus> cuda_gpus();

}  // namespace lanecheck
