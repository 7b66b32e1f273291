// How often 95% intervals hold the truth, and how often the default test rejects a true null, on
// data sets whose every feature is drawn at random:
//
//     study_coverage FILE SEED DATA_SETS [PART PARTS]
//
// Each data set adds a line to FILE, so a run can be stopped and taken up again, and processes that
// each take a PART (from 0) can share it. The tables of docs/coverage.md are printed at the end.

#include <algorithm>
#include <array>
#include <complik/complik.hpp>
#include <cstdint>
#include <format>
#include <fstream>
#include <iostream>
#include <map>
#include <print>
#include <string>
#include <vector>

#include "studies/families.hpp"
#include "studies/scenario.hpp"

namespace study {
namespace {

/// What became of one data set. One that fails covers nothing, and a test that fails rejects.
struct outcome {
  double covered = 0;  ///< the share of the parameters
  bool failed = true;
  bool trustworthy = false;
  bool well_identified = false;
  double worst_miss = 0;    ///< in posterior standard deviations
  bool rejects_one = true;  ///< that one parameter has its true value; they take turns
  bool rejects_all = true;

  friend std::istream& operator>>(std::istream& in, outcome& o) {
    return in >> o.covered >> o.failed >> o.trustworthy >> o.well_identified >> o.worst_miss >>
           o.rejects_one >> o.rejects_all;
  }
};

/// A result is well identified if no estimate is on a boundary, and every logarithm, logit and
/// angle has a posterior standard deviation under 1/2.
void judge(outcome& o, const cl::inference_result& result, const VectorXd& truth) {
  o.failed = false;
  o.trustworthy = result.trustworthy();
  o.well_identified = result.fit.boundary.empty();
  for (Index k = 0; k < truth.size(); ++k) {
    const cl::domain& values = result.fit.parameters[k].domain;
    const auto phi = [&](double theta) {
      return values.is_angle() ? cl::wrap_angle(theta - result.summary[k].mean)
                               : values.unconstrain(theta);
    };
    const Eigen::ArrayXd draws = result.draws.matrix().col(k).unaryExpr(phi);
    const double sd = std::sqrt((draws - draws.mean()).square().mean());
    o.covered += result.summary[k].covers(truth[k]) ? 1 / static_cast<double>(truth.size()) : 0;
    o.worst_miss =
        std::max(o.worst_miss, std::min(std::abs(phi(truth[k]) - draws.mean()) / sd, 1e6));
    o.well_identified = o.well_identified && (values == cl::domain::real() || sd < 0.5);
  }
}

outcome analyze(const scenario& data, std::uint64_t set) {
  outcome o;
  try {
    const cl::any_likelihood likelihood = data.likelihood();
    const cl::sandwich_options declared = data.declared();
    const cl::inference_result result = cl::infer(likelihood, {.variability = declared.variability,
                                                               .clusters = declared.clusters,
                                                               .draws = 500,
                                                               .chains = 2,
                                                               .seed = set,
                                                               .threads = 1,
                                                               .max_draws = 1000,
                                                               .min_ess = 100,
                                                               .max_rhat = 1.05});
    if (result.draws.empty()) {
      throw std::runtime_error(result.warnings.back());
    }
    judge(o, result, data.truth());
    if (o.well_identified) {
      cl::restrictions all;
      for (Index k = 0; k < data.truth().size(); ++k) {
        all.fixed.push_back({result.fit.parameters[k].name, data.truth()[k]});
      }
      const cl::restrictions one{.fixed = {all.fixed[set % all.fixed.size()]}};
      o.rejects_all = cl::test(likelihood, result.fit, result.info, all).p_value < 0.05;
      o.rejects_one = cl::test(likelihood, result.fit, result.info, one).p_value < 0.05;
    }
  } catch (const std::exception& error) {
    std::println(stderr, "data set {}: {}", set, error.what());
  }
  return o;
}

std::map<std::uint64_t, outcome> read_outcomes(const std::string& file) {
  std::map<std::uint64_t, outcome> outcomes;
  std::ifstream in(file);
  std::uint64_t set = 0;
  for (outcome o; in >> set >> o;) {
    outcomes[set] = o;
  }
  return outcomes;
}

/// The mean of some numbers between 0 and 1, and its standard error, as percentages.
class share {
 public:
  void add(double x) { count_ += 1, sum_ += x, squares_ += x * x; }
  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] std::string mean() const {
    return count_ > 0 ? std::format("{:.1f}", 100 * sum_ / count_) : "–";
  }
  [[nodiscard]] std::string with_error() const {
    const double variance = std::max(squares_ / count_ - cl::square(sum_ / count_), 0.0);
    return count_ > 0 ? std::format("{} ± {:.1f}", mean(), 100 * std::sqrt(variance / count_))
                      : "–";
  }

 private:
  double count_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

struct tally {
  share covered, failed, trustworthy, covered_if_well, rejects_one, rejects_all;
  Index misses = 0;

  void add(const outcome& o) {
    covered.add(o.covered);
    failed.add(o.failed ? 1 : 0);
    trustworthy.add(o.trustworthy ? 1 : 0);
    misses += o.trustworthy && o.worst_miss > 5 ? 1 : 0;
    if (o.well_identified) {
      covered_if_well.add(o.covered);
      rejects_one.add(o.rejects_one ? 1 : 0);
      rejects_all.add(o.rejects_all ? 1 : 0);
    }
  }
};

/// The groups that a data set belongs to, each with a number that orders the table.
std::vector<std::pair<int, std::string>> groups_of(const design& plan, const family& model) {
  constexpr std::array margins{"known", "ranks", "GEV", "joint", "censored"};
  constexpr std::array rows{"independent rows", "clusters", "time order"};
  const std::string margin = margins.at(static_cast<std::size_t>(plan.margins));
  const auto band = [](int first, Index x, Index low, Index high, const char* unit) {
    return x < low    ? std::pair(first, std::format("under {} {}", low, unit))
           : x < high ? std::pair(first + 1, std::format("{} to {} {}", low, high - 1, unit))
                      : std::pair(first + 2, std::format("{} {} or more", high, unit));
  };
  return {{0, "all"},
          band(1, plan.rows, 30, 100, "rows"),
          band(4, plan.variables, 4, 12, "variables"),
          {7, "margins " + margin},
          {8, rows.at(static_cast<std::size_t>(plan.dependence))},
          {9, plan.missing ? "missing cells" : "complete"},
          {10, plan.rounded ? "rounded" : "exact"},
          {11, plan.wrong ? "wrong model" : "right model"},
          {12, model.data == data_kind::extreme ? model.name + ", " + margin : model.name}};
}

void print_table(const std::map<std::pair<int, std::string>, tally>& groups) {
  std::println(
      "| Group | Sets | Coverage | Failed | Trustworthy | Far misses | Well identified | Their "
      "coverage | Test of one | Test of all |\n|---|---|---|---|---|---|---|---|---|---|");
  for (const auto& [group, t] : groups) {
    std::println("| {} | {} | {} | {} | {} | {} | {} | {} | {} | {} |", group.second,
                 t.covered.count(), t.covered.with_error(), t.failed.mean(), t.trustworthy.mean(),
                 t.misses, t.covered_if_well.count(), t.covered_if_well.with_error(),
                 t.rejects_one.mean(), t.rejects_all.mean());
  }
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 3 && arguments.size() != 5) {
    throw std::invalid_argument("usage: study_coverage FILE SEED DATA_SETS [PART PARTS]");
  }
  const std::uint64_t seed = std::stoull(arguments[1]);
  const std::uint64_t sets = std::stoull(arguments[2]);
  const std::uint64_t part = arguments.size() == 5 ? std::stoull(arguments[3]) : 0;
  const std::uint64_t parts = arguments.size() == 5 ? std::stoull(arguments[4]) : 1;
  if (part >= parts) {
    throw std::invalid_argument("PART counts from 0, and must be below PARTS");
  }
  const std::vector<family> families = all_families();
  const auto done = read_outcomes(arguments[0]);
  std::ofstream out(arguments[0], std::ios::app);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  for (std::uint64_t set = part; set < sets; set += parts) {
    if (!done.contains(set)) {
      cl::generator random = cl::make_generator(seed, set);
      const design plan = draw_design(families, random);
      const outcome o =
          cl::with_threads(1, [&] { return analyze({families[plan.family], plan, random}, set); });
      out << std::format("{} {} {:d} {:d} {:d} {:.3f} {:d} {:d}\n", set, o.covered, o.failed,
                         o.trustworthy, o.well_identified, o.worst_miss, o.rejects_one,
                         o.rejects_all)
          << std::flush;
    }
  }

  std::map<std::pair<int, std::string>, tally> groups;
  for (const auto& [set, o] : read_outcomes(arguments[0])) {
    cl::generator random = cl::make_generator(seed, set);
    const design plan = draw_design(families, random);
    for (const auto& group : groups_of(plan, families[plan.family])) {
      groups[group].add(o);
    }
  }
  print_table(groups);
}

}  // namespace
}  // namespace study

int main(int argc, char** argv) {
  try {
    study::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
