# Runs the report's main test again, then its checks, and then any hypotheses of the analysis plan.
# The checks need install.packages(c("afex", "lmerTest")). Whatever needs a missing package is skipped.
#
#   Rscript analysis.R              reads the data that the report saved beside this file
#   Rscript analysis.R results.csv  reads the file of `export-results --output results.csv`
#   Rscript analysis.R package      reads the folder of `export-results --format package`

options(contrasts = c("contr.sum", "contr.poly"), width = 200) # Tests of type III need the first.

export <- commandArgs(trailingOnly = TRUE)[1]
script <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)), fixed = TRUE)
folder <- dirname(c(script, ".")[1])

installed <- local({
  known <- list()
  function(package, purpose) {
    if (is.null(known[[package]])) {
      known[[package]] <<- suppressMessages(requireNamespace(package, quietly = TRUE))
      if (!known[[package]]) message("Skipping ", purpose, ". Run install.packages(\"", package, "\") first.")
    }
    known[[package]]
  }
})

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
  if (is.na(export)) return(read_csv(folder, paste0("analysis-", table, ".csv")))
  if (!dir.exists(export)) return(if (table != "trials") read_csv(export))
  rows <- read_csv(export, paste0(table, ".csv"))
  people <- read_csv(export, "participants.csv")
  merge(rows, people[c(id_column, setdiff(names(people), names(rows)))])
}

as_number <- function(cells) {
  suppressWarnings(as.numeric(sub("^(false|no)$", "0", sub("^(true|yes)$", "1", tolower(cells)))))
}

# Which cells of a column have this level, however a number or a switch is written.
is_level <- function(column, level) {
  if (level %in% column) return(column == level)
  both <- tolower(c(level, column))
  numbers <- as_number(both)
  if (is.na(numbers[1])) both[-1] == both[1] else numbers[-1] %in% numbers[1]
}

# Which rows of an export are left out: those after the debrief, and those that the plan's flags rule
# out. A party shares its order, and such a match goes whole.
ruled_out <- function(rows) {
  sessions <- read_table("sessions")
  key <- function(x, owner) {
    place <- intersect(c("position", "match"), names(x))
    paste(owner(x[[id_column]]), if (length(place)) x[[place[1]]] else seq_len(nrow(x)))
  }
  flags <- strsplit(as.character(sessions[["flags"]]), " *; *")
  marked <- function(names, owner) {
    key(rows, owner) %in% key(sessions, owner)[which(vapply(flags, function(own) any(own %in% names), NA))]
  }
  marked("after_debrief", identity) | marked(excluded_flags, function(who) units[match(who, analysed)])
}

# The rows that an outcome is analysed from, or NULL if the file lacks it. `.id` is what the tests
# count, and `.y` is the value.
#
# `only` (for the game and mode) and `held` have factors and their levels. `aside` has further
# sessions that are left out, each as a participant and a position. `too_few_in` has the visits that are
# left out. If the outcome is `tied` (zero-sum, or shared), a party's members are not told apart.
outcome_rows <- function(table, outcome, only = NULL, held = NULL, aside = NULL, without = NULL,
                         yes = NULL, tied = FALSE, visit = NULL, too_few_in = NULL) {
  rows <- read_table(table)
  if (!outcome %in% names(rows)) return(NULL)
  keep <- rows[[id_column]] %in% setdiff(analysed, without) & rows[[outcome]] != ""
  if (length(too_few_in)) keep <- keep & !rows[[visit]] %in% too_few_in
  if (!is.na(export) && (!dir.exists(export) || "position" %in% names(rows))) keep <- keep & !ruled_out(rows)
  if (length(aside)) keep <- keep & !paste(rows[[id_column]], rows[["position"]]) %in% aside
  held <- c(only, held)
  for (i in 2 * seq_len(length(held) / 2)) keep <- keep & is_level(rows[[held[i - 1]]], held[i])
  rows <- rows[keep, ]
  cells <- rows[[outcome]]
  y <- if (is.null(yes)) as_number(cells) else as.numeric(is_level(cells, yes))
  who <- rows[[id_column]]
  list(columns = rows, data = data.frame(.id = factor(units[match(who, analysed)]), .who = if (tied) "" else who, .y = y))
}

# Repetitions are averaged, and then a party's members.
unit_means <- function(data) {
  means <- aggregate(.y ~ ., data, mean)
  aggregate(.y ~ ., means[names(means) != ".who"], mean)
}

# Each covariate is a name, its columns in analysis-covariates.csv, and whose value is taken as unknown.
# That file is read beside an export too.
read_covariates <- function(covariates, who) {
  if (!length(covariates)) return(NULL)
  if (!file.exists(path <- file.path(folder, "analysis-covariates.csv"))) {
    stop("The covariates are in analysis-covariates.csv. Put it beside this script.", call. = FALSE)
  }
  rows <- read_csv(path)
  do.call(cbind, lapply(covariates, function(each) {
    x <- matrix(as.numeric(unlist(rows[match(who, rows[[1]]), each$columns])), length(who))
    x[who %in% each$unknown, ] <- NA
    x
  }))
}
