// Three models whose full likelihood is awkward or needless, fitted by full conditionals.
//
//   fields_and_tables angles [FILE]   the sine model for the columns phi, psi, omega and chi1
//   fields_and_tables votes [FILE]    the Ising model for the 0/1 columns V1, V2, ...
//   fields_and_tables table [FILE]    the saturated model for factors with a column Freq
//
// Without a file each runs on simulated data, and without arguments all three do.
// docs/fields-and-tables.md says where the real data come from.

#include <algorithm>
#include <complik/complik.hpp>
#include <complik/io/csv.hpp>
#include <cstdio>
#include <exception>
#include <iostream>
#include <map>
#include <string>
#include <vector>

namespace cl = complik;
using Eigen::Index;

namespace {

struct named_data {
  Eigen::MatrixXd y;
  cl::variable_names names;
};

void angles(const std::string& path) {
  const cl::von_mises model;
  const cl::variable_names names{"phi", "psi", "omega", "chi1"};
  const Eigen::VectorXd theta{{4, 2, 80, 2, -1.5, 3, 0, 0, 0.5, 0, -1.2, -0.5, 3.1, -1.1}};
  const Eigen::MatrixXd y = path.empty() ? cl::simulate(model, theta, {.rows = 129, .variables = 4})
                                         : cl::read_csv(path).numbers(names);
  std::cout << cl::infer(cl::full_conditional(model, y, {.names = names}));
}

named_data simulated_votes() {
  Eigen::VectorXd theta = Eigen::VectorXd::Zero(21);
  theta.tail(15) = Eigen::VectorXd::LinSpaced(15, 0.4, -0.3);
  return {cl::simulate(cl::ising{.zero_one = true}, theta, {.rows = 435, .variables = 6}),
          {"V1", "V2", "V3", "V4", "V5", "V6"}};
}

named_data read_votes(const std::string& path) {
  const cl::table file = cl::read_csv(path);
  cl::variable_names names = file.names();
  std::erase_if(names, [](const std::string& name) { return !name.starts_with('V'); });
  if (names.size() < 2) {
    throw std::invalid_argument(path + ": the votes must be in columns named V1, V2, ...");
  }
  return {file.numbers(names), names};
}

/// Fits the votes and lists the clearest couplings. Where some votes are separated no maximum
/// exists: the fit names the parameters concerned, and one of their votes is then left out.
void fit_votes(const named_data& votes) {
  const cl::ising model;
  const cl::any_likelihood likelihood =
      cl::full_conditional(model, votes.y, {.names = votes.names});
  const cl::fit_result fit = cl::maximize(likelihood);
  const Index p = votes.y.cols();
  std::cout << p << " votes: " << to_string(fit.status) << '\n';
  for (const std::string& warning : fit.warnings) {
    std::cout << "warning: " << warning << '\n';
  }
  if (fit.status == cl::fit_status::unbounded && p > 2) {
    const Index k = fit.concerned.back();
    const Index out = k < p ? k : model.couplings(p)[k - p].second;
    std::cout << "\nLeaving out " << votes.names[out] << ".\n";
    named_data fewer{Eigen::MatrixXd(votes.y.rows(), p - 1), votes.names};
    fewer.y << votes.y.leftCols(out), votes.y.rightCols(p - 1 - out);
    fewer.names.erase(fewer.names.begin() + out);
    fit_votes(fewer);
    return;
  }
  const cl::sandwich_result info = cl::sandwich(likelihood, fit);
  std::multimap<double, Index> by_evidence;
  for (Index k = p; k < fit.estimate.size(); ++k) {
    by_evidence.emplace(-std::abs(fit.estimate[k]) / info.standard_error[k], k);
  }
  std::printf("lambda %.3g. The clearest couplings, with standard errors:\n", info.lambda);
  for (int shown = 0; shown < 8 && !by_evidence.empty(); ++shown) {
    const Index k = by_evidence.extract(by_evidence.begin()).mapped();
    std::printf("%-14s %7.3f %7.3f\n", fit.parameters[k].name.c_str(), fit.estimate[k],
                info.standard_error[k]);
  }
}

void votes(const std::string& path) {
  fit_votes(path.empty() ? simulated_votes() : read_votes(path));
}

/// The full conditionals return the sample proportions (Theorem 1 of Mardia et al.); pairs leave
/// the higher interactions open.
void compare_estimators(const cl::contingency_table& model, const Eigen::MatrixXd& y) {
  using likelihood = cl::model_likelihood<cl::contingency_table>;
  const likelihood conditionals = cl::full_conditional(model, y);
  const cl::fit_result fit =
      cl::maximize(conditionals, {.start = Eigen::VectorXd::Ones(model.cells() - 1)});
  const Eigen::VectorXd counts = model.counts(y);
  const Eigen::VectorXd fitted = model.probabilities(fit.estimate) * counts.sum();
  std::printf("Full conditionals, from equal cells: %s, with %zu cells on the boundary\n",
              to_string(fit.status).c_str(), fit.boundary.size());
  std::printf("%-28s %8s %10s\n", "cell", "count", "fitted");
  for (Index cell = 0; cell < model.cells(); ++cell) {
    std::printf("%-28s %8.0f %10.4f\n", model.label(cell).c_str(), counts[cell], fitted[cell]);
  }
  const cl::fit_result pairs = cl::maximize(likelihood(cl::pairwise_marginal(model, y)));
  std::cout << "Pairs: " << to_string(pairs.status) << ", with " << pairs.flat_directions.cols()
            << " flat directions\n";
}

void table(const std::string& path) {
  if (path.empty()) {
    const cl::contingency_table model({2, 3, 2});
    compare_estimators(model, cl::simulate(model, Eigen::VectorXd::LinSpaced(11, 0.5, 3),
                                           {.rows = 600, .variables = 3}));
    return;
  }
  const cl::table file = cl::read_csv(path);
  const Eigen::VectorXd counts = file.column("Freq");
  Eigen::MatrixXd cells(file.rows(), std::ssize(file.names()) - 1);
  cl::contingency_table::level_names labels;
  for (const std::string& name : file.names()) {
    if (name != "Freq") {
      const auto factor = file.factor(name);
      cells.col(std::ssize(labels)) = factor.codes;
      labels.push_back(factor.levels);
    }
  }
  const Eigen::MatrixXd y = cl::rows_from_counts(cells, counts);
  compare_estimators(cl::contingency_table::of(y, labels), y);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const std::string&)> modes{
      {"angles", angles}, {"table", table}, {"votes", votes}};
  if (argc > 3 || (argc > 1 && !modes.contains(argv[1]))) {
    std::cerr << "usage: fields_and_tables [angles|votes|table [FILE]]\n";
    return 2;
  }
  try {
    for (const auto& [name, run] : modes) {
      if (argc == 1 || name == argv[1]) {
        std::cout << "== " << name << ": " << (argc == 3 ? argv[2] : "SIMULATED DATA") << '\n';
        run(argc == 3 ? argv[2] : "");
      }
    }
  } catch (const std::exception& error) {
    std::cerr << "fields_and_tables: " << error.what() << '\n';
    return 1;
  }
}
