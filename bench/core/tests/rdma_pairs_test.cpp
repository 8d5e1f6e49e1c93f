#include "core/rdma_pairs.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/secrets.hpp"
#include "core/text.hpp"

namespace lanecheck {
namespace {

std::string pairs_read(const std::vector<std::string>& typed) {
  return join(transformed(read_pairs(typed), &RdmaPair::name), ", ");
}

}  // namespace

TEST_CASE("a pair is read however its addresses and its arrow are typed") {
  const char* typed = GENERATE("b8:3f:d2:00:00:0a -> b8:3f:d2:00:00:0b",
                               "B8-3F-D2-00-00-0A>B8-3F-D2-00-00-0B", "b83f.d200.000a  \u2192 B83FD200000B");
  CHECK(pairs_read({typed}) == "b8:3f:d2:00:00:0a -> b8:3f:d2:00:00:0b");
  const char* mutual =
      GENERATE("10.0.0.1 <-> 10.0.0.2:7", "10.0.0.1 10.0.0.2:7", "10.0.0.1:18620\u219410.0.0.2:7");
  CHECK(pairs_read({mutual}) == "10.0.0.1 -> 10.0.0.2:7, 10.0.0.2:7 -> 10.0.0.1");
  CHECK(pairs_read({"FD00:0::1 -> [fd00::2]:7"}) == "fd00::1 -> [fd00::2]:7");
}

TEST_CASE("a mistake in the pairs is named") {
  const auto [typed, words] = GENERATE(table<std::vector<std::string>, std::string>(
      {{{"10.0.0.1"}, "NEAR -> FAR"},
       {{"10.0.0.1 -> 10.0.0.2 -> 10.0.0.3"}, "NEAR -> FAR"},
       {{"10.0.0.1 -> rack7"}, "'rack7'"},
       {{"10.0.0.1 -> 10.0.0.2:70000"}, "'10.0.0.2:70000'"},
       {{"10.0.0.1 -> 192.168.100.2000"}, "'192.168.100.2000'"},
       {{"010.000.000.001 -> 010.000.000.002"}, "'010.000.000.001'"},
       {{"10.0.0.1 -> 10.0.0.1"}, "with itself"},
       {{"10.0.0.1 -> b8:3f:d2:00:00:0a"}, "both ends"},
       {{"10.0.0.1 -> 10.0.0.2", "10.0.0.3 -> 10.0.0.2"}, "10.0.0.2 serve only one"}}));
  CHECK_THROWS_WITH(read_pairs(typed), Catch::Matchers::ContainsSubstring(words));
}

TEST_CASE("the key is taken out of a command line, also where its name is misspelt") {
  CHECK(redact_urls("lanecheck.rdma.key=s3 lanecheck.rdma.kye=s3 lanecheck.rdma.enable=1") ==
        "lanecheck.rdma.key=... lanecheck.rdma.kye=... lanecheck.rdma.enable=1");
}

}  // namespace lanecheck
