#include "evidence/scrubber.hpp"

#include <algorithm>
#include <cctype>

#include "core/kernel_parameters.hpp"
#include "core/secrets.hpp"
#include "core/text.hpp"
#include "survey/kernel_command_line.hpp"

namespace lanecheck {
namespace {

// Anything shorter, such as the 0 of selinux=0, is also in any log by chance.
constexpr std::size_t distinctive_length = 8;
constexpr auto not_there = std::string_view::npos;

bool is_within_a_word(std::string_view text, std::size_t start, std::size_t length) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  return (is_letter(start) && is_letter(start - 1)) ||
         (is_letter(start + length - 1) && is_letter(start + length));
}

// The kernel lists what it hands to init under two such headings, indented further than they are.
bool heads_list_for_init(std::string_view line) {
  return line.ends_with("  with arguments:") || line.ends_with("  with environment:");
}

}  // namespace

Scrubber::Scrubber(const Settings& settings, std::string_view kernel_command_line)
    : public_command_line_(public_command_line(kernel_command_line)) {
  add(settings.report.token);
  add(settings.rdma.key);
  add_parts_of_url(settings.report.url);
  add(trim(kernel_command_line), public_command_line_);
  for (const auto& parameter : kernel_parameters(kernel_command_line)) {
    const std::string shown = public_command_line(parameter.typed);
    if (shown == parameter.typed) continue;
    if (!parameter.value) {
      add_if_distinctive(parameter.typed);
      continue;
    }
    add(parameter.typed, shown);
    const std::string& value = *parameter.value;
    add(parameter.name + "=" + value, shown);
    if (value.find("://") != not_there) {
      add_parts_of_url(value);
    } else if (parameter.name.ends_with("report.token") || parameter.name.ends_with("rdma.key")) {
      add(value);
    } else {
      add_if_distinctive(value);
    }
  }
  std::ranges::stable_sort(secrets_, std::greater(), [](const Secret& secret) { return secret.text.size(); });
}

void Scrubber::add(std::string_view text, std::string shown) {
  if (!text.empty() && text != shown) secrets_.push_back({std::string(text), std::move(shown)});
}

void Scrubber::add_if_distinctive(std::string_view text) {
  if (text.size() >= distinctive_length && text != "lanecheck") add(text);
}

// A message may quote the password, the path or one parameter alone.
void Scrubber::add_parts_of_url(std::string_view url) {
  const std::string shown = redact_urls(url);
  add(url, url.find("://") == not_there ? "..." : shown);
  for (std::size_t start = 0, end = 0; start < url.size(); start = end + 1) {
    end = std::min(url.find_first_of(":@/?&=#", start), url.size());
    const auto part = url.substr(start, end - start);
    if (shown.find(part) == not_there) add_if_distinctive(part);
  }
  const auto path = url.find('/', url.find("://") + 3);
  if (path != not_there && url.size() > path + 1) add(url.substr(path), "/...");
}

std::string Scrubber::scrub_line(std::string_view line) const {
  // The kernel cuts or wraps a long command line, so what follows these cannot be matched with it.
  for (const auto& [label, shown] :
       {std::pair<std::string_view, std::string_view>("ommand line: ", public_command_line_),
        {"command line parameters", " ..."}}) {
    if (const auto at = line.find(label); at != not_there)
      return std::string(line.substr(0, at + label.size())).append(shown);
  }
  std::string safe(line);
  for (const auto& [text, shown] : secrets_) {
    for (auto at = safe.find(text); at != not_there;) {
      const bool by_chance = text.size() < distinctive_length && is_within_a_word(safe, at, text.size());
      if (!by_chance) safe.replace(at, text.size(), shown);
      at = safe.find(text, at + (by_chance ? 1 : shown.size()));
    }
  }
  return safe.find("://") == not_there && safe.find('=') == not_there ? safe : redact_urls(safe);
}

std::string Scrubber::scrub(std::string_view text) const {
  std::vector<std::string> lines;
  bool in_list = false;
  for (const auto line : split(text, '\n')) {
    const auto indent = line.find("]     ");
    in_list = heads_list_for_init(line) || (in_list && indent != not_there);
    lines.push_back(in_list && indent != not_there ? std::string(line.substr(0, indent)) + "]     ..."
                                                   : scrub_line(line));
  }
  return join(lines, "\n");
}

}  // namespace lanecheck
