#pragma once

#include <Eigen/Core>
#include <array>
#include <complik/likelihood/gev_regression.hpp>
#include <complik/likelihood/margin_terms.hpp>
#include <complik/likelihood/model_likelihood.hpp>
#include <complik/likelihood/pairs.hpp>
#include <complik/likelihood/with_gev_margins.hpp>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

//   cl::joint_margins likelihood{cl::brown_resnick{places}, millimeters,
//                                {.location = {.sites = {{"altitude", altitude}},
//                                              .times = {{"year", year}}}}};

namespace complik {

struct joint_margins_options {
  linear_predictor location = {};
  linear_predictor log_scale = {};
  linear_predictor shape = {};
  pairwise_options pairwise = {};
};

/// The pairwise likelihood of raw maxima: GEV margins fitted jointly with any max-stable model. By
/// default all columns share one margin; `maximize` refuses that if they plainly differ.
template <frechet_model Model>
class joint_margins : public model_likelihood<with_gev_margins<Model>> {
 public:
  joint_margins(const Model& model, const Eigen::MatrixXd& x,
                const joint_margins_options& options = {})
      : joint_margins(on_raw_scale(model, x, options), x, options.pairwise) {}

 private:
  static constexpr const char* name = "joint_margins";

  joint_margins(const with_gev_margins<Model>& model, const Eigen::MatrixXd& x,
                const pairwise_options& options)
      : model_likelihood<with_gev_margins<Model>>(model, scheme_of(model, x, options), x) {}

  [[nodiscard]] static with_gev_margins<Model> on_raw_scale(const Model& model,
                                                            const Eigen::MatrixXd& x,
                                                            const joint_margins_options& options) {
    [[maybe_unused]] constexpr bool sound = detail::serves_pairs<Model>;  // or it reports the slip
    detail::check_shape(name, x, x.cols());
    return {model, std::make_shared<const detail::gev_regression>(
                       std::array{options.location, options.log_scale, options.shape}, x.rows(),
                       detail::checked_names(name, options.pairwise.names, x.cols()))};
  }

  [[nodiscard]] static detail::scheme scheme_of(const with_gev_margins<Model>& model,
                                                const Eigen::MatrixXd& x,
                                                const pairwise_options& options) {
    detail::scheme terms = detail::begin_scheme(name, model, x, options.names);
    const auto pairs = std::make_shared<const detail::pair_list>(
        model.dependence(), detail::checked_pairs(name, options, terms.variables),
        std::ssize(terms.parameters) - model.margins()->size());
    terms.weight = pairs->largest_weight();
    terms.build = [model, pairs](const weighted_rows& rows, std::optional<Index>) {
      model.margins()->check_rows(rows.y.rows());
      return detail::term_sets{std::make_shared<const detail::margin_terms<Model>>(
          model.dependence(), model.margins(), detail::whole_table(model, rows), pairs)};
    };
    return terms;
  }
};

}  // namespace complik
