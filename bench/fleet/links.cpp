#include "fleet/links.hpp"

#include <fmt/core.h>

#include <cctype>

namespace lanecheck::fleet {
namespace {

std::string url_of(const fs::path& path) {
  std::string url;
  for (const unsigned char c : path.string()) {
    const bool is_plain = std::isalnum(c) != 0 || c == '/' || c == '.' || c == '-' || c == '_';
    url += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return url;
}

}  // namespace

ReportLinks::ReportLinks(const Fleet& fleet, const fs::path& page_folder) {
  for (const auto& machine : fleet.machines) {
    if (const fs::path& page = machine.decisive_run().page; !page.empty())
      urls_[machine.name] = url_of(page.lexically_proximate(page_folder));
  }
}

std::string ReportLinks::to_machine(const std::string& name, const std::string& markup) const {
  const auto found = urls_.find(name);
  return found == urls_.end() ? markup : fmt::format(R"(<a href="{}">{}</a>)", found->second, markup);
}

}  // namespace lanecheck::fleet
