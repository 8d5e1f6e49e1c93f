// A test's results in rows and columns. The last part of a cell's id is its column and the rest is its row,
// which gives GPU x memory, CPU x memory, GPU x GPU and pair x point alike.
#pragma once

#include <string>
#include <vector>

#include "render/view/catalog.hpp"
#include "render/view/words.hpp"

namespace lanecheck {

struct MatrixRow {
  std::string name;
  std::vector<const Result*> cells;  // one for each column; null where none was planned
};

struct Matrix {
  std::vector<std::string> columns;
  std::vector<MatrixRow> rows;
};

Matrix make_matrix(const TestResults& test, const ShortNames& names);

// What belongs beside the figure: each direction, the tail, the loss, or the path.
std::string aside_text(const Result& result);

// nvlink or pcie, if the same one carried every figure of the test.
std::string common_path(const TestResults& test);

}  // namespace lanecheck
