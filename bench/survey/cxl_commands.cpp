#include "survey/cxl_commands.hpp"

#include <stdexcept>
#include <string_view>

#include "core/text.hpp"

namespace lanecheck {
namespace {

// <stem> takes an operand that is this stem and a number; a final + takes all that are left.
// Nothing here makes a persistent region or reaches labels, partitions, firmware or poison injection, and no
// region is removed by force.
std::string_view pattern_of(CxlCommand command) {
  switch (command) {
    case CxlCommand::list:
      return "cxl list -vv";
    case CxlCommand::list_health:
      return "cxl list --memdevs --idle --health";
    case CxlCommand::create_region:
      return "cxl create-region --type ram --decoder <decoder> --granularity <> --size <> --memdevs <mem>+";
    case CxlCommand::free_capacity:
      return "cxl free-dpa --type ram <mem>";
    case CxlCommand::disable_region:
      return "cxl disable-region <region>";
    case CxlCommand::destroy_region:
      return "cxl destroy-region <region>";
    case CxlCommand::use_as_devdax:
      return "daxctl reconfigure-device --mode devdax <dax>";
    case CxlCommand::take_back:
      return "daxctl reconfigure-device --mode devdax --force <dax>";
    case CxlCommand::use_as_ram:
      return "daxctl reconfigure-device --mode system-ram --no-movable <dax>";
  }
  throw std::invalid_argument("not a command on the allow-list");
}

bool is_numbered(std::string_view operand, std::string_view stem) {
  return operand.size() > stem.size() && operand.starts_with(stem) &&
         operand.find_first_not_of("0123456789.", stem.size()) == std::string_view::npos;
}

}  // namespace

std::vector<std::string> command_line(CxlCommand command, const std::vector<std::string>& operands) {
  const auto pattern = pattern_of(command);
  const auto refusal = [&] {
    return std::invalid_argument("`" + std::string(pattern) + "` does not allow: " + join(operands, " "));
  };
  std::vector<std::string> words;
  auto next = operands.begin();
  for (const auto word : split(pattern, ' ')) {
    if (!word.starts_with('<')) {
      words.emplace_back(word);
      continue;
    }
    if (next == operands.end()) throw refusal();
    for (const auto last = word.ends_with('+') ? operands.end() : next + 1; next != last; ++next) {
      if (!is_numbered(*next, word.substr(1, word.find('>') - 1))) throw refusal();
      words.push_back(*next);
    }
  }
  if (next != operands.end()) throw refusal();
  return words;
}

}  // namespace lanecheck
