#pragma once

#include <string>
#include <vector>

#include "fleet/digest.hpp"
#include "fleet/standing.hpp"

namespace lanecheck::fleet {

struct Collection {
  std::vector<Digest> digests;          // in the order given; within a folder, by path
  std::vector<std::string> unreadable;  // each names its file and the reason
};

// Reads each file given, and at any depth under each folder every .json and .json.gz file and every trace of
// an unfinished run, on several threads. With a table, each is judged again with that laid over its own.
Collection collect(const std::vector<fs::path>& inputs, CellNames& names,
                   const ExpectSettings* table = nullptr);

// Reads a run's file again, since its digest is too little to judge.
Retrial retrial_from_files(CellNames& names);

}  // namespace lanecheck::fleet
