// Every default threshold. `make docs` puts them in docs/thresholds.md, each with the comment beside it and
// the source above it.
#pragma once

#include "judge/thresholds/comparison.hpp"
#include "judge/thresholds/cxl.hpp"
#include "judge/thresholds/dram.hpp"
#include "judge/thresholds/errors.hpp"
#include "judge/thresholds/gpus.hpp"
#include "judge/thresholds/loose.hpp"
#include "judge/thresholds/pcie.hpp"
#include "judge/thresholds/rdma.hpp"
