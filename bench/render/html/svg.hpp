// The few SVG elements that the pictures are made of. Colours and fonts are in assets/3-pictures.css.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "render/escape.hpp"

namespace lanecheck::svg {

struct Point {
  double x = 0;
  double y = 0;
};

// It shrinks to fit its place, and never grows.
inline std::string picture(Point size, std::string_view description, std::string_view markup) {
  return fmt::format(
      R"(<svg viewBox="0 0 {0:.0f} {1:.0f}" width="{0:.0f}" role="img" aria-label="{2}">{3}</svg>)", size.x,
      size.y, escape_markup(description), markup);
}

inline std::string group(std::string_view css_class, std::string_view markup) {
  return fmt::format(R"(<g class="{}">{}</g>)", css_class, markup);
}

inline std::string label(Point at, std::string_view text, std::string_view css_class) {
  return fmt::format(R"(<text x="{:.0f}" y="{:.0f}" class="{}">{}</text>)", at.x, at.y, css_class,
                     escape_markup(text));
}

inline std::string line(Point from, Point to, std::string_view css_class) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" class="{}"/>)", from.x, from.y, to.x, to.y,
                     css_class);
}

inline std::string box(Point corner, Point size, std::string_view css_class) {
  return fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="4" class="{}"/>)",
                     corner.x, corner.y, size.x, size.y, css_class);
}

// SVG does not wrap text. What is cut is in the tables.
inline std::string cut(std::string_view text, std::size_t most) {
  if (text.size() <= most) return std::string(text);
  while (most > 1 && (static_cast<unsigned char>(text[most - 1]) & 0xC0U) == 0x80)
    --most;  // inside a character
  return std::string(text.substr(0, most - 1)) + "…";
}

}  // namespace lanecheck::svg
