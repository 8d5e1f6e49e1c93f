#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>

#include "measure/histogram.hpp"
#include "measure/overlap.hpp"
#include "measure/sampler.hpp"

namespace lanecheck {

TEST_CASE("sampling stops when the figure is stable or the time is spent") {
  const Sampling rule{.least_seconds = 1, .most_seconds = 2, .min_samples = 3, .stable_within = 0.01};
  const std::vector<double> steady{50, 50.1, 49.9};
  const std::vector<double> noisy{30, 50, 70};
  CHECK_FALSE(has_sampled_enough(rule, steady, 0.5));
  CHECK(has_sampled_enough(rule, steady, 1.5));
  CHECK_FALSE(has_sampled_enough(rule, noisy, 1.5));
  CHECK(has_sampled_enough(rule, noisy, 2.5));
  CHECK_FALSE(has_sampled_enough(rule, {50, 50}, 100));
}

TEST_CASE("a flow gets no credit for the time after the others have finished") {
  const Timeline fast{1, 2, 3, 4, 5, 6, 7};
  const Timeline slow_until_alone{2, 4, 6, 7.5, 8, 8.5, 9};
  const auto slices = rates_while_all_busy({fast, slow_until_alone}, 2);
  REQUIRE(slices.size() == 2);
  for (const auto& rates : slices) {
    CHECK(rates[0] == Catch::Approx(1));
    CHECK(rates[1] == Catch::Approx(0.5));
  }
}

TEST_CASE("flows that ran one after the other give no figure") {
  CHECK(rates_while_all_busy({{1, 2, 3}, {4, 5, 6}}, 2).empty());
  CHECK(rates_while_all_busy({{1}, {1}}, 2).empty());
}

TEST_CASE("a histogram's quantiles are within half a per cent") {
  Histogram low;
  Histogram high;
  for (std::uint64_t value = 1; value <= 100000; ++value) (value % 2 == 0 ? low : high).add(value);
  low.merge(high);
  CHECK(low.quantile(0.001) == 100);
  CHECK(low.quantile(0.5) == Catch::Approx(50000).epsilon(0.005));
  CHECK(low.quantile(0.9999) == Catch::Approx(99990).epsilon(0.005));
  low.add(~std::uint64_t{0});
  CHECK(low.quantile(1) > 1e19);
}

}  // namespace lanecheck
