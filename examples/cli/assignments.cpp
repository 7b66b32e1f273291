#include "assignments.hpp"

#include <cmath>
#include <complik/io/csv_cells.hpp>
#include <functional>
#include <map>

namespace cli {

namespace {

namespace cl = complik;
using cl::detail::refuse;

std::vector<std::string> split(std::string_view text, const char* separators) {
  std::vector<std::string> parts;
  for (std::size_t from = 0, to = 0; to != std::string_view::npos; from = to + 1) {
    to = text.find_first_of(separators, from);
    parts.emplace_back(cl::detail::trim(text.substr(from, to - from)));
  }
  return parts;
}

double number(const std::string& option, std::string_view text) {
  const std::optional<double> value = cl::detail::parse_number(cl::detail::trim(text));
  if (!value || !std::isfinite(*value)) {
    refuse(option, ": '", text, "' is not a finite number");
  }
  return *value;
}

std::vector<cl::Index> matching(const std::vector<cl::parameter>& parameters,
                                std::string_view pattern) {
  pattern = cl::detail::trim(pattern);
  std::vector<cl::Index> found;
  for (cl::Index k = 0; pattern.ends_with('*') && k < std::ssize(parameters); ++k) {
    if (parameters[k].name.starts_with(pattern.substr(0, pattern.size() - 1))) {
      found.push_back(k);
    }
  }
  return found.empty() ? std::vector{cl::index_of(parameters, pattern)} : found;
}

cl::scalar_prior parse_family(std::string_view text) {
  using arguments = const std::vector<double>&;
  struct family {
    std::string signature;
    cl::scalar_prior (*make)(arguments);
  };
  namespace priors = cl::priors;
  const std::vector<family> families{
      {"uniform(lower,upper)", [](arguments a) { return priors::uniform(a[0], a[1]); }},
      {"normal(mean,sd)", [](arguments a) { return priors::normal(a[0], a[1]); }},
      {"log-normal(mean,sd)", [](arguments a) { return priors::log_normal(a[0], a[1]); }},
      {"gamma(shape,rate)", [](arguments a) { return priors::gamma(a[0], a[1]); }},
      {"beta(a,b)", [](arguments a) { return priors::beta(a[0], a[1]); }},
      {"beta-prime(a,b)", [](arguments a) { return priors::beta_prime(a[0], a[1]); }},
      {"student-t(df,location,scale)",
       [](arguments a) { return priors::student_t(a[0], a[1], a[2]); }},
      {"cauchy(location,scale)", [](arguments a) { return priors::cauchy(a[0], a[1]); }},
      {"half-cauchy(scale)", [](arguments a) { return priors::half_cauchy(a[0]); }},
      {"von-mises(mean,kappa)", [](arguments a) { return priors::von_mises(a[0], a[1]); }}};

  // uniform:0,10 needs no quotes in a shell.
  const auto parts_of = [](std::string_view call) {
    return split(call.ends_with(')') ? call.substr(0, call.size() - 1) : call, "(:,");
  };
  std::vector<std::string> parts = parts_of(cl::detail::trim(text));
  std::ranges::replace(parts[0], '_', '-');
  std::string known;
  for (const family& candidate : families) {
    const std::vector<std::string> expected = parts_of(candidate.signature);
    if (parts[0] == expected[0] && parts.size() == expected.size()) {
      std::vector<double> values;
      for (std::size_t k = 1; k < parts.size(); ++k) {
        values.push_back(number("--prior", parts[k]));
      }
      return candidate.make(values);
    }
    known += "\n  " + candidate.signature;
  }
  refuse("--prior: '", text, "' is none of", known);
}

}  // namespace

std::vector<std::pair<std::string, double>> parse_values(
    const std::string& option, const std::vector<std::string>& entries,
    const std::vector<cl::parameter>& parameters) {
  const bool bare = std::ranges::none_of(
      entries, [](const std::string& entry) { return entry.find('=') != std::string::npos; });
  std::map<cl::Index, double> values;  // a later entry overrides an earlier one
  for (cl::Index k = 0; k < std::ssize(entries); ++k) {
    if (bare && entries.size() == parameters.size()) {
      values[k] = number(option, entries[k]);
      continue;
    }
    const std::size_t at = entries[k].rfind('=');
    if (at == std::string::npos) {
      refuse(option, ": '", entries[k], "' is not NAME=VALUE; the parameters are ",
             cl::list_names(parameters));
    }
    for (const cl::Index j : matching(parameters, entries[k].substr(0, at))) {
      values[j] = number(option, entries[k].substr(at + 1));
    }
  }
  std::vector<std::pair<std::string, double>> named;
  for (const auto& [k, value] : values) {
    named.emplace_back(parameters[k].name, value);
  }
  return named;
}

std::vector<std::vector<std::string>> parse_ties(const std::vector<std::string>& entries,
                                                 const std::vector<cl::parameter>& parameters) {
  std::vector<std::vector<std::string>> groups;
  for (const std::string& entry : entries) {
    groups.emplace_back();
    for (const std::string& pattern : split(entry, "=")) {
      for (const cl::Index k : matching(parameters, pattern)) {
        groups.back().push_back(parameters[k].name);
      }
    }
  }
  return groups;
}

cl::prior parse_prior(const std::vector<std::string>& entries,
                      const cl::any_likelihood& likelihood) {
  if (entries.empty()) {
    return {};
  }
  const std::vector<cl::parameter>& parameters = likelihood.parameters();
  std::vector<cl::scalar_prior> factors = likelihood.default_prior();  // each model here has one
  // A prior for all comes first, wherever it stands, so that named ones override it.
  for (const bool named : {false, true}) {
    for (const std::string& entry : entries) {
      const std::size_t at = entry.rfind('=');
      if (named == (at != std::string::npos)) {
        for (const cl::Index k : matching(parameters, named ? entry.substr(0, at) : "*")) {
          factors[k] = parse_family(entry.substr(named ? at + 1 : 0));
        }
      }
    }
  }
  return factors;
}

}  // namespace cli
