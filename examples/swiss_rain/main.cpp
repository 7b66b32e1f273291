// A Brown-Resnick process for summer rainfall maxima around Zurich.
//
//   swiss_rain [MAXIMA.csv STATIONS.csv [PLOT.svg]]
//
// MAXIMA has a row a year and a column a station; STATIONS has the columns station, x_km and y_km.
// The data are `rainfall` of the R package SpatialExtremes. With no files, stations are simulated.

#include <complik/complik.hpp>
#include <complik/io/csv.hpp>
#include <complik/io/extremal_plot.hpp>
#include <complik/io/svg.hpp>
#include <exception>
#include <iostream>

namespace cl = complik;

namespace {

struct network {
  cl::sites stations;
  Eigen::MatrixXd maxima;
};

network read_network(const char* maxima_path, const char* stations_path) {
  const cl::table stations = cl::read_csv(stations_path);
  const std::vector<std::string> names = stations.text("station");
  return {cl::sites::planar(stations.numbers({"x_km", "y_km"}), names),
          cl::read_csv(maxima_path).numbers(names)};
}

network simulate_network() {
  std::cout << "No files given: 47 simulated summers at 25 simulated stations, with range 36 and "
               "smooth 0.62.\n\n";
  cl::generator random = cl::make_generator(1);
  const auto stations = cl::sites::planar(
      Eigen::MatrixXd::NullaryExpr(25, 2, [&] { return 80 * cl::draw_uniform(random); }));
  const Eigen::MatrixXd frechet = cl::simulate(
      cl::brown_resnick(stations), Eigen::VectorXd{{36, 0.62}}, {.rows = 47, .variables = 25});
  return {stations, 27 + 9 * frechet.array().log()};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 2 || argc > 4) {
    std::cerr << "usage: swiss_rain [MAXIMA.csv STATIONS.csv [PLOT.svg]]\n";
    return 2;
  }
  const auto [stations, maxima] = argc > 1 ? read_network(argv[1], argv[2]) : simulate_network();

  // Ranks put each station on the unit Frechet scale, and two_step carries their error into J.
  const cl::brown_resnick model(stations);
  const auto result = cl::infer(cl::two_step(model, cl::rank_margins(maxima)), {.seed = 1});
  std::cout << result;

  if (argc == 4) {
    cl::write_svg(argv[3], {cl::extremal_coefficient_plot(model, maxima, result.draws)});
  }
  return result.converged() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
