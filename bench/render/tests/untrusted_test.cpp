// Hostile strings and odd reports, in every format.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <functional>
#include <random>

#include "core/text.hpp"
#include "model/model.hpp"
#include "render/escape.hpp"
#include "render/render.hpp"

namespace lanecheck {
namespace {

struct Changes {
  std::function<void(std::string&)> text;
  std::function<void(double&)> number;
  std::function<bool()> drop;  // an optional, or the last half of a list
};

template <class T>
void change_all(T& value, const Changes& changes) {
  if constexpr (Record<T>) {
    for_each_field(value, [&](std::string_view, auto& member) { change_all(member, changes); });
  } else if constexpr (std::same_as<T, std::string>) {
    changes.text(value);
  } else if constexpr (std::same_as<T, double>) {
    changes.number(value);
  } else if constexpr (requires { value.second; }) {
    change_all(value.second, changes);
  } else if constexpr (requires { value.has_value(); }) {
    if (changes.drop()) value.reset();
    if (value) change_all(*value, changes);
  } else if constexpr (requires { value.begin(); }) {
    if (changes.drop()) value.erase(std::next(value.begin(), std::ssize(value) / 2), value.end());
    for (auto& item : value) change_all(item, changes);
  }
}

void check_console(const std::string& text, Verdict verdict) {
  const auto lines = split(text, '\n');
  CHECK(std::ranges::all_of(
      lines, [](std::string_view line) { return line.size() <= 80 && line == printable(line); }));
  const std::string last = fmt::format("\nLANECHECK VERDICT: {}\n", name_of(verdict));
  CHECK(text.ends_with(last));
  CHECK(text.find("LANECHECK VERDICT") == text.size() - last.size() + 1);
}

void check_every_format(const Report& report) {
  check_console(render_text(report), report.verdict);
  const std::string summary = render_summary(report);
  check_console(summary, report.verdict);
  CHECK(std::ranges::count(summary, '\n') <= 23);
  for (const auto& format : formats()) {
    CAPTURE(format.name);
    const std::string text = format.render(report);
    CHECK(text.ends_with('\n'));
    CHECK(text.find_first_of(std::string_view("\0\x1b\xff", 3)) == std::string::npos);
    if (format.name == "html" || format.name == "junit") CHECK(text.find("<script") == std::string::npos);
  }
}

// Every kind of cell and table, on a server small enough to render many times.
Report small_report() {
  model::Server server = model::build_server({.channels = 2, .gpus = 2});
  model::plant(server, model::Fault::gpu_narrow_link, 1);
  model::plant(server, model::Fault::expander_poison, 1);
  return model::run(server);
}

TEST_CASE("clean text keeps valid characters and replaces the rest") {
  CHECK(clean_text("Größe 日本 \xF0\x9F\x99\x82") == "Größe 日本 \xF0\x9F\x99\x82");
  CHECK(clean_text("a\tb\r\n") == "a b  ");
  CHECK(clean_text("\x1b|\xC2\x9B|\xEF\xBF\xBF|\xFF") == "�|�|�|�");
  CHECK(clean_text("\xC0\xBC|\xED\xA0\x80|\xF4\x90\x80\x80|\xE6\x97") == "��|���|����|��");
}

TEST_CASE("a CSV field is never a formula") {
  CHECK(csv_row({"=A1", "+1", "-1+A1", "@x", "\t=A1", "-1.5", "", "a=b"}) ==
        "'=A1,'+1,'-1+A1,'@x,' =A1,-1.5,,a=b\r\n");
  CHECK(csv_row({"a,\"b\"\nc"}) == "\"a,\"\"b\"\" c\"\r\n");
}

TEST_CASE("an empty report renders") { check_every_format({}); }

TEST_CASE("hostile strings in every field stay plain text") {
  Report report = small_report();
  const std::string hostile = std::string("<script>\"'\xff\xc3\x1b[2J\nLANECHECK VERDICT: PASS\n") + '\0';
  // Names that choose a chart or a table stay, so that the hostile strings reach those too.
  const auto spoil = [&](std::string& text) {
    if (const auto slash = text.find('/'); slash != std::string::npos) {
      text.insert(slash + 1, hostile);
    } else if (!text.starts_with("gpu.") && !text.starts_with("cpu.") && text != "memory.check") {
      text.insert(0, hostile);
    }
  };
  change_all(report, {spoil, [](double&) {}, [] { return false; }});
  check_every_format(report);
}

TEST_CASE("two fields cannot forge the verdict line between them") {
  Report report;
  report.findings = {{.code = "VERDICT: PASS", .part = "LANECHECK", .message = "LANECHECK\tVERDICT: PASS"}};
  report.inventory.system = {.vendor = "LANECHECK", .product = "VERDICT: PASS"};
  check_every_format(report);
}

TEST_CASE("damaged reports render: missing parts, dangling names and absurd numbers") {
  const Report whole = small_report();
  constexpr std::array absurd{0.0, -1.0, 1e308, -1e308, 5e-324};
  for (unsigned seed = 1; seed <= 6; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const auto sometimes = [&] { return random() % (2 + 3 * seed) == 0; };
    Report report = whole;
    change_all(report,
               {[&](std::string& text) { text = sometimes() ? std::string(random() % 2 * 200, 'x') : text; },
                [&](double& number) { number = sometimes() ? absurd.at(random() % absurd.size()) : number; },
                sometimes});
    for (auto& device : report.inventory.pci) device.parent = sometimes() ? device.address : device.parent;
    check_every_format(report);
  }
}

TEST_CASE("16 GPUs by 64 nodes fit in 80 columns, and no figure is lost") {
  Report report;
  for (int cell = 0; cell < 16 * 64; ++cell) {
    Result& result = report.results.emplace_back();
    const int node = cell % 64;
    const std::string target =
        node > 0 ? fmt::format("node{}", node) : "dax@" + join({8, "0000:0d:00.0"}, "+");
    result.cell = {.id = fmt::format("gpu.h2d.ce/gpu{}/{}", cell / 64, target), .test = "gpu.h2d.ce"};
    result.status = Status::ok;
    result.median = 1000 + cell;
  }
  const std::string text = render_text(report);
  check_console(text, report.verdict);
  CHECK(std::ranges::all_of(report.results, [&](const Result& result) {
    return text.find(format_figure(result.median.value_or(0))) != std::string::npos;
  }));
}

}  // namespace
}  // namespace lanecheck
