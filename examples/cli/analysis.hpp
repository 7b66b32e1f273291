#pragma once

#include <complik/bayes/result.hpp>
#include <string>
#include <utility>
#include <vector>

#include "models.hpp"

namespace cli {

/// A likelihood built from the user's files, with what a reader should know of it.
struct analysis {
  complik::any_likelihood likelihood;
  model_input input;
  cli::scale scale;
  std::vector<complik::Index> clusters;
  std::vector<std::pair<std::string, std::string>> description;
  std::vector<std::string> warnings;
};

[[nodiscard]] analysis prepare(const settings& asked, const model_entry& model);

/// The text of the table that `complik simulate` writes.
[[nodiscard]] std::string simulate(const settings& asked, const model_entry& model);

/// For `fit` nothing is drawn, and if the fit failed `info` is empty too.
[[nodiscard]] complik::inference_result fit(const analysis& work);
[[nodiscard]] complik::inference_result sample(const analysis& work);

/// Writes the draws and the report into the folder of `--output`.
void write_output(const analysis& work, const complik::inference_result& result);

[[nodiscard]] std::string to_table(const analysis& work, const complik::inference_result& result);
[[nodiscard]] std::string to_json(const analysis& work, const complik::inference_result& result);

}  // namespace cli
