// From a model to a simulated table.

#include <cmath>
#include <complik/io/write_csv.hpp>

#include "analysis.hpp"
#include "assignments.hpp"
#include "site_table.hpp"

namespace cli {

namespace cl = complik;
using cl::detail::refuse;

std::string simulate(const settings& asked, const model_entry& model) {
  check_options(asked, model);
  model_input in{asked};
  in.names = asked.columns;
  if (!asked.sites.empty()) {
    if (asked.variables) {
      refuse("--variables does not go with --sites; choose among the sites with --columns");
    }
    const site_table places(asked, asked.columns);
    in.names = in.names.empty() ? places.names() : in.names;
    in.sites = places.select(in.names);
  }
  const cl::Index q = in.names.empty() ? asked.variables.value_or(2) : std::ssize(in.names);
  check_width(model, q);
  constexpr cl::Index most_cells = 40'000'000;  // so that the table can be read again
  if (q > 10'000 || asked.rows * q > most_cells) {
    refuse(asked.rows, " rows of ", q, " variables pass the limit of 10000 variables and ",
           most_cells, " cells");
  }
  for (cl::Index j = std::ssize(in.names); j < q; ++j) {
    in.names.push_back(cl::detail::text('y', j + 1));
  }
  // The likelihood only names the parameters, so one row and one pair will do, and 1 is in every
  // model's support.
  in.y = Eigen::MatrixXd::Ones(1, q);
  in.pairs = {{0, 1}};
  const cl::any_likelihood likelihood = model.likelihood(in);

  const std::vector<cl::parameter>& parameters = likelihood.parameters();
  Eigen::VectorXd theta = Eigen::VectorXd::Constant(std::ssize(parameters), NAN);
  for (const auto& [name, value] : parse_values("--parameters", asked.parameters, parameters)) {
    theta[cl::index_of(parameters, name)] = value;
  }
  for (cl::Index k = 0; k < theta.size(); ++k) {
    if (std::isnan(theta[k])) {
      refuse("--parameters gives no value for ", parameters[k].name, "; the parameters are ",
             cl::list_names(parameters));
    }
  }
  const double unit = model.scale == scale::angle && asked.degrees ? degree : 1;
  return cl::to_csv(
      in.names,
      in.simulate(theta, {.rows = asked.rows, .variables = q, .seed = asked.seed}) / unit);
}

}  // namespace cli
