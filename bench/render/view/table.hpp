// What the text and the HTML both show, before either lays it out. Strings here are raw: the layout
// makes them safe.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace lanecheck {

struct Table {
  std::string title;
  std::string note;
  std::vector<std::string> header;  // empty for a list of names and values
  std::vector<std::vector<std::string>> rows;
};

// Adds a name and its value, unless the value is empty.
inline void add_fact(Table& table, std::string name, std::string value) {
  if (!value.empty()) table.rows.push_back({std::move(name), std::move(value)});
}

}  // namespace lanecheck
