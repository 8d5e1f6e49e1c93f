#include "boot/requests.hpp"

#include <cstdlib>
#include <map>
#include <set>
#include <utility>

#include "core/text.hpp"

namespace lanecheck {
namespace {

constexpr std::size_t longest_line = 1024;
constexpr double seconds_to_forget = 10;  // so that stray letters neither add up nor spoil the next word

std::optional<Request> understand(std::string_view line) {
  const std::string typed = lower_case(trim(line));
  if (typed.empty()) return Request{};
  if (line.front() == ' ') return std::nullopt;  // the end of one of our paragraphs, from a port that echoes
  const auto space = std::min(typed.find(' '), typed.size());
  const auto action = from_name<Action>(typed.substr(0, space));
  const std::string rest = typed.substr(space);
  const bool takes_rest =
      action == Action::resend && rest.find_first_not_of("0123456789,- ") == std::string::npos;
  if (!action || (!rest.empty() && !takes_rest)) return std::nullopt;
  return Request{*action, rest};
}

}  // namespace

std::vector<Request> WordReader::read(std::string_view bytes, double now_seconds) {
  if (now_seconds - last_key_seconds_ > seconds_to_forget) line_.clear();
  std::vector<Request> requests;
  for (const char c : bytes) {
    if (c == '\0') continue;
    if (std::exchange(after_return_, c == '\r') && c == '\n') continue;
    if (c == '\r' || c == '\n') {
      if (auto request = understand(std::exchange(line_, {}))) requests.push_back(std::move(*request));
    } else if (c == '\b' || c == '\x7f') {
      if (!line_.empty()) line_.pop_back();
    } else if (c >= ' ' && c <= '~' && line_.size() < longest_line) {
      line_ += c;
      last_key_seconds_ = now_seconds;
    }
  }
  return requests;
}

std::optional<Request> read_key(std::string_view bytes) {
  const std::map<std::string, Action> keys{{"d", Action::details},  {"s", Action::shell},
                                           {"t", Action::retest},   {"r", Action::reboot},
                                           {"p", Action::poweroff}, {"\x03", Action::stop}};
  const auto found = keys.find(lower_case(bytes));
  if (found == keys.end()) return std::nullopt;
  return Request{found->second};
}

std::vector<int> parse_line_numbers(std::string_view list, int last) {
  const auto number = [](std::string_view text) {
    return std::strtol(std::string(text).c_str(), nullptr, 10);
  };
  std::set<int> numbers;
  for (const auto range : split(list, ',')) {
    const auto ends = split(range, '-');
    if (ends.empty()) continue;
    const long to = std::min<long>(number(ends.back()), last);
    for (long line = std::max(number(ends.front()), 1L); line <= to; ++line)
      numbers.insert(static_cast<int>(line));
  }
  return {numbers.begin(), numbers.end()};
}

}  // namespace lanecheck
