#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <complik/core/field.hpp>
#include <complik/core/priors.hpp>
#include <complik/math/elementary.hpp>
#include <complik/models/distinct_rows.hpp>
#include <complik/models/gibbs.hpp>
#include <complik/models/scale_checks.hpp>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace complik {

/// Binary variables as spins s = -1 or 1, for `full_conditional`:
///
///   P(s) = exp(sum_j field_j s_j + sum_{j<k} beta_jk s_j s_k) / C.
///
/// theta holds the fields and then the couplings, in the order of `edges` or else (1, 2), (1, 3),
/// ..., (2, 3), .... Data may be coded 0/1 or -1/+1; the parameters are those of the spins in both
/// cases, so a pair's conditional log odds ratio is 4 beta_jk.
struct ising {
  /// The pairs of columns that interact, counted from 0. By default all.
  std::vector<std::pair<Index, Index>> edges = {};
  /// One `field` for all variables and one `beta` for all edges, as on a lattice.
  bool homogeneous = false;
  /// Whether `simulate` writes 0/1 in place of -1/+1. Replicates of data follow the data.
  bool zero_one = false;
  /// The Gibbs sweeps behind each simulated row, beyond `most_enumerated` spins.
  std::optional<Index> sweeps = std::nullopt;

  static constexpr bool generic = true;
  static constexpr Index most_enumerated = 20;

  [[nodiscard]] std::vector<parameter> parameters(const variable_names& names) const {
    const std::vector<coupling> pairs = couplings(std::ssize(names));
    static_cast<void>(graph_of(pairs, std::ssize(names)));
    if (homogeneous) {
      return {{"field"}, {"beta"}};
    }
    std::vector<parameter> all;
    for (const std::string& name : names) {
      all.push_back({"field_" + name});
    }
    for (const coupling& pair : pairs) {
      all.push_back({"beta_" + names[pair.first] + "_" + names[pair.second]});
    }
    return all;
  }

  [[nodiscard]] static std::string_view outside_support(double y, Index /*variable*/) {
    return y == 0 || std::abs(y) == 1 ? "" : "an Ising variable is coded 0/1 or -1/+1";
  }

  [[nodiscard]] static double prepare(double y) { return y > 0 ? 1 : -1; }

  [[nodiscard]] std::array<Index, 1> own_parameters(Index j, Index /*variables*/) const {
    return {homogeneous ? 0 : j};
  }

  [[nodiscard]] std::vector<coupling> couplings(Index variables) const {
    std::vector<coupling> pairs = all_couplings(edges.empty() ? variables : 0, variables);
    for (const auto& [j, k] : edges) {
      pairs.push_back({j, k, variables + std::ssize(pairs)});
    }
    for (coupling& pair : pairs) {
      pair.entry = homogeneous ? 1 : pair.entry;
    }
    return pairs;
  }

  template <plain V, number S>
  [[nodiscard]] static V statistic(const V& spin, const std::array<S, 1>& /*field*/) {
    return spin;
  }

  /// -log(1 + exp(-2 s eta)), exponentiating no positive number.
  template <plain V, number T, number S>
  [[nodiscard]] static T given(const V& spin, const T& predictor, const std::array<S, 1>& field) {
    const T log_odds = 2.0 * spin * (field[0] + predictor);
    const auto likely = log_odds > 0.0;
    return select(likely, 0.0, log_odds) - log1p(exp(select(likely, -log_odds, log_odds)));
  }

  [[nodiscard]] static weighted_rows condense(const Eigen::MatrixXd& y) { return distinct_rows(y); }

  /// Exact, by enumeration, up to `most_enumerated` spins. Beyond, each row is the end of its own
  /// Gibbs chain, and so approximate: see `gibbs_sweeps`.
  [[nodiscard]] Eigen::MatrixXd simulate(const Eigen::VectorXd& theta, Index rows, Index variables,
                                         generator& random) const {
    const field_graph graph = graph_of(couplings(variables), variables);
    Eigen::VectorXd fields(variables);
    for (Index j = 0; j < variables; ++j) {
      fields[j] = theta[own_parameters(j, variables)[0]];
    }
    Eigen::MatrixXd y = variables <= most_enumerated
                            ? enumerated(graph, theta, fields, rows, random)
                            : by_gibbs(graph, theta, fields, rows, random);
    for (Index k = 0; zero_one && k < y.size(); ++k) {
      y(k) = std::max(y(k), 0.0);
    }
    return y;
  }

  /// Simulated rows in the coding of the data y.
  [[nodiscard]] static Eigen::MatrixXd coded_like(Eigen::MatrixXd rows, const Eigen::MatrixXd& y) {
    const std::span cells(y.data(), y.size());
    const auto low = std::ranges::find_if(cells, [](double value) { return value <= 0; });
    for (Index k = 0; low != cells.end() && k < rows.size(); ++k) {
      rows(k) = rows(k) > 0 ? 1 : *low;
    }
    return rows;
  }

  /// Throws if a column has all of -1, 0 and 1, or if the two codings are mixed.
  static void check_scale(const Eigen::MatrixXd& y, const variable_names& names) {
    const double* end = y.data() + y.size();
    const double* zero = std::find(y.data(), end, 0.0);
    const double* minus = std::find(y.data(), end, -1.0);
    if (zero != end && minus != end) {
      const auto place = [&](const double* cell) {
        const Index k = cell - y.data();
        return detail::text("row ", k % y.rows() + 1, ", column ", names[k / y.rows()]);
      };
      detail::refuse("ising: the data hold both 0 (", place(zero), ") and -1 (", place(minus),
                     "); code every column 0/1 or every column -1/+1, and mark an abstention NaN");
    }
  }

  /// The fit without couplings. The likelihood is concave.
  [[nodiscard]] std::vector<Eigen::VectorXd> starts(const Eigen::MatrixXd& y) const {
    Eigen::VectorXd theta = Eigen::VectorXd::Zero(parameter_count(y.cols()));
    for (Index j = 0; !homogeneous && j < y.cols(); ++j) {
      const auto [mean, count] = mean_of(y, j, prepare);
      theta[j] = std::atanh(mean * count / (count + 1));
    }
    return {theta};
  }

  /// A standard deviation of 10 on the log odds and on the log odds ratios.
  [[nodiscard]] std::vector<scalar_prior> default_prior(const Eigen::MatrixXd& y) const {
    std::vector<scalar_prior> factors(homogeneous ? 1 : y.cols(), priors::normal(0.0, 5.0));
    factors.resize(parameter_count(y.cols()), priors::normal(0.0, 2.5));
    return factors;
  }

 private:
  [[nodiscard]] Index parameter_count(Index variables) const {
    return homogeneous ? 2 : variables + std::ssize(couplings(variables));
  }

  /// Bit j of a state is set where s_j = 1.
  [[nodiscard]] static Eigen::MatrixXd enumerated(const field_graph& graph,
                                                  const Eigen::VectorXd& theta,
                                                  const Eigen::VectorXd& fields, Index rows,
                                                  generator& random) {
    const Index p = fields.size();
    const auto spin = [](std::size_t state, Index j) { return (state >> j) % 2 == 1 ? 1.0 : -1.0; };
    std::vector<double> mass{0.0};  // first the log probabilities, less that of all spins down
    for (Index j = 0; j < p; ++j) {
      for (std::size_t state = 0, count = mass.size(); state < count; ++state) {
        double eta = fields[j];
        for (const auto& [k, entry] : graph[j]) {
          eta += theta[entry] * spin(state, k);
        }
        mass.push_back(mass[state] + 2 * eta);
      }
    }
    const double highest = *std::max_element(mass.begin(), mass.end());
    double total = 0;
    for (double& entry : mass) {
      entry = total += std::exp(entry - highest);
    }
    Eigen::MatrixXd y(rows, p);
    for (Index i = 0; i < rows; ++i) {
      const auto state =
          std::lower_bound(mass.begin(), mass.end(), draw_uniform(random) * total) - mass.begin();
      for (Index j = 0; j < p; ++j) {
        y(i, j) = spin(state, j);
      }
    }
    return y;
  }

  /// After each sweep all spins may turn over at once, which joins a ferromagnet's two modes.
  [[nodiscard]] Eigen::MatrixXd by_gibbs(const field_graph& graph, const Eigen::VectorXd& theta,
                                         const Eigen::VectorXd& fields, Index rows,
                                         generator& random) const {
    const Index p = fields.size();
    const Index count = gibbs_sweeps(sweeps, graph, theta, Eigen::VectorXd::Ones(p));
    const auto draw_spin = [&](double eta) {
      return draw_uniform(random) * (1 + std::exp(-2 * eta)) < 1 ? 1.0 : -1.0;
    };
    Eigen::MatrixXd y(rows, p);
    Eigen::VectorXd spins(p);
    for (Index i = 0; i < rows; ++i) {
      spins.setZero();
      for (Index sweep = 0; sweep < count; ++sweep) {
        for (Index j = 0; j < p; ++j) {
          spins[j] = draw_spin(fields[j] + predictor_of(graph[j], theta, spins));
        }
        spins *= draw_spin(fields.dot(spins));
      }
      y.row(i) = spins.transpose();
    }
    return y;
  }
};

}  // namespace complik
