#include "core/rdma_pairs.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

// As labels, BMCs and switches print one: with colons, dashes, dots or nothing between the digits.
std::optional<std::string> read_mac(std::string text) {
  if (std::ranges::count(text, '.') > 2) return std::nullopt;  // an IP address with zeros in front
  std::erase_if(text, [](char c) { return c == ':' || c == '-' || c == '.'; });
  if (text.size() != 12 || text.find_first_not_of("0123456789abcdef") != std::string::npos)
    return std::nullopt;
  for (std::size_t gap = 2; gap < text.size(); gap += 3) text.insert(gap, ":");
  return text;
}

std::optional<std::string> read_ip(const std::string& text) {
  for (const int family : {AF_INET, AF_INET6}) {
    in6_addr address{};
    std::array<char, INET6_ADDRSTRLEN> usual{};
    if (::inet_pton(family, text.c_str(), &address) == 1)
      return ::inet_ntop(family, &address, usual.data(), usual.size());
  }
  return std::nullopt;
}

PairEnd read_end(std::string_view typed) {
  const std::string text = lower_case(typed);
  if (const auto ip = read_ip(text)) return {*ip};
  const auto colon = text.rfind(':');
  std::string host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (const auto ip = read_ip(host)) {
    int port = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data() + colon + 1, end, port).ptr == end && port >= 1 && port <= 65535)
      return {*ip, port};
  } else if (const auto mac = read_mac(text)) {
    return {.address = *mac, .is_mac = true};
  }
  throw InputError(fmt::format(
      "should name each end by a MAC, an IP address or ADDRESS:PORT, and not as '{:.60}'", printable(typed)));
}

void add_pair(std::vector<RdmaPair>& pairs, const RdmaPair& pair) {
  if (pair.near == pair.far)
    throw InputError(fmt::format("should not pair {} with itself", pair.near.name()));
  if (pair.near.is_mac != pair.far.is_mac)
    throw InputError("should name both ends of a pair by their MACs, or both by their IP addresses");
  // A cell's id names the near port alone.
  for (const auto& [end, role] : {std::pair(&RdmaPair::near, "test"), std::pair(&RdmaPair::far, "serve")}) {
    if (std::ranges::count(pairs, pair.*end, end) > 0)
      throw InputError(fmt::format("should let {} {} only one partner", (pair.*end).name(), role));
  }
  pairs.push_back(pair);
}

}  // namespace

std::string PairEnd::name() const {
  if (port == default_rdma_port) return address;
  return address.find(':') == std::string::npos ? fmt::format("{}:{}", address, port)
                                                : fmt::format("[{}]:{}", address, port);
}

std::vector<RdmaPair> read_pairs(const std::vector<std::string>& typed) {
  std::vector<RdmaPair> pairs;
  for (std::string text : typed) {
    // Word processors turn these into arrows as they are typed.
    for (const char* both_ways : {"<->", "\u2194", "<>", "\t"}) text = replace_all(text, both_ways, " ");
    for (const char* one_way : {"->", "\u2192"}) text = replace_all(text, one_way, ">");
    const bool one_way = text.find('>') != std::string::npos;
    std::vector<std::string_view> ends = split(text, one_way ? '>' : ' ');
    std::erase_if(ends, [](std::string_view end) { return trim(end).empty(); });
    if (ends.size() != 2) throw InputError("should be a list of pairs, each NEAR -> FAR or ONE <-> OTHER");
    const RdmaPair pair{read_end(trim(ends[0])), read_end(trim(ends[1]))};
    add_pair(pairs, pair);
    if (!one_way) add_pair(pairs, {pair.far, pair.near});
  }
  return pairs;
}

}  // namespace lanecheck
