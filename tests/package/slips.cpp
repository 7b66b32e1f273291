// Models that each have one slip. mistakes.cmake expects one error for each comment that begins
// "says", with those words, in this order.

#include <complik/likelihood/composite.hpp>
#include <complik/likelihood/full_conditional.hpp>
#include <complik/likelihood/pairwise.hpp>

namespace cl = complik;
using cl::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using doubles = std::span<const double>;
using columns = std::span<const Index>;

struct named {
  static auto parameters() { return std::array{cl::parameter{"a"}}; }
};
struct sound : named {
  static auto pair(const auto&, const auto&, const auto& theta) { return theta[0]; }
  static auto joint(const auto&, const auto& theta) { return theta[0]; }
};
struct sound_generic : sound {
  static constexpr bool generic = true;
};
struct sound_field : named {
  static std::array<Index, 1> own_parameters(Index, Index);
  static std::vector<cl::coupling> couplings(Index);
  static double statistic(double, doubles);
  static double given(double, double, doubles);
};

struct no_parameters {};
struct parameters_not_const {
  std::array<cl::parameter, 1> parameters();
};
struct not_copyable : sound {
  std::unique_ptr<int> state;
};
struct generic_not_static : sound {
  const bool generic = true;
};
struct closed_not_constant : sound {
  static inline bool closed = true;
};
struct closed_function : sound {
  static constexpr bool closed() { return true; }
};
struct prepare_not_const : sound {
  double prepare(double);
};
struct prepare_template_in_final final : sound {
  auto prepare(auto y) { return y; }
};
struct prepare_vector : sound {
  static std::vector<double> prepare(double);
};
struct prepare_swapped : sound {
  static double prepare(Index, double);
};
struct admits_not_const : sound {
  bool admits(const VectorXd&);
};
struct admits_span : sound {
  static bool admits(doubles);
};
struct admits_two_arguments : sound {
  static bool admits(auto, auto) { return true; }
};
struct support_bool : sound {
  static bool outside_support(double, Index);
};
struct support_swapped : sound {
  static std::string outside_support(Index, double);
};
struct scale_bool : sound {
  static bool check_scale(const MatrixXd&, const cl::variable_names&);
};
struct starts_no_data : sound {
  static std::vector<VectorXd> starts();
};
struct starts_one_vector : sound {
  static VectorXd starts(const MatrixXd&);
};
struct prior_not_const : sound {
  std::vector<cl::scalar_prior> default_prior(const MatrixXd&);
};
struct simulate_no_generator : sound {
  static MatrixXd simulate(const VectorXd&, Index, Index);
};
struct condense_matrix : sound {
  static MatrixXd condense(const MatrixXd&);
};
struct pair_misnamed : named {
  static double density(double, double, doubles);
};
struct pair_not_const : named {
  double pair(double, double, doubles);
};
struct pair_float : named {
  static float pair(double, double, doubles);
};
struct pair_of_doubles : sound_generic {
  static double pair(double, double, const auto&);
};
struct entries_vector : sound {
  static std::vector<Index> pair_parameters(Index, Index);
};
struct covariates_vector : sound {
  static std::vector<double> pair_covariates(Index, Index);
};
struct covariates_unused : sound {
  static std::array<double, 1> pair_covariates(Index, Index);
};
struct locals_one_argument : sound {
  static auto pair_locals(const auto& theta) { return theta; }
};
struct locals_of_doubles : sound_generic {
  static std::array<double, 1> pair_locals(doubles, doubles);
};
struct constants_not_const : sound {
  auto pair_constants(const auto& at) { return at[0]; }
};
struct constants_not_taken : sound {
  static double pair_constants(doubles);
};
struct many_parameters : sound_generic {
  static std::vector<cl::parameter> parameters();
};
struct margin_swapped : sound {
  static double margin(Index, double, doubles);
};
struct entries_of_vector : sound {
  static std::vector<Index> row_parameters(std::vector<Index>);
};
struct joint_constants_short : sound {
  static double joint_constants(doubles);
};
struct gradient_of_doubles : sound {
  static VectorXd joint_gradient(doubles, columns);
};
struct joint_of_doubles : sound_generic {
  static double joint(doubles, doubles);
};
struct conditional_beside_closed : sound {
  static constexpr bool closed = true;
  double conditional(doubles, Index, doubles);
};
struct couplings_not_const : sound_field {
  std::vector<cl::coupling> couplings(Index);
};
struct own_constants_not_const : sound_field {
  double own_constants(doubles);
};
struct given_short : sound_field {
  static double given(double, double);
};

/// Withdrawn members, a nested type and a helper that pairs do not use are no slips.
struct blameless : sound {
  void starts() const = delete;
  struct condense {};
  static double margin(double);
};

void build(const MatrixXd& y) {
  cl::pairwise_marginal{blameless{}, y};
  cl::pairwise_marginal{no_parameters{}, y};              // says member parameters
  cl::pairwise_marginal{parameters_not_const{}, y};       // says parameters() const
  cl::pairwise_marginal{not_copyable{}, y};               // says copyable
  cl::pairwise_marginal{generic_not_static{}, y};         // says static constexpr bool
  cl::pairwise_marginal{closed_not_constant{}, y};        // says static constexpr bool
  cl::pairwise_marginal{closed_function{}, y};            // says static constexpr bool
  cl::pairwise_marginal{prepare_not_const{}, y};          // says prepare must
  cl::pairwise_marginal{prepare_template_in_final{}, y};  // says prepare must
  cl::pairwise_marginal{prepare_vector{}, y};             // says prepare must
  cl::pairwise_marginal{prepare_swapped{}, y};            // says prepare must
  cl::pairwise_marginal{admits_not_const{}, y};           // says admits must
  cl::pairwise_marginal{admits_span{}, y};                // says admits must
  cl::pairwise_marginal{admits_two_arguments{}, y};       // says admits must
  cl::pairwise_marginal{support_bool{}, y};               // says outside_support must
  cl::pairwise_marginal{support_swapped{}, y};            // says outside_support must
  cl::pairwise_marginal{scale_bool{}, y};                 // says check_scale must
  cl::pairwise_marginal{starts_no_data{}, y};             // says starts must
  cl::pairwise_marginal{starts_one_vector{}, y};          // says starts must
  cl::pairwise_marginal{prior_not_const{}, y};            // says default_prior must
  cl::pairwise_marginal{simulate_no_generator{}, y};      // says simulate must
  cl::pairwise_marginal{condense_matrix{}, y};            // says condense must
  cl::pairwise_marginal{pair_misnamed{}, y};              // says member pair(x, y, theta) const
  cl::pairwise_marginal{pair_not_const{}, y};             // says member pair(x, y, theta) const
  cl::pairwise_marginal{pair_float{}, y};                 // says member pair(x, y, theta) const
  cl::pairwise_marginal{pair_of_doubles{}, y};            // says must take and return auto
  cl::pairwise_marginal{entries_vector{}, y};             // says pair_parameters must
  cl::pairwise_marginal{covariates_vector{}, y};          // says pair_covariates must
  cl::pairwise_marginal{covariates_unused{}, y};          // says only the member pair_locals
  cl::pairwise_marginal{locals_one_argument{}, y};        // says pair_locals must
  cl::pairwise_marginal{locals_of_doubles{}, y};          // says pair_locals must
  cl::pairwise_marginal{constants_not_const{}, y};        // says pair_constants must
  cl::pairwise_marginal{constants_not_taken{}, y};        // says pair_constants last
  cl::pairwise_marginal{many_parameters{}, y};            // says at most 9
  cl::pairwise_conditional{sound{}, y};                   // says member margin
  cl::pairwise_conditional{margin_swapped{}, y};          // says member margin
  cl::full_likelihood{named{}, y};                        // says member joint
  cl::full_likelihood{entries_of_vector{}, y};            // says row_parameters must
  cl::full_likelihood{joint_constants_short{}, y};        // says joint_constants
  cl::full_likelihood{gradient_of_doubles{}, y};          // says joint_gradient
  cl::full_likelihood{joint_of_doubles{}, y};             // says must take and return auto
  cl::full_conditional{conditional_beside_closed{}, y};   // says member conditional
  cl::full_conditional{couplings_not_const{}, y};         // says couplings(
  cl::full_conditional{own_constants_not_const{}, y};     // says own_constants must
  cl::full_conditional{given_short{}, y};                 // says given(
  cl::composite_likelihood{named{}, y, {}};               // says one of the model
}
