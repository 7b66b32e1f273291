#pragma once

// The whole library except io/ and mpi.hpp.

#include <complik/core/any_likelihood.hpp>
#include <complik/core/domain.hpp>
#include <complik/core/errors.hpp>
#include <complik/core/evaluation.hpp>
#include <complik/core/likelihood.hpp>
#include <complik/core/parallel.hpp>
#include <complik/core/parameter.hpp>
#include <complik/core/priors.hpp>
#include <complik/core/random.hpp>
#include <complik/inference/calibrate.hpp>
#include <complik/inference/criteria.hpp>
#include <complik/inference/hypothesis.hpp>
#include <complik/inference/maximize.hpp>
#include <complik/inference/profile.hpp>
#include <complik/inference/restrict.hpp>
#include <complik/inference/sandwich.hpp>
#include <complik/mcmc/chain.hpp>
#include <complik/mcmc/diagnostics.hpp>
#include <complik/mcmc/draws.hpp>
#include <complik/mcmc/ellipsoid.hpp>
#include <complik/mcmc/hamiltonian.hpp>
#include <complik/mcmc/independence.hpp>
#include <complik/mcmc/metropolis.hpp>
#include <complik/mcmc/mixed_proposal.hpp>
#include <complik/mcmc/probe.hpp>
#include <complik/mcmc/proposal.hpp>
#include <complik/mcmc/random_walk.hpp>
#include <complik/mcmc/sampler.hpp>
#include <complik/mcmc/summary.hpp>
#include <complik/mcmc/target.hpp>
