#include <nvtx3/nvToolsExt.h>

#include <cstdlib>
#include <map>
#include <set>
#include <utility>

#include "measure/cuda/dma_buf.hpp"
#include "measure/cuda/flows.hpp"
#include "measure/cuda/load.hpp"

namespace lanecheck {
namespace cuda {
namespace {

Word* words_of(Span memory) { return reinterpret_cast<Word*>(memory.data()); }
Bytes word_count(Span memory) { return memory.size() / sizeof(Word); }

// Runs a kernel that updates one word, and gives that word.
template <class Kernel>
Word reduce(Device& device, Word initial, Kernel kernel) {
  device.copy(device.scratch(), &initial, sizeof initial);
  kernel(device.launch(), device.scratch());
  Word result = 0;
  device.copy(&result, device.scratch(), sizeof result);
  return result;
}

class CudaGpus final : public Gpus {
 public:
  void open(const std::string& gpu) override { selected(gpu); }

  std::vector<std::string> connect(const std::string& gpu, const std::vector<std::string>& peers) override {
    std::vector<std::string> reached;
    std::set<int> wanted;
    for (const auto& peer : peers) {
      const int other = selected(peer).ordinal();
      int possible = 0;
      check(cudaDeviceCanAccessPeer(&possible, selected(gpu).ordinal(), other), "cudaDeviceCanAccessPeer");
      if (possible == 0) continue;
      reached.push_back(peer);
      wanted.insert(other);
    }
    selected(gpu);
    // The others go first: without NVSwitch a GPU may have no more than eight.
    const std::set<int> before = std::exchange(peers_[gpu], wanted);
    for (const int other : before) {
      if (!wanted.contains(other)) check(cudaDeviceDisablePeerAccess(other), "cudaDeviceDisablePeerAccess");
    }
    for (const int other : wanted) {
      if (!before.contains(other)) check(cudaDeviceEnablePeerAccess(other, 0), "cudaDeviceEnablePeerAccess");
    }
    return reached;
  }

  Bytes free_bytes(const std::string& gpu) override {
    selected(gpu);
    std::size_t unused = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&unused, &total), "cudaMemGetInfo");
    return unused;
  }

  Span allocate(const std::string& gpu, Bytes bytes) override {
    selected(gpu);
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "cudaMalloc");
    return {static_cast<std::byte*>(memory), bytes};
  }

  void free(const std::string& gpu, Span memory) override {
    selected(gpu);
    check(cudaFree(memory.data()), "cudaFree");
  }

  void pin(const std::string& gpu, Span host, bool writable) override {
    selected(gpu);
    const unsigned flags =
        cudaHostRegisterPortable | cudaHostRegisterMapped | (writable ? 0 : cudaHostRegisterReadOnly);
    check(cudaHostRegister(host.data(), host.size(), flags), "cudaHostRegister");
  }

  // This fails only after an error that ends the worker anyway.
  void unpin(Span host) noexcept override { cudaHostUnregister(host.data()); }

  Descriptor share(const std::string& gpu, Span memory) override {
    return export_dma_buf(selected(gpu), memory);
  }

  void fill(const std::string& gpu, Span memory, Pattern pattern) override {
    Device& device = selected(gpu);
    launch_fill(device.launch(), words_of(memory), word_count(memory), pattern);
    device.finish("filling GPU memory");
  }

  std::optional<Bytes> first_wrong_word(const std::string& gpu, Span memory, Pattern pattern) override {
    const Word first = reduce(selected(gpu), word_count(memory), [&](Launch launch, Word* result) {
      launch_check(launch, words_of(memory), word_count(memory), pattern, result);
    });
    return first < word_count(memory) ? std::optional(first * sizeof(Word)) : std::nullopt;
  }

  Word sum(const std::string& gpu, Span memory) override {
    return reduce(selected(gpu), 0, [&](Launch launch, Word* result) {
      launch_sum(launch, words_of(memory), word_count(memory), result);
    });
  }

  std::optional<Miss> sweep(const std::string& gpu, Span memory, const Sweep& sweep) override {
    Device& device = selected(gpu);
    LoadTally tally;
    device.copy(device.scratch(), &tally, sizeof tally);
    launch_sweep(device.launch(), {memory.data(), memory.size()}, sweep,
                 reinterpret_cast<LoadTally*>(device.scratch()));
    device.finish("testing GPU memory");
    device.copy(&tally, device.scratch(), sizeof tally);
    return tally.fault == LoadFault::none ? std::nullopt : std::optional(tally.miss);
  }

  void set_load(const std::string& gpu, const Workload& workload) override {
    loads_.try_emplace(gpu, selected(gpu)).first->second.set(workload);
  }

  void start_load(const std::string& gpu, std::optional<double> seconds) override {
    selected(gpu);
    loads_.at(gpu).start(seconds);
  }

  LoadState finish_load(const std::string& gpu) override {
    selected(gpu);
    return loads_.at(gpu).finish();
  }

  std::vector<Timeline> run(const std::vector<CopyQueue>& flows, Start start) override {
    std::vector<Device*> devices;
    devices.reserve(flows.size());
    for (const CopyQueue& flow : flows) devices.push_back(&selected(flow.gpu));
    return run_flows(flows, devices, start);
  }

  void copy(const std::string& gpu, Copy copy) override {
    selected(gpu).copy(copy.to, copy.from, copy.bytes);
  }

  std::vector<TimedLoad> chase(const std::string& gpu, const std::byte* memory,
                               const std::vector<Bytes>& offsets) override {
    Device& device = selected(gpu);
    const Bytes count = offsets.size();
    std::vector<Word> results(2 * count + 2);
    if (results.size() > Device::scratch_words)
      throw CellFailure(Cause::system, "too many loads for one chase");
    device.copy(device.scratch(), offsets.data(), count * sizeof(Word));
    launch_chase(device.launch(), as_seen_by_kernels(memory), device.scratch(), device.scratch() + count,
                 count);
    device.copy(results.data(), device.scratch(), results.size() * sizeof(Word));

    const double nanoseconds_per_cycle =
        static_cast<double>(results[2 * count + 1]) / static_cast<double>(results[2 * count]);
    std::vector<TimedLoad> loads(count);
    for (Bytes i = 0; i < count; ++i)
      loads[i] = {results[i], static_cast<double>(results[count + i]) * nanoseconds_per_cycle};
    return loads;
  }

  void mark(const std::string& name) override {
    if (name.empty()) {
      nvtxRangePop();
    } else {
      nvtxRangePushA(name.c_str());
    }
  }

 private:
  Device& selected(const std::string& gpu) {
    Device& device = devices_.try_emplace(gpu, gpu).first->second;
    device.select();
    return device;
  }

  std::map<std::string, Device> devices_;
  std::map<std::string, std::set<int>> peers_;
  std::map<std::string, Load> loads_;
};

}  // namespace
}  // namespace cuda

std::unique_ptr<Gpus> cuda_gpus() {
  // A kernel that is loaded on first use would wait for the gate, which waits for that kernel to be queued.
  ::setenv("CUDA_MODULE_LOADING", "EAGER", 1);
  return std::make_unique<cuda::CudaGpus>();
}

}  // namespace lanecheck
