// The table of keys against the structs, the shipped files and the manual; and seeded property tests.
#include "settings/keys.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>
#include <set>

#include "core/input.hpp"
#include "core/text.hpp"
#include "settings/tests/support.hpp"
#include "testing/files.hpp"

namespace lanecheck::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::EndsWith;

std::string repository_file(const char* name) { return read_input(repository() / name, MiB); }

// The shipped file with every example switched on. Prose has a space after its #.
std::string shipped_examples() {
  const std::string shipped = repository_file("configs/lanecheck.toml");
  std::string text;
  for (auto line : split(shipped, '\n')) {
    if (line.size() > 1 && line[0] == '#' && line[1] != ' ') line.remove_prefix(1);
    text.append(line).append("\n");
  }
  return text;
}

// Each example's full key and value.
std::vector<std::pair<std::string, std::string>> example_entries() {
  std::vector<std::pair<std::string, std::string>> entries;
  const std::string text = shipped_examples();
  std::string table;
  for (const auto line : split(text, '\n')) {
    const auto equals = line.find(" = ");
    if (line.starts_with('[')) {
      table = line;
      std::erase_if(table, [](char c) { return c == '[' || c == ']'; });
    } else if (!line.starts_with('#') && equals != std::string_view::npos) {
      entries.emplace_back(table + "." + std::string(line.substr(0, equals)), line.substr(equals + 3));
    }
  }
  return entries;
}

std::set<std::string> all_keys() {
  const auto names = key_names();
  return {names.begin(), names.end()};
}

TEST_CASE("every member of the settings has a key") {
  std::set<std::string> members;
  const auto add = [&](const std::string& table, const auto& record) {
    for_each_field(record,
                   [&](std::string_view name, const auto&) { members.insert(table + std::string(name)); });
  };
  const Settings settings;
  for_each_field(settings,
                 [&](std::string_view name, const auto& table) { add(std::string(name) + ".", table); });
  members.erase("expect.waivers");
  add("expect.waivers.", Waiver());
  CHECK(members == all_keys());
}

TEST_CASE("the shipped file changes nothing, and has a valid example of every key") {
  CHECK(as_text(load_settings(repository() / "configs/lanecheck.toml")) == as_text({}));
  CHECK(mistake_in(shipped_examples()).empty());
  std::set<std::string> keys;
  for (const auto& [key, value] : example_entries()) keys.insert(key.substr(0, key.find(".\"")));
  CHECK(keys == all_keys());
}

TEST_CASE("what the shipped file calls a default is the default") {
  const std::string shipped = repository_file("configs/lanecheck.toml");
  const std::string marker = "Default:\n#";
  int defaults = 0;
  for (const auto& [key, value] : example_entries()) {
    if (shipped.find(marker + key.substr(key.find('.') + 1) + " = " + value) == std::string::npos) continue;
    CHECK(as_text(parse(join({key, value}, " = "))) == as_text({}));
    ++defaults;
  }
  CHECK(defaults == 7);
}

TEST_CASE("the manual has a row for every key and no other") {
  const std::string manual = repository_file("docs/settings.md");
  std::set<std::string> keys;
  for (const auto line : split(manual, '\n')) {
    const auto cells = split(line, '`');
    if (line.starts_with("| `") && cells[1].find('.') != std::string_view::npos) keys.emplace(cells[1]);
  }
  CHECK(keys == all_keys());
}

TEST_CASE("the example expectations load, and every built-in profile can be chosen") {
  for (const auto& file : fs::directory_iterator(repository() / "configs/expect")) {
    CHECK(load_settings(file.path()).expect.sockets);
  }
  for (const auto& file : fs::directory_iterator(repository() / "configs/profiles")) {
    const std::string name = file.path().stem();
    CHECK(parse("run.profile = " + name).run.profile == name);
  }
}

TEST_CASE("a quote left open on the kernel command line makes no token part of another value") {
  Settings settings;
  CHECK_THROWS_WITH(
      apply_kernel_command_line(settings, "lanecheck.report.label=\"Order 7 lanecheck.report.token=SECRET"),
      "kernel command line: the closing quote is missing");
  CHECK(settings.report.label.empty());
}

TEST_CASE("any choice of keys means the same in a file, without its quotes, and on the kernel command line") {
  std::mt19937 random(1);  // NOLINT(*-msc32-c,*-msc51-cpp,*-random-generator-seed)
  const auto entries = example_entries();
  const auto without = [](std::string text, std::string_view marks) {
    std::erase_if(text, [&](char c) { return marks.find(c) != std::string_view::npos; });
    return text;
  };
  for (int round = 0; round < 200; ++round) {
    std::string file;
    std::string bare;
    std::string cmdline;
    for (const auto& [key, value] : entries) {
      if (random() % 4 != 0 || key.starts_with(waivers_key)) continue;
      file += join({key, " = ", value, "\n"}, "");
      bare +=
          join({"\t", key, "=", without(value, "\""), random() % 2 == 0 ? " # a \"note\r\n" : "\r\n"}, "");
      cmdline += join({" lanecheck.", without(key, "\""), "=\"", without(value, "\"[]"), "\""}, "");
    }
    Settings from_kernel;
    apply_kernel_command_line(from_kernel, cmdline);
    const std::string wanted = as_text(parse(file));
    REQUIRE(as_text(parse(bare)) == wanted);
    REQUIRE(as_text(from_kernel) == wanted);
  }
}

TEST_CASE("a key with a stray letter is traced to the key that was meant") {
  std::mt19937 random(2);  // NOLINT(*-msc32-c,*-msc51-cpp,*-random-generator-seed)
  for (const auto& key : key_names()) {
    if (key.starts_with(waivers_key)) continue;
    const std::size_t start = key.find('.') + 1;
    for (int round = 0; round < 5; ++round) {
      std::string typed = key;
      const std::size_t at = start + random() % (key.size() - start);
      typed.insert(at, "j");
      CHECK_THAT(mistake_in(typed + " = 1"), EndsWith("nearest valid key is " + key));
    }
  }
}

TEST_CASE("a damaged file is read or refused with a line, and never gives away its token") {
  std::mt19937 random(3);  // NOLINT(*-msc32-c,*-msc51-cpp,*-random-generator-seed)
  const std::string original =
      "[report]\ntoken = \"ZqZqZqZq\"\n[run]\nonly = ['a', b]\n[expect.floors]\n'a.*' = 5\n";
  const std::string_view marks = "\"'[]{}=#,.\\ \n\r\t\x80\xff";
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = original;
    text.replace(random() % text.size(), random() % 2, 1, marks[random() % marks.size()]);
    const std::string message = mistake_in(text);
    if (message.empty()) continue;
    ++refused;
    INFO(text);
    REQUIRE_THAT(message, ContainsSubstring(", line ") && !ContainsSubstring("Zq"));
  }
  CHECK(refused > 1000);
}

}  // namespace
}  // namespace lanecheck::testing
