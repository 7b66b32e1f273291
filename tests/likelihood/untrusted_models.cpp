#include <complik/likelihood/full_likelihood.hpp>
#include <complik/likelihood/pairwise.hpp>

#include "likelihood/user_models.hpp"
#include "support/catch.hpp"
#include "support/derivatives.hpp"

namespace cl = complik;

namespace {

/// A sound density, whose other members return whatever the test has put there.
struct told : user::closed_joint {
  std::vector<cl::Index> entries = {0, 1, 2};
  Eigen::MatrixXd rows = Eigen::MatrixXd::Zero(8, 2);
  Eigen::VectorXd numbers = Eigen::VectorXd::Ones(8);

  [[nodiscard]] auto row_parameters(std::span<const cl::Index> /*variables*/) const {
    return entries;
  }
  [[nodiscard]] cl::weighted_rows condense(const Eigen::MatrixXd& /*y*/) const {
    return {rows, numbers};
  }
  [[nodiscard]] std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& /*y*/) const {
    return {numbers};
  }
  static std::vector<cl::scalar_prior> default_prior(const Eigen::MatrixXd& /*y*/) {
    return {cl::priors::normal(0, 1)};
  }
  static auto outside_support(double y, cl::Index /*j*/) { return y < 9 ? "" : "it is too large"; }
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& /*theta*/, cl::Index /*rows*/,
                                         cl::Index /*variables*/, cl::generator random) const {
    return rows.array() + cl::draw_normal(random);
  }
};

auto likelihood_of(const told& model) {
  return cl::full_likelihood(model, Eigen::VectorXd::LinSpaced(16, -1, 2).reshaped(8, 2));
}

const Eigen::VectorXd some_theta{{0.3, 1.5, 0.2}};

struct counts_from_one : user::generic_pairs {
  static auto pair(auto x, auto y, const auto& theta) {
    return user::normal_pair(x, y, theta[1], theta[2], theta[3]);
  }
};

struct unpacks : user::generic_pairs {
  static auto pair_locals(const auto& theta, const auto& /*covariates*/) { return theta; }
  static auto pair(auto x, auto y, const auto& locals) {
    const auto& [rho, sigma2, mu] = locals;
    return user::normal_pair(x, y, rho, sigma2, mu);
  }
};

/// Reads the number after its row or its theta, as an unchecked index does.
template <std::ranges::range Parameters>
struct reads_on {
  bool in_row;

  static Parameters parameters() { return {cl::parameter{"a"}}; }
  [[nodiscard]] double joint(std::span<const double> y, std::span<const double> theta) const {
    return *std::to_address((in_row ? y : theta).end());
  }
};

}  // namespace

TEST_CASE("entries of theta that a model names are checked, and count once") {
  told model;
  model.entries = {0, 3};
  CHECK_THROWS_WITH(likelihood_of(model),
                    Says("row_parameters gives entry 3 of theta, which has 3"));
  model.entries = {-1};
  CHECK_THROWS_WITH(likelihood_of(model), Says("entry -1"));
  model.entries = {2, 0, 1, 2};
  support::check_same(likelihood_of(model), likelihood_of({}), some_theta);

  struct far_pair : user::of_doubles {
    static std::array<int, 3> pair_parameters(cl::Index i, cl::Index /*j*/) {
      return {0, 1, static_cast<int>(2 + i)};
    }
  };
  CHECK_THROWS_WITH(cl::pairwise_marginal(far_pair{}, Eigen::MatrixXd::Ones(2, 3)),
                    Says("pair_parameters(1, 2) gives entry 3"));
}

TEST_CASE("sizes that a model returns are checked") {
  told model;
  CHECK_THROWS_WITH(likelihood_of(model).starts(),
                    Says("starts: theta has 8 entries but there are 3"));
  CHECK_THROWS_WITH(likelihood_of(model).default_prior(), Says("1 factors but there are 3"));
  CHECK_THROWS_WITH(cl::simulate(model, some_theta, {.rows = 9}),
                    Says("returned 8 rows of 2 variables, but 9 rows"));
  model.numbers.resize(1);
  CHECK_THROWS_WITH(likelihood_of(model),
                    Says("condense returned 8 rows of 2 columns and 1 weights"));
  model.numbers[0] = 8;
  model.rows.setZero(1, 1);
  CHECK_THROWS_WITH(likelihood_of(model), Says("1 rows of 1 columns"));
  model.rows.setConstant(1, 2, std::nan(""));
  CHECK_THROWS_WITH(likelihood_of(model), Says("not finite"));
}

TEST_CASE("members in harmless other forms work") {
  const auto likelihood = likelihood_of({});
  cl::generator random = cl::make_generator(1);
  const double first = likelihood.simulate(some_theta, random)(0);
  CHECK(likelihood.simulate(some_theta, random)(0) != first);  // though it copies the generator
  CHECK_THROWS_WITH(likelihood.with_data(Eigen::MatrixXd::Constant(8, 2, 10)), Says("too large"));

  struct optional_names {
    static auto parameters(const cl::variable_names& names = {}) {
      return std::vector<cl::parameter>(names.size());
    }
  };
  CHECK(cl::parameters_of(optional_names{}, {"a", "b"}).size() == 2);
}

TEST_CASE("a density that reads past the end of theta or of its row is reported") {
  const Eigen::MatrixXd y{{0.5, 1}, {2, -1}};
  const cl::pairwise_marginal slipped(counts_from_one{}, y);
  CHECK_THROWS_WITH(slipped.value(some_theta), Says("reads entry 3") && Says("count from 0"));
  CHECK_THROWS_WITH(slipped.hessian(some_theta), Says("reads entry 3"));
  support::check_same(cl::pairwise_marginal(unpacks{}, y),
                      cl::pairwise_marginal(user::generic_pairs{}, y), some_theta);
  for (const bool in_row : {false, true}) {
    const Eigen::VectorXd a{{1.0}};
    CHECK_THROWS_WITH(
        cl::full_likelihood(reads_on<std::array<cl::parameter, 1>>{in_row}, y).value(a),
        Says("NaN"));
    CHECK_THROWS_WITH(cl::full_likelihood(reads_on<std::vector<cl::parameter>>{in_row}, y).value(a),
                      Says("NaN"));
  }
}

TEST_CASE("a model that takes integers is given only whole numbers") {
  struct of_counts : user::of_doubles {
    static double pair(int x, int y, std::span<const double> theta) {
      return of_doubles::pair(x, y, theta);
    }
  };
  struct prepares_counts : user::of_doubles {
    static double prepare(unsigned y) { return y; }
  };
  Eigen::MatrixXd y{{3, 1}, {2, std::nan("")}};
  CHECK(cl::pairwise_marginal(of_counts{}, y).value(some_theta) ==
        cl::pairwise_marginal(user::of_doubles{}, y).value(some_theta));
  y(0, 1) = 1.5;
  CHECK_THROWS_WITH(cl::pairwise_marginal(of_counts{}, y), Says("1.5 is not a whole number"));
  CHECK_THROWS_WITH(cl::pairwise_marginal(prepares_counts{}, y), Says("declare them double"));
}

TEST_CASE("two parameters cannot have one name") {
  struct twins : user::of_doubles {
    static std::vector<cl::parameter> parameters() { return {{"rho"}, {"mu"}, {"rho"}}; }
  };
  CHECK_THROWS_WITH(cl::pairwise_marginal(twins{}, Eigen::MatrixXd::Ones(2, 2)),
                    Says("named 'rho'"));
}
