#include "boot/kernel_line.hpp"

#include <algorithm>
#include <cctype>

namespace lanecheck {

std::vector<std::string> parameter_values(std::string_view command_line, std::string_view name) {
  std::vector<std::string> words(1);
  bool quoted = false;
  for (const char c : command_line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (!quoted && std::isspace(static_cast<unsigned char>(c)) != 0) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::vector<std::string> values;
  for (const auto& word : words) {
    if (word.substr(0, word.find('=')) == name)
      values.push_back(word.substr(std::min(name.size() + 1, word.size())));
  }
  return values;
}

}  // namespace lanecheck
