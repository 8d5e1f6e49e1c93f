// Every kind of finding: its code, which never changes, its usual effect, what it means and what to do.
// docs/findings.md is made from this. Of findings that are equally grave, the earlier here comes first.

#include "core/codes/run.inc"
#include "core/codes/wrong_data.inc"
#include "core/codes/full_load.inc"
#include "core/codes/gpus.inc"
#include "core/codes/logs.inc"
#include "core/codes/bmc.inc"
#include "core/codes/expectations.inc"
#include "core/codes/missing_figures.inc"
#include "core/codes/links.inc"
#include "core/codes/rdma.inc"
#include "core/codes/errors.inc"
#include "core/codes/dram.inc"
#include "core/codes/cxl.inc"
#include "core/codes/slow_figures.inc"
#include "core/codes/measurement.inc"
#include "core/codes/configuration.inc"
