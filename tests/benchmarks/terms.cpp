// The time of one pair term on one core, beside the peers' compiled routines. run.sh builds this
// with several sets of flags.
//
//   benchmark_terms FOLDER inputs    writes the simulated data for peers.R
//   benchmark_terms FOLDER LABEL     prints one row

#include <complik/io/write_csv.hpp>
#include <complik/likelihood/pairwise.hpp>
#include <iostream>

#include "benchmarks/inputs.hpp"

namespace cl = complik;
using namespace benchmark;

int main(int argc, char** argv) try {
  if (argc != 3) {
    throw std::runtime_error("usage: benchmark_terms FOLDER inputs|LABEL");
  }
  const std::string folder = argv[1];
  const std::string label = argv[2];
  const Eigen::VectorXd alphas = spread_alphas(20);
  const Eigen::VectorXd half{{0.5}};
  const std::vector<std::string> names = cl::detail::numbered_variables(20);
  if (label == "inputs") {
    cl::write_csv(folder + "/coles_tawn.csv", names, simulated(cl::coles_tawn{}, alphas, 500, 20));
    cl::write_csv(folder + "/logistic.csv", names, simulated(cl::logistic{}, half, 500, 20));
    return 0;
  }

  std::string peers = "| peer's compiled routine |";
  std::string ours = "| " + label + " |";
  const auto run = [&](const std::string& job, const auto& model, const Eigen::MatrixXd& y,
                       const Eigen::VectorXd& theta) {
    const cl::pairwise_marginal likelihood(model, y);
    const peer other(folder, job);
    other.confirm(job, likelihood.value(theta), 1e-9);
    const double time = on_one_core([&] { static_cast<void>(likelihood.value(theta)); });
    const auto terms = static_cast<double>(y.size() * (y.cols() - 1)) / 2;
    peers += " " + rounded(1e9 * other.time / terms) + " |";
    ours += " " + rounded(1e9 * time / terms) + " (" + rounded(other.time / time) + "×) |";
  };
  const auto [places, rain] = swiss_rain();
  run("coles_tawn", cl::coles_tawn{}, cl::read_csv(folder + "/coles_tawn.csv").numbers(names),
      alphas);
  run("logistic", cl::logistic{}, cl::read_csv(folder + "/logistic.csv").numbers(names), half);
  run("brown_resnick", cl::brown_resnick(places), rain, Eigen::VectorXd{{36, 0.62}});
  run("smith", cl::smith(places), rain, Eigen::VectorXd{{420, 58, 239}});
  run("schlather", cl::schlather(places), rain, Eigen::VectorXd{{38, 0.85}});
  run("extremal_t", cl::extremal_t(places), rain, Eigen::VectorXd{{336, 0.71, 4.4}});
  std::cout << peers << '\n' << ours << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
