// What a message tells the user to do. Flags are written from settings, so a message and its remedies cannot disagree.
import { ConversionError, type ErrorKind } from "./errors.ts";
import { type Remedy, SETTINGS, type Settings } from "./settings.ts";
import { forShell, printable } from "./text.ts";

/** One thing that the user could do. */
export interface Advice {
  readonly words: string;
  /** Whether the words complete "give …". */
  readonly followsGive: boolean;
  /** The settings that the words name. Each is enough by itself. */
  readonly remedies: readonly Remedy[];
}

/** A list of advice, with `false` or undefined in place of any that does not apply. */
export type MaybeAdvice = readonly (Advice | false | undefined)[];

function argumentOf(name: string, value: string): string {
  if (value === "'") return `"'"`;
  return name === "delimiter" && !/^[a-z]+$/.test(value) && forShell(value) === value ? `'${value}'` : forShell(value);
}

/** Settings as they are typed in a shell, in their own order. */
export function flagsFor(settings: Settings): string {
  const definitions = new Map(Object.entries(SETTINGS));
  const flags = Object.entries(settings).flatMap(([name, value]) => {
    const { flag = "", negation, reads } = definitions.get(name) ?? {};
    const [long = ""] = /--[\w-]+/.exec(flag) ?? [];
    if (value === undefined || value === false) return negation && value === false ? [negation[0]] : [];
    if (value === true) return [long];
    const items = Array.isArray(value) ? value : [String(value)];
    const pairs = reads === "pairs" ? Object.entries(value).map((pair) => pair.join("=")) : undefined;
    // A token for a missing value often starts with a dash, and would be taken for a flag after a space.
    const joint = name === "nulls" ? "=" : " ";
    return (pairs ?? (reads === "list" ? [items.join(",")] : items)).map(
      (item) => long + joint + argumentOf(name, item),
    );
  });
  return flags.join(" ");
}

type Piece = string | number | Advice | Remedy;

function adviceFrom(texts: readonly string[], pieces: readonly Piece[], followsGive: boolean): Advice {
  const parts = pieces.map((piece): Pick<Advice, "words" | "remedies"> => {
    if (typeof piece !== "object") return { words: String(piece), remedies: [] };
    return "words" in piece ? piece : { words: flagsFor(piece), remedies: [piece] };
  });
  return {
    words: texts.map((text, at) => text + (parts[at]?.words ?? "")).join(""),
    followsGive,
    remedies: parts.flatMap(({ remedies }) => remedies),
  };
}

/** Advice to give flags. Settings in the template become flags: give`${{ quotes: "none" }} if quotes are data`. */
export const give = (texts: TemplateStringsArray, ...pieces: Piece[]): Advice => adviceFrom(texts, pieces, true);

/** Advice that has a verb of its own: act`mend the line`. */
export const act = (texts: TemplateStringsArray, ...pieces: Piece[]): Advice => adviceFrom(texts, pieces, false);

/** Remedies that a message names in other words than their flags. */
export const worded = (words: string, ...remedies: Remedy[]): Advice => ({ words, followsGive: true, remedies });

export const applicable = (advice: MaybeAdvice): Advice[] =>
  advice.filter((each) => each !== false && each !== undefined);

/** Such as "mend the line, or give --quotes none if quotes are data, or --bad-rows skip". */
export function wordsOf(advice: readonly Advice[]): string {
  return advice
    .map(({ words, followsGive }, at) => (followsGive && !advice[at - 1]?.followsGive ? `give ${words}` : words))
    .join(", or ");
}

export const remediesOf = (advice: readonly Advice[]): Remedy[] => advice.flatMap(({ remedies }) => remedies);

/** A cause and what to do about it, as one message. A cause that ends in a full stop is followed by a new sentence. */
export function withAdvice(cause: string, advice: readonly Advice[]): string {
  const words = wordsOf(advice);
  if (words === "") return cause.replace(/\.$/, "");
  return cause.endsWith(".") ? `${cause} ${words.replace(/^./, (first) => first.toUpperCase())}` : `${cause}; ${words}`;
}

/** An error that keeps its advice apart from its reason, so that the remedies can be tried before they are named. */
export class Refusal extends ConversionError {
  readonly reason: string;
  readonly advice: readonly Advice[];
  /** In a merge, the name of the input that it is about. */
  source?: string;

  constructor(kind: ErrorKind, reason: string, advice: readonly Advice[], line?: number) {
    super(kind, withAdvice(reason, advice), line, remediesOf(advice));
    this.reason = reason;
    this.advice = advice;
  }

  /** A plain error, whose message is final. */
  withAdvice(advice: readonly Advice[]): ConversionError {
    const opening = this.source === undefined ? "" : `${printable(this.source)}: `;
    return new ConversionError(this.kind, opening + withAdvice(this.reason, advice), this.line, remediesOf(advice));
  }
}

/** An error that names its cause and its remedies. */
export const refusal = (kind: ErrorKind, cause: string, advice: MaybeAdvice, line?: number): Refusal =>
  new Refusal(kind, cause, applicable(advice), line);

/** The settings with a remedy applied. As with flags, `types`, `nulls` and `allow` add to those that are there. */
export function withRemedy(settings: Settings, remedy: Remedy): Settings {
  return {
    ...settings,
    ...remedy,
    ...(remedy.types && { types: { ...settings.types, ...remedy.types } }),
    ...(remedy.nulls && { nulls: [...(settings.nulls ?? []), ...remedy.nulls] }),
    ...(remedy.allow && { allow: [...(settings.allow ?? []), ...remedy.allow] }),
  };
}
