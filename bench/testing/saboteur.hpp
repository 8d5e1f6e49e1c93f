// Stands between the tests' own code and the CPU's kernels or the GPUs, and makes one word go wrong.
#pragma once

#include <atomic>
#include <cmath>
#include <functional>
#include <mutex>
#include <set>
#include <utility>

#include "measure/gpu/gpus.hpp"
#include "measure/host/kernels.hpp"

namespace lanecheck::testing {

struct Plant {
  std::string site;  // one of Saboteur::sites, or a lasting defect; none for an honest run
  int skipped = 0;   // how often the site is passed first
  double place = 0;  // of the word in its range, from 0 to 1
  int bit = 0;
};

// While it lives, it also replaces kernels().
class Saboteur : public Gpus {
 public:
  Saboteur(std::unique_ptr<Gpus> gpus, const Kernels& isa) : gpus_(std::move(gpus)), isa_(isa) {
    self_ = this;
    kernels() = isa;
    kernels().sum = [](const std::byte* memory, Bytes bytes) { return self_->cpu_sum(memory, bytes); };
    kernels().stream = [](auto... arguments) { return self_->cpu_stream(arguments...); };
    kernels().store = [](auto... arguments) { self_->cpu_store(arguments...); };
    kernels().sweep = [](std::byte* memory, Bytes bytes, const Sweep& sweep) {
      return self_->cpu_sweep({memory, bytes}, sweep);
    };
    kernels().multiplies_right = [](Word seed) {
      return !self_->is_hit("CPU product") && self_->isa_.multiplies_right(seed);
    };
    kernels().flush = [](auto... arguments) { self_->cpu_flush(arguments...); };
  }
  ~Saboteur() override { kernels() = usual_; }

  void arm(Plant plant) {
    plant_ = std::move(plant);
    planted_ = false;
    cached_ = nullptr;
    sites_.clear();
  }
  bool planted() const { return planted_; }
  const std::byte* victim() const { return victim_; }
  // Each way in which data has moved since arm().
  const std::set<std::string>& sites() const { return sites_; }

  // A bit of the range goes wrong and stays so.
  void decay(const std::string& gpu, Span memory) {
    if (const auto word = aim("memory at rest", gpu, memory.data(), memory.size())) flip(*word);
  }

  std::vector<Timeline> run(const std::vector<CopyQueue>& flows, Start start) override {
    Afterwards afterwards;
    for (std::size_t i = 0; i < flows.size(); ++i) {
      const auto& step = one_of(flows[i].steps);
      const std::string name = "flow " + std::to_string(i);
      tamper(name + ", first copy", flows[i].gpu, step.front(), afterwards);
      if (step.size() > 1) tamper(name + ", last copy", flows[i].gpu, step.back(), afterwards);
    }
    auto timelines = gpus_->run(flows, start);
    afterwards();
    return timelines;
  }
  void copy(const std::string& gpu, Copy copy) override {
    Afterwards afterwards;
    tamper("plain copy", gpu, copy, afterwards);
    gpus_->copy(gpu, copy);
    afterwards();
  }
  std::vector<TimedLoad> chase(const std::string& gpu, const std::byte* memory,
                               const std::vector<Bytes>& offsets) override {
    Afterwards afterwards;
    misread("chase", gpu, memory + one_of(offsets), sizeof(Word), afterwards);
    auto loads = gpus_->chase(gpu, memory, offsets);
    afterwards();
    return loads;
  }
  std::optional<Miss> sweep(const std::string& gpu, Span memory, const Sweep& sweep) override {
    Afterwards afterwards;
    tamper_with_sweep("GPU sweep", gpu, memory, sweep, afterwards);
    const auto miss = gpus_->sweep(gpu, memory, sweep);
    afterwards();
    if (sweep.writes && !miss) let_defect_act("GPU", gpu, memory);
    return miss;
  }
  void set_load(const std::string& gpu, const Workload& workload) override {
    Workload spoilt = workload;
    ThreadProblem& problem = spoilt.problems[0].thread[0];
    if (is_hit("matrix product")) problem.a[0][0][0] ^= 0x4000;
    if (is_hit("fp32 product")) problem.fp32_start = std::nextafter(problem.fp32_start, 2.0F);
    if (is_hit("fp64 product")) problem.fp64_start = std::nextafter(problem.fp64_start, 2.0);
    loaded_[gpu] = workload.own;
    gpus_->set_load(gpu, spoilt);
  }

  void open(const std::string& gpu) override { gpus_->open(gpu); }
  std::vector<std::string> connect(const std::string& gpu, const std::vector<std::string>& peers) override {
    return gpus_->connect(gpu, peers);
  }
  void start_load(const std::string& gpu, std::optional<double> seconds) override {
    gpus_->start_load(gpu, seconds);
  }
  LoadState finish_load(const std::string& gpu) override {
    const LoadState state = gpus_->finish_load(gpu);
    if (state.fault == LoadFault::none) let_defect_act("GPU", gpu, loaded_.at(gpu));
    return state;
  }
  Bytes free_bytes(const std::string& gpu) override { return gpus_->free_bytes(gpu); }
  Span allocate(const std::string& gpu, Bytes bytes) override { return gpus_->allocate(gpu, bytes); }
  void free(const std::string& gpu, Span memory) override { gpus_->free(gpu, memory); }
  void pin(const std::string& gpu, Span host, bool writable) override { gpus_->pin(gpu, host, writable); }
  void unpin(Span host) noexcept override { gpus_->unpin(host); }
  Descriptor share(const std::string& gpu, Span memory) override { return gpus_->share(gpu, memory); }
  void fill(const std::string& gpu, Span memory, Pattern pattern) override {
    gpus_->fill(gpu, memory, pattern);
  }
  std::optional<Bytes> first_wrong_word(const std::string& gpu, Span memory, Pattern pattern) override {
    return gpus_->first_wrong_word(gpu, memory, pattern);
  }
  Word sum(const std::string& gpu, Span memory) override { return gpus_->sum(gpu, memory); }
  void mark(const std::string& name) override { gpus_->mark(name); }

 private:
  // A word, reached through a GPU if one is named.
  struct Victim {
    std::string gpu;
    std::byte* address;
  };
  struct Afterwards {
    std::function<void()> work = [] {};
    void operator()() const { work(); }
  };

  Bytes index_among(Bytes count) const {
    return std::min(count - 1, static_cast<Bytes>(plant_.place * static_cast<double>(count)));
  }
  template <class T>
  const T& one_of(const std::vector<T>& items) const {
    return items[index_among(items.size())];
  }

  bool is_hit(const std::string& site) {
    const std::scoped_lock lock(mutex_);
    sites_.insert(site);
    if (site != plant_.site || plant_.skipped-- != 0) return false;
    return planted_ = true;
  }

  std::optional<Victim> aim(const std::string& site, const std::string& gpu, const std::byte* range,
                            Bytes bytes) {
    if (!is_hit(site)) return std::nullopt;
    victim_ = const_cast<std::byte*>(range) + index_among(bytes / sizeof(Word)) * sizeof(Word);
    return Victim{gpu, victim_};
  }

  void move_word(const std::string& gpu, void* to, const void* from) {
    if (gpu.empty()) {
      *static_cast<Word*>(to) = *static_cast<const Word*>(from);
    } else {
      gpus_->copy(gpu, {static_cast<std::byte*>(to), static_cast<const std::byte*>(from), sizeof(Word)});
    }
  }
  Word read(const Victim& victim) {
    Word word = 0;
    move_word(victim.gpu, &word, victim.address);
    return word;
  }
  void write(const Victim& victim, Word word) { move_word(victim.gpu, victim.address, &word); }
  void flip(const Victim& victim) { write(victim, read(victim) ^ Word{1} << plant_.bit); }

  // The bit is wrong only while it is being read, so no later look at the source can find it.
  void misread(const std::string& site, const std::string& gpu, const std::byte* from, Bytes bytes,
               Afterwards& afterwards) {
    if (const auto word = aim(site, gpu, from, bytes)) {
      flip(*word);
      afterwards.work = [this, word] { flip(*word); };
    }
  }
  // The word keeps what it held before.
  void lose(const std::string& site, const std::string& gpu, std::byte* to, Bytes bytes,
            Afterwards& afterwards) {
    if (const auto word = aim(site + ": lost write", gpu, to, bytes))
      afterwards.work = [this, word, old = read(*word)] { write(*word, old); };
  }
  void miswrite(const std::string& site, const std::string& gpu, std::byte* to, Bytes bytes,
                Afterwards& afterwards) {
    if (const auto word = aim(site + ": destination", gpu, to, bytes))
      afterwards.work = [this, word] { flip(*word); };
    lose(site, gpu, to, bytes, afterwards);
  }
  void tamper(const std::string& site, const std::string& gpu, Copy copy, Afterwards& afterwards) {
    misread(site + ": source", gpu, copy.from, copy.bytes, afterwards);
    miswrite(site, gpu, copy.to, copy.bytes, afterwards);
  }

  void tamper_with_sweep(const std::string& site, const std::string& gpu, Span memory, const Sweep& sweep,
                         Afterwards& afterwards) {
    if (sweep.checks) misread(site + ": source", gpu, memory.data(), memory.size(), afterwards);
    if (sweep.writes) miswrite(site, gpu, memory.data(), memory.size(), afterwards);
  }

  // A defect that lasts. It settles in the first memory that is written, and undoes each later write.
  void let_defect_act(const std::string& side, const std::string& gpu, Span written) {
    if (!plant_.site.starts_with(side + " memory: ")) return;
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(planted_, true))
      victim_ = &written[index_among(written.size() / sizeof(Word)) * sizeof(Word)];
    if (std::less<>()(victim_, written.data()) || !std::less<>()(victim_, written.data() + written.size()))
      return;
    const Victim victim{gpu, victim_};
    const Word bit = Word{1} << plant_.bit;
    if (plant_.site.ends_with("stuck at 0")) write(victim, read(victim) & ~bit);
    if (plant_.site.ends_with("stuck at 1")) write(victim, read(victim) | bit);
    if (plant_.site.ends_with("alias"))
      write(victim, read({gpu, victim_ + (plant_.place < 0.5 ? 128 : -128)}));
  }

  Miss cpu_sweep(Span memory, const Sweep& sweep) {
    Afterwards afterwards;
    tamper_with_sweep("sweep", "", memory, sweep, afterwards);
    const Miss miss = isa_.sweep(memory.data(), memory.size(), sweep);
    afterwards();
    if (sweep.writes && miss.offset == memory.size()) let_defect_act("CPU", "", memory);
    return miss;
  }
  Word cpu_sum(const std::byte* memory, Bytes bytes) {
    Afterwards afterwards;
    misread("sum", "", memory, bytes, afterwards);
    const Word sum = isa_.sum(memory, bytes);
    afterwards();
    return sum;
  }
  Word cpu_stream(StreamOp op, std::byte* to, const std::byte* const* from, Bytes bytes, Pattern own) {
    Afterwards afterwards;
    for (std::size_t i = 0; i < most_sources && from[i] != nullptr; ++i)
      misread("stream: source " + std::to_string(i), "", from[i], bytes, afterwards);
    miswrite("stream", "", to, bytes, afterwards);
    const Word sum = isa_.stream(op, to, from, bytes, own);
    afterwards();
    return sum;
  }
  // Threads share the source, so its bit stays wrong. The destination's is right for as long as a cache has
  // it.
  void cpu_store(std::byte* to, const std::byte* from, Bytes bytes, Word key) {
    Afterwards afterwards;
    if (const auto word = aim("store: source", "", from, bytes)) flip(*word);
    if (const auto word = aim("store: destination", "", to, bytes)) cached_ = word->address;
    lose("store", "", to, bytes, afterwards);
    isa_.store(to, from, bytes, key);
    afterwards();
  }
  void cpu_flush(std::byte* memory, Bytes bytes) {
    isa_.flush(memory, bytes);
    const std::byte* word = cached_;
    if (std::less_equal<>()(memory, word) && std::less<>()(word, memory + bytes))
      flip({"", cached_.exchange(nullptr)});
  }

  static inline Saboteur* self_ = nullptr;
  std::unique_ptr<Gpus> gpus_;
  Kernels isa_;
  Kernels usual_ = kernels();
  std::mutex mutex_;
  Plant plant_;
  bool planted_ = false;
  std::byte* victim_ = nullptr;
  std::atomic<std::byte*> cached_ = nullptr;
  std::set<std::string> sites_;
  std::map<std::string, Span> loaded_;
};

}  // namespace lanecheck::testing
