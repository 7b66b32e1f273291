#pragma once

#include <complik/io/csv.hpp>
#include <complik/margins/ranks.hpp>
#include <complik/models/brown_resnick.hpp>
#include <complik/models/coles_tawn.hpp>
#include <complik/models/extremal_t.hpp>
#include <complik/models/logistic.hpp>
#include <complik/models/schlather.hpp>
#include <complik/models/smith.hpp>

#include "benchmarks/timing.hpp"

namespace benchmark {

struct network {
  complik::sites places;
  Eigen::MatrixXd frechet;
};

inline network swiss_rain() {
  const complik::table stations = complik::read_csv(data_path("swiss_rain_stations.csv"));
  const complik::table maxima = complik::read_csv(data_path("swiss_rain_maxima.csv"));
  return {complik::sites::planar(stations.numbers({"x_km", "y_km"})),
          complik::rank_margins(maxima.numbers(stations.text("station"))).frechet()};
}

/// Coles-Tawn alphas from 0.3 to 4.5, evenly spaced in their logarithms.
inline Eigen::VectorXd spread_alphas(Eigen::Index variables) {
  return Eigen::VectorXd::LinSpaced(variables, std::log(0.3), std::log(4.5)).array().exp();
}

template <class Model>
Eigen::MatrixXd simulated(const Model& model, const Eigen::VectorXd& theta, Eigen::Index rows,
                          Eigen::Index variables) {
  return complik::simulate(model, theta, {.rows = rows, .variables = variables, .seed = 1});
}

}  // namespace benchmark
