#pragma once

#include <complik/math/instruction_set.hpp>
#include <type_traits>

// Whether a class has a member of some name, in any form. A `requires` clause that tries a call
// cannot tell a slip in a member from its absence, and these can.

namespace complik::detail::declares {

// A name that both the class and a decoy have is ambiguous in their common heir, even if it is a
// template or private. `void name() const = delete` withdraws a member: it then wins over the
// heir's fallback, and the call fails. A final class has no heir, and shows only plain members.
#define COMPLIK_DECLARES(name)              \
  struct name##_decoy {                     \
    int name;                               \
  };                                        \
  template <class M>                        \
  struct name##_rival : M, name##_decoy {}; \
  template <class M>                        \
  struct name##_fallback : M {              \
    using M::name;                          \
    template <class = void>                 \
    void name() const;                      \
  };                                        \
  template <class M>                                                      \
  concept name = requires { &M::name; } ||                                \
                 (!std::is_final_v<M> && !requires { typename M::name; } && \
                  !requires { &name##_rival<M>::name; } &&                \
                  requires(name##_fallback<M> heir) { heir.name(); });

COMPLIK_DECLARES(admits)
COMPLIK_DECLARES(check_scale)
COMPLIK_DECLARES(closed)
COMPLIK_DECLARES(condense)
COMPLIK_DECLARES(conditional)
COMPLIK_DECLARES(conditional_constants)
COMPLIK_DECLARES(conditional_gradient)
COMPLIK_DECLARES(couplings)
COMPLIK_DECLARES(default_prior)
COMPLIK_DECLARES(generic)
COMPLIK_DECLARES(joint)
COMPLIK_DECLARES(joint_constants)
COMPLIK_DECLARES(joint_gradient)
COMPLIK_DECLARES(margin)
COMPLIK_DECLARES(margin_constants)
COMPLIK_DECLARES(outside_support)
COMPLIK_DECLARES(own_constants)
COMPLIK_DECLARES(own_parameters)
COMPLIK_DECLARES(pair)
COMPLIK_DECLARES(pair_constants)
COMPLIK_DECLARES(pair_covariates)
COMPLIK_DECLARES(pair_locals)
COMPLIK_DECLARES(pair_parameters)
COMPLIK_DECLARES(prepare)
COMPLIK_DECLARES(row_parameters)
COMPLIK_DECLARES(shared_constants)
COMPLIK_DECLARES(simulate)
COMPLIK_DECLARES(starts)

#undef COMPLIK_DECLARES

}  // namespace complik::detail::declares
