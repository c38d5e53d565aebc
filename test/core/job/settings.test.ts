import { expect, test } from "vitest";
import { parseSettings } from "../../../core/job/check-settings.ts";

test.each([
  [{ strings: "short" }, "strings must be one of vlen, fixed, packed, not “short”"],
  [{ shardSize: 0 }, "shardSize must be a whole number, 1 or more"],
  [{ delimiter: '"' }, "delimiter must be tab"],
  [{ types: { a: "int" } }, "types for “a”: there is no type “int”"],
  [{ headers: true }, "headers is not a setting"],
  [[], "the settings must be an object"],
])("%j is refused, naming the field", (settings, message) => {
  expect(() => parseSettings(settings)).toThrow(message);
});

test("any text can name a column", () => {
  const json = '{"types":{"constructor":"text","__proto__":"bool"}}';
  expect(JSON.stringify(parseSettings(JSON.parse(json)))).toBe(json);
});
