#include "core/json_reader.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

// Two bytes of text can ask for a struct of a thousand. No real list comes near this.
constexpr std::size_t longest_list = 500000;

// Takes the events of nlohmann's SAX parser.
class Filler {
 public:
  explicit Filler(JsonSlot root) : root_(root) {}

  JsonReading reading() && { return std::move(reading_); }

  bool null() { return put(nullptr); }
  bool boolean(bool value) { return put(value); }
  bool number_integer(std::int64_t value) { return put(value); }
  bool number_unsigned(std::uint64_t value) { return put(value); }
  bool number_float(double value, const std::string& /*text*/) { return put(value); }
  bool string(const std::string& value) { return put(std::string_view(value)); }
  static bool binary(const Json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(JsonSlot::Opening::object); }
  bool start_array(std::size_t /*size*/) { return open(JsonSlot::Opening::list); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    levels_.back().key = name;
    return true;
  }

  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const Json::exception& error) {
    throw_not_json(error);
  }

 private:
  struct Level {
    JsonSlot slot;
    bool is_list = false;
    std::string key;
    std::size_t count = 0;
  };

  JsonSlot next_slot() {
    if (levels_.empty()) return root_;
    Level& level = levels_.back();
    if (level.slot.variable == nullptr) return {};
    if (++level.count > longest_list) throw InputError(fmt::format("a list has over {} items", longest_list));
    const JsonSlot slot = level.slot.child(level.slot.variable, level.key);
    if (levels_.size() == 1 && !level.is_list && slot.variable != nullptr)
      reading_.fields.push_back(level.key);
    return slot;
  }

  // Gives the slot that took the token; an empty one if the value is passed over.
  JsonSlot fill(const JsonSlot::Token& token) {
    const JsonSlot slot = next_slot();
    const std::string expected = slot.variable != nullptr ? slot.take(slot.variable, token) : "";
    if (expected.empty()) return slot;
    if (reading_.mismatch.empty()) reading_.mismatch = path() + " should be " + expected;
    return {};
  }

  std::string path() const {
    std::string path;
    for (const auto& level : levels_) {
      path += fmt::format("/{:.80}", level.is_list ? std::to_string(level.count - 1) : printable(level.key));
    }
    return path.empty() ? "the content" : path;
  }

  bool put(const JsonSlot::Token& token) {
    fill(token);
    return true;
  }

  bool open(JsonSlot::Opening opening) {
    if (levels_.size() == deepest_json) throw_too_deep();
    levels_.push_back({.slot = fill(opening), .is_list = opening == JsonSlot::Opening::list});
    return true;
  }

  bool close() {
    levels_.pop_back();
    return true;
  }

  JsonSlot root_;
  std::vector<Level> levels_;
  JsonReading reading_;
};

}  // namespace

JsonReading read_json_into(std::string_view text, JsonSlot slot) {
  Filler filler(slot);
  Json::sax_parse(text, &filler);
  return std::move(filler).reading();
}

}  // namespace lanecheck
