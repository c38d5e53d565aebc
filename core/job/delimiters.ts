// How a delimiter is spelled in the settings.
const NAMES = new Map([
  ["tab", "\t"],
  ["comma", ","],
  ["semicolon", ";"],
  ["pipe", "|"],
  ["space", " "],
]);
const MAX_BYTES = 16;

export const DELIMITER_RULE = `must be tab, comma, semicolon, pipe, space, whitespace, or up to ${MAX_BYTES} bytes such as :: or \\x01 that start with no ASCII letter or digit and hold no quote, backslash or line end`;

/** Turns a name, and escapes such as `\t`, `\x01`, `\001` and `\u00a7`, into their characters. `whitespace` stays. */
export function readDelimiter(spelled: string): string {
  const read = (_: string, hex?: string, octal?: string): string =>
    hex
      ? String.fromCharCode(Number.parseInt(hex.slice(1), 16))
      : octal
        ? String.fromCharCode(Number.parseInt(octal, 8))
        : "\t";
  return NAMES.get(spelled) ?? spelled.replace(/\\(?:t|(x[\dA-Fa-f]{2}|u[\dA-Fa-f]{4})|([0-7]{3}))/g, read);
}

export function isDelimiter(spelled: string): boolean {
  const delimiter = readDelimiter(spelled);
  const isLegal = /^(?![A-Za-z\d])[^"\\\r\n\0\ufeff]+$/.test(delimiter) && delimiter.isWellFormed();
  return spelled === "whitespace" || (isLegal && Buffer.byteLength(delimiter) <= MAX_BYTES);
}
