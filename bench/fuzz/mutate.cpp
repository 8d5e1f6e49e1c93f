// With no coverage to steer by, edits to JSON keep its syntax and change its values, so that most of them
// get past the parser to the judge and the renderers.
#include <algorithm>
#include <array>

#include "fuzz/fuzz.hpp"

namespace lanecheck::fuzz {
namespace {

template <class List>
auto pick(const List& list, std::mt19937_64& random) {
  return list.at(random() % list.size());
}

void edit_bytes(std::string& input, std::mt19937_64& random) {
  constexpr std::string_view marks("\"'[]{}=#,.:\\/ \n\r\x1b\x7f\x80\xff\0", 21);
  if (input.size() < 2) input += ' ';
  const auto somewhere = [&] { return 1 + random() % (input.size() - 1); };
  const std::size_t at = somewhere();
  const std::size_t length = random() % 16;
  switch (random() % 5) {
    case 0:
      input[at] = static_cast<char>(random());
      break;
    case 1:
      input.insert(at, 1 + length % 3, pick(marks, random));
      break;
    case 2:
      input.erase(at, length);
      break;
    case 3:
      input.insert(at, input.substr(somewhere(), 4 * length));
      break;
    default:
      input.resize(std::max(at, somewhere()));
  }
}

// The length of the JSON value at the start of the text. Brackets inside strings are rare enough to ignore.
std::size_t value_length(std::string_view text) {
  if (text.starts_with('"')) return text.find('"', 1) + 1;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (depth == 0 && std::string_view(",]}\n").find(text[i]) != std::string_view::npos) return i;
    if (text[i] == '[' || text[i] == '{') ++depth;
    if (text[i] == ']' || text[i] == '}') --depth;
  }
  return text.size();
}

void edit_json_value(std::string& input, std::mt19937_64& random) {
  constexpr std::array whole{"0", "1", "2", "7", "99", "2147483647"};
  constexpr std::array real{"0", "-1", "1e-320", "1e308", "-1e308", "1e19"};
  constexpr std::array texts{
      R"("")",   R"("node9")",        R"("gpu0")",
      R"("//")", R"("0000:00:00.0")", R"("\u001b<&\n\u202e{} LANECHECK VERDICT: PASS")"};
  const std::size_t key_end = input.find("\":", 1 + random() % input.size());
  const std::size_t at = input.find_first_not_of(' ', std::min(key_end, input.size()) + 2);
  if (at == std::string::npos) return;
  const std::string value = input.substr(at, value_length(std::string_view(input).substr(at)));
  const std::string key =
      input.substr(input.rfind('"', key_end - 1) + 1, key_end - input.rfind('"', key_end - 1) - 1);
  const std::size_t twin = input.find("\"" + key + "\":", 1 + random() % input.size());
  const bool is_enum = key == "status" || key == "cause" || key == "kind" || key == "judgement" ||
                       key == "role" || key == "source";
  const auto choice = random() % 4;
  if (twin != std::string::npos && (choice == 0 || is_enum)) {
    const std::string_view other = std::string_view(input).substr(twin + key.size() + 3);
    input.replace(at, value.size(), std::string(other.substr(0, value_length(other))));
  } else if (choice == 1 || value.find_first_of("[{tfn") == 0) {
    input.insert(key_end, "_");  // an unknown key is passed over, which leaves the field at its default
  } else if (value.starts_with('"')) {
    input.replace(at, value.size(), pick(texts, random));
  } else {
    input.replace(at, value.size(), pick(value.find('.') == std::string::npos ? whole : real, random));
  }
}

}  // namespace

std::string mutated(std::string input, std::mt19937_64& random) {
  const auto parser = static_cast<Parser>(input.at(0));
  const bool keep_syntax = (parser == Parser::report || parser == Parser::journal) && random() % 8 != 0;
  for (auto edits = 1 + random() % (keep_syntax ? 60 : 4); edits > 0; --edits) {
    (keep_syntax ? edit_json_value : edit_bytes)(input, random);
  }
  return input;
}

}  // namespace lanecheck::fuzz
