// Times fields, normal models and tables on one core, and the reproduction of both papers on all.
//
//   benchmark_papers [LEEDS_FILE]
//
// Exits with 1 if either misses its target.

#include <chrono>
#include <complik/inference/sandwich.hpp>
#include <complik/models/contingency_table.hpp>
#include <complik/models/ising.hpp>
#include <complik/models/multivariate_normal.hpp>
#include <complik/models/von_mises.hpp>
#include <cstdio>
#include <ctime>
#include <functional>

#include "../../examples/reproduce/figures.hpp"
#include "support/random_input.hpp"

namespace cl = complik;

namespace {

/// Prints and returns the elapsed seconds of one of `repeats` runs.
double timed(const char* task, int repeats, const std::function<void()>& run) {
  const std::clock_t cpu = std::clock();
  const auto start = std::chrono::steady_clock::now();
  for (int k = 0; k < repeats; ++k) {
    run();
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  std::printf("%-52s %10.3g s elapsed %10.3g s CPU\n", task, elapsed.count() / repeats,
              static_cast<double>(std::clock() - cpu) / CLOCKS_PER_SEC / repeats);
  return elapsed.count() / repeats;
}

void time_value(const char* task, const cl::any_likelihood& likelihood,
                const Eigen::VectorXd& theta) {
  timed(task, 20000, [&] { static_cast<void>(likelihood.value(theta)); });
}

double time_fields() {
  const Eigen::VectorXd spins = support::normal_vector(21, 0.3, 1);
  time_value("value, 6 spins x 500 rows",
             cl::full_conditional(cl::ising{},
                                  cl::simulate(cl::ising{}, spins, {.rows = 500, .variables = 6})),
             spins);
  const cl::von_mises model;
  const Eigen::VectorXd few = support::sine_theta(5, 0.7, 1);
  time_value("value, 5 angles x 200 rows",
             cl::full_conditional(model, cl::simulate(model, few, {.rows = 200, .variables = 5})),
             few);
  const Eigen::MatrixXd y =
      cl::simulate(model, support::sine_theta(30, 0.2, 1), {.rows = 10000, .variables = 30});
  return timed("fit and sandwich, 30 angles x 10,000 rows (target 2)", 1, [&] {
    const cl::any_likelihood likelihood = cl::full_conditional(model, y);
    static_cast<void>(cl::sandwich(likelihood, cl::maximize(likelihood)));
  });
}

void time_closed_families() {
  const auto fit = [](const char* task, const cl::any_likelihood& likelihood) {
    timed(task, 1, [&] { static_cast<void>(cl::sandwich(likelihood, cl::maximize(likelihood))); });
  };
  const cl::multivariate_normal normal;
  const Eigen::MatrixXd y = support::normal_vector(20000, 1, 1).reshaped(1000, 20);
  fit("normal, 20 x 1,000 rows, pairs", cl::pairwise_marginal(normal, y));
  fit("normal, 20 x 1,000 rows, full conditionals", cl::full_conditional(normal, y));
  fit("normal, 20 x 1,000 rows, full", cl::full_likelihood(normal, y));
  for (const Eigen::Index last : {2, 16}) {
    const cl::contingency_table table({4, 4, last});
    const Eigen::MatrixXd rows = cl::simulate(table, Eigen::VectorXd::Ones(table.cells() - 1),
                                              {.rows = 5000, .variables = 3});
    fit(("table, " + std::to_string(table.cells()) + " cells x 5,000 rows, full conditionals")
            .c_str(),
        cl::full_conditional(table, rows));
  }
}

}  // namespace

int main(int argc, char** argv) {
  std::printf("%s\n", cl::instruction_set);
  const double fit = cl::with_threads(1, time_fields);
  cl::with_threads(1, time_closed_families);
  const double figures = timed("every figure, written to ./figures (target 30)", 1, [&] {
    reproduce::write_figures("figures", argc > 1 ? argv[1] : "");
  });
  return fit < 2 && figures < 30 ? 0 : 1;
}
