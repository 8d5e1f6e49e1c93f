// One picture for each socket: a trunk down the left, and a row for each part that hangs from it.
#include <algorithm>

#include "render/html/figures.hpp"
#include "render/html/page.hpp"
#include "render/html/svg.hpp"
#include "render/view/machine_tree.hpp"

namespace lanecheck::html {
namespace {

using svg::Point;

constexpr double trunk_x = 10;
constexpr double head_height = 34;
constexpr double row_height = 58;
constexpr double margin = 4;
constexpr double link_length = 138;
constexpr double switch_width = 40;
constexpr double part_width = 150;

int count_rows(const TreeBox& part) {
  int rows = 0;
  for (const auto& child : part.below) rows += count_rows(child);
  return std::max(rows, 1);
}

int count_levels(const TreeBox& part) {
  int levels = 0;
  for (const auto& child : part.below) levels = std::max(levels, 1 + count_levels(child));
  return levels;
}

std::string state_class(const TreeBox& part) {
  return fmt::format("{} {}", name_of(part.kind), part.mark.fault ? name_of(*part.mark.fault) : "") +
         (part.mark.of_link ? " suspect" : "");
}

std::string_view fault_word(const TreeBox& part) {
  if (!part.mark.fault) return "";
  return *part.mark.fault == Severity::fail ? "FAIL" : "WARN";
}

std::string link_markup(const TreeBox& part, Point from, double to_x) {
  const double middle = (from.x + to_x) / 2;
  return svg::line(from, {to_x, from.y}, "link") +
         svg::label({middle, from.y - 7}, svg::cut(part.link, 21), "mid rate") +
         svg::label({middle, from.y + 16}, svg::cut(part.speed, 21), "mid speed");
}

std::string device_markup(const TreeBox& part, Point corner) {
  std::string markup = svg::box(corner, {part_width, row_height - 2 * margin}, "part") +
                       svg::label({corner.x + 8, corner.y + 16}, svg::cut(part.name, 12), "name") +
                       svg::label({corner.x + part_width - 7, corner.y + 16}, fault_word(part), "end word");
  for (double y = corner.y + 30; const auto& fact : part.facts) {
    markup += svg::label({corner.x + 8, y}, svg::cut(fact, 24), "fact");
    y += 13;
  }
  return markup;
}

// A switch's box is tall and narrow, so its text is turned. The address needs two rows or more.
std::string switch_markup(const TreeBox& part, Point corner, double height) {
  const bool tall = height > row_height;
  const std::string name = join_known({part.name, tall ? std::string(fault_word(part)) : ""}, " ");
  const std::string second = tall ? svg::cut(part.facts.at(0), 16) : std::string(fault_word(part));
  return svg::box(corner, {switch_width, height}, "part") +
         fmt::format(R"svg(<g transform="translate({:.0f} {:.0f}) rotate(-90)">{}{}</g>)svg", corner.x,
                     corner.y + height / 2, svg::label({0, 17}, name, "mid name"),
                     svg::label({0, 31}, second, "mid fact"));
}

// The parts below `parent`, from its right edge and the top of its first row. Devices line up at `device_x`.
std::string branch_markup(const TreeBox& parent, Point origin, double device_x) {
  std::string markup;
  for (double top = origin.y; const auto& part : parent.below) {
    const double height = count_rows(part) * row_height;
    const bool is_switch = part.kind == BoxKind::bridge;
    const Point corner{is_switch ? origin.x + link_length : device_x, top + margin};
    const std::string box =
        is_switch ? switch_markup(part, corner, height - 2 * margin) : device_markup(part, corner);
    markup += svg::group(state_class(part), link_markup(part, {origin.x, top + height / 2}, corner.x) + box);
    markup += branch_markup(part, {corner.x + switch_width, top}, device_x);
    top += height;
  }
  return markup;
}

std::string socket_picture(const TreeBox& socket, int levels) {
  const double device_x = trunk_x + levels * (link_length + switch_width) - switch_width;
  const double width = device_x + part_width + 2;
  const double top = head_height + 2 * margin;
  const double bottom = top + count_rows(socket) * row_height;
  std::string markup;
  if (!socket.below.empty()) {
    const double last_y = bottom - count_rows(socket.below.back()) * row_height / 2;
    markup = svg::line({trunk_x, head_height}, {trunk_x, last_y}, "link");
  }
  const auto model_letters = static_cast<std::size_t>((width - 130) / 6);
  markup += svg::group(state_class(socket),
                       svg::box({2, 2}, {width - 4, head_height}, "part") +
                           svg::label({10, 24}, socket.name, "name") +
                           svg::label({82, 24}, svg::cut(socket.facts.at(0), model_letters), "fact") +
                           svg::label({width - 9, 24}, fault_word(socket), "end word"));
  markup += branch_markup(socket, {trunk_x, top}, device_x);
  return element("div", svg::picture({width, bottom}, socket.name + " and what is attached to it", markup),
                 levels > 2 ? "scroll deep" : "");
}

}  // namespace

std::string machine_drawing(const Report& report, const ShortNames& names) {
  auto sockets = machine_tree(report, names);
  if (sockets.empty()) return "";
  std::ranges::move(nvlink_trees(report), std::back_inserter(sockets));
  int levels = 2;
  for (const auto& socket : sockets) levels = std::max(levels, count_levels(socket));
  std::string pictures;
  for (const auto& socket : sockets) pictures += socket_picture(socket, levels) + "\n";
  return text("p",
              "Each link shows what was measured, then what was expected. Above it are the generation and "
              "lanes (\"up to\" if it was not seen under load); below it is the bandwidth (for a GPU, copies "
              "from its nearest memory; for memory, triad; for a NIC, RDMA writes; over NVLink, writes to "
              "its best peer). A part that a finding names has a heavy outline and the word FAIL or WARN. A "
              "link is dashed only where it is itself at fault.",
              "note") +
         element("div", pictures, "drawing");
}

}  // namespace lanecheck::html
