#pragma once

#include "core/files.hpp"
#include "measure/cuda/device.hpp"
#include "measure/host/mapping.hpp"

namespace lanecheck::cuda {

// Of the selected device's own memory. Throws CellFailure, with `no_dma_buf` where it or its driver cannot.
Descriptor export_dma_buf(const Device& device, Span memory);

}  // namespace lanecheck::cuda
