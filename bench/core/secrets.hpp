#pragma once

#include <string>
#include <string_view>

namespace lanecheck {

// Takes secrets out of a message. Any part of a URL's path may be a token, so only its scheme, host and port
// are left: https://example.org/... The values of lanecheck.report.token and lanecheck.rdma.key go too.
std::string redact_urls(std::string_view text);

// Whether this key's value must not be shown as it was typed.
inline bool is_secret_setting(std::string_view key) {
  return key == "report.url" || key == "report.token" || key == "rdma.key";
}

}  // namespace lanecheck
