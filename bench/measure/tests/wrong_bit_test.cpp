// Every test finds any one wrong bit in any of its sources or destinations.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <cstdlib>
#include <thread>

#include "measure/host/load.hpp"
#include "measure/workbench.hpp"
#include "plan/battery.hpp"
#include "testing/host_gpus.hpp"
#include "testing/saboteur.hpp"
#include "testing/small_jobs.hpp"

namespace lanecheck {
namespace {

using testing::Plant;
using testing::Saboteur;

const Target small_node{.name = "node0", .nodes = {0}, .buffer_bytes = 64 * KiB};

Word& word_at(const std::byte* memory, Bytes offset) {
  return *reinterpret_cast<Word*>(const_cast<std::byte*>(memory) + offset);
}

// Of all the bits in the range, how many can be flipped without finds(offset of the word) saying so.
template <class Finds>
int bits_missed(const std::byte* memory, Bytes bytes, Finds finds) {
  int missed = 0;
  for (Bytes bit = 0; bit < 8 * bytes; ++bit) {
    const Bytes offset = bit / 64 * sizeof(Word);
    word_at(memory, offset) ^= Word{1} << bit % 64;
    missed += finds(offset) ? 0 : 1;
    word_at(memory, offset) ^= Word{1} << bit % 64;
  }
  return missed;
}

// Puts the usual kernels back.
struct KernelSwap {
  static inline const Kernels usual = kernels();
  ~KernelSwap() { kernels() = usual; }
};

// Cells of every test that these GPUs allow, as small as they can be.
std::vector<PlannedCell> tiny_cells(const std::vector<std::string>& gpus) {
  Inventory inventory = testing::small_machine(gpus);
  Node& node = inventory.nodes[0];
  node.cores.resize(2, node.cores[0]);
  node.kind = MemoryKind::cxl;  // of which memory.check takes the usable bytes
  Profile profile = testing::small_profile();
  profile.buffer_limit_kib = 256;
  profile.seats_per_gpu = gpus.size() == 1 ? 2 : 1;
  profile.method.min_samples = 1;
  profile.grid = {.sweep_kib = {4},
                  .streams = {2},
                  .load_percent = {50},
                  .block_bytes = {16384},
                  .block_threads = {2},
                  .gpu_subsets = {"all"},
                  .subset_kib = {4}};
  profile.widen = {"gpu.subset.*"};
  profile.ladder = {.copies = 4, .bytes = 25600, .streams = 2, .warmup = 1};
  auto targets = find_targets(inventory, profile);
  targets.at(0).usable_bytes = 512 * KiB;
  auto cells = plan_cells(inventory, targets, profile);
  std::erase_if(cells, [](const PlannedCell& planned) {
    return planned.cell.gpus == std::vector{1} || planned.cell.gpus == std::vector{1, 0};
  });
  return cells;
}

class Trial {
 public:
  Trial(std::unique_ptr<Gpus> gpus, const Kernels& isa)
      : saboteur_(new Saboteur(std::move(gpus), isa)),
        bench_(std::unique_ptr<Gpus>(saboteur_), [this](bool begins) { on_load(begins); }) {}

  // Learns from an honest run how the cell moves data, and then spoils each of those ways in turn.
  // Gives the number of faults that it planted.
  int sabotage(const PlannedCell& planned) {
    INFO(planned.cell.id);
    planned_ = &planned;
    const Measurement honest = measure({});
    INFO(honest.reason);
    REQUIRE(honest.status == Status::ok);
    int planted = 0;
    for (const std::string& site : std::set(saboteur_->sites())) {
      for (const Plant& plant : {Plant{site, 0, 0, 0}, Plant{site, 1, 1, 63}}) {
        CAPTURE(site, plant.bit);
        const Measurement measurement = measure(plant);
        const bool of_data = !site.ends_with("product");
        const Cause cause = of_data ? Cause::corrupt : Cause::miscalculated;
        CHECK(measurement.cause == (saboteur_->planted() ? cause : Cause::none));
        CHECK(measurement.median.has_value() != saboteur_->planted());
        planted += saboteur_->planted() ? 1 : 0;
      }
    }
    return planted;
  }

 private:
  Measurement measure(const Plant& plant) {
    saboteur_->arm(plant);
    return bench_.measure(*planned_, std::ranges::find(battery(), planned_->cell.test, &Test::name)->measure);
  }

  // A chase may read any part of its buffer. The last word is one that no load fetches.
  void on_load(bool begins) {
    if (!planned_->test->is_latency()) return;
    const std::string peer = planned_->between_peers() ? planned_->gpu_addresses[1] : "";
    const Span memory = peer.empty() ? bench_.buffer(planned_->memories[0]).whole()
                                     : bench_.gpu_buffers(peer, planned_->gpu_buffer_bytes).source;
    saboteur_->decay(peer, begins ? memory : memory.last(sizeof(Word)));
  }

  const PlannedCell* planned_ = nullptr;
  Saboteur* saboteur_;
  Workbench bench_;
};

Measurement measure_tiny(Workbench& bench, const std::string& test, int samples = 1) {
  auto cells = tiny_cells({});
  keep_matching(cells, {test});
  cells.at(0).sampling.min_samples = samples;
  return bench.measure(cells[0], std::ranges::find(battery(), test, &Test::name)->measure);
}

}  // namespace

TEST_CASE("each kernel of each instruction set finds every single wrong bit") {
  const Kernels isa = GENERATE(from_range(usable_kernels()));
  INFO(isa.isa);
  constexpr Bytes bytes = 512;  // two rounds of the unrolled loops
  const Mapping mapping(small_node, page_bytes);
  std::byte* const out = &mapping.span()[most_sources * bytes];
  const std::array patterns{Pattern::fresh(), Pattern::fresh(), Pattern::fresh()};
  std::array<const std::byte*, most_sources> in{};
  for (std::size_t i = 0; i < most_sources; ++i) {
    in[i] = &mapping.span()[i * bytes];
    isa.fill(&mapping.span()[i * bytes], bytes, patterns[i]);
  }

  const Word sum = isa.sum_of_pattern(bytes, patterns[0]);
  REQUIRE(isa.sum(in[0], bytes) == sum);
  CHECK(bits_missed(in[0], bytes, [&](Bytes) { return isa.sum(in[0], bytes) != sum; }) == 0);
  CHECK(bits_missed(in[0], bytes,
                    [&](Bytes at) { return isa.check_fill(in[0], bytes, patterns[0]) == at; }) == 0);
  CHECK(bits_missed(in[0], bytes, [&](Bytes at) {
          isa.store(out, in[0], bytes, golden_ratio);
          return isa.check_fill(out, bytes, patterns[0].xored(golden_ratio)) == at;
        }) == 0);

  const Marking marking = Marking::fresh();
  for (const bool descends : {false, true}) {
    const Sweep check{.holds = marking, .writes = false, .descends = descends};
    isa.sweep(out, bytes, Sweep::laying(marking.inverse()));
    REQUIRE(isa.sweep(out, bytes, {marking.inverse(), marking, true, true, descends}).offset == bytes);
    CHECK(bits_missed(out, bytes, [&](Bytes at) {
            const Miss miss = isa.sweep(out, bytes, check);
            return miss.offset == at && miss.found == word_at(out, at) && miss.wanted == marking.word_at(at);
          }) == 0);
  }
  for (Word seed = 0; seed < 100; ++seed) CHECK(isa.multiplies_right(seed * golden_ratio));

  using enum StreamOp;
  for (const auto& [op, sources] :
       {std::pair{write, 0}, {copy, 1}, {scale, 1}, {add, 2}, {triad, 2}, {xor1, 1}, {xor2, 2}, {xor3, 3}}) {
    CAPTURE(op);
    const auto check = [&] { return isa.check_stream(op, out, patterns.data(), bytes, Pattern{7}); };
    const auto goes_wrong = [&](Bytes) {
      const Word read = isa.stream(op, out, in.data(), bytes, Pattern{7});
      const StreamCheck found = check();
      return found.first_wrong < bytes || found.sum != read;
    };
    REQUIRE_FALSE(goes_wrong(0));
    CHECK(bits_missed(out, bytes, [&](Bytes at) { return check().first_wrong == at; }) == 0);
    CHECK(bits_missed(in[0], sources * bytes, goes_wrong) == 0);
  }
}

TEST_CASE("every test of the battery finds a bit planted in each of its sources and destinations") {
  std::map<std::string, int> planted;
  Trial trial(std::make_unique<testing::HostGpus>(), kernels());
  for (const auto& planned : tiny_cells({"a", "b"})) planted[planned.cell.test] += trial.sabotage(planned);
  for (const Test& test : battery()) {
    INFO(test.name);
    if (test.shape == Shape::nic) continue;  // see loopback_test.cpp and partner_test.cpp
    // A neighbour needs a second core.
    if (test.name == "gpu.noisy.h2d" && testing::small_machine().nodes[0].cores.size() < 2) continue;
    CHECK(planted[std::string(test.name)] > 0);
  }
}

// LANECHECK_TEST_GPU=0000:0d:00.0 measure_tests '[gpu]'
TEST_CASE("every test finds those bits on a real GPU", "[.gpu]") {
  const char* address = std::getenv("LANECHECK_TEST_GPU");
  REQUIRE(address != nullptr);
  Trial trial(cuda_gpus(), kernels());
  for (const auto& planned : tiny_cells({address})) {
    if (!planned.cell.gpus.empty()) CHECK(trial.sabotage(planned) > 0);
  }
}

TEST_CASE("a chase finds a bit that is wrong only while it runs") {
  const int bit = GENERATE(0, 1, 63);
  const Target node{.name = "node0"};
  Workbench bench(std::make_unique<testing::HostGpus>(),
                  [&](bool) { word_at(bench.buffer(node).whole().data(), 4 * KiB) ^= Word{1} << bit; });
  CHECK(measure_tiny(bench, "cpu.latency", 100).details["offset"] == "0x1000");
}

TEST_CASE("a stream names the wrong word of its source, not the result that it spoiled") {
  static Bytes offset = 0;
  static std::atomic<bool> planted = false;
  static Workbench* current = nullptr;
  Workbench bench(std::make_unique<testing::HostGpus>(), [](bool) {});
  current = &bench;
  const KernelSwap swap;
  kernels().stream = [](StreamOp op, std::byte* to, const std::byte* const* from, Bytes bytes, Pattern own) {
    if (!planted.exchange(true)) {
      word_at(from[1], 8) ^= Word{1} << 62;
      offset = current->buffer({.name = "node0"}).mapping().offset_of(from[1] + 8);
    }
    return KernelSwap::usual.stream(op, to, from, bytes, own);
  };
  const Measurement measurement = measure_tiny(bench, "cpu.triad");
  CHECK(std::stoull(measurement.details.at("offset"), nullptr, 16) == offset);
}

TEST_CASE("a background load finds a top bit that it reads wrong on two laps") {
  static std::atomic<int> bursts = 0;
  static int first_wrong = 0;
  bursts = 0;
  first_wrong = GENERATE(0, 4);
  const KernelSwap swap;
  kernels().sum = [](const std::byte* memory, Bytes bytes) {
    const int burst = bursts++;  // four to a lap
    const bool wrong = burst == first_wrong || burst == first_wrong + 4;
    return KernelSwap::usual.sum(memory, bytes) ^ (wrong ? Word{1} << 63 : 0);
  };
  const std::vector cpu{testing::small_machine().nodes[0].cores[0]};
  Team team(cpu);
  Buffer buffer(small_node, 0, team);
  BackgroundLoad load(cpu, &buffer, 1);
  while (bursts < 12) std::this_thread::yield();
  CHECK_THROWS_AS(load.finish(), CellFailure);
}

TEST_CASE("the second reading of memory without a pattern does not come from the caches") {
  static const std::byte* wrong_in_cache = nullptr;
  Team team({testing::small_machine().nodes[0].cores[0]});
  const Buffer buffer(small_node, 0, team);
  const Word right = Buffer::sum_of(buffer.whole(), team);
  wrong_in_cache = buffer.whole().data();
  word_at(wrong_in_cache, 0) ^= 1;
  const KernelSwap swap;
  kernels().flush = [](std::byte* memory, Bytes /*bytes*/) {
    if (memory == wrong_in_cache) word_at(memory, 0) ^= 1;
  };
  CHECK(Buffer::sum_of(buffer.whole(), team) == right);
}

}  // namespace lanecheck
