# Times evd, SpatialExtremes, mcmc::metrop and CmdStan on the benchmark's jobs, and writes
# FOLDER/peers.csv. The folder holds the program compiled from brown_resnick.stan.
#
#   Rscript peers.R FOLDER

suppressMessages({
  library(evd)
  library(SpatialExtremes)
})
folder <- commandArgs(trailingOnly = TRUE)[1]
real <- function(name) read.csv(file.path(Sys.getenv("COMPLIK_DATA_DIR"), name))
results <- NULL
record <- function(job, seconds, answer) results <<- rbind(results, data.frame(job, seconds, answer))

# The least time of several calls, and what the call returned.
timed <- function(call, trials = 7) {
  times <- numeric(trials)
  for (k in seq_len(trials)) {
    start <- Sys.time()
    value <- call()
    times[k] <- as.numeric(Sys.time() - start, units = "secs")
  }
  list(seconds = min(times), value = value)
}

# evd's compiled routines, a call a pair; its documented densities are several times slower.
evd_pairwise <- function(y, routine, dependence) {
  n <- nrow(y)
  columns <- lapply(seq_len(ncol(y)), function(j) as.double(y[, j]))
  pairs <- combn(ncol(y), 2)
  unknown <- rep(2L, n)
  ones <- rep(1, n)
  function(theta) {
    total <- 0
    for (k in seq_len(ncol(pairs))) {
      i <- pairs[1, k]
      j <- pairs[2, k]
      total <- total - if (dependence == 1) {
        .C(routine, columns[[i]], columns[[j]], n, unknown, theta,
           ones, 1, 1, ones, 1, 1, 0L, dns = 0)$dns
      } else {
        .C(routine, columns[[i]], columns[[j]], n, unknown, theta[i], theta[j],
           ones, 1, 1, ones, 1, 1, 0L, dns = 0)$dns
      }
    }
    total
  }
}

term <- function(job, likelihood, theta) {
  run <- timed(function() likelihood(theta), 15)
  record(job, run$seconds, run$value)
}

# A random walk on log theta whose proposal has been tuned beforehand. Only its draws are timed.
walk <- function(job, log_posterior, start, covariance, pilot, length) {
  set.seed(1)
  density <- function(phi) log_posterior(exp(phi)) + sum(phi)
  step <- function(v) 2.38 / sqrt(nrow(v)) * t(chol(v))
  if (pilot > 0) {
    covariance <- cov(mcmc::metrop(density, log(start), pilot, scale = step(covariance))$batch)
  }
  run <- timed(function() mcmc::metrop(density, log(start), length, scale = step(covariance)), 1)
  ess <- min(apply(run$value$batch, 2, posterior::ess_bulk))
  record(job, run$seconds / ess, exp(median(run$value$batch[, 2])))
}

simulated <- function(name) as.matrix(read.csv(file.path(folder, name)))
term("coles_tawn", evd_pairwise(simulated("coles_tawn.csv"), evd:::C_nlbvct, 2),
     exp(seq(log(0.3), log(4.5), length.out = 20)))
term("logistic", evd_pairwise(simulated("logistic.csv"), evd:::C_nlbvlog, 1), 0.5)

leeds <- evd_pairwise(as.matrix(real("leeds_winter_frechet_62.csv")[, -(1:2)]), evd:::C_nlbvct, 2)
run <- timed(function() {
  optim(rep(0, 5), function(phi) -leeds(exp(phi)), method = "L-BFGS-B",
        lower = -12, upper = 6, hessian = TRUE)
}, 3)
record("fit_leeds", run$seconds, -run$value$value)
lambda <- 1.523486
walk("posterior_leeds", function(alpha) if (any(alpha > 10)) -Inf else leeds(alpha) / lambda,
     exp(run$value$par), lambda * solve(run$value$hessian) / 2, 4000, 30000)

stations <- real("swiss_rain_stations.csv")
coordinates <- as.matrix(stations[, c("x_km", "y_km")])
rain <- apply(real("swiss_rain_maxima.csv")[, stations$station], 2,
              function(x) -1 / log(rank(x) / (length(x) + 1)))
process <- function(job, theta, ...) {
  run <- timed(function() fitmaxstab(rain, coordinates, ...), if (job == "extremal_t") 1 else 3)
  record(paste0("fit_", job), run$seconds, run$value$logLik)
  likelihood <- function(theta) -do.call(run$value$nllh, c(list(theta), as.list(run$value$fixed)))
  term(job, likelihood, theta)
  invisible(likelihood)
}
brown <- process("brown_resnick", c(36, 0.62), "brown")
process("smith", c(420, 58, 239), "gauss")
process("schlather", c(38, 0.85), "powexp", nugget = 0)
process("extremal_t", c(336, 0.71, 4.4), "tpowexp", nugget = 0)

lambda <- 197.362
estimate <- c(35.916, 0.62288)
walk("posterior_brown_resnick",
     function(theta) if (any(theta > c(200, 2))) -Inf else brown(theta) / lambda, estimate,
     lambda * solve(optimHess(log(estimate), function(phi) -brown(exp(phi)))), 0, 3000)

# CmdStan's NUTS, from the estimate and with a dense metric. Only its draws are timed.
stan_file <- function(file, ...) {
  json <- function(x) {
    if (length(x) == 1) return(sprintf("%.17g", x))
    paste0("[", paste(if (is.matrix(x)) apply(x, 2, json) else sprintf("%.17g", x), collapse = ","), "]")
  }
  entries <- list(...)
  path <- file.path(folder, file)
  writeLines(paste0("{", paste0('"', names(entries), '":', sapply(entries, json), collapse = ","), "}"), path)
  path
}
pairs <- combn(ncol(rain), 2)
upper <- c(200, 2)
curvature <- optimHess(qlogis(estimate / upper), function(phi) -brown(upper * plogis(phi)) / lambda)
output <- file.path(folder, "stan.csv")
status <- system2(file.path(folder, "brown_resnick"), shQuote(c(
  "sample", "num_warmup=100", "num_samples=500",
  "adapt", "init_buffer=0", "window=0", "term_buffer=100",  # the step size alone
  "algorithm=hmc", "metric=dense_e",
  paste0("metric_file=", stan_file("metric.json", inv_metric = chol2inv(chol(curvature)))),
  "data", paste0("file=", stan_file(
    "data.json", n = nrow(rain), pairs = ncol(pairs), distance = c(dist(coordinates)),
    y1 = rain[, pairs[1, ]], y2 = rain[, pairs[2, ]], lambda = lambda)),
  paste0("init=", stan_file("start.json", range = estimate[1], smooth = estimate[2])),
  "random", "seed=1", "output", paste0("file=", output), "sig_figs=15")), stdout = FALSE)
draws <- read.csv(output, comment.char = "#")
stopifnot(status == 0, abs(draws$composite[1] / brown(c(draws$range[1], draws$smooth[1])) - 1) < 1e-9)
seconds <- as.numeric(gsub("[^0-9.]", "", grep("(Sampling)", readLines(output), fixed = TRUE, value = TRUE)))
record("posterior_stan", seconds / min(sapply(draws[c("range", "smooth")], posterior::ess_bulk)),
       median(draws$smooth))

write.csv(format(results, digits = 17), file.path(folder, "peers.csv"), row.names = FALSE)
