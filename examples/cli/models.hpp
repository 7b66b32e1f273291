#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <complik/core/any_likelihood.hpp>
#include <complik/core/model.hpp>
#include <complik/core/sites.hpp>
#include <functional>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "settings.hpp"

namespace cli {

/// What a model's likelihood is built from.
struct model_input {
  settings asked;
  Eigen::MatrixXd y = {};
  std::vector<std::string> names = {};
  std::optional<complik::sites> sites = {};
  std::vector<std::pair<complik::Index, complik::Index>> pairs = {};  ///< empty for all
  std::vector<std::vector<std::string>> levels = {};  ///< of each variable of a contingency table

  // Set when the likelihood is built.
  std::string likelihood = {};
  /// Of a spatial model: the extremal coefficient of two sites at theta.
  std::function<double(const Eigen::VectorXd&, complik::Index, complik::Index)> coefficient = {};
  /// The model's simulator.
  std::function<Eigen::MatrixXd(const Eigen::VectorXd&, const complik::simulation_options&)>
      simulate = {};

  /// The likelihood to use if none was asked for.
  void prefer(const std::string& name) {
    asked.likelihood = asked.likelihood.empty() ? name : asked.likelihood;
  }

  [[nodiscard]] bool frees(const std::string& what) const {
    return std::find(asked.free.begin(), asked.free.end(), what) != asked.free.end();
  }
};

enum class scale { frechet, real, angle, binary, category };

inline constexpr double degree = std::numbers::pi / 180;

struct model_entry {
  std::string name;
  cli::scale scale;
  /// What it takes beyond the options of every model on its scale: "--sites", "--free nugget".
  std::vector<std::string> options;
  complik::any_likelihood (*likelihood)(model_input&);
  complik::Index most_variables = 100'000;  ///< far fewer where each pair has a parameter

  [[nodiscard]] bool takes(const std::string& option) const {
    return std::find(options.begin(), options.end(), option) != options.end();
  }
};

/// Refuses an option that would have no effect, since the user expects one.
void check_options(const settings& asked, const model_entry& model);

/// Refuses more variables than the model takes.
void check_width(const model_entry& model, complik::Index variables);

// One translation unit each, so that they compile side by side.
[[nodiscard]] std::vector<model_entry> extreme_models();
[[nodiscard]] std::vector<model_entry> spatial_models();
[[nodiscard]] std::vector<model_entry> closed_models();
[[nodiscard]] std::vector<model_entry> field_models();

}  // namespace cli
