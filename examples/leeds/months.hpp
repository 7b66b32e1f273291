#pragma once

// The Leeds monthly maxima and their margins, which the papers' reproduction uses too.

#include <Eigen/Core>
#include <complik/io/csv.hpp>
#include <complik/margins/gev_margins.hpp>
#include <iostream>
#include <string>

namespace leeds {

namespace cl = complik;

inline const cl::variable_names pollutants{"NO", "NO2", "O3", "SO2", "PM10"};

struct monthly_maxima {
  Eigen::MatrixXd x;       ///< a row a month, a column a pollutant
  Eigen::VectorXd decade;  ///< decades since 2001
};

inline double decades(double year, double month) { return (year + (month - 0.5) / 12 - 2001) / 10; }

/// The months in which all five were measured, as in the paper.
inline monthly_maxima read_complete_months(const std::string& path) {
  const cl::table file = cl::read_csv(path);
  const Eigen::MatrixXd x = file.numbers(pollutants);
  const Eigen::MatrixXd dates = file.numbers({"year", "month"});
  monthly_maxima months{x, Eigen::VectorXd(x.rows())};
  cl::Index kept = 0;
  for (cl::Index i = 0; i < x.rows(); ++i) {
    if (!x.row(i).hasNaN()) {
      months.x.row(kept) = x.row(i);
      months.decade[kept++] = decades(dates(i, 0), dates(i, 1));
    }
  }
  std::cout << path << ": " << kept << " of " << x.rows() << " months are complete\n";
  return {months.x.topRows(kept), months.decade.head(kept)};
}

/// GEV margins, with a trend where it is significant at 5%.
inline cl::gev_margins fit_margins(const monthly_maxima& months) {
  return cl::gev_margins(
      months.x, months.decade,
      {.names = pollutants, .covariate_names = {"per_decade"}, .min_likelihood_ratio = 3.841});
}

}  // namespace leeds
