// How often the checks of the data refuse honest data sets, and how often they catch mistakes.
//
//   study_data_checks [sets of each honest kind] [seed]

#include <complik/core/screening.hpp>
#include <complik/models/scale_checks.hpp>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <numbers>
#include <random>

namespace {

namespace cl = complik;
using Eigen::MatrixXd;

std::mt19937_64 random_bits(1);

double one_of(const std::vector<double>& choices) {
  return choices[random_bits() % choices.size()];
}

enum class row_order { independent, series, clusters };

/// Standard normal cells, equicorrelated within a row, and sometimes with a tenth of them missing.
/// There are ten clusters or more.
MatrixXd normal_table(row_order order, cl::Index n, cl::Index q, double rho) {
  std::normal_distribution<double> normal;
  const double memory = order == row_order::independent ? 0 : one_of({0.5, 0.8});
  const cl::Index cluster = std::clamp<cl::Index>(n / 10, 1, std::lround(one_of({2, 5, 10})));
  MatrixXd z(n, q + 1);
  for (auto series : z.colwise()) {
    double shared = normal(random_bits);
    for (cl::Index i = 0; i < n; ++i) {
      shared = order == row_order::clusters && i % cluster == 0 ? normal(random_bits) : shared;
      series[i] = memory * shared + std::sqrt(1 - memory * memory) * normal(random_bits);
      shared = order == row_order::series ? series[i] : shared;
    }
  }
  MatrixXd y = (std::sqrt(1 - rho) * z.leftCols(q)).colwise() + std::sqrt(rho) * z.col(q);
  const bool gaps = random_bits() % 4 == 0;
  return y.unaryExpr([&](double x) { return gaps && random_bits() % 10 == 0 ? std::nan("") : x; });
}

MatrixXd frechet(const MatrixXd& z) {
  return z.unaryExpr([](double x) { return -1 / std::log(std::erfc(-x / std::sqrt(2)) / 2); });
}

MatrixXd rounded(const MatrixXd& x, double unit) { return (x / unit).array().round() * unit; }

/// GEV maxima of location 50 and scale 15.
MatrixXd maxima(const MatrixXd& z, double shape) {
  return 50 + 15 * (frechet(z).array().pow(shape) - 1) / shape;
}

cl::variable_names names(const MatrixXd& y) { return cl::detail::numbered_variables(y.cols()); }

void screen(const MatrixXd& y) { cl::detail::screen_measurements("study", y, names(y), {}); }

void screen_frechet(const MatrixXd& y) {
  screen(y);
  cl::check_unit_frechet(y, names(y));
}

void screen_normal(const MatrixXd& y) {
  screen(y);
  cl::check_standard_normal(y, names(y));
  cl::check_common_variance(y);
}

struct kind {
  const char* name;
  std::function<void(const MatrixXd&)> check;  ///< makes its data from standard normal ones
};

const std::vector<kind> honest{
    {"unit Frechet", [](const MatrixXd& z) { screen_frechet(frechet(z)); }},
    {"unit Frechet, to 0.1",
     [](const MatrixXd& z) { screen_frechet(rounded(frechet(z).array() + 0.01, 0.1)); }},
    {"censored",
     [](const MatrixXd& z) {
       const double threshold = one_of({2, 10, 20});
       const MatrixXd y = frechet(z).unaryExpr([&](double x) { return std::max(x, threshold); });
       screen(y);
       cl::check_frechet_tail(y, names(y), Eigen::VectorXd::Constant(1, threshold));
     }},
    {"standard normal", [](const MatrixXd& z) { screen_normal(rounded(z, one_of({1e-9, 0.1}))); }},
    {"rounded maxima",
     [](const MatrixXd& z) {
       screen(rounded(maxima(z, one_of({-0.2, 0.1, 0.5})), one_of({0.1, 1, 5, 20})));
     }},
    {"with many zeros",
     [](const MatrixXd& z) {
       const MatrixXd x = rounded(maxima(z, 0.2).array() - one_of({45, 70}), one_of({0.1, 1}));
       screen(x.unaryExpr([](double value) { return std::max(value, 0.0); }));
     }},
    {"binary",
     [](const MatrixXd& z) {
       const double cut = one_of({0, 1});
       screen(z.unaryExpr([&](double x) { return std::isnan(x) ? x : x > cut; }));
     }},
    {"counts", [](const MatrixXd& z) { screen((z.array() * 0.7 + 1).exp().floor()); }},
    {"five-point ratings",
     [](const MatrixXd& z) {
       screen(z.unaryExpr([](double x) { return std::clamp(std::round(3 + 1.2 * x), 1.0, 5.0); }));
     }},
    {"degrees",
     [](const MatrixXd& z) {
       const double mean = 2 * std::numbers::pi * std::generate_canonical<double, 53>(random_bits);
       const MatrixXd y = (mean + one_of({0.3, 1, 2}) * z.array()).unaryExpr(&cl::wrap_angle);
       const MatrixXd degrees = y.array() * (180 / std::numbers::pi) + one_of({0, 180});
       const MatrixXd radians = cl::from_degrees(rounded(degrees, one_of({0.1, 1, 10})));
       cl::detail::screen_measurements("study", radians, names(z), {.missing_codes = false});
     }},
    {"radians", [](const MatrixXd& z) {
       const MatrixXd y = rounded(z, one_of({1e-9, 0.01, 0.1745})).unaryExpr(&cl::wrap_angle);
       screen(y);
       cl::check_radians(y, names(y));
     }}};

MatrixXd with_code(MatrixXd x, double code, cl::Index cells) {
  x.col(0).head(cells).setConstant(code);
  return x;
}

const std::vector<kind> mistaken{
    {"GEV data as unit Frechet", [](const MatrixXd& z) { screen_frechet(maxima(z, 0.1) / 35); }},
    {"the same, 35 times as large", [](const MatrixXd& z) { screen_frechet(maxima(z, 0.1)); }},
    {"twice unit Frechet", [](const MatrixXd& z) { screen_frechet(2 * frechet(z)); }},
    {"normal with sd 0.7", [](const MatrixXd& z) { screen_normal(0.7 * z); }},
    {"normal with sd 1.5", [](const MatrixXd& z) { screen_normal(1.5 * z); }},
    {"one 999.9",
     [](const MatrixXd& z) { screen(with_code(rounded(maxima(z, 0.1), 0.1), 999.9, 1)); }},
    {"one -99", [](const MatrixXd& z) { screen(with_code(rounded(maxima(z, 0.1), 0.1), -99, 1)); }},
    {"two 999", [](const MatrixXd& z) { screen(with_code(rounded(maxima(z, 0.1), 1), 999, 2)); }},
    {"binary, pasted twice",
     [](const MatrixXd& z) { screen(MatrixXd((z.array() > 0).cast<double>()).replicate(2, 1)); }},
    {"a fifth of the rows twice",
     [](const MatrixXd& z) {
       MatrixXd x = rounded(maxima(z, 0.1), 0.1);
       x.bottomRows(x.rows() / 5) = x.middleRows(1, x.rows() / 5);
       screen(x);
     }},
    {"a column of totals",
     [](const MatrixXd& z) {
       MatrixXd x = rounded(maxima(z, 0.1), 0.1);
       x.col(0) = x.rightCols(x.cols() - 1).rowwise().sum();
       screen(x);
     }},
    {"a copy in inches", [](const MatrixXd& z) {
       MatrixXd x = rounded(maxima(z, 0.1), 0.1);
       x.col(1) = rounded(x.col(0) / 25.4, 0.01);
       screen(x);
     }}};

/// The number of the tables that the checks refuse. `show` prints why.
long refusals(const kind& data, long sets, const std::function<MatrixXd()>& table, bool show) {
  long count = 0;
  for (long k = 0; k < sets; ++k) {
    const MatrixXd z = table();
    try {
      data.check(z);
    } catch (const cl::input_error& error) {
      if (++count <= 4 && show) {
        std::fprintf(stderr, "  %td x %td: %s\n", z.rows(), z.cols(), error.cause().c_str());
      }
    }
  }
  return count;
}

}  // namespace

int main(int argc, char** argv) {
  const long sets = argc > 1 ? std::atol(argv[1]) : 20'000;
  random_bits.seed(argc > 2 ? std::atol(argv[2]) : 1);
  long total = 0;
  std::printf("refused of %ld honest sets: independent rows, a series, clusters\n", sets);
  for (const kind& data : honest) {
    std::map<row_order, long> counts;
    for (const row_order order : {row_order::independent, row_order::series, row_order::clusters}) {
      const auto table = [&] {
        const double n = random_bits() % 50 == 0 ? 2000 : one_of({3, 5, 10, 20, 30, 50, 100, 200});
        return normal_table(order, std::lround(n), std::lround(one_of({2, 3, 5, 12})),
                            one_of({0, 0.5, 0.9, 0.99, 0.999}));
      };
      total += counts[order] = refusals(data, sets, table, true);
    }
    std::printf("%-28s %6ld %6ld %6ld\n", data.name, counts[row_order::independent],
                counts[row_order::series], counts[row_order::clusters]);
  }
  std::printf("in all: %ld of %ld\n", total, 3 * sets * std::ssize(honest));
  std::printf("caught of 200 mistaken sets of 5 columns: 10, 20, 50, 200 rows, a series of 50\n");
  for (const kind& data : mistaken) {
    std::printf("%-28s", data.name);
    const auto caught = [&](row_order order, cl::Index n) {
      return refusals(data, 200, [&] { return normal_table(order, n, 5, 0.3); }, false);
    };
    for (const cl::Index n : {10, 20, 50, 200}) {
      std::printf(" %6ld", caught(row_order::independent, n));
    }
    std::printf(" %6ld\n", caught(row_order::series, 50));
  }
}
