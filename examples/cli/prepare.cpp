// From the user's files to a likelihood.

#include <complik/core/neighbors.hpp>
#include <complik/inference/restrict.hpp>
#include <complik/margins/gev_margins.hpp>
#include <complik/margins/ranks.hpp>
#include <complik/margins/two_step.hpp>
#include <complik/models/contingency_table.hpp>

#include "analysis.hpp"
#include "assignments.hpp"
#include "columns.hpp"
#include "csv_format.hpp"
#include "site_table.hpp"

namespace cli {

namespace {

namespace cl = complik;
using cl::detail::refuse;

std::string listed(const std::vector<std::string>& names) {
  std::string all;
  for (std::size_t k = 0; k < names.size(); ++k) {
    all += k < 12 || k + 1 == names.size() ? (k > 0 ? ", " : "") + names[k]
           : k == 12                       ? ", ..."
                                           : "";
  }
  return all;
}

/// Throws at the first cell of these columns that is missing or infinite.
void check_complete(const cl::table& file, const std::vector<std::string>& columns,
                    const Eigen::MatrixXd& values, const char* option) {
  for (cl::Index k = 0; k < values.size(); ++k) {
    if (!std::isfinite(values(k))) {
      refuse(file.place(k % values.rows(), columns[k / values.rows()]), ": ", option,
             " needs a value in every row");
    }
  }
}

std::vector<cl::Index> read_clusters(const cl::table& file, const std::string& column) {
  if (column.empty()) {
    return {};
  }
  const Eigen::VectorXd codes = file.factor(column).codes;
  check_complete(file, {column}, codes, "--cluster");
  return {codes.begin(), codes.end()};
}

/// Levels are sorted, so that the order of the rows does not matter.
void read_categories(const cl::table& file, model_input& in) {
  in.y.resize(file.rows(), std::ssize(in.names));
  for (cl::Index j = 0; j < in.y.cols(); ++j) {
    const cl::factor_column column = file.factor(in.names[j]);
    std::vector<std::string>& levels = in.levels.emplace_back(column.levels);
    std::ranges::sort(levels);
    in.y.col(j) = column.codes.unaryExpr([&](double code) {
      return std::isnan(code) ? code
                              : static_cast<double>(std::ranges::lower_bound(
                                                        levels, column.levels[std::lround(code)]) -
                                                    levels.begin());
    });
  }
  if (!in.asked.counts.empty()) {
    const Eigen::VectorXd counts = file.column(in.asked.counts);
    check_complete(file, {in.asked.counts}, counts, "--counts");
    in.y = cl::rows_from_counts(in.y, counts);
    // The rows are shuffled, so any autocorrelation in them is chance.
    in.asked.variability = in.asked.variability == "automatic" ? "jackknife" : in.asked.variability;
  }
}

void read_variables(const cl::table& file, const model_entry& model, model_input& in) {
  if (model.scale == scale::category) {
    read_categories(file, in);
  } else {
    in.y = file.numbers(in.names);
  }
  if (model.scale == scale::angle && in.asked.degrees) {
    in.y *= degree;
  }
  for (cl::Index j = 0; j < in.y.cols(); ++j) {
    if (in.y.col(j).array().isNaN().all()) {
      refuse(file.source(), ": column '", in.names[j],
             "' has no values; leave it out with --exclude");
    }
  }
}

/// Leaves in `in.y` the data on the model's scale.
cl::any_likelihood with_margins(const cl::table& file, const model_entry& model, model_input& in) {
  const settings& asked = in.asked;
  const auto two_step = [&](auto margins) {
    in.y = margins.frechet();
    return cl::two_step(model.likelihood(in), std::move(margins));
  };
  if (asked.margins == "ranks") {
    return two_step(cl::rank_margins(in.y, {.names = in.names}));
  }
  if (asked.margins == "gev") {
    const Eigen::MatrixXd covariates = file.numbers(asked.trend);
    check_complete(file, asked.trend, covariates, "--trend");
    return two_step(cl::gev_margins(in.y, covariates,
                                    {.names = in.names,
                                     .covariate_names = asked.trend,
                                     .min_likelihood_ratio = asked.trend_test}));
  }
  return model.likelihood(in);
}

/// The library's refusals, in terms of the file and the options.
cl::any_likelihood checked_likelihood(const cl::table& file, const model_entry& model,
                                      model_input& in) {
  const char* remedy =
      model.scale == scale::frechet && in.asked.margins != "ranks" && in.asked.margins != "gev"
          ? "\nFor data in their own units, add --margins gev or --margins ranks."
      : model.scale == scale::angle && !in.asked.degrees ? "\nFor degrees, add --degrees."
      : model.takes("--free variance") ? "\nTo estimate them, add --free variance,mean."
                                       : "";
  std::optional<cl::any_likelihood> likelihood;
  try {
    likelihood = with_margins(file, model, in);
    likelihood->check_data();
    return *likelihood;
  } catch (const cl::data_error& error) {
    // With counts a row of the data is no line of the file.
    if (!in.asked.counts.empty()) {
      throw;
    }
    refuse(file.place(error.row(), in.names[error.column()]), ": ", error.cause(),
           model.scale == scale::frechet && in.y(error.row(), error.column()) <= 0 ? remedy : "");
  } catch (const std::invalid_argument& error) {
    refuse(file.source(), ": ", error.what(), likelihood ? remedy : "");
  }
}

/// Applies --fix and --tie, to `in.coefficient` too.
cl::any_likelihood restricted(const cl::any_likelihood& likelihood, model_input& in) {
  const settings& asked = in.asked;
  if (asked.fix.empty() && asked.tie.empty()) {
    return likelihood;
  }
  cl::restrictions wanted;
  for (const auto& [name, value] : parse_values("--fix", asked.fix, likelihood.parameters())) {
    wanted.fixed.push_back({name, value});
  }
  for (const std::vector<std::string>& group : parse_ties(asked.tie, likelihood.parameters())) {
    wanted.tied.emplace_back(group);
  }
  if (in.coefficient) {
    in.coefficient = [whole = in.coefficient,
                      map = cl::detail::embedding("restrict", likelihood.parameters(), wanted)](
                         const Eigen::VectorXd& theta, cl::Index i, cl::Index j) {
      return whole(map.expand(theta), i, j);
    };
  }
  return cl::restrict(likelihood, wanted);
}

}  // namespace

analysis prepare(const settings& asked, const model_entry& model) {
  check_options(asked, model);
  cl::csv_options format = csv_format(asked);
  format.header_line = asked.header_line;
  format.missing = asked.missing;
  const cl::table file = cl::read_csv(asked.file, format);
  std::optional<site_table> places;
  if (!asked.sites.empty()) {
    places.emplace(asked, file.names());
  }

  std::vector<std::string> warnings;
  model_input in{asked};
  in.names = choose_columns(file, asked, model.scale == scale::category,
                            places ? places->names() : std::vector<std::string>{}, warnings);
  check_width(model, std::ssize(in.names));
  read_variables(file, model, in);
  if (places) {
    in.sites = places->select(in.names);
    if (asked.max_distance || asked.neighbors) {
      in.pairs = asked.neighbors ? cl::nearest_pairs(*in.sites, *asked.neighbors)
                                 : cl::pairs_within(*in.sites, *asked.max_distance);
    }
  }
  const cl::any_likelihood likelihood = restricted(checked_likelihood(file, model, in), in);

  std::vector<std::pair<std::string, std::string>> description{
      {"model", model.name + ", " + in.likelihood + " likelihood"},
      {"data", cl::detail::text(in.y.rows(), " rows of ", in.names.size(), " variables (",
                                listed(in.names), ")")}};
  if (model.scale == scale::frechet) {
    description.emplace_back("margins",
                             (asked.margins.empty() ? "frechet" : asked.margins) +
                                 (asked.trend.empty() ? "" : ", trend in " + listed(asked.trend)));
  }
  if (places) {
    description.emplace_back("distance", places->distance());
  }
  return {likelihood,  std::move(in), model.scale, read_clusters(file, asked.cluster),
          description, warnings};
}

}  // namespace cli
