#include "models.hpp"

#include <complik/core/errors.hpp>
#include <map>

namespace cli {

namespace cl = complik;
using cl::detail::refuse;

void check_options(const settings& asked, const model_entry& model) {
  const bool spatial = model.takes("--sites");
  const std::map<std::string, bool> applies{{"--margins", model.scale == scale::frechet},
                                            {"--degrees", model.scale == scale::angle || spatial},
                                            {"--counts", model.scale == scale::category},
                                            {"--correlation", model.takes("--correlation")},
                                            {"--sites", spatial},
                                            {"--coordinates", spatial},
                                            {"--latitude", spatial},
                                            {"--longitude", spatial},
                                            {"--distance", spatial},
                                            {"--max-distance", spatial},
                                            {"--neighbors", spatial}};
  for (const std::string& option : asked.given) {
    if (applies.contains(option) && !applies.at(option)) {
      refuse(option, " does not apply to the model ", model.name);
    }
  }
  for (const std::string& what : asked.free) {
    if (!model.takes("--free " + what)) {
      refuse("--free ", what, " does not apply to the model ", model.name);
    }
  }
  if (spatial && asked.sites.empty()) {
    refuse("the model ", model.name,
           " needs --sites FILE, with each column's name and coordinates");
  }
  if (!asked.trend.empty() && asked.margins != "gev") {
    refuse("--trend goes with --margins gev");
  }
  if (!asked.counts.empty() && (!asked.cluster.empty() || asked.variability == "kernel")) {
    refuse("--counts leaves the rows no order and no clusters; give a row for each individual");
  }
  if (!asked.long_columns.empty() && (asked.long_columns.size() < 3 || !asked.counts.empty())) {
    refuse("--long takes three columns, as in --long year,station,rain, and no --counts");
  }
  if (asked.trend_test > 0 && asked.trend.empty()) {
    refuse("--trend-test goes with --trend");
  }
}

void check_width(const model_entry& model, cl::Index variables) {
  if (variables > model.most_variables) {
    refuse(variables, " variables pass the limit of ", model.most_variables, " for the model ",
           model.name);
  }
}

}  // namespace cli
