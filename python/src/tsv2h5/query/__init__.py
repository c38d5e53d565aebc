"""Arrow, and the query engines that read it. Everything here needs pyarrow, and is imported when first used."""
