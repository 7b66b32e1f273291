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
