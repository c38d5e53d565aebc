// Refuses settings that are mistyped, or that cannot hold together.
import * as v from "valibot";
import { ConversionError } from "./errors.ts";
import { checkPromisedFormat } from "./promised-format.ts";
import type { TableSchema } from "./settings.ts";
import { delimiterOf, SETTINGS, type Settings, settingsSchema, textEncodingOf } from "./settings.ts";
import { heldSchema } from "./table-schema.ts";
import { excerpt } from "./text.ts";
import { describeUnknownType } from "./unknown-type.ts";

function checkSchema(schema: TableSchema, name: string): void {
  try {
    heldSchema(schema);
  } catch (error) {
    throw error instanceof ConversionError ? new ConversionError("settings", `${name} ${error.message}`) : error;
  }
}

/**
 * Checks settings that came from outside.
 * @param describe says where a field came from, for the message: a flag's name, or a file and the field.
 */
export function parseSettings(value: unknown, describe: (field: string) => string = (field) => field): Settings {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw new ConversionError("settings", `${describe("the settings")} must be an object`);
  }
  const parsed = v.safeParse(settingsSchema, value);
  if (parsed.success && parsed.output.schema) checkSchema(parsed.output.schema, describe("schema"));
  if (parsed.success) return Object.fromEntries(Object.entries(parsed.output).filter(([, v]) => v !== undefined));
  const [issue] = parsed.issues;
  const key = String(issue.path?.[0].key);
  const field = describe(key);
  const mistyped = key === "types" ? describeUnknownType(issue.input) : undefined;
  if (mistyped !== undefined) throw new ConversionError("settings", `${field} ${mistyped}`);
  throw new ConversionError(
    "settings",
    issue.type === "strict_object"
      ? `${field} is not a setting; the settings are ${Object.keys(SETTINGS).join(", ")}`
      : `${field} ${issue.message}, not ${excerpt(typeof issue.input === "string" ? issue.input : String(JSON.stringify(issue.input)))}`,
  );
}

/** Refuses settings that are each valid but cannot hold together. Call it once all layers are merged. */
export function checkCombination(settings: Settings): void {
  if (settings.extension !== undefined)
    checkPromisedFormat(`NAME.${settings.extension.replace(".", "")}`, settings.anndata ? "anndata" : "HDF5");
  if (settings.anndata && (settings.strings ?? "vlen") !== "vlen") {
    throw new ConversionError("settings", "anndata reads only variable-length text: drop --strings or --anndata");
  }
  if (settings.anndata && (settings.matrix?.length ?? 0) > 1) {
    throw new ConversionError("settings", "--anndata takes at most one --matrix, which becomes X");
  }
  if (settings.records && (settings.anndata || settings.matrix?.length)) {
    const other = settings.anndata ? "--anndata" : "--matrix";
    throw new ConversionError("settings", `a record cannot hold a matrix: drop --records or ${other}`);
  }
  if (settings.records && textEncodingOf(settings) !== "fixed") {
    throw new ConversionError("settings", "a record holds only fixed-width text: drop --records or --strings");
  }
  if (settings.transpose && !(settings.anndata && settings.sparse)) {
    throw new ConversionError("settings", "--transpose turns only anndata's sparse X: give --anndata --sparse with it");
  }
  if (settings.sparse && !settings.anndata && !settings.matrix?.length) {
    throw new ConversionError("settings", "--sparse is a way to store a matrix: give --matrix or --anndata with it");
  }
  if (settings.header === false && settings.headerLines !== undefined) {
    throw new ConversionError("settings", "--header-lines says that there is a header: drop it or --no-header");
  }
  if (settings.comment !== undefined && settings.comment === delimiterOf(settings)) {
    throw new ConversionError("settings", "--comment and --delimiter must be different characters");
  }
  const { quoteChar, comment } = settings;
  if (quoteChar !== undefined && (quoteChar === comment || delimiterOf(settings)?.includes(quoteChar))) {
    throw new ConversionError("settings", "--quote-char must differ from --comment, and be no part of --delimiter");
  }
}
