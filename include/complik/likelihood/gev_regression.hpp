#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <complik/core/model.hpp>
#include <complik/core/priors.hpp>
#include <complik/math/gev.hpp>
#include <complik/math/linear_algebra.hpp>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace complik {

struct covariate {
  std::string name;
  Eigen::VectorXd values;
};

/// An intercept plus a linear term in each covariate.
struct linear_predictor {
  /// Covariates with one value a column of the data.
  std::vector<covariate> sites = {};
  /// Covariates with one value a row of the data.
  std::vector<covariate> times = {};
  /// An intercept for each column in place of one for all.
  bool by_site = false;
};

namespace detail {

/// GEV margins whose location, log scale and shape are linear in coefficients beta.
class gev_regression {
 public:
  /// A coefficient's covariate in row i and column j is time(i) sites[j].
  struct term {
    int predictor;  ///< 0 for the location, 1 for the log scale, 2 for the shape
    std::string name;
    Eigen::VectorXd sites;
    Eigen::VectorXd times = {};  ///< empty unless it is a time covariate
    bool intercept = false;
    double center = 0;  ///< a covariate's mean
    double spread = 1;  ///< and its standard deviation

    [[nodiscard]] double time(Index row) const { return times.size() == 0 ? 1 : times[row]; }
  };

  gev_regression(const std::array<linear_predictor, 3>& predictors, Index rows,
                 const variable_names& names) {
    const Index q = std::ssize(names);
    const Eigen::VectorXd all_sites = Eigen::VectorXd::Ones(q);
    for (int k = 0; k < 3; ++k) {
      const std::string stem = std::array{"location", "log_scale", "shape"}[k];
      const auto& [sites, times, by_site] = predictors[k];
      if (by_site && !sites.empty()) {
        refuse("joint_margins: the ", stem,
               " has an intercept for each site, which leaves nothing ", "for the site covariate ",
               sites[0].name);
      }
      for (Index j = 0; j < (by_site ? q : 1); ++j) {
        terms_.push_back({k,
                          by_site ? stem + "_" + names[j] : stem,
                          by_site ? Eigen::VectorXd::Unit(q, j).eval() : all_sites,
                          {},
                          true});
      }
      for (const covariate& x : sites) {
        add_slope({k, stem + "_" + x.name, x.values}, x, q, "column");
      }
      for (const covariate& x : times) {
        add_slope({k, stem + "_" + x.name, all_sites, x.values}, x, rows, "row");
        rows_ = rows;
      }
    }
  }

  [[nodiscard]] const std::vector<term>& terms() const { return terms_; }
  [[nodiscard]] Index size() const { return std::ssize(terms_); }

  /// Whether the location (0), log scale (1) or shape (2) can differ between columns, or rows.
  [[nodiscard]] bool varies_by_site(int predictor) const {
    return std::ranges::any_of(terms_, [&](const term& entry) {
      return entry.predictor == predictor && entry.sites.minCoeff() < entry.sites.maxCoeff();
    });
  }
  [[nodiscard]] bool varies_in_time(int predictor) const {
    return std::ranges::any_of(terms_, [&](const term& entry) {
      return entry.predictor == predictor && entry.times.size() > 0;
    });
  }

  /// The same regression, whose row k is this one's `rows[k]`. After the last comes the first
  /// again.
  [[nodiscard]] gev_regression at_rows(std::span<const Index> rows) const {
    gev_regression moved = *this;
    for (term& entry : moved.terms_) {
      if (const Eigen::VectorXd times = entry.times; times.size() > 0) {
        entry.times.resize(std::ssize(rows));
        for (Index k = 0; k < entry.times.size(); ++k) {
          entry.times[k] = times[rows[k] % times.size()];
        }
        moved.rows_ = entry.times.size();
      }
    }
    return moved;
  }

  /// Time covariates tie the model to its rows.
  void check_rows(Index rows) const {
    if (rows_ && rows != *rows_) {
      refuse("joint_margins: the time covariates have ", *rows_, " rows but the data have ", rows);
    }
  }

  void check_cell(const char* caller, Index row, Index site) const {
    const Index sites = terms_[0].sites.size();
    if (site < 0 || site >= sites || row < 0 || (rows_ && row >= *rows_)) {
      refuse(caller, ": the data have no cell (", row, ", ", site,
             "); rows and sites count from 0");
    }
  }

  /// Location, scale and shape in one cell.
  [[nodiscard]] std::array<double, 3> at(const Eigen::VectorXd& beta, Index row, Index site) const {
    std::array<double, 3> eta{};
    for (Index c = 0; c < size(); ++c) {
      eta[terms_[c].predictor] += beta[c] * terms_[c].time(row) * terms_[c].sites[site];
    }
    return {eta[0], exp(eta[1]), eta[2]};
  }

  /// Gumbel margins, which have every datum in their support: least squares for the location and
  /// one scale from its residuals.
  template <deferred = void>
  [[nodiscard]] Eigen::VectorXd start(const Eigen::MatrixXd& x) const {
    Eigen::VectorXd beta = least_squares(x);
    double squares = 0;
    double cells = 0;
    for (Index j = 0; j < x.cols(); ++j) {
      for (Index i = 0; i < x.rows(); ++i) {
        if (!std::isnan(x(i, j))) {
          squares += square(x(i, j) - at(beta, i, j)[0]);
          cells += 1;
        }
      }
    }
    if (!(squares > 0)) {
      refuse("joint_margins: the data do not vary about their location");
    }
    const double scale = sqrt(6 * squares / cells) / std::numbers::pi;
    for (Index c = 0; c < size(); ++c) {
      if (terms_[c].intercept) {
        beta[c] += std::array{-std::numbers::egamma * scale, log(scale), 0.0}[terms_[c].predictor];
      }
    }
    return beta;
  }

  /// Normal about the start, and wide in the units of the data and of each covariate.
  [[nodiscard]] std::vector<scalar_prior> prior_about(const Eigen::VectorXd& start) const {
    const std::array widths{100 * at(start, 0, 0)[1], 10.0, 1.0};
    std::array reach{1.0, 1.0,
                     1.0};  // an intercept moves with the slope of an uncentered covariate
    for (const term& entry : terms_) {
      reach[entry.predictor] += abs(entry.center) / entry.spread;
    }
    std::vector<scalar_prior> factors;
    for (Index c = 0; c < size(); ++c) {
      const term& entry = terms_[c];
      factors.push_back(priors::normal(
          start[c],
          widths[entry.predictor] * (entry.intercept ? reach[entry.predictor] : 1 / entry.spread)));
    }
    return factors;
  }

 private:
  void add_slope(term entry, const covariate& x, Index size, const char* unit) {
    if (x.values.size() != size) {
      refuse("joint_margins: the covariate ", x.name, " has ", x.values.size(),
             " values but needs one a ", unit, " of the data, ", size);
    }
    for (Index k = 0; k < size; ++k) {
      if (!std::isfinite(x.values[k])) {
        refuse("joint_margins: the covariate ", x.name, " is ", x.values[k], " for ", unit, " ",
               k + 1);
      }
    }
    if (x.values.minCoeff() == x.values.maxCoeff()) {
      refuse("joint_margins: the covariate ", x.name, " is constant, and there is an intercept");
    }
    entry.center = x.values.mean();
    entry.spread = sqrt((x.values.array() - entry.center).square().mean());
    terms_.push_back(std::move(entry));
  }

  /// The location's coefficients, and zeros for the others.
  template <deferred = void>
  [[nodiscard]] Eigen::VectorXd least_squares(const Eigen::MatrixXd& x) const {
    const Index count = std::count_if(terms_.begin(), terms_.end(),
                                      [](const term& entry) { return entry.predictor == 0; });
    Eigen::MatrixXd products = Eigen::MatrixXd::Zero(count + 1, count + 1);
    Eigen::MatrixXd design(x.rows(), count + 1);
    for (Index j = 0; j < x.cols(); ++j) {
      for (Index i = 0; i < x.rows(); ++i) {
        for (Index c = 0; c <= count; ++c) {
          const double entry = c < count ? terms_[c].time(i) * terms_[c].sites[j] : x(i, j);
          design(i, c) = std::isnan(x(i, j)) ? 0 : entry;
        }
      }
      products += linear_algebra::cross_product(design);
    }
    const auto factor = linear_algebra::cholesky(products.topLeftCorner(count, count));
    if (!factor) {
      refuse("joint_margins: the location's covariates are collinear, or a site has no data");
    }
    Eigen::VectorXd beta = Eigen::VectorXd::Zero(size());
    beta.head(count) = linear_algebra::cholesky_solve(*factor, products.topRightCorner(count, 1));
    return beta;
  }

  std::optional<Index> rows_;  ///< of the time covariates, if there are any
  std::vector<term> terms_;
};

}  // namespace detail

}  // namespace complik
