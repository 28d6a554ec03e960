# Runs the report's main test again, and then its checks. Those need
# install.packages(c("afex", "lmerTest")).
#
#   Rscript analysis.R              reads the data that the report saved beside this file
#   Rscript analysis.R results.csv  reads the file of `export-results --output results.csv`
#   Rscript analysis.R package      reads the folder of `export-results --format package`

suppressPackageStartupMessages({
  library(afex)
  library(lmerTest)
})
options(contrasts = c("contr.sum", "contr.poly"), width = 200) # Tests of type III need the first.

export <- commandArgs(trailingOnly = TRUE)[1]
script <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)

# Removes the apostrophes that keep a spreadsheet from taking text for a formula.
as_entered <- function(text) {
  gsub("^'(?=[' \n]*[-=+@\t\r])|(?<=[;\t\r\n])'(?=['\" ]*[-=+@])", "", text, perl = TRUE)
}

read_csv <- function(...) {
  rows <- read.csv(file.path(...), colClasses = "character", check.names = FALSE,
                   na.strings = character(), encoding = "UTF-8")
  names(rows) <- as_entered(sub("^\ufeff", "", names(rows)))
  rows[] <- lapply(rows, as_entered)
  rows
}

read_table <- function(table) {
  if (is.na(export)) return(read_csv(dirname(c(script, ".")[1]), paste0("analysis-", table, ".csv")))
  if (!dir.exists(export)) return(if (table != "trials") read_csv(export))
  rows <- read_csv(export, paste0(table, ".csv"))
  people <- read_csv(export, "participants.csv")
  merge(rows, people[c(id_column, setdiff(names(people), names(rows)))])
}

# The exact binomial p, if each party's contrasts fall one of just two opposite ways, and else 0.
two_way_p <- function(y, projection) {
  for (cell in seq_len(ncol(y))) if (diff(range(y[, cell], na.rm = TRUE)) == 0) y[, cell] <- min(y[, cell], na.rm = TRUE)
  found <- round(na.omit(y) %*% projection, 9)
  ways <- unique(found)
  size <- sqrt(rowSums(ways^2))
  if (nrow(ways) != 2 || prod(size) == 0 || sum(ways[1, ] * ways[2, ]) > -prod(size) * (1 - 1e-6)) return(0)
  first <- sum(found %*% ways[1, ] > 0)
  min(2 * pbinom(c(first, nrow(found) - first), nrow(found), rev(size) / sum(size)), 1)
}

# The main test: Brunner's ANOVA-type statistic on the cell means of whoever has each cell. Each group
# has a covariance of its own, but the error is never less than the pooled one. Where there
# are gaps, a cell of a later `visit` is that of the visit before, plus the change in those who have both.
test_main <- function(means, between, within, contest = FALSE, visit = NULL) {
  cell <- function(factors) {
    if (length(factors)) interaction(means[factors], lex.order = TRUE) else factor(rep(1, nrow(means)))
  }
  y <- tapply(means$.y, list(means$.id, cell(within)), mean)
  sums <- Reduce(kronecker, init = matrix(1), lapply(within, function(name) {
    same <- diag(nlevels(means[[name]]))
    if (name %in% visit && anyNA(y)) 1 * lower.tri(same, TRUE) else same
  }))
  is_change <- rowSums(sums) > 1
  steps <- y
  for (i in which(is_change)) steps[, i] <- y[, i] - y[, rev(which(sums[i, ] > 0))[2]]
  groups <- lapply(split(as.integer(means$.id), cell(between)), function(who) {
    own <- steps[unique(who), , drop = FALSE]
    n <- colSums(!is.na(own))
    m <- colMeans(own, na.rm = TRUE)
    pulls <- t((t(own) - m) / sqrt(n * (n - 1)))
    v <- crossprod(replace(pulls, is.na(pulls), 0))
    lacking <- pmax(ave(diag(v) * n * (n - 1), is_change) / ave(n - 1, is_change) - diag(v) * n, 0)
    list(has = !is.na(own), m = drop(sums %*% m), v = v + diag(lacking * (1 / n - 1 / nrow(own)), length(n)))
  })
  m <- unlist(lapply(groups, `[[`, "m"))
  people <- sapply(groups, function(g) nrow(g$has))
  trace <- function(x) sum(diag(x))
  factors <- c(between, within)
  terms <- unlist(lapply(seq_along(factors), function(size) combn(factors, size, simplify = FALSE)), FALSE)
  do.call(rbind, lapply(terms, function(term) {
    projection <- function(names) Reduce(kronecker, init = matrix(1), lapply(names, function(name) {
      k <- nlevels(means[[name]])
      if (name %in% term) diag(k) - 1 / k else matrix(1 / k, k, k)
    }))
    among <- projection(between)
    inside <- projection(within)
    parts <- lapply(groups, function(g) inside %*% sums %*% g$v %*% t(sums))
    shares <- sapply(parts, trace)
    products <- sapply(parts, function(a) sapply(parts, function(b) trace(a %*% b)))
    dfs <- sapply(groups, function(g) {
      own <- g$has %*% (diag(t(sums) %*% inside %*% sums) * diag(g$v) / colSums(g$has))
      if (any(own > 0)) sum(own)^2 / sum(own^2) - 1 else 1
    })
    pooled <- weighted.mean(shares * people, people - 1) * sum(1 / people)
    f <- drop(m %*% kronecker(among, inside) %*% m) / (among[1] * max(sum(shares), pooled))
    df1 <- (among[1] * sum(shares))^2 / sum(among^2 * products)
    df2 <- sum(shares)^2 / sum(shares^2 / dfs) * sum(shares)^2 / sum(products)
    p <- max(pf(f, df1, df2, lower.tail = FALSE), if (contest) two_way_p(y, inside))
    data.frame(effect = paste(term, collapse = ":"), F = f, df1, df2, p)
  }))
}

# The checks follow.

# Repeated-measures, between-subject or mixed ANOVA, of those who have every condition.
test_anova <- function(means, between, within) {
  cells <- if (length(within)) nrow(unique(means[within])) else 1
  complete <- droplevels(means[ave(means$.y, means$.id, FUN = length) == cells, ])
  fit <- suppressMessages(aov_ez(".id", ".y", complete, between = between, within = within))
  table <- suppressWarnings(anova(fit, correction = "GG", es = "pes"))
  data.frame(effect = rownames(table), F = table$F, df1 = table$`num Df`, df2 = table$`den Df`,
             p = table$`Pr(>F)`, pes = table$pes)
}

# A linear mixed model, with a random intercept at each level of each term but the highest.
test_mixed <- function(means, between, within) {
  terms <- unlist(lapply(seq_along(within)[-1] - 1, function(size) combn(within, size, paste, collapse = ":")))
  random <- sprintf("(1 | %s)", c(".id", sprintf(".id:%s", terms)))
  model <- reformulate(c(paste(c(between, within), collapse = " * "), random), ".y")
  control <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10))
  table <- anova(suppressMessages(lmer(model, means, control = control)))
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

# Each factor is a name and its columns. Conditions that are not fully crossed have several columns.
#
# Where people played together, a party's value is the mean of its members' means. If the outcome is `tied`
# (zero-sum, or shared), it is the mean over the matches, and the `settled` effects repeat another or can
# only be 0. A `contest` is zero-sum, in one group.
# `held` has factors and the levels that they are held at. `aside` has the sessions that are
# left out, each as a participant and a position. `too_few_in` has the visits that are left out.
analyse <- function(table, outcome, tests, between = list(), within = list(), only = NULL, held = NULL,
                    aside = NULL, tied = FALSE, contest = FALSE, settled = NULL, without = NULL,
                    yes = NULL, once = FALSE, visit = NULL, too_few_in = NULL) {
  title <- paste(c(outcome, only[2]), collapse = " in ")
  if (length(held)) title <- paste(c(title, "at", held), collapse = " ")
  rows <- read_table(table)
  if (!outcome %in% names(rows)) return(cat("\n==", title, "is not in this file. Give the package.\n"))
  keep <- rows[[id_column]] %in% setdiff(analysed, without) & rows[[outcome]] != ""
  if (length(too_few_in)) keep <- keep & !rows[[visit]] %in% too_few_in
  if (!is.na(export)) {
    sessions <- read_table("sessions")
    late <- grepl("after_debrief", sessions[["flags"]])
    aside <- c(aside, paste(sessions[[id_column]], sessions[["position"]])[late])
  }
  if (length(aside)) keep <- keep & !paste(rows[[id_column]], rows[["position"]]) %in% aside
  for (i in 2 * seq_len(length(held) / 2)) {
    level <- type.convert(tolower(c(held[i], rows[[held[i - 1]]])), as.is = TRUE)
    keep <- keep & level[-1] %in% level[1]
  }
  rows <- rows[if (is.null(only)) keep else keep & rows[[only[1]]] == only[2], ]
  cells <- sub("^false$", "0", sub("^true$", "1", rows[[outcome]]))
  y <- if (is.null(yes)) as.numeric(cells) else as.numeric(cells == yes | cells == paste0(yes, ".0"))
  who <- rows[[id_column]]
  data <- data.frame(.id = factor(units[match(who, analysed)]), .who = if (tied) "" else who, .y = y)
  factors <- c(between, within)
  names(factors) <- make.names(sapply(factors, `[[`, 1), unique = TRUE)
  for (name in names(factors)) {
    levels <- do.call(paste, unname(rows[factors[[name]][[2]]]))
    data[[name]] <- factor(as.integer(factor(type.convert(levels, as.is = TRUE, na.strings = character()))))
  }
  if (once) data <- unique(data)
  means <- aggregate(.y ~ ., data, mean)
  means <- aggregate(.y ~ ., means[names(means) != ".who"], mean)
  is_between <- seq_along(factors) <= length(between)
  for (test in tests) {
    cat("\n== ", title, ": ", test, "\n", sep = "")
    run <- list(main = function(...) test_main(..., contest, visit), anova = test_anova, mixed = test_mixed,
                gee = test_gee)[[test]]
    result <- try(run(if (test == "gee") data else means,
                      if (any(is_between)) names(factors)[is_between],
                      if (!all(is_between)) names(factors)[!is_between]))
    if (!is.data.frame(result)) next
    is_settled <- make.names(result$effect) %in% make.names(settled)
    print(result[!is_settled, ], digits = 8, row.names = FALSE)
  }
}
