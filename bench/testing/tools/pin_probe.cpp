// pin_probe NODE: pins a buffer on the node as a GPU driver would, and says what the placement check makes of
// it. Registering it with io_uring takes the same long-term pin, and needs no GPU.
#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <string>

#include "core/error.hpp"
#include "core/topology.hpp"
#include "measure/host/buffer.hpp"
#include "measure/host/placement.hpp"

namespace {

// The toolchain's kernel headers are older than io_uring.
constexpr long io_uring_setup = 425;
constexpr long io_uring_register = 427;
constexpr long register_buffers = 0;

void pin_for_long(lanecheck::Span memory) {
  std::array<std::uint64_t, 15> parameters{};
  const long ring = ::syscall(io_uring_setup, 1, parameters.data());
  const iovec range{memory.data(), memory.size()};
  if (ring < 0 || ::syscall(io_uring_register, ring, register_buffers, &range, 1) != 0)
    lanecheck::throw_errno("cannot pin");
}

}  // namespace

int main(int argc, char** argv) {
  using namespace lanecheck;
  try {
    const int node = std::stoi(argc == 2 ? argv[1] : "");
    Team team({0});
    const Buffer buffer({.name = node_name(node), .nodes = {node}, .buffer_bytes = MiB}, 0, team);
    pin_for_long(buffer.whole());
    try {
      prove_placement(buffer.mapping(), buffer.whole(), Thoroughness::every_page);
      fmt::print("placed\n");
    } catch (const CellFailure& failure) {
      fmt::print("misplaced: {}\n", failure.what());
    }
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "pin_probe NODE: {}\n", error.what());
    return 2;
  }
}
