#include <array>
#include <complik/mcmc/summary.hpp>
#include <numbers>
#include <sstream>

#include "support/catch.hpp"

namespace cl = complik;

namespace {

/// Autoregressive chains from the minimal standard generator, which R can repeat exactly:
///
///   s <- 1; x <- matrix(0, n, m)
///   for (c in 1:m) { a <- 0; for (i in 1:n) {
///     s <- (s * 48271) %% 2147483647; u <- s / 2147483647
///     a <- rho * a + log(u / (1 - u)); x[i, c] <- a + shift * c } }
///   if (ties) x <- round(x)
cl::draws autoregression(int n, int m, double rho, double shift, bool ties) {
  Eigen::MatrixXd x(n * m, 1);
  long long state = 1;
  for (int c = 0; c < m; ++c) {
    double a = 0;
    for (int i = 0; i < n; ++i) {
      state = state * 48271 % 2147483647;
      const double u = static_cast<double>(state) / 2147483647;
      a = rho * a + std::log(u / (1 - u));
      x(c * n + i, 0) = ties ? std::round(a + shift * (c + 1)) : a + shift * (c + 1);
    }
  }
  return {{{"x"}}, x, m};
}

}  // namespace

TEST_CASE("summaries agree with R's posterior 1.4.0") {
  struct example {
    int n, m;
    double rho, shift;
    bool ties;
    std::array<double, 9> expected;
  };
  const example one = GENERATE(values<example>({
      {1000,
       4,
       0.5,
       0,
       false,
       {0.0406741346476, 2.08756785589, -4.1321887891, 0.0805711100143, 4.25727425144,
        0.0569927767514, 1.00418074088, 1329.86280847, 2321.34063236}},
      {501,
       3,
       0.9,
       0.3,
       false,
       {0.333591025151, 3.98554902179, -7.104263866, 0.2465477198, 8.85962618672, 0.405145611647,
        1.02934381818, 97.4217951321, 217.656074041}},
      {400,
       4,
       0.2,
       0.5,
       true,
       {1.220625, 1.99547947141, -3, 1, 5, 0.229184985308, 1.04907139362, 73.6121613379,
        1120.11547338}},
      {300,
       1,
       -0.7,
       0,
       false,
       {0.0157648257256, 2.62123136977, -4.87124461079, 0.0555752670953, 4.81386836723,
        0.0961548282613, 0.998559601154, 743.136376416, 304.700256282}},
      {3000,
       2,
       0.5,
       4,
       false,
       {6.01916099113, 2.92775830971, 0.496114085545, 6.00893478541, 11.4290886386, 1.53061195998,
        1.47969102907, 3.79067402749, 64.9530905376}},
      {4000,
       2,
       0.998,
       0,
       false,
       {-0.268878592795, 23.4074064567, -57.6796968307, 1.72277848994, 45.7044863838, 5.47607582175,
        1.1498520829, 15.3630383711, 12.3270257618}},
      {14,
       4,
       0,
       0,
       false,
       {0.173235797323, 2.20300726368, -2.49700758589, 0.325591709196, 3.39213474619,
        0.310754434077, 1.00383829752, 64.0280609947, 67.8644067797}},
  }));
  CAPTURE(one.n, one.rho);
  const cl::parameter_summary s =
      cl::summarize(autoregression(one.n, one.m, one.rho, one.shift, one.ties))[0];
  const std::array found{s.mean, s.sd,   s.lower,    s.median,  s.upper,
                         s.mcse, s.rhat, s.ess_bulk, s.ess_tail};
  for (std::size_t k = 0; k < found.size(); ++k) {
    CAPTURE(k);
    CHECK_THAT(found[k], WithinRel(one.expected[k], 1e-9));
  }
}

TEST_CASE("angles across the cut are summarized on the circle") {
  const cl::draws line = autoregression(500, 2, 0.3, 0, false);
  const auto turned = [](const Eigen::VectorXd& x) { return cl::wrap_angle(3.1 + x[0] / 20); };
  const auto straight = cl::summarize(line)["x"];
  const auto circle = cl::summarize(cl::transform(line, turned, {{"mu", cl::domain::angle()}}))[0];
  CHECK_THAT(circle.mean, WithinAbs(3.1 + straight.mean / 20, 1e-3));
  CHECK_THAT(circle.upper, WithinAbs(3.1 + straight.upper / 20, 1e-12));
  CHECK_THAT(circle.sd, WithinRel(straight.sd / 20, 1e-4));
  CHECK_THAT(circle.ess_bulk, WithinRel(straight.ess_bulk, 1e-9));
  CHECK(circle.covers(-3.1));
  CHECK(!circle.covers(0));
}

TEST_CASE("constant or very few draws have moments but no diagnostics") {
  const auto stuck = cl::summarize({{{"x"}}, Eigen::MatrixXd::Constant(400, 1, 0.1), 4})[0];
  CHECK(stuck.median == 0.1);
  CHECK(std::isnan(stuck.rhat));
  CHECK(std::isnan(stuck.ess_bulk));
  const auto single = cl::summarize({{{"x"}}, Eigen::MatrixXd::Constant(1, 1, 2.0)})[0];
  CHECK(single.upper == 2);
  CHECK(std::isnan(single.ess_tail));
}

TEST_CASE("functions of the draws keep their chains and print") {
  const cl::draws x = autoregression(100, 2, 0, 0, false);
  const cl::draws powers =
      cl::transform(x, [](const Eigen::VectorXd& t) { return Eigen::Vector2d(t[0], t[0] * t[0]); });
  CHECK(powers.chains() == 2);
  CHECK(powers.column("f_2")[150] == x.matrix()(150, 0) * x.matrix()(150, 0));
  std::ostringstream out;
  out << cl::summarize(powers, 0.9);
  CHECK_THAT(out.str(), Says("95%") && Says("f_2"));

  CHECK_THROWS_WITH(cl::transform(x, [](const Eigen::VectorXd& t) { return std::log(t[0]); }),
                    Says("in draw 1 of chain 1"));
  CHECK_THROWS_WITH(cl::summarize(x, 95), Says("between 0 and 1"));
  CHECK_THROWS_WITH(cl::draws({{"x"}}, Eigen::MatrixXd::Zero(7, 1), 2), Says("7 rows"));
}
