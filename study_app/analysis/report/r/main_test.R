# The main test: Brunner's ANOVA-type statistic on the cell means of whoever has each cell. Each group
# has a covariance of its own, but the error is never less than the pooled one.
#
# `y` has a row for each participant and a column for each cell of a group. Where there are gaps, a cell
# of a later visit is the `earlier` one plus the change in those who have both. `x` has any covariates.
fit_main <- function(y, group, earlier = NULL, x = NULL) {
  steps <- y
  sums <- diag(ncol(y))
  for (i in which(earlier > 0)) {
    steps[, i] <- y[, i] - y[, earlier[i]]
    sums[i, ] <- sums[i, ] + sums[earlier[i], ]
  }
  is_change <- rowSums(sums) > 1
  fit_of <- function(steps, slopes = 0, df_kept = matrix(1, max(group), ncol(y))) {
    groups <- lapply(split(seq_len(nrow(y)), group), function(who) {
      own <- steps[who, , drop = FALSE]
      n <- colSums(!is.na(own))
      m <- colMeans(own, na.rm = TRUE)
      pulls <- t((t(own) - m) / sqrt(n * (n - 1)))
      v <- crossprod(replace(pulls, is.na(pulls), 0))
      lacking <- pmax(ave(diag(v) * n * (n - 1), is_change) / ave(n - 1, is_change) - diag(v) * n, 0)
      list(has = !is.na(own), m = drop(sums %*% m), v = v + diag(lacking * (1 / n - 1 / nrow(own)), length(n)),
           df_kept = df_kept[group[who[1]], ])
    })
    to_cells <- kronecker(diag(length(groups)), sums)
    list(groups = groups, sums = sums, m = unlist(lapply(groups, `[[`, "m")), df_kept = df_kept,
         slopes = if (is.matrix(slopes)) to_cells %*% slopes %*% t(to_cells),
         negligible = 1e-24 * mean(y^2, na.rm = TRUE))
  }
  fit <- fit_of(steps)
  if (!is.null(x)) fit$adjusted <- do.call(fit_of, regress(steps, group, x))
  fit
}

# Whoever lacks a covariate is given their group's mean of it.
filled <- function(x, group) {
  x <- scale(apply(x, 2, function(v) ifelse(is.na(v), ave(v, group, FUN = function(o) mean(o, na.rm = TRUE)), v)))
  x[, apply(x, 2, function(v) all(is.finite(v))), drop = FALSE]
}

# Takes the covariates out of each cell, by slopes that all groups share. It gives the adjusted values,
# the covariance that the slopes add to the means, and the share of each group's df in each cell that they leave.
regress <- function(y, group, x) {
  varies <- apply(x, 2, function(v) diff(range(v, na.rm = TRUE)) > 0)
  x <- x[, varies, drop = FALSE]
  pull <- 1 / apply(!is.na(x), 2, function(known) ave(1 * known, group)) # A mean rests on those who have it.
  x <- filled(x, group)
  count <- max(group)
  residuals <- matrix(0, nrow(y), ncol(y))
  shifts <- matrix(0, count * ncol(y), nrow(y))
  df_kept <- matrix(1, count, ncol(y))
  for (cell in seq_len(ncol(y))) {
    has <- !is.na(y[, cell])
    own <- group[has]
    centres <- rowsum(x[has, , drop = FALSE], own) / tabulate(own)
    apart <- x[has, , drop = FALSE] - centres[own, , drop = FALSE]
    parts <- svd(apart)
    kept <- parts$d > 1e-8 * max(parts$d, 1)
    solver <- parts$v[, kept, drop = FALSE] %*% (t(parts$u[, kept, drop = FALSE]) / parts$d[kept])
    slopes <- solver %*% y[has, cell]
    df <- sum(has) - count - sum(kept)
    # The slopes follow a group whose covariates vary more. With equal groups that does no harm.
    free <- tabulate(own) - 1
    df_kept[, cell] <- if (sd(free) > 0) pmax(free - rowsum(rowSums(apart * t(solver)), own), 1) / free else df / sum(free)
    rest <- drop(y[has, cell] - (apart * pull[has, , drop = FALSE]) %*% slopes)
    rest <- rest - ave(rest, own)
    y[has, cell] <- ave(y[has, cell], own) - (centres %*% slopes)[own] + rest / sqrt(df_kept[own, cell])
    residuals[has, cell] <- rest / sqrt(df)
    shifts[(seq_len(count) - 1) * ncol(y) + cell, has] <- centres %*% solver
  }
  list(y, tcrossprod(shifts) * kronecker(matrix(1, count, count), crossprod(residuals)), df_kept)
}

# Covariates adjust whatever compares groups. The rows of `among` are contrasts of the groups.
fit_for <- function(fit, among) {
  if (!is.null(fit$adjusted) && all(abs(rowSums(among)) < 1e-9)) fit$adjusted else fit
}

# The errors of some groups' contrasts, which are the rows of each group's matrix in `rows`. The sum of
# the `parts` is to be multiplied by `pooling`. NULL, if the contrasts are the same for everyone.
error_of <- function(fit, groups, rows) {
  rows <- lapply(rows, function(own) own %*% fit$sums)
  parts <- Map(function(g, own) own %*% g$v %*% t(own), groups, rows)
  by_cell <- Map(function(g, own) colSums(own^2) * diag(g$v), groups, rows)
  shares <- sapply(parts, function(part) sum(diag(part)))
  if (sum(shares) <= max(fit$negligible, 1e-12 * sum(unlist(by_cell)))) return(NULL)
  dfs <- unlist(Map(function(g, share) {
    own <- g$has %*% (share / colSums(g$has))
    min(g$df_kept[Reduce(`+`, by_cell) > 0]) * if (any(own > 0)) sum(own)^2 / sum(own^2) - 1 else 1
  }, groups, by_cell))
  people <- sapply(groups, function(g) nrow(g$has))
  pooled <- weighted.mean(shares * people, people - 1) * sum(1 / people)
  list(parts = parts, pooling = max(pooled / sum(shares), 1), df = sum(shares)^2 / sum(shares^2 / dfs))
}

# The test of an effect, whose orthonormal contrasts are the products of those `among` the groups and
# those `inside` each.
test_effect <- function(fit, among, inside) {
  fit <- fit_for(fit, among)
  used <- which(colSums(abs(among)) > 1e-9)
  error <- error_of(fit, fit$groups[used], rep(list(inside), length(used)))
  if (is.null(error)) return(list(F = NA, df1 = NA, df2 = NA, p = NA))
  contrasts <- kronecker(among, inside)
  v <- error$pooling * Reduce(`+`, Map(function(g, part) kronecker(tcrossprod(among[, g]), part), used, error$parts))
  if (!is.null(fit$slopes)) v <- v + contrasts %*% fit$slopes %*% t(contrasts)
  total <- Reduce(`+`, error$parts)
  f <- sum((contrasts %*% fit$m)^2) / sum(diag(v))
  df1 <- sum(diag(v))^2 / sum(v^2)
  df2 <- error$df * sum(diag(total))^2 / sum(total^2)
  list(F = f, df1 = df1, df2 = df2, p = pf(f, df1, df2, lower.tail = FALSE))
}

# The exact binomial p, if each party's contrasts fall one of just two opposite ways, and else 0.
two_way_p <- function(y, contrasts) {
  is_fixed <- apply(y, 2, function(v) diff(range(v, na.rm = TRUE)) == 0) | colSums(abs(contrasts)) < 1e-9
  for (cell in which(is_fixed)) y[, cell] <- min(y[, cell], na.rm = TRUE)
  found <- round(na.omit(y) %*% t(contrasts), 9)
  ways <- unique(found)
  size <- sqrt(rowSums(ways^2))
  if (nrow(ways) != 2 || prod(size) == 0 || sum(ways[1, ] * ways[2, ]) > -prod(size) * (1 - 1e-6)) return(0)
  first <- sum(found %*% ways[1, ] > 0)
  min(2 * pbinom(c(first, nrow(found) - first), nrow(found), rev(size) / sum(size)), 1)
}

# Every main effect and interaction. A `contest` is a zero-sum outcome in one group.
test_main <- function(means, between, within, contest, visit, covariates) {
  cell <- function(factors) {
    if (length(factors)) interaction(means[factors], lex.order = TRUE) else factor(rep(1, nrow(means)))
  }
  over <- function(names, part) Reduce(kronecker, lapply(names, function(name) part(name, nlevels(means[[name]]))), matrix(1))
  y <- tapply(means$.y, list(means$.id, cell(within)), mean)
  before <- over(within, function(name, k) if (name %in% visit) rbind(0, diag(k))[1:k, ] else diag(k))
  earlier <- if (anyNA(y) && any(within %in% visit)) drop(before %*% seq_len(ncol(y)))
  group <- as.integer(cell(between))[match(rownames(y), means$.id)]
  fit <- fit_main(y, group, earlier, read_covariates(covariates, rownames(y)))
  factors <- c(between, within)
  terms <- unlist(lapply(seq_along(factors), function(size) combn(factors, size, simplify = FALSE)), FALSE)
  do.call(rbind, lapply(terms, function(term) {
    contrasts <- function(names) over(names, function(name, k) {
      rows <- if (name %in% term) t(contr.helmert(k)) else matrix(1, 1, k)
      rows / sqrt(rowSums(rows^2))
    })
    found <- test_effect(fit, contrasts(between), contrasts(within))
    if (contest) found$p <- max(found$p, two_way_p(y, contrasts(within)))
    data.frame(effect = paste(term, collapse = ":"), found)
  }))
}
