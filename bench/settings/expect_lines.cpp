#include "settings/expect_lines.hpp"

#include <optional>

#include "core/text.hpp"
#include "core/toml.hpp"
#include "settings/quoting.hpp"

namespace lanecheck {
namespace {

// A table's header, a key with its value, or a line with neither.
struct Statement {
  std::string_view text;
  bool is_comment = false;
  bool is_header = false;
  bool names_expect = false;
  bool starts_waiver = false;
};

// Nothing if the text stops inside a list or a string.
std::optional<Statement> read_statement(std::string_view text) {
  try {
    const std::string quoted = quote_bare_values(text);
    const toml::table table = toml::parse(quoted);
    const bool is_header = trim(quoted).starts_with('[');
    return Statement{text, table.empty(), is_header, table.contains("expect"),
                     is_header && table["expect"]["waivers"].is_array()};
  } catch (const SyntaxError&) {
    return std::nullopt;
  } catch (const toml::parse_error&) {
    return std::nullopt;
  }
}

// The fewest whole lines that the parser accepts by themselves.
Statement first_statement(std::string_view text) {
  for (auto end = text.find('\n'); end != std::string_view::npos; end = text.find('\n', end + 1)) {
    if (const auto statement = read_statement(text.substr(0, end + 1))) return *statement;
  }
  return read_statement(text).value();
}

}  // namespace

AroundExpect without_expect_table(std::string_view text) {
  AroundExpect kept;
  std::string* side = &kept.before;
  std::string comments;              // since the last statement
  std::optional<bool> under_expect;  // nothing before the first header, where keys have their full names
  bool last_was_taken = false;
  while (!text.empty()) {
    const Statement statement = first_statement(text);
    text.remove_prefix(statement.text.size());
    if (statement.is_comment) {
      comments += statement.text;
      continue;
    }
    if (statement.is_header) under_expect = statement.names_expect && !statement.starts_waiver;
    const bool is_taken = under_expect.value_or(statement.names_expect);
    if (!is_taken || !last_was_taken) *side += comments;
    if (!is_taken) *side += statement.text;
    if (is_taken && statement.is_header) side = &kept.after;
    comments.clear();
    last_was_taken = is_taken;
  }
  *side += comments;
  return kept;
}

}  // namespace lanecheck
