// How often 95% intervals hold the truth, and how often the default test rejects a true null:
//
//     study_coverage FOLDER [DATA_SETS [CASE...]]
//
// Each data set adds a line to FOLDER/CASE.txt, so a run can be stopped and taken up again, and
// cases can run in separate processes. The tables of docs/coverage.md are printed at the end.

#include <algorithm>
#include <array>
#include <complik/complik.hpp>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "studies/cases.hpp"

namespace study {
namespace {

using cl::calibration;

/// The default comes from `infer` as it stands. To save time each of these gets one short chain,
/// on one data set in `thinning`. The open-faced sandwich, which comes last, adjusts the first's.
constexpr std::array others{calibration::none,
                            calibration::magnitude,
                            calibration::curvature,
                            calibration::curvature_cholesky,
                            calibration::curvature_spectral,
                            calibration::vertical};
constexpr std::size_t methods = others.size() + 2;
constexpr std::size_t thinning = 8;

/// What became of one data set. One that fails covers nothing, and its tests reject.
struct outcome {
  bool failed = true;
  bool on_boundary = false;
  bool mixed = false;
  bool rejects_all = true;  ///< that every parameter has its true value
  bool rejects_one = true;  ///< that one has, the others being free; they take turns
  std::array<std::uint32_t, methods> covered{};  ///< a bit a parameter

  friend std::ostream& operator<<(std::ostream& out, const outcome& o) {
    out << o.failed << ' ' << o.on_boundary << ' ' << o.mixed << ' ' << o.rejects_all << ' '
        << o.rejects_one;
    for (const std::uint32_t bits : o.covered) {
      out << ' ' << bits;
    }
    return out;
  }

  friend std::istream& operator>>(std::istream& in, outcome& o) {
    in >> o.failed >> o.on_boundary >> o.mixed >> o.rejects_all >> o.rejects_one;
    for (std::uint32_t& bits : o.covered) {
      in >> bits;
    }
    return in;
  }
};

std::uint32_t covered(const cl::summary& intervals, const VectorXd& truth) {
  std::uint32_t bits = 0;
  for (Index k = 0; k < truth.size(); ++k) {
    bits |= intervals[k].covers(truth[k]) ? 1U << k : 0U;
  }
  return bits;
}

outcome analyze(const study_case& c, std::uint64_t set) {
  outcome o;
  const auto attempt = [&](const std::string& what, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      std::cerr << c.name << ", data set " << set << ", " << what << ": " << error.what() << '\n';
    }
  };
  attempt("default", [&] {
    cl::generator random = cl::make_generator(2011, set);
    const cl::any_likelihood likelihood = c.draw(c.truth, random);
    const cl::inference_result result = cl::infer(likelihood, {.seed = set});
    if (result.draws.empty()) {
      throw std::runtime_error(result.warnings.back());
    }
    o.failed = false;
    o.on_boundary = !result.fit.boundary.empty();
    o.mixed = result.mixed;
    o.covered[0] = covered(result.summary, c.truth);

    attempt("tests", [&] {
      cl::restrictions all;
      for (Index k = 0; k < c.truth.size(); ++k) {
        all.fixed.push_back({result.fit.parameters[k].name, c.truth[k]});
      }
      const cl::restrictions one{.fixed = {all.fixed[set % all.fixed.size()]}};
      o.rejects_all = cl::test(likelihood, result.fit, result.info, all).p_value < 0.05;
      o.rejects_one = cl::test(likelihood, result.fit, result.info, one).p_value < 0.05;
    });

    for (std::size_t m = 0; m < others.size() && set % thinning == 0; ++m) {
      attempt(to_string(others[m]), [&] {
        const cl::draws draws = cl::metropolis(
            cl::posterior(cl::calibrate(likelihood, result.fit, result.info, others[m])),
            {.draws = 1000, .chains = 1, .seed = set, .warmup = 300});
        o.covered[m + 1] = covered(cl::summarize(draws), c.truth);
        if (others[m] == calibration::none && !o.on_boundary) {
          o.covered.back() =
              covered(cl::summarize(cl::open_faced_sandwich(result.info, draws)), c.truth);
        }
      });
    }
  });
  return o;
}

/// The first `sets` outcomes of a case: those in its file, and the rest, which are added to it.
std::vector<outcome> run(const study_case& c, const std::filesystem::path& file, std::size_t sets) {
  std::vector<outcome> outcomes;
  std::ifstream in(file);
  for (outcome o; outcomes.size() < sets && in >> o;) {
    outcomes.push_back(o);
  }
  std::ofstream out(file, std::ios::app);
  out.exceptions(std::ios::failbit | std::ios::badbit);
  while (outcomes.size() < sets) {
    outcomes.push_back(analyze(c, outcomes.size()));
    out << outcomes.back() << std::endl;
  }
  return outcomes;
}

std::string percent(double share) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(1) << 100 * share;
  return text.str();
}

/// A method's coverage of each parameter, or only of the worst and the best.
std::string coverage(const std::vector<outcome>& outcomes, std::size_t method, Index d, bool each) {
  VectorXd shares = VectorXd::Zero(d);
  double count = 0;
  for (std::size_t set = 0; set < outcomes.size(); set += method == 0 ? 1 : thinning) {
    if (method + 1 < methods || !outcomes[set].on_boundary) {
      count += 1;
      for (Index k = 0; k < d; ++k) {
        shares[k] += (outcomes[set].covered[method] >> k) & 1U;
      }
    }
  }
  shares /= count;
  if (!each && d > 1) {
    return percent(shares.minCoeff()) + "–" + percent(shares.maxCoeff());
  }
  std::string list;
  for (const double share : shares) {
    list += (list.empty() ? "" : ", ") + percent(share);
  }
  return list;
}

int main(const std::vector<std::string>& arguments) {
  const std::vector<study_case> cases = all_cases();
  const std::size_t sets = arguments.size() > 1 ? std::stoul(arguments[1]) : 2000;
  std::vector<study_case> chosen = arguments.size() > 2 ? std::vector<study_case>{} : cases;
  for (std::size_t k = 2; k < arguments.size(); ++k) {
    const auto found = std::find_if(cases.begin(), cases.end(),
                                    [&](const study_case& c) { return c.name == arguments[k]; });
    if (found == cases.end()) {
      throw std::invalid_argument("no case is named " + arguments[k] + "; see cases.hpp");
    }
    chosen.push_back(*found);
  }
  if (arguments.empty() || sets == 0) {
    throw std::invalid_argument("usage: study_coverage FOLDER [DATA_SETS [CASE...]]");
  }
  std::filesystem::create_directories(arguments[0]);

  std::string first =
      "| Case | Coverage | Test of one | Test of all | Boundary | Failed | Not mixed |\n"
      "|---|---|---|---|---|---|---|\n";
  std::string second = "| Case | default |";
  for (const calibration method : others) {
    second += " " + to_string(method) + " |";
  }
  second += " open-faced |\n|---|---|---|---|---|---|---|---|---|\n";
  for (const study_case& c : chosen) {
    const std::vector<outcome> outcomes =
        run(c, std::filesystem::path(arguments[0]) / (c.name + ".txt"), sets);
    const auto share = [&](const std::function<bool(const outcome&)>& holds) {
      const auto count = std::count_if(outcomes.begin(), outcomes.end(), holds);
      return percent(static_cast<double>(count) / static_cast<double>(sets)) + " | ";
    };
    const Index d = c.truth.size();
    first += "| " + c.name + " | " + coverage(outcomes, 0, d, d <= 6) + " | " +
             share(&outcome::rejects_one) + share(&outcome::rejects_all) +
             share(&outcome::on_boundary) + share(&outcome::failed) +
             share([](const outcome& o) { return !o.failed && !o.mixed; });
    first.back() = '\n';
    second += "| " + c.name + " |";
    for (std::size_t method = 0; method < methods; ++method) {
      second += " " + coverage(outcomes, method, d, false) + " |";
    }
    second += '\n';
  }
  std::cout << first << '\n' << second;
  return 0;
}

}  // namespace
}  // namespace study

int main(int argc, char** argv) {
  try {
    return study::main({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
