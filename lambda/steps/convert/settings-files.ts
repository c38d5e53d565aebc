import { checkCombination, parseSettings } from "../../../core/job/check-settings.ts";
import { ConversionError, failureOf } from "../../../core/job/errors.ts";
import { MiB } from "../../../core/job/limits.ts";
import { SETTINGS_FILE, type Settings } from "../../../core/job/settings.ts";
import { formatBytes, printable } from "../../../core/job/text.ts";
import type { Store } from "../../../core/store/index.ts";
import type { Deployment } from "../../deployment/deployment.ts";

/** A settings file of this size can name and type every column of the widest table. */
const MAX_SETTINGS_BYTES = 16 * MiB;

/** The keys of the settings files that apply to an input, outermost first. */
export function settingsKeys(inputPrefix: string, inputKey: string): string[] {
  const folders = inputKey.slice(inputPrefix.length).split("/").slice(0, -1);
  const prefixes = folders.map((_, depth) => `${inputPrefix}${folders.slice(0, depth + 1).join("/")}/`);
  return [inputPrefix, ...prefixes].map((prefix) => prefix + SETTINGS_FILE);
}

/**
 * Merges an input's settings: the deployment's, then each `tsv2h5.json` from the input prefix down to the input's
 * folder. A later field replaces an earlier one whole, even if it is a list or an object.
 */
export async function settingsFor(
  deployment: Pick<Deployment, "inputPrefix" | "settings">,
  input: Store,
  inputKey: string,
): Promise<Settings> {
  const keys = settingsKeys(deployment.inputPrefix, inputKey);
  const texts = await Promise.all(keys.map((key) => readText(input, key)));
  let settings: Settings = deployment.settings;
  const origins = Object.keys(settings).length > 0 ? ["the deployment's settings"] : [];
  for (const [index, key] of keys.entries()) {
    const text = texts[index];
    if (text === undefined) continue;
    settings = { ...settings, ...parseFile(printable(key), text) };
    origins.push(printable(key));
  }
  try {
    checkCombination(settings);
  } catch (error) {
    throw new ConversionError("settings", `${origins.join(" with ")}: ${failureOf(error).message}`);
  }
  return settings;
}

async function readText(input: Store, key: string): Promise<string | undefined> {
  const head = await input.head(key);
  if (head === undefined) return undefined;
  if (head.size > MAX_SETTINGS_BYTES) {
    throw new ConversionError("settings", `${printable(key)} is ${formatBytes(head.size)}, too large to be settings`);
  }
  const found = await input.get(key);
  // TextDecoder drops the byte-order mark that Windows editors write.
  return found && new TextDecoder().decode(found.bytes);
}

function parseFile(name: string, text: string): Settings {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new ConversionError("settings", `${name} is not valid JSON: ${printable(failureOf(error).message)}`);
  }
  return parseSettings(value, (field) => `${name}: ${printable(field)}`);
}
