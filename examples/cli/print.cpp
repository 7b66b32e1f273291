// A result as a table for people, or as JSON for programs.

#include <complik/inference/criteria.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

#include "analysis.hpp"

namespace cli {

namespace cl = complik;

std::string to_table(const analysis& work, const cl::inference_result& result) {
  std::ostringstream out;
  for (const auto& [name, value] : work.description) {
    out << name << ' ' << value << '\n';
  }
  if (work.input.asked.command == "sample") {
    out << result;
  } else if (result.info.estimate.size() == 0) {
    cl::fit_result fit = result.fit;
    fit.warnings = result.warnings;
    out << fit;
  } else {
    cl::sandwich_result info = result.info;
    info.warnings = result.warnings;
    out << cl::describe_criteria(result.fit, info) << '\n' << info;
  }
  return out.str();
}

std::string to_json(const analysis& work, const cl::inference_result& result) {
  using json = nlohmann::ordered_json;  // which writes NaN as null
  const auto array = [](const Eigen::VectorXd& x) { return json(std::vector(x.begin(), x.end())); };
  const bool has_sandwich = result.info.estimate.size() > 0;
  const bool sampled = work.input.asked.command == "sample";
  json out{{"model", work.input.asked.model},
           {"likelihood", work.input.likelihood},
           {"columns", work.input.names},
           {"rows", work.likelihood.rows_used()}};
  for (const cl::parameter& entry : result.fit.parameters) {
    out["parameters"].push_back(entry.name);
  }
  out["estimate"] = array(result.fit.estimate);
  for (const auto& [name, member] :
       {std::pair("standard_error", &cl::sandwich_result::standard_error),
        {"lower", &cl::sandwich_result::lower},
        {"upper", &cl::sandwich_result::upper}}) {
    out[name] = array(has_sandwich ? result.info.*member
                                   : Eigen::VectorXd::Constant(result.fit.estimate.size(), NAN));
  }
  out["log_likelihood"] = cl::log_likelihood(result.fit, result.info);
  out["likelihood_of"] = cl::is_comparable(result.info) ? "data" : "ranks";
  out["lambda"] = has_sandwich ? result.info.lambda : NAN;
  out["clic"] = has_sandwich ? cl::clic(result.fit, result.info) : NAN;
  out["variability"] = has_sandwich ? json(to_string(result.info.method)) : json();
  out["rehearsals"] = result.info.rehearsals;
  out["converged"] = sampled ? result.converged() : result.fit.converged();
  out["warnings"] = result.warnings;
  if (sampled) {
    out["trustworthy"] = result.trustworthy();
    out["priors"] = result.priors;
    out["posterior"] = nullptr;
  }
  using row = cl::parameter_summary;
  for (const row& summary : result.summary) {
    for (const auto& [name, member] : {std::pair("mean", &row::mean),
                                       {"sd", &row::sd},
                                       {"median", &row::median},
                                       {"lower", &row::lower},
                                       {"upper", &row::upper},
                                       {"ess_bulk", &row::ess_bulk},
                                       {"ess_tail", &row::ess_tail},
                                       {"rhat", &row::rhat}}) {
      out["posterior"][name].push_back(summary.*member);
    }
  }
  return out.dump(2) + '\n';
}

}  // namespace cli
