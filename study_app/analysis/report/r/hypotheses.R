# The analysis plan follows. It also needs install.packages(c("BayesFactor", "emmeans")).

# The main test's model of one outcome, or NULL if the file lacks it. `cells` has the levels of each
# cell, group by group. A zero-sum outcome in one group has the `seats` of a match. `ends` are those of
# the outcome's scale. The further arguments choose the rows, as for `outcome_rows`.
model_of <- function(cells, groups = 1, earlier = NULL, seats = 0, ends = NULL, once = FALSE,
                     is_binary = FALSE, covariates = NULL, ...) {
  rows <- outcome_rows(...)
  if (is.null(rows)) return(NULL)
  data <- cbind(rows$data, .cell = NA)
  for (i in order(lengths(cells))) { # A cell that sets more factors comes later, and so wins.
    matches <- Map(is_level, rows$columns[names(cells[[i]])], cells[[i]])
    data$.cell[Reduce(`&`, matches)] <- i
  }
  data <- droplevels(na.omit(if (once) unique(data) else data))
  size <- length(cells) / groups
  by_cell <- function(x, f) tapply(x$.y, list(x$.id, factor((x$.cell - 1) %% size + 1, seq_len(size))), f)
  y <- by_cell(unit_means(data), mean)
  group <- (data$.cell[match(rownames(y), data$.id)] - 1) %/% size + 1
  x <- read_covariates(covariates, rownames(y))
  list(fit = fit_main(y, group, earlier, x), y = y, group = group, x = x, cells = cells, seats = seats,
       ends = ends, is_binary = is_binary, counts = by_cell(data, length), is_whole = all(data$.y %% 1 == 0))
}

# Orthonormal rows that say the same as these.
basis <- function(rows) {
  parts <- svd(rows)
  t(parts$v[, parts$d > 1e-9 * max(parts$d), drop = FALSE] * (colSums(rows != 0) > 0))
}

# A hypothesis about some `factors`. It has a row of `weights` for each degree of freedom, over the model's
# cells. It says that the difference is `above` one number, or `below` one, or both, or just not 0.
hypothesis <- function(name, model, factors, weights, above = NULL, below = NULL, most_df = Inf,
                       is_whole_effect = FALSE) {
  if (is.null(model)) return(untested(name, "Its outcome is not in this file. Give the package."))
  by_group <- lapply(seq_len(nrow(weights)), function(i) matrix(weights[i, ], ncol = ncol(model$y), byrow = TRUE))
  h <- c(model, list(
    name = name, factors = factors, weights = weights, rows = by_group[[1]], is_whole_effect = is_whole_effect,
    most_df = most_df, limits = c(above, below), sides = c(1, -1)[c(!is.null(above), !is.null(below))],
    used = Reduce(`|`, lapply(by_group, `!=`, 0)), among = basis(t(do.call(cbind, by_group))),
    inside = basis(do.call(rbind, by_group))
  ))
  h$own_fit <- fit_for(h$fit, h$among)
  h$has <- h$used[h$group, , drop = FALSE] & !is.na(h$y) # by participant and cell
  h$n <- sum(rowSums(h$has) > 0)
  h$result <- if (nrow(weights) > 1) test_whole(h) else test_difference(h)
  h
}

untested <- function(name, why) list(name = name, why = why, result = list())

test_whole <- function(h) {
  found <- test_effect(h$fit, h$among, h$inside)
  if (h$seats) found$p <- max(found$p, two_way_p(h$y, h$weights))
  # anovaBF assumes sphericity. Where the main test is not significant, Sellke's bound is the most it gets.
  most <- if (found$p < 0.05) Inf else if (found$p < exp(-1)) -1 / (exp(1) * found$p * log(found$p)) else 1
  list(p = found$p, bf10 = min(bf_of_effect(h, found$F, found$df2), most))
}

# For "same", p is the larger of the two one-sided tests'.
test_difference <- function(h) {
  fit <- h$own_fit
  used <- which(rowSums(h$used) > 0)
  estimate <- drop(h$weights %*% fit$m)
  error <- error_of(fit, fit$groups[used], lapply(used, function(g) h$rows[g, , drop = FALSE]))
  if (is.null(error)) return(without_variance(h, round(estimate, 12)))
  added <- if (is.null(fit$slopes)) 0 else drop(h$weights %*% fit$slopes %*% t(h$weights))
  own_se <- sqrt(sum(unlist(error$parts)) * error$pooling + added)
  se <- max(own_se, if (any(h$limits != 0)) least_error(h, h$limits[which.min(abs(estimate - h$limits))]))
  df <- min(error$df, h$most_df)
  p <- if (length(h$limits)) {
    max(pt(-h$sides * (estimate - h$limits) / se, df), sapply(h$limits, exact_p, h = h) / 2)
  } else {
    max(2 * pt(-abs(estimate) / se, df), exact_p(h, 0))
  }
  is_one_sided <- length(h$limits) == 1
  null <- if (is_one_sided) h$limits else 0
  t <- (estimate - null) / if (null != 0) se else own_se
  if (exact_p(h, null) > 2 * pt(-abs(t), df) * (1 + 1e-6)) t <- -sign(t) * qt(exact_p(h, null) / 2, df)
  list(estimate = estimate, ci = estimate + qt(c(0.025, 0.975), df) * se, p = p,
       p_skewed = if (any(h$limits != 0) && !h$is_binary) max(0, mapply(skewed_p, (estimate - h$limits) / se, h$sides, MoreArgs = list(h = h, df = df))),
       bf10 = bf_of_contrast(h, t, df, if (is_one_sided) h$sides else 0))
}

# What the two-sided p of a zero-sum outcome must not be less than: the exact binomial test's, and with
# three seats or more that of Hall's correction for skew.
exact_p <- function(h, limit) {
  if (!h$seats) return(0)
  own <- na.omit(drop(h$y[, h$used, drop = FALSE] %*% h$rows[h$used])) - limit
  n <- length(own)
  if (!n) return(0)
  p <- if (limit == 0) two_way_p(h$y, h$weights) else two_way_p(matrix(own), matrix(1))
  if (h$seats < 3 || n < 3 || sd(own) == 0 || (limit == 0 && h$is_whole_effect)) return(p)
  max(p, 2 * pt(-abs(unskewed(mean(own) / sd(own) * sqrt(n), skewness(own) / sqrt(n))), n - 1))
}

skewness <- function(x, n = length(x)) {
  if (n < 3 || diff(range(x)) <= 1e-12 * max(abs(x))) 0 else sum((x - mean(x))^3) / sd(x)^3 * n / ((n - 1) * (n - 2))
}

unskewed <- function(t, skew) t + skew * t^2 / 3 + skew^2 * t^3 / 27 + skew / 6 # Hall's transformation

# The one-sided p against a margin, by the skewness of the differences or, if it is more, that of the
# values. It is 0 if neither is skewed.
skewed_p <- function(t, side, h, df) {
  variance <- third <- 0
  standardised <- NULL
  for (g in which(rowSums(h$used) > 0)) {
    row <- h$rows[g, h$used[g, ]]
    own <- na.omit(h$y[h$group == g, h$used[g, ], drop = FALSE])
    if (nrow(own) < 2) next
    contrast <- drop(own %*% row)
    variance <- variance + (share <- var(contrast) / nrow(own))
    third <- third + skewness(contrast) * share^1.5 / sqrt(nrow(own))
    for (cells in split(seq_along(row), row > 0)) {
      x <- rowMeans(own[, cells, drop = FALSE])
      if (diff(range(round(x, 9)))) standardised <- c(standardised, (x - mean(x)) / sqrt(mean((x - mean(x))^2)))
    }
  }
  if (!variance || is.null(standardised)) return(0)
  root <- sqrt(min(table(h$group[rowSums(h$has) > 0])))
  worst <- max(-side * third / variance^1.5 * root, abs(skewness(standardised)))
  if (worst > 0.5) pt(-unskewed(side * t, -worst / root), df) else 0
}

# Whole numbers cannot differ by a part of one on average without varying.
least_error <- function(h, limit) {
  if (!h$is_whole) return(0)
  step <- max(abs(h$weights)) / max(h$counts[h$has])
  if (h$is_binary && step == 1 && abs(limit) < 1 && sum(h$used) == 2) return(score_error(h, limit))
  sides <- 1 + (max(abs(rowSums(h$rows))) > 1e-9)
  step <- step * sum(rowSums(h$used) > 0) / sides
  part <- abs(limit) %% step
  sqrt(part * (step - part) * sides / h$n)
}

# Of a difference in single yes/no answers, at the likeliest shares that differ by the limit. This is
# Tango's error for pairs, and Farrington and Manning's for two groups.
score_error <- function(h, limit) {
  both <- sapply(c(-1, 1), function(sign) {
    cell <- which(h$rows * sign > 0, arr.ind = TRUE)
    ifelse(h$group == cell[1], h$y[, cell[2]], NA)
  })
  changes <- na.omit(both[, 2] - both[, 1])
  if (length(changes)) {
    b <- (2 - mean(changes)) * limit - mean(changes != 0)
    fall <- (sqrt(max(b^2 + 8 * mean(changes < 0) * limit * (1 - limit), 0)) - b) / 4
    return(sqrt(max(2 * fall + limit * (1 - limit), 0) / length(changes)))
  }
  n <- colSums(!is.na(both))
  fit <- function(first) sum(dbinom(colSums(both, na.rm = TRUE), n, first + c(0, limit), log = TRUE))
  shares <- optimize(fit, c(max(-limit, 0), min(1 - limit, 1)), maximum = TRUE, tol = 1e-9)$maximum + c(0, limit)
  sqrt(sum(shares * (1 - shares) / n))
}

# Everyone has the same difference. Against 0, p is the share of the ways to deal out the values in which
# that is so. Otherwise, the true mean can be elsewhere only through people whom the sample missed.
without_variance <- function(h, estimate) {
  used <- rowSums(h$used) > 0
  sizes <- tabulate(h$group[rowSums(h$has) == rowSums(h$used)[h$group]], length(used))
  if (estimate != 0 && all(h$limits == 0) && length(h$factors) == 1 && min(sizes[used]) > 1) {
    is_between <- max(abs(rowSums(h$rows))) > 1e-9
    n <- sum(sizes[used])
    p <- if (is_between) 2 / choose(n, sum(sizes[rowSums(h$rows) > 0])) else min(2 * (1 - 1 / max(h$seats, 2))^n, 1)
    if (length(h$limits)) p <- if (estimate * h$sides > 0) p / 2 else 1
    return(list(estimate = estimate, p = p))
  }
  n <- min(sizes[used])
  farthest <- diff(h$ends) * sum(abs(h$weights)) / 2
  sides <- if (length(h$limits)) h$sides else if (estimate > 0) 1 else -1
  shares <- pmax(sides * (estimate - if (length(h$limits)) h$limits else 0), 0) / pmax(farthest + sides * estimate, 1e-12)
  list(estimate = estimate, ci = estimate + (c(-farthest, farthest) - estimate) * (1 - 0.025^(1 / n)),
       p = min((1 - min(shares, 1))^n * if (length(h$limits)) 1 else 2, 1))
}

# Holm's correction counts a hypothesis that could not be tested.
report_plan <- function(...) {
  plan <- list(...)
  column <- function(name, i = 1) sapply(plan, function(h) c(h$result[[name]], NA, NA)[i])
  p_holm <- p.adjust(column("p"), "holm", length(plan))
  cat("\n== hypotheses\n")
  print(digits = 8, row.names = FALSE, data.frame(
    name = sapply(plan, `[[`, "name"), estimate = column("estimate"), ci_low = column("ci"),
    ci_high = column("ci", 2), p = column("p"), p_holm, bf10 = column("bf10"), supported = p_holm < 0.05 & !is.na(p_holm)
  ))
  for (h in plan) if (!is.null(h$why)) cat(h$name, "was not tested.", h$why, "\n")
  skewed <- data.frame(name = sapply(plan, `[[`, "name"), p_skewed = column("p_skewed"))[which(column("p_skewed") > 0), ]
  if (nrow(skewed)) {
    cat("\n== margins, allowing for skew\n")
    print(skewed, digits = 8, row.names = FALSE)
  }
  familiar <- do.call(rbind, lapply(plan, familiar_calls))
  if (is.null(familiar)) return(invisible())
  cat("\n== the familiar calls\n")
  print(familiar, digits = 8, row.names = FALSE)
  cat("These lack the report's guards, and all but t.test pool the groups' spreads. So p and bf10 can differ",
      "with unequal groups, more than two groups, or a margin in whole numbers. anovaBF has a random error.\n", sep = "\n")
}
