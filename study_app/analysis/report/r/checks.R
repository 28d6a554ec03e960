# The checks follow. Covariates adjust none of them.

# Repeated-measures, between-subject or mixed ANOVA, of those who have every condition.
test_anova <- function(means, between, within) {
  if (!installed("afex", "the ANOVAs")) return(NULL)
  cells <- if (length(within)) nrow(unique(means[within])) else 1
  complete <- droplevels(means[ave(means$.y, means$.id, FUN = length) == cells, ])
  fit <- suppressMessages(afex::aov_ez(".id", ".y", complete, between = between, within = within))
  table <- suppressWarnings(anova(fit, correction = "GG", es = "pes"))
  data.frame(effect = rownames(table), F = table$F, df1 = table$`num Df`, df2 = table$`den Df`,
             p = table$`Pr(>F)`, pes = table$pes)
}

# A linear mixed model, with a random intercept at each level of each term but the highest.
test_mixed <- function(means, between, within) {
  if (!installed("lmerTest", "the mixed models")) return(NULL)
  terms <- unlist(lapply(seq_along(within)[-1] - 1, function(size) combn(within, size, paste, collapse = ":")))
  random <- sprintf("(1 | %s)", c(".id", sprintf(".id:%s", terms)))
  model <- reformulate(c(paste(c(between, within), collapse = " * "), random), ".y")
  control <- lme4::lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10))
  table <- anova(suppressMessages(lmerTest::lmer(model, means, control = control)))
  data.frame(effect = rownames(table), F = table$`F value`, df1 = table$NumDF, df2 = table$DenDF,
             p = table$`Pr(>F)`)
}

# Logistic GEE with independence as the working correlation. That is a logistic regression, with a
# covariance that is robust to each participant's answers being alike.
test_gee <- function(rows, between, within) {
  model <- reformulate(paste(c(between, within), collapse = " * "), ".y")
  fit <- glm(model, binomial, rows, control = list(epsilon = 1e-14, maxit = 100))
  x <- model.matrix(fit)
  bread <- solve(crossprod(x, x * fitted(fit) * (1 - fitted(fit))))
  robust <- crossprod(rowsum(x * (rows$.y - fitted(fit)), rows$.id) %*% bread)
  effect <- labels(terms(fit))
  parts <- lapply(seq_along(effect), function(term) which(attr(x, "assign") == term))
  chi2 <- sapply(parts, function(i) {
    tryCatch(drop(coef(fit)[i] %*% solve(robust[i, i], coef(fit)[i])), error = function(e) NA)
  })
  data.frame(effect, chi2, df = lengths(parts), p = pchisq(chi2, lengths(parts), lower.tail = FALSE))
}

# Prints the `tests` of one outcome, whose rows the further arguments choose, as for `outcome_rows`.
#
# Each factor is a name and its columns. Conditions that are not fully crossed have several columns.
# The `settled` effects repeat another or can only be 0. An export repeats an answer that was asked `once`.
analyse <- function(outcome, tests, between = list(), within = list(), only = NULL, held = NULL, visit = NULL,
                    contest = FALSE, settled = NULL, once = FALSE, covariates = NULL, ...) {
  title <- if (length(only)) paste(outcome, "in", paste(only[c(FALSE, TRUE)], collapse = "-")) else outcome
  if (length(held)) title <- paste(c(title, "at", held), collapse = " ")
  rows <- outcome_rows(outcome = outcome, only = only, held = held, visit = visit, ...)
  if (is.null(rows)) return(cat("\n==", title, "is not in this file. Give the package.\n"))
  data <- rows$data
  factors <- c(between, within)
  names(factors) <- make.names(sapply(factors, `[[`, 1), unique = TRUE)
  for (name in names(factors)) {
    levels <- do.call(paste, unname(rows$columns[factors[[name]][[2]]]))
    data[[name]] <- factor(as.integer(factor(type.convert(levels, as.is = TRUE, na.strings = character()))))
  }
  if (once) data <- unique(data)
  means <- unit_means(data)
  is_between <- seq_along(factors) <= length(between)
  for (test in tests) {
    cat("\n== ", title, ": ", test, "\n", sep = "")
    run <- list(main = function(...) test_main(..., contest, visit, covariates), anova = test_anova,
                mixed = test_mixed, gee = test_gee)[[test]]
    result <- try(run(if (test == "gee") data else means,
                      if (any(is_between)) names(factors)[is_between],
                      if (!all(is_between)) names(factors)[!is_between]))
    if (!is.data.frame(result)) next
    is_settled <- make.names(result$effect) %in% make.names(settled)
    print(result[!is_settled, ], digits = 8, row.names = FALSE)
    if (length(covariates)) {
      said <- if (test == "main") "Effects of groups are adjusted for" else "This check is not adjusted for"
      cat(said, " ", toString(sapply(covariates, `[[`, "name")), ".\n", sep = "")
    }
  }
}
