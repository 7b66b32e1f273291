#pragma once

#include <complik/core/any_likelihood.hpp>
#include <complik/core/priors.hpp>
#include <string>
#include <utility>
#include <vector>

// Options of the form NAME=VALUE, where NAME is a parameter or, as `alpha*`, all that start so.

namespace cli {

/// From entries such as "rho=0.5" and "mu*=0", or from one bare number for each parameter.
[[nodiscard]] std::vector<std::pair<std::string, double>> parse_values(
    const std::string& option, const std::vector<std::string>& entries,
    const std::vector<complik::parameter>& parameters);

/// From entries such as "kappa1=kappa2" and "lambda*".
[[nodiscard]] std::vector<std::vector<std::string>> parse_ties(
    const std::vector<std::string>& entries, const std::vector<complik::parameter>& parameters);

/// From entries such as "uniform(0,10)" and "range=gamma(2,0.1)"; the rest keep the model's prior.
[[nodiscard]] complik::prior parse_prior(const std::vector<std::string>& entries,
                                         const complik::any_likelihood& likelihood);

}  // namespace cli
