// From the user's files to a likelihood.

#include <complik/core/neighbors.hpp>
#include <complik/inference/restrict.hpp>
#include <complik/io/long_table.hpp>
#include <complik/margins/gev_margins.hpp>
#include <complik/margins/ranks.hpp>
#include <complik/margins/two_step.hpp>
#include <complik/models/angle_units.hpp>
#include <complik/models/contingency_table.hpp>
#include <map>

#include "advice.hpp"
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

/// Throws at a code for missing in columns that the model's own checks do not see as numbers.
void check_codes(const cl::table& file, const std::vector<std::string>& columns,
                 const Eigen::MatrixXd& values, const settings& asked) {
  if (checks_of(asked).missing_codes) {
    on_columns(file, columns, [&] { cl::detail::check_missing_codes("read_csv", values); });
  }
}

/// The data, with a row a replicate. Of a long table, the variables become the default columns.
cl::table read_data(settings& asked) {
  cl::table file = cl::read_csv(asked.file, csv_format(asked, asked.file));
  const std::vector<std::string>& given = asked.long_columns;
  if (given.empty()) {
    return file;
  }
  const cl::long_layout layout{
      .rows = {given.begin(), given.end() - 2}, .variable = given.end()[-2], .value = given.back()};
  cl::table wide = cl::widen(file, layout);
  if (asked.columns.empty()) {
    const std::vector<std::string> variables = file.factor(layout.variable).levels;
    const std::size_t others = wide.names().size() - variables.size();
    std::erase_if(asked.exclude,
                  [&](const std::string& name) { return !wide.has(name) && file.has(name); });
    asked.exclude.insert(asked.exclude.end(), wide.names().begin(),
                         wide.names().begin() + static_cast<std::ptrdiff_t>(others));
  }
  return wide;
}

std::vector<cl::Index> read_clusters(const cl::table& file, const std::string& column) {
  if (column.empty()) {
    return {};
  }
  const Eigen::VectorXd codes = file.factor(column).codes;
  check_complete(file, {column}, codes, "--cluster");
  return {codes.begin(), codes.end()};
}

/// Throws at a label that spells another one differently, or that plainly means missing.
void check_spelling(const cl::table& file, const std::string& name, const cl::factor_column& column,
                    const settings& asked) {
  constexpr std::u32string_view unknown[] = {U"?", U".", U"n/a", U"#n/a", U"null", U"<na>"};
  std::map<std::u32string, std::string> seen;
  for (double code = 0; const std::string& label : column.levels) {
    const auto place = [&, code = code++] {
      return file.place(std::ranges::find(column.codes, code) - column.codes.begin(), name);
    };
    const std::u32string key = cl::detail::without_case(label);
    if (checks_of(asked).missing_codes && std::ranges::contains(unknown, key)) {
      throw cl::input_error(cl::problem::missing_code,
                            place() + ": '" + label + "' looks like a code for missing", "",
                            {"'" + label + "'"});
    }
    // In other words the case may matter, as in the genotypes Aa and aa.
    if (key.size() > 1 && cl::detail::parse_logical(label) && !seen.emplace(key, label).second) {
      refuse(place(), ": '", label, "' is '", seen[key],
             "' elsewhere, which would make two levels; spell them alike");
    }
  }
}

/// Throws if a column of labels has only one, or a number that is a code for missing. Returns a
/// warning if some rows have none.
std::optional<std::string> check_labels(const cl::table& file, const std::string& name,
                                        const cl::factor_column& column, const settings& asked) {
  if (column.levels.size() == 1) {
    throw cl::input_error(cl::problem::constant_column,
                          file.source() + ": column " + name + " has one label in all its rows", "",
                          {name});
  }
  check_spelling(file, name, column, asked);
  check_codes(file, {name}, column.codes.unaryExpr([&](double code) {
    return std::isnan(code)
               ? code
               : cl::detail::parse_number(column.levels[std::lround(code)]).value_or(NAN);
  }),
              asked);
  const auto lost =
      std::ranges::find_if(column.codes, [](double code) { return std::isnan(code); });
  if (lost == column.codes.end()) {
    return std::nullopt;
  }
  return cl::detail::text(column.codes.array().isNaN().count(), " of ", file.rows(),
                          " rows of the file have no label in column '", name,
                          "', the first on line ", file.line(lost - column.codes.begin()),
                          "; if NA is a label there, write it in quotes");
}

/// Levels are sorted, so that the order of the rows does not matter.
void read_categories(const cl::table& file, model_input& in, std::vector<std::string>& warnings) {
  in.y.resize(file.rows(), std::ssize(in.names));
  for (cl::Index j = 0; j < in.y.cols(); ++j) {
    const cl::factor_column column = file.factor(in.names[j]);
    if (const auto warning = check_labels(file, in.names[j], column, in.asked)) {
      warnings.push_back(*warning);
    }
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

void read_variables(const cl::table& file, const model_entry& model, model_input& in,
                    std::vector<std::string>& warnings) {
  if (model.scale == scale::category) {
    read_categories(file, in, warnings);
  } else {
    in.y = file.numbers(in.names);
  }
  for (cl::Index j = 0; j < in.y.cols(); ++j) {
    if (in.y.col(j).array().isNaN().all()) {
      refuse(file.source(), ": column '", in.names[j],
             "' has no values; leave it out with --exclude");
    }
  }
}

/// Leaves in `in.y` the data on the model's scale. Throws if they fail a check.
cl::any_likelihood checked_likelihood(const model_entry& model, const Eigen::MatrixXd& covariates,
                                      model_input& in) {
  const settings& asked = in.asked;
  cl::data_checks checks = checks_of(asked);
  const auto checked = [&](cl::any_likelihood likelihood) {
    likelihood.check_data(checks);
    return likelihood;
  };
  const auto two_step = [&](auto margins) {
    in.y = margins.frechet();
    return checked(cl::two_step(model.likelihood(in), std::move(margins)));
  };
  if (asked.margins == "ranks") {
    return two_step(cl::rank_margins(in.y, {.names = in.names, .checks = checks}));
  }
  if (asked.margins == "gev") {
    return two_step(cl::gev_margins(in.y, covariates,
                                    {.names = in.names,
                                     .covariate_names = asked.trend,
                                     .min_likelihood_ratio = asked.trend_test,
                                     .checks = checks}));
  }
  if (model.scale == scale::angle && asked.degrees) {
    in.y = cl::from_degrees(in.y, {.names = in.names, .checks = checks});
    checks.scale = checks.missing_codes = false;  // made in the table's own unit
  }
  // Counted rows are made here, and are no lines of the file.
  checks.repeated_rows = checks.repeated_rows && asked.counts.empty();
  return checked(model.likelihood(in));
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
  model_input in{asked};
  const cl::table file = read_data(in.asked);
  const std::optional<site_table> places =
      asked.sites.empty() ? std::nullopt : std::optional(read_sites(file, asked));

  std::vector<std::string> warnings;
  in.names = choose_columns(file, in.asked, model.scale, places, warnings);
  check_width(model, std::ssize(in.names));
  read_variables(file, model, in, warnings);
  if (places) {
    in.sites = places->select(in.names);
    if (asked.max_distance || asked.neighbors) {
      in.pairs = asked.neighbors ? cl::nearest_pairs(*in.sites, *asked.neighbors)
                                 : cl::pairs_within(*in.sites, *asked.max_distance);
    }
  }
  const Eigen::MatrixXd covariates = file.numbers(asked.trend);
  check_complete(file, asked.trend, covariates, "--trend");
  check_codes(file, asked.trend, covariates, asked);
  const cl::any_likelihood likelihood = restricted(
      on_columns(file, in.names, [&] { return checked_likelihood(model, covariates, in); }), in);

  std::vector<std::pair<std::string, std::string>> description{
      {"model", model.name + ", " + in.likelihood + " likelihood"},
      {"data", cl::detail::text(in.y.rows(), " rows of ", in.names.size(), " variables (",
                                listed(in.names), ")")}};
  if (model.scale == scale::frechet) {
    description.emplace_back(
        "margins",
        asked.margins + (asked.trend.empty() ? "" : ", trend in " + listed(asked.trend)));
  }
  if (places) {
    description.emplace_back("distance", places->distance());
  }
  return {likelihood,  std::move(in), model.scale, read_clusters(file, asked.cluster),
          description, warnings};
}

}  // namespace cli
