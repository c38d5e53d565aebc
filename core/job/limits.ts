export const KiB = 1024;
export const MiB = 1024 * KiB;
export const GiB = 1024 * MiB;

export const MAX_ROW_BYTES = 256 * MiB;
export const MAX_COLUMNS = 250_000;
export const MAX_WORKERS = 256;
/** A column's header lines must fit in one attribute, which HDF5 keeps under 64 KiB. */
export const MAX_HEADER_LINES = 1000;
/** How many of an archive's or a folder's files a message names, for the user to choose from. */
export const LISTED_NAMES = 20;
