import { expect, test } from "vitest";
import { printable, printableJson, printableLines, replaceEach, slicesOf } from "../../../core/job/text.ts";

const AWKWARD = "a\tb\nc\r\x1b[2J\x7f\x9b\u061c\u200e\u200f\u2028\u202e\u2066\\ 東京 👩‍👧";
const ESCAPED = "\\r\\u001b[2J\\u007f\\u009b\\u061c\\u200e\\u200f\\u2028\\u202e\\u2066\\ 東京 👩‍👧";

test("control and direction characters become escapes, and no others do", () => {
  expect(printable(AWKWARD)).toBe(`a\\tb\\nc${ESCAPED}`);
  expect(printableLines(AWKWARD)).toBe(`a\tb\nc${ESCAPED}`);
});

test.each([undefined, 2])(
  "JSON with an indent of %s is safe for a terminal, and parses to the same value",
  (indent) => {
    const value = { [AWKWARD]: [AWKWARD, "\\\x9b", 1] };
    const json = printableJson(value, indent);
    expect(JSON.parse(json)).toEqual(value);
    expect(json.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}\u2028]/u);
  },
);

test.each(["", "x"])("slices keep every character whole, after %j", (start) => {
  const text = start + "😀".repeat(100_000);
  const slices = [...slicesOf(text)];
  expect(slices.length).toBe(4);
  expect(slices.every((slice) => slice.isWellFormed())).toBe(true);
  expect(slices.join("") === text).toBe(true);
});

test("long text is replaced as short text is", () => {
  const [text, pattern] = [`${"a\\b\\\\ c-".repeat(50_000)}end`, /\\(.)|(-)/g];
  const by = (match, escaped, dash) => `<${match.length}${escaped ?? "?"}${dash ?? "?"}>`;
  expect(replaceEach(text, pattern, (match) => by(...match)) === text.replace(pattern, by)).toBe(true);
  expect(replaceEach("a-b", /-/g, "$&")).toBe("a$&b");
});
