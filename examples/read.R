# Rows of an output as a data frame, with hdf5r: Rscript read.R FILE.h5 [FIRST LAST]
library(hdf5r)

SECONDS <- c(days = 86400, seconds = 1, milliseconds = 1e-3, microseconds = 1e-6, nanoseconds = 1e-9)

# The items from one offset up to another, which count from 0.
read_between <- function(dataset, from, to) if (to > from) dataset[(from + 1):to] else integer()

# Each row's run of items, where `read(from, to)` gives the items of them all.
read_runs <- function(offsets, rows, read) {
  edges <- as.numeric(offsets[min(rows):(max(rows) + 1)])
  items <- read(edges[1], edges[length(edges)])
  lapply(rows - min(rows) + 1, function(at) items[edges[at] - edges[1] + seq_len(edges[at + 1] - edges[at])])
}

read_packed <- function(offsets, bytes, rows) {
  if (length(rows) == 0) return(character())
  cells <- vapply(read_runs(offsets, rows, function(from, to) as.raw(read_between(bytes, from, to))), rawToChar, "")
  `Encoding<-`(cells, "UTF-8")
}

read_lists <- function(group, rows) {
  values <- group[["VALUES"]]
  cells <- read_runs(group[["OFFSETS"]], rows, function(from, to) {
    if (!inherits(values, "H5Group")) return(read_between(values, from, to))
    read_packed(values[["OFFSETS"]], values[["CHARS"]], from + seq_len(to - from))
  })
  if (group$attr_exists("has_gaps")) cells[!group[["MASK"]][rows]] <- list(NULL)
  I(cells)
}

read_times <- function(dataset, rows) {
  # The least int64, which marks a gap, is integer64's own NA.
  counts <- suppressWarnings(as.numeric(dataset$read(list(rows), flags = h5const$H5TOR_CONV_NONE)))
  times <- .POSIXct(counts * SECONDS[[sub(" .*", "", h5attr(dataset, "units"))]], "UTC")
  if (h5attr(dataset, "time_type") == "date") as.Date(times) else times
}

read_column <- function(member, rows) {
  cells <- switch(h5attr(member, "encoding-type"),
    # 64-bit integers come as the narrowest of integer, double and integer64 that holds them.
    "array" = if (member$attr_exists("time_type")) read_times(member, rows) else member[rows],
    "string-array" = member[rows],
    "packed-strings" = read_packed(member[["offsets"]], member[["bytes"]], rows),
    "categorical" = {
      levels <- read_between(member[["categories"]], 0, member[["categories"]]$dims)
      factor(member[["codes"]][rows], seq_along(levels) - 1, levels)
    },
    "nullable-integer" = ,
    "nullable-boolean" = ,
    "nullable-string-array" = replace(member[["values"]][rows], member[["mask"]][rows], NA),
    "list" = read_lists(member, rows),
    "vector" = I(t(member[, rows, drop = FALSE])),
    stop("this recipe does not read ", member$get_obj_name(), ", a ", h5attr(member, "encoding-type"))
  )
  if (member$attr_exists("empty_is_missing")) replace(cells, cells %in% "", NA) else cells
}

read_rows <- function(path, rows) {
  file <- H5File$new(path, mode = "r")
  on.exit(file$close_all())
  columns <- list()
  for (name in h5attr(file, "column-order")) {
    member <- file[[name]]
    if (member$attr_exists("column_names")) {
      names <- file[[h5attr(member, "column_names")]][]
      # R's arrays are column-major, so a matrix arrives transposed.
      values <- member[, rows, drop = FALSE]
      columns <- c(columns, setNames(lapply(seq_along(names), function(at) values[at, ]), names))
    } else {
      columns[[name]] <- read_column(member, rows)
    }
  }
  data.frame(columns, row.names = rows, check.names = FALSE)
}

if (sys.nframe() == 0) {
  arguments <- commandArgs(trailingOnly = TRUE)
  count <- h5attr(H5File$new(arguments[1], mode = "r"), "NROWS")
  rows <- if (length(arguments) == 3) as.integer(arguments[2]):as.integer(arguments[3]) else seq_len(min(count, 10))
  print(read_rows(arguments[1], rows))
}
