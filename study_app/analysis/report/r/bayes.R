# The Bayes factors have BayesFactor's default priors. Its own models have one spread and no gaps, so the
# estimate and its error are the main test's, and the design says only how many people they are worth.

# The groups' sizes, and the df of their pooled spread. Those fall towards the model's own, by as much
# as pooling would understate the error.
sample_of <- function(h, contrasts, model_df) {
  found <- sapply(which(rowSums(h$used) > 0), function(g) {
    own <- h$y[h$group == g, h$used[g, ], drop = FALSE]
    n <- 1 / mean(1 / colSums(!is.na(own)))
    apart <- scale(own, scale = FALSE)
    c(n, sum((replace(apart, is.na(apart), 0) %*% t(contrasts[, h$used[g, ], drop = FALSE]))^2) / (n - 1))
  })
  n <- found[1, ]
  v <- found[2, ]
  if (length(n) == 1 || all(v == 0)) return(list(n = n, df = model_df))
  share <- min(weighted.mean(v, n - 1) * sum(1 / n) / sum(v / n), 1)
  list(n = n, df = max(model_df, sum(n - 1) * share * min(h$own_fit$df_kept)))
}

# Whether a contrast is of different people, and not of each person's own values.
compares_people <- function(h) {
  if (nrow(h$rows) > 1) return(max(abs(colSums(h$rows))) < 1e-9 || max(abs(rowSums(h$rows))) > 1e-9)
  !any(h$has %*% (h$rows[1, ] > 0) & h$has %*% (h$rows[1, ] < 0))
}

side_of <- function(side) if (side != 0) sort(c(0, side * Inf))

bf_of_contrast <- function(h, t, df, side) {
  if (!installed("BayesFactor", "the Bayes factors of contrasts")) return(NA)
  sample <- sample_of(h, colSums(abs(h$rows)) * sign(h$inside), df)
  among <- apply(abs(h$rows), 1, max)
  n <- 1 / sum((among[among > 0] / sum(among))^2 / sample$n) / if (compares_people(h)) 4 else 1
  # Only the product of n and the squared scale counts, so this is the test of n people with these df.
  scale <- sqrt(0.5 * n / (sample$df + 1))
  exp(suppressMessages(BayesFactor::ttest.tstat(t, sample$df + 1, nullInterval = side_of(side), rscale = scale))$bf)
}

# anovaBF's integral, with the scale 1/2 for the effect and 1 for the differences between people. The
# package works it out only from raw data, so it is summed here over a grid of log g.
bf_of_effect <- function(h, f, df2) {
  used <- rowSums(h$used) > 0
  size <- nrow(h$inside)
  sample <- sample_of(h, h$inside, min(df2 / size, h$n - 1))
  df <- (if (sum(used) > 1) sample$df else sample$n - 1) * size
  among <- h$among[, used, drop = FALSE]
  turned <- eigen(among %*% (t(among) / sample$n), symmetric = TRUE)
  by_group <- function(fit) matrix(fit$m, length(used), byrow = TRUE)
  squares <- (t(turned$vectors) %*% h$among %*% by_group(h$own_fit) %*% t(h$inside))^2
  error <- if (f > 0) sum(squares) / (f * sum(turned$values) * size) else Inf
  levels <- function(cells, names) length(unique(lapply(h$cells[cells], `[`, names)))
  firsts <- (which(used) - 1) * ncol(h$y) + 1
  between <- Filter(function(name) levels(firsts, name) > 1, h$factors)
  sizes <- rep(sum(used) / levels(firsts, between) / turned$values, size)
  squares <- c(squares / turned$values / error)
  prior <- function(scale, largest, step = 0.1) {
    g <- exp(seq(-16, log1p(largest) + 25, step))
    list(g = g, log = log(step * scale / sqrt(2 * pi)) - log(g) / 2 - scale^2 / 2 / g)
  }
  log_sum <- function(x) max(x) + log(sum(exp(x - max(x))))
  own <- list(left = 0, log = 0, df = 0)
  if (length(between) < length(h$factors)) {
    cells <- which(colSums(h$used) > 0)
    rest <- (h$y - by_group(h$fit)[h$group, ])[rowSums(h$has) > 0, cells]
    own_df <- nrow(rest) - sum(used)
    people_f <- sum(rowMeans(rest, na.rm = TRUE)^2) / own_df * length(cells) / error
    people <- prior(1, people_f, min(0.1, sqrt(2 / own_df) / 4))
    grown <- 1 + levels(cells, h$factors) * people$g
    own <- list(left = people_f * own_df / grown, log = people$log - own_df / 2 * log(grown), df = own_df)
  }
  likelihood <- function(unexplained) {
    log_sum(own$log - (df + length(squares) + own$df) / 2 * log(df + unexplained + own$left))
  }
  effect <- prior(0.5, max(squares / sizes))
  left <- 1 / (1 + outer(effect$g, sizes))
  exp(log_sum(effect$log + rowSums(log(left)) / 2 + sapply(left %*% squares, likelihood)) - likelihood(sum(squares)))
}
