// The passive end of an RDMA test: memory that the other end reads and writes.
#pragma once

#include "measure/rdma/nics.hpp"
#include "measure/rdma/walk.hpp"

namespace lanecheck {

class Workbench;

// What the near end wants of it.
struct Exposure {
  Grant grant;  // its own
  Bytes bytes = 0;
  bool writes = false;
  bool link_local = false;
  LANECHECK_FIELDS(grant, bytes, writes, link_local)
};

// The memory can be reached for as long as this lives. Errors are CellFailure.
class Responder {
 public:
  virtual ~Responder() = default;
  virtual Grant grant() const = 0;
  virtual void fill(const Walk& walk) = 0;
  virtual void prove(const Walk& walk) = 0;
};

// The first half of the target's buffer, proven to be on the target once it is registered.
std::unique_ptr<Responder> respond_from(Workbench& bench, const VerbsPort& port, const Target& target,
                                        const Exposure& exposure);
std::unique_ptr<Responder> respond_from_gpu(Workbench& bench, const VerbsPort& port, const std::string& gpu,
                                            const Exposure& exposure);

}  // namespace lanecheck
