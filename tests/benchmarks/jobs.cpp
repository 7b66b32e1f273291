// Whole jobs beside the peers, then the cost of derivatives, levels, shapes, threads and growth.
//
//   benchmark_jobs [FOLDER]    the folder has peers.csv; without it the first part is left out

#include <malloc.h>

#include <complik/complik.hpp>
#include <fstream>
#include <iostream>

#include "benchmarks/inputs.hpp"

namespace cl = complik;
using namespace benchmark;

namespace {

/// The logistic pair density as a textbook has it.
template <bool Generic>
struct textbook_logistic {
  static constexpr bool generic = Generic;
  static auto parameters() {
    return std::array{cl::parameter{"alpha", cl::domain::interval(0, 1)}};
  }
  static auto pair(auto x, auto y, const auto& theta) {
    const auto alpha = theta[0];
    const auto sum = cl::pow(x, -1 / alpha) + cl::pow(y, -1 / alpha);
    const auto v = cl::pow(sum, alpha);
    return -v - (1 / alpha + 1) * cl::log(x * y) + cl::log(v * (v + 1 / alpha - 1) / (sum * sum));
  }
};

void heading(const std::string& columns) {
  std::cout << '\n' << columns << "\n|";
  for (auto k = std::count(columns.begin(), columns.end(), '|'); k > 1; --k) {
    std::cout << "---|";
  }
  std::cout << '\n';
}

void row(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) {
    std::cout << "| " << cell << ' ';
  }
  std::cout << "|" << std::endl;
}

double evaluation_time(const cl::any_likelihood& likelihood, const Eigen::VectorXd& theta,
                       int order) {
  return on_one_core([&] { static_cast<void>(likelihood.evaluate(theta, {.order = order})); }, 0.2);
}

/// The process's largest resident size while `work` runs, in megabytes.
double peak_megabytes(const std::function<void()>& work) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  work();
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kilobytes = 0;
  status >> kilobytes;
  return kilobytes / 1024;
}

using builder = std::function<cl::any_likelihood()>;

cl::sandwich_result fit_with_sandwich(const cl::any_likelihood& likelihood,
                                      double* maximum = nullptr) {
  const auto fit = cl::maximize(likelihood);
  if (maximum != nullptr) {
    *maximum = fit.value;
  }
  return cl::sandwich(likelihood, fit, {.variability = cl::variability::jackknife});
}

template <class Model>
builder pairwise(const Model& model, const Eigen::MatrixXd& y) {
  return [=]() -> cl::any_likelihood { return cl::pairwise_marginal(model, y); };
}

void whole_jobs(const std::string& folder) {
  const auto [places, rain] = swiss_rain();
  const builder leeds =
      pairwise(cl::coles_tawn{}, cl::read_csv(data_path("leeds_winter_frechet_62.csv"))
                                     .numbers({"NO", "NO2", "O3", "SO2", "PM10"}));
  heading("| Fit with its sandwich | peer | complik | ratio |");
  const auto fit = [&](const std::string& label, const std::string& job, const builder& build) {
    double maximum = 0;
    const double time = on_one_core([&] { fit_with_sandwich(build(), &maximum); });
    const peer other(folder, job);
    other.confirm(job, maximum, 1e-5);
    row({label, duration(other.time), duration(time), rounded(other.time / time)});
  };
  fit("Leeds, Coles–Tawn", "fit_leeds", leeds);
  fit("Swiss rain, Brown–Resnick", "fit_brown_resnick", pairwise(cl::brown_resnick(places), rain));
  fit("Swiss rain, Smith", "fit_smith", pairwise(cl::smith(places), rain));
  fit("Swiss rain, Schlather", "fit_schlather", pairwise(cl::schlather(places), rain));
  fit("Swiss rain, extremal-t", "fit_extremal_t", pairwise(cl::extremal_t(places), rain));

  heading("| Lowest bulk ESS a second | peer | complik | ratio |");
  const auto posterior = [&](const std::vector<std::pair<std::string, std::string>>& jobs,
                             const builder& build, const cl::prior& prior) {
    constexpr int seeds = 5;
    double time = 0;
    double ess = 0;
    double median = 0;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      cl::inference_result result;
      const cl::infer_options options{.variability = cl::variability::empirical,
                                      .calibration = cl::calibration::magnitude,
                                      .prior = prior,
                                      .seed = seed};
      time += on_one_core([&] { result = cl::infer(build(), options); }, 0);
      double lowest = cl::infinity;
      for (const auto& parameter : result.summary) {
        lowest = std::min(lowest, parameter.ess_bulk);
      }
      ess += lowest;
      median += result.summary[1].median / seeds;
    }
    for (const auto& [label, job] : jobs) {
      const peer other(folder, job);  // its time is that of one effective draw
      other.confirm(job, median, 0.1);
      row({label, rounded(1 / other.time), rounded(ess / time), rounded(other.time * ess / time)});
    }
  };
  posterior({{"Leeds, evd + `metrop`", "posterior_leeds"}}, leeds, cl::priors::uniform(0.0, 10.0));
  posterior({{"Swiss rain, SpatialExtremes + `metrop`", "posterior_brown_resnick"},
             {"Swiss rain, CmdStan", "posterior_stan"}},
            pairwise(cl::brown_resnick(places), rain),
            {cl::priors::uniform(0.0, 200.0), cl::priors::uniform(0.0, 2.0)});
}

void shapes() {
  heading("| Likelihood | rows × variables | ns a term | score / value | Hessian / value |");
  const auto show = [](const std::string& label, const cl::any_likelihood& likelihood,
                       const Eigen::VectorXd& theta, bool pairs = true) {
    const Eigen::MatrixXd& y = likelihood.data();
    const double terms =
        static_cast<double>(y.size()) * (pairs ? static_cast<double>(y.cols() - 1) / 2 : 1);
    const double value = evaluation_time(likelihood, theta, 0);
    row({label, cl::detail::text(y.rows(), " × ", y.cols()), rounded(1e9 * value / terms),
         rounded(evaluation_time(likelihood, theta, 1) / value),
         rounded(evaluation_time(likelihood, theta, 2) / value)});
  };
  const auto built_in = [&](const std::string& label, const auto& model,
                            const Eigen::VectorXd& theta, cl::Index rows, cl::Index variables) {
    show(label, cl::pairwise_marginal(model, simulated(model, theta, rows, variables)), theta);
  };
  for (const auto& [rows, variables] :
       {std::pair{500, 5}, {500, 100}, {60, 5}, {60, 100}, {100000, 2}}) {
    built_in("Coles–Tawn", cl::coles_tawn{}, spread_alphas(variables), rows, variables);
  }
  built_in("Coles–Tawn, α from 0.001 to 1000", cl::coles_tawn{},
           Eigen::VectorXd{{1e-3, 0.1, 10, 300, 1e3}}, 500, 5);

  const Eigen::VectorXd half{{0.5}};
  for (const auto& [rows, variables] : {std::pair{500, 5}, {500, 100}, {8, 100}, {1, 300}}) {
    built_in("logistic", cl::logistic{}, half, rows, variables);
  }
  built_in("logistic, α = 0.01", cl::logistic{}, Eigen::VectorXd{{0.01}}, 500, 20);
  Eigen::MatrixXd y = simulated(cl::logistic{}, half, 500, 20);
  show("logistic", cl::pairwise_marginal(cl::logistic{}, y), half);
  show("logistic, a user's generic functor", cl::pairwise_marginal(textbook_logistic<true>{}, y),
       half);
  show("logistic, a user's function of doubles",
       cl::pairwise_marginal(textbook_logistic<false>{}, y), half);
  show("logistic, `pairwise_conditional`", cl::pairwise_conditional(cl::logistic{}, y), half);
  show("logistic, `full_likelihood` (a term a cell)", cl::full_likelihood(cl::logistic{}, y), half,
       false);
  show("logistic, `full_conditional`", cl::full_conditional(cl::logistic{}, y), half, false);
  cl::generator random = cl::make_generator(1);
  y = y.unaryExpr(
      [&](double cell) { return cl::draw_uniform(random) < 0.2 ? std::nan("") : cell; });
  show("logistic, 20% missing", cl::pairwise_marginal(cl::logistic{}, y), half);

  const auto [places, rain] = swiss_rain();
  show("Brown–Resnick", cl::pairwise_marginal(cl::brown_resnick(places), rain),
       Eigen::VectorXd{{36, 0.62}});
  show("Brown–Resnick, `joint_margins`",
       cl::joint_margins(cl::brown_resnick(places), rain.array().log()),
       Eigen::VectorXd{{36, 0.62, 0, 0, 0.05}});
  show("Schlather, Whittle–Matérn",
       cl::pairwise_marginal(
           cl::schlather(places, {.correlation = cl::correlation::whittle_matern}), rain),
       Eigen::VectorXd{{38, 0.45}});
}

void growth() {
  heading(
      "| Brown–Resnick | terms | ns a term | speed-up on two cores | fit, one core | peak MB |");
  const Eigen::VectorXd theta{{36, 0.62}};
  const auto show = [&](const std::string& label, double pairs, const builder& build) {
    const double memory = peak_megabytes([&] { static_cast<void>(cl::maximize(build())); });
    const double fit = on_one_core([&] { static_cast<void>(cl::maximize(build())); }, 0.1);
    const cl::any_likelihood likelihood = build();
    const double terms = pairs * static_cast<double>(likelihood.rows());
    const double one = evaluation_time(likelihood, theta, 0);
    const double two = cl::with_threads(
        2, [&] { return seconds([&] { static_cast<void>(likelihood.value(theta)); }); });
    row({label, std::to_string(std::lround(terms)), rounded(1e9 * one / terms), rounded(one / two),
         duration(fit), rounded(memory)});
  };
  const auto [places, rain] = swiss_rain();
  const cl::brown_resnick swiss(places);
  show("Swiss rain, 45 of its pairs", 45, [&, &rain = rain]() -> cl::any_likelihood {
    cl::site_pairs few = cl::nearest_pairs(swiss.sites(), 1);
    few.resize(45);
    return cl::pairwise_marginal(swiss, rain, {.pairs = few});
  });
  for (const int copies : {1, 10, 100}) {
    show(cl::detail::text("Swiss rain × ", copies), 3081,
         pairwise(swiss, rain.replicate(copies, 1)));
  }

  const cl::table stations = cl::read_csv(data_path("ushcn_stations.csv"));
  const Eigen::MatrixXd heat =
      cl::read_csv(data_path("ushcn_summer_max.csv")).numbers(stations.text("station"));
  show("424 US stations, from their ranks", 89676, [&]() -> cl::any_likelihood {
    return cl::pairwise_marginal(
        cl::brown_resnick(cl::sites::geographic(stations.numbers({"lon", "lat"}))),
        cl::rank_margins(heat).frechet());
  });

  // Exact simulation is cubic in the sites, so the plane is tiled with distant simulated networks.
  constexpr cl::Index tile = 50;
  constexpr cl::Index tiles = 2000;
  cl::generator random = cl::make_generator(1);
  const Eigen::MatrixXd patch =
      Eigen::MatrixXd::NullaryExpr(tile, 2, [&] { return 80 * cl::draw_uniform(random); });
  const Eigen::MatrixXd fields =
      simulated(cl::brown_resnick(cl::sites::planar(patch)), theta, 16 * tiles, tile);
  Eigen::MatrixXd coordinates = patch.replicate(tiles, 1);
  Eigen::MatrixXd y(16, tile * tiles);
  for (cl::Index k = 0; k < tiles; ++k) {
    coordinates.col(0).segment(k * tile, tile).array() += 1000 * static_cast<double>(k);
    y.middleCols(k * tile, tile) = fields.middleRows(16 * k, 16);
  }
  const cl::sites many = cl::sites::planar(coordinates);
  show("100,000 simulated sites, 10 neighbors, 16 rows",
       static_cast<double>(cl::nearest_pairs(many, 10).size()), [&]() -> cl::any_likelihood {
         return cl::pairwise_marginal(cl::brown_resnick(many), y,
                                      {.pairs = cl::nearest_pairs(many, 10)});
       });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 1) {
    whole_jobs(argv[1]);
  }
  shapes();
  growth();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
