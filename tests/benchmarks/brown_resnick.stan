// The pairwise Brown-Resnick posterior with the weight 1 / lambda, for CmdStan as a peer.
data {
  int n;
  int pairs;
  vector[pairs] distance;
  array[pairs] vector[n] y1;  // unit Frechet
  array[pairs] vector[n] y2;
  real lambda;
}
transformed data {
  array[pairs] vector[n] log_ratio;
  array[pairs] vector[n] inverse1 = inv(y1);
  array[pairs] vector[n] inverse2 = inv(y2);
  real constant = 0;
  for (p in 1 : pairs) {
    log_ratio[p] = log(y2[p] ./ y1[p]);
    constant -= 2 * sum(log(y1[p] .* y2[p]));
  }
}
parameters {
  real<lower=0, upper=200> range;
  real<lower=0, upper=2> smooth;
}
transformed parameters {
  real composite = constant;
  for (p in 1 : pairs) {
    real a = sqrt(2 * (distance[p] / range) ^ smooth);
    vector[n] w = a / 2 + log_ratio[p] / a;
    vector[n] first = Phi(w);
    vector[n] second = Phi(a - w);
    vector[n] mixed = y2[p] .* exp(-0.5 * square(w)) / (a * sqrt(2 * pi()));
    composite += sum(log(first .* second + mixed)) - dot_product(first, inverse1[p])
                 - dot_product(second, inverse2[p]);
  }
}
model {
  target += composite / lambda;
}
