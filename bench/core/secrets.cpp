#include "core/secrets.hpp"

#include <algorithm>
#include <array>

#include "core/kernel_parameters.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

constexpr std::string_view ellipsis = "...";
constexpr std::string_view word_ends = " \t\r\n";
constexpr auto nowhere = std::string_view::npos;

// `address` is what follows the "://".
std::string host_only(std::string_view address) {
  const auto path = address.find_first_of("/?#\\");
  const auto user = address.rfind('@');
  // With an @ after a slash, what looks like the host may be the start of a password.
  if (user != nowhere && user > path) return std::string(ellipsis);
  const auto start = user == nowhere ? 0 : user + 1;
  const auto host = address.substr(start, path - start);
  // A URL that was cut in its password ends in what is no port.
  const auto colon = host.find(':', host.starts_with('[') ? host.find(']') : 0);
  if (colon != nowhere && host.find_first_not_of("0123456789.", colon + 1) != nowhere)
    return std::string(ellipsis);
  if (path == nowhere || address.substr(path) == "/") return std::string(address.substr(start));
  return std::string(host) + "/" + std::string(ellipsis);
}

std::string redact_word(std::string_view word) {
  const auto scheme = word.find("://");
  if (scheme == nowhere) return std::string(word);
  const auto start = scheme + 3;
  const auto end = std::max(word.find_last_not_of("\"'),:;") + 1, start);
  return std::string(word.substr(0, start)) + host_only(word.substr(start, end - start)) +
         std::string(word.substr(end));
}

// Keys are secret unless known to be harmless, so that a misspelt one does not give its value away.
bool is_secret_key(std::string_view key) {
  constexpr std::array harmless{"lanecheck.report.ca_file", "lanecheck.report.upload_time",
                                "lanecheck.report.label",   "lanecheck.rdma.enable",
                                "lanecheck.rdma.software",  "lanecheck.rdma.pairs",
                                "lanecheck.rdma.wait_time"};
  std::string name = lower_case(key);
  std::ranges::replace(name, '-', '_');
  if (std::ranges::any_of(harmless, [&](const char* known) { return name.ends_with(known); })) return false;
  return name.find("lanecheck.report.") != nowhere || name.find("rdma.") != nowhere ||
         name.ends_with("lanecheck.config") || name.ends_with("token");
}

}  // namespace

std::string redact_urls(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    std::string_view word = text.substr(0, std::max<std::size_t>(text.find_first_of(word_ends), 1));
    if (word_ends.find(text.front()) != nowhere) word = text.substr(0, 1);
    const auto equals = word.find('=');
    const auto key = word.substr(0, equals);
    if (equals != nowhere && key.find("://") == nowhere && is_secret_key(key)) {
      word = kernel_parameters(text).front().typed;
      const bool is_url = word.find("://") != nowhere && (key.ends_with("url") || key.ends_with("config"));
      safe += is_url ? redact_word(word) : std::string(key) + "=" + std::string(ellipsis);
    } else {
      safe += redact_word(word);
    }
    text.remove_prefix(word.size());
  }
  return safe;
}

}  // namespace lanecheck
