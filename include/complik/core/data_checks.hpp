#pragma once

#include <complik/math/instruction_set.hpp>

//   auto fit = complik::maximize(likelihood, {.checks = {.repeated_rows = false}});

namespace complik {

/// The mistakes that data are searched for before a fit. Set one to false if the data are right as
/// they are. docs/data-checks.md gives each rule.
struct data_checks {
  bool scale = true;             ///< a column that cannot have the model's marginal law
  bool missing_codes = true;     ///< a value such as -999 or 9999, far from the rest of its column
  bool repeated_rows = true;     ///< more equal rows than chance explains
  bool constant_columns = true;  ///< a column with one value
  bool copied_columns = true;    ///< a column that repeats another, or their total

  [[nodiscard]] static constexpr data_checks none() { return {false, false, false, false, false}; }
};

}  // namespace complik
