# Where nobody lacks a condition and the values vary, the same hypothesis by the calls that a reader will know.
familiar_calls <- function(h) {
  if (is.null(h$fit) || is.null(h$result$bf10)) return(NULL)
  used <- which(rowSums(h$used) > 0)
  who <- h$group %in% used
  if (any(h$has[who, ] != h$used[h$group[who], ]) || (anyNA(h$y) && sum(h$fit$sums) > ncol(h$y))) return(NULL)
  is_adjusted <- !is.null(h$own_fit$slopes)
  row <- function(call, estimate = NA, se = NA, df = NA, p = NA, bf10 = NA) {
    data.frame(name = h$name, call, estimate = unname(estimate), se, df = unname(df), p, bf10)
  }
  bayes <- function(call, ...) {
    if (!installed("BayesFactor", "ttestBF and anovaBF")) return(NULL)
    found <- suppressMessages(suppressWarnings(getExportedValue("BayesFactor", call)(...)))
    row(call, bf10 = exp(found@bayesFactor$bf[1]))
  }
  if (nrow(h$weights) > 1) return(if (length(h$factors) == 1 && !is_adjusted) familiar_effect(h, used, bayes))

  # Each person's own mean or difference, and the weight of each group's mean of those.
  inside <- h$rows[used[length(used)], ]
  inside <- inside / sum(abs(inside)) * if (abs(sum(inside)) < 1e-9) 2 else sign(sum(inside))
  among <- drop(h$rows %*% inside) / sum(inside^2)
  y <- drop(h$y[, inside != 0, drop = FALSE] %*% inside[inside != 0])
  limits <- if (length(h$limits)) h$limits else 0
  sides <- if (length(h$limits)) h$sides else 0
  is_pair <- length(used) == 2 && abs(sum(among)) < 1e-9
  if (is_adjusted || (length(used) > 1 && !is_pair)) {
    if (!installed("emmeans", "emmeans")) return(NULL)
    data <- data.frame(y, group = factor(h$group))
    if (is_adjusted) data <- cbind(data, x = unname(filled(h$x, h$group)))
    means <- suppressMessages(emmeans::emmeans(lm(y ~ ., data), "group", cov.keep = character(), nesting = NULL))
    found <- summary(emmeans::contrast(means, list(among)))
    t <- (found$estimate - limits) / found$SE
    p <- max(if (length(h$limits)) pt(-sides * t, found$df) else found$p.value)
    return(row("emmeans", found$estimate, found$SE, found$df, p))
  }
  y <- y * if (is_pair) max(among) else among[used]
  first <- y[h$group == which.max(if (is_pair) among else abs(among))]
  second <- if (is_pair) y[h$group == which.min(among)]
  tests <- Map(function(limit, side) {
    t.test(first, second, mu = limit, alternative = c("less", "two.sided", "greater")[side + 2])
  }, limits, sides)
  found <- tests[[which.max(sapply(tests, `[[`, "p.value"))]]
  is_one <- length(limits) == 1
  rbind(row("t.test", mean(first) - if (is_pair) mean(second) else 0, found$stderr, found$parameter, found$p.value),
        bayes("ttestBF", first - is_one * limits[1], second, nullInterval = side_of(is_one * sides[1])))
}

# A factor's whole effect, on each person's means at its levels.
familiar_effect <- function(h, used, bayes) {
  places <- which(h$has, arr.ind = TRUE)
  cells <- h$cells[(h$group[places[, 1]] - 1) * ncol(h$y) + places[, 2]]
  data <- data.frame(y = h$y[places], id = factor(places[, 1]), level = factor(sapply(cells, `[`, h$factors)))
  data <- aggregate(y ~ id + level, data, mean)
  set.seed(1)
  if (length(used) == 1) return(bayes("anovaBF", y ~ level + id, data, whichRandom = "id", progress = FALSE))
  if (length(used) == nlevels(data$level) && !anyDuplicated(data$id)) bayes("anovaBF", y ~ level, data, progress = FALSE)
}
