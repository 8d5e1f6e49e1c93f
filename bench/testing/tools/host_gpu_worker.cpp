// A worker whose GPUs are made of host memory, and hang, crash or fail as their names say.
#include "run/worker.hpp"
#include "testing/host_gpus.hpp"

int main() { lanecheck::serve_as_worker(std::make_unique<lanecheck::testing::HostGpus>()); }
