// Tries each remedy on the rows at hand before a message names it. One is named only if the table then converts, and
// keeps the bulk of its rows.
import { RowRefusal } from "../../input/errors/describe.ts";
import { encodingAdvice } from "../../input/errors/encodings.ts";
import type { RowError } from "../../input/rows/row-errors.ts";
import type { ReadHead, Sniffed } from "../../input/sniff/sniff.ts";
import { type Advice, flagsFor, Refusal, remediesOf, withRemedy, worded } from "../../job/advice.ts";
import { levelOf } from "../../job/codes.ts";
import type { Finding } from "../../job/diagnostics.ts";
import { ConversionError } from "../../job/errors.ts";
import type { Remedy, Settings } from "../../job/settings.ts";
import { total } from "../settle/confirmed.ts";
import type { Settled } from "../settle/settled.ts";
import { findingsAbout } from "../warnings/warnings.ts";
import { type Excerpt, excerptOf } from "./excerpt.ts";
import { tryOn } from "./trial.ts";

export interface AdvisedInput {
  readonly name: string;
  readonly path?: string | undefined;
  readonly readHead: ReadHead;
  /** How it is read without the remedy. Absent if that could not be found out. */
  readonly table?: Pick<Sniffed, "skippedLines" | "width">;
}

/** The share of a table's lines that a remedy must keep. It is under half, so that either of two equal tables does. */
const BULK = 0.4;
/** Later remedies are named untried, so that a job with thousands of warnings is not slowed by them. */
const MAX_TRIALS = 32;
/** Nor are those for all the parts of a longer merge tried. */
const MAX_PARTS = 16;

/** Text holds any cell, so such a remedy needs no trial. */
const onlyAsksForText = ({ types, ...others }: Remedy): boolean =>
  Object.keys(others).length === 0 && Object.values(types ?? {}).every((type) => type === "text");

function keepsBulk({ plan, confirmed }: Settled, before: AdvisedInput["table"]): boolean {
  const [table, shards] = [plan.tables.at(-1), confirmed.at(-1) ?? []];
  if (table === undefined) return false;
  const rejected = total(shards, "skippedLines");
  const kept = total(shards, "rows") > 0 ? total(shards, "lines") - total(shards, "commentLines") - rejected : 0;
  // What stands above a wider table is its preamble.
  const above = before && table.width <= before.width ? Math.max(0, table.skippedLines - before.skippedLines) : 0;
  const below = table.footer?.isEmptyRows ? 0 : (table.footer?.lines ?? 0);
  const lost = rejected + above + below + (kept === 0 ? total(shards, "commentLines") : 0);
  return kept >= BULK * (kept + lost);
}

/** The advice without the remedies that failed. Its words named them all, so those of the others are made anew. */
function narrowed(advice: Advice, working: readonly Remedy[]): Advice[] {
  if (working.length === advice.remedies.length) return [advice];
  return working.length > 0 ? [worded(working.map(flagsFor).join(" or "), ...working)] : [];
}

/** The inputs that one message is about: all of them, or a merge's first part, whose header may serve, and its own. */
interface Subject {
  readonly excerpts: readonly Excerpt[];
  readonly isWhole: boolean;
  readonly before: AdvisedInput["table"];
}

interface Tried {
  /** The advice with its remedies that work, if any do. */
  readonly working: readonly Advice[];
  /** What goes wrong once its first remedy is applied. */
  readonly next?: Refusal;
}

export class Adviser {
  private trialsLeft = MAX_TRIALS;
  private readonly inputs: readonly AdvisedInput[];
  private readonly settings: Settings;

  constructor(inputs: readonly AdvisedInput[], settings: Settings) {
    this.inputs = inputs;
    this.settings = settings;
  }

  /** The findings, each with only the advice that works and ends it. */
  async findings(findings: readonly Finding[]): Promise<Finding[]> {
    const tried: Finding[] = [];
    for (const found of findings) {
      const needsTrial = this.trialsLeft > 0 && !remediesOf(found.advice).every(onlyAsksForText);
      const subject = needsTrial ? await this.subjectOf(found.source) : undefined;
      const isSame = ({ code, cause }: Finding): boolean => code === found.code && cause === found.cause;
      const endsIt = (table: Settled): boolean => !subject?.isWhole || !findingsAbout(table).some(isSame);
      const advice: Advice[] = [];
      for (const each of found.advice) {
        const { working, next } = subject ? await this.tried(subject, each, endsIt) : { working: [each] };
        const isWorthPairing = subject && working.length === 0 && levelOf(found.code) === "warning";
        advice.push(...(isWorthPairing ? await this.withSecondRemedy(subject, each, next) : working));
      }
      tried.push({ ...found, advice });
    }
    return tried;
  }

  /** The error, with only the advice that works. Where no remedy is enough by itself, each is given a second one. */
  async error(error: unknown): Promise<unknown> {
    if (!(error instanceof Refusal) || error.kind === "fault") return error;
    const advice = await this.adviceOn(error);
    const subject = await this.subjectOf(error.source, error instanceof RowRefusal ? error.rowError : undefined);
    if (subject === undefined) return error.withAdvice(advice);
    const trials: (Tried & { readonly own: Advice })[] = [];
    for (const own of advice) trials.push({ own, ...(await this.tried(subject, own)) });
    const alone = trials.flatMap(({ working }) => working);
    if (remediesOf(alone).length > 0) return error.withAdvice(alone);
    const paired: Advice[] = [];
    for (const { own, working, next } of trials)
      paired.push(
        ...working,
        ...(next?.reason === error.reason ? [] : await this.withSecondRemedy(subject, own, next)),
      );
    return error.withAdvice(paired);
  }

  private async tried(subject: Subject, advice: Advice, isEnough = (_: Settled) => true): Promise<Tried> {
    const outcomes: (Settled | ConversionError | undefined)[] = [];
    for (const remedy of advice.remedies) outcomes.push(await this.outcomeOf(subject, remedy));
    const working = advice.remedies.filter((_, at) => {
      const outcome = outcomes[at];
      return outcome === undefined || (!(outcome instanceof ConversionError) && isEnough(outcome));
    });
    return { working: narrowed(advice, working), ...(outcomes[0] instanceof Refusal && { next: outcomes[0] }) };
  }

  private async adviceOn(error: Refusal): Promise<readonly Advice[]> {
    if (!(error instanceof RowRefusal) || error.rowError.kind !== "encoding") return error.advice;
    return [...(await encodingAdvice(Buffer.from(error.rowError.latin1 ?? "", "latin1"))), ...error.advice];
  }

  private async withSecondRemedy(subject: Subject, own: Advice, next: Refusal | undefined): Promise<Advice[]> {
    const [first] = own.remedies;
    const [advice] = first ? narrowed(own, [first]) : [];
    if (first === undefined || advice === undefined || next === undefined) return [];
    for (const second of remediesOf(await this.adviceOn(next))) {
      const both = withRemedy(first, second);
      if (Object.keys(second).some((name) => name in first && name !== "types" && name !== "nulls")) continue;
      if ((await this.outcomeOf(subject, both)) instanceof ConversionError) continue;
      const why = next.line === undefined ? "" : ` for line ${next.line}`;
      return [{ ...advice, words: `${advice.words} (with ${flagsFor(second)}${why})`, remedies: [both] }];
    }
    return [];
  }

  private async subjectOf(source: string | undefined, badRow?: RowError): Promise<Subject | undefined> {
    const [first] = this.inputs;
    const own = this.inputs.find(({ name }) => name === source) ?? first;
    const excerpts: Excerpt[] = [];
    // A message about a whole merge may be about columns that only a later part has.
    const chosen = source === undefined ? this.inputs : [first, own];
    if (chosen.length > MAX_PARTS) return undefined;
    for (const input of new Set(chosen)) {
      // The input may be damaged further on than the conversion has read, which is for a later job to say.
      const excerpt = await (input && excerptOf(input.name, input.readHead, input === own ? badRow : undefined))?.catch(
        (error) => {
          if (!(error instanceof ConversionError) || error.kind !== "input") throw error;
        },
      );
      if (!excerpt) return undefined;
      excerpts.push({ ...excerpt, path: input?.path });
    }
    return {
      excerpts,
      isWhole: excerpts.every(({ isWhole }) => isWhole),
      before: (source === undefined ? this.inputs.at(-1) : own)?.table,
    };
  }

  /** Returns the table that the remedy gives, an error if it does harm or no good, or undefined if that is not known. */
  private async outcomeOf(
    { excerpts, isWhole, before }: Subject,
    remedy: Remedy,
  ): Promise<Settled | ConversionError | undefined> {
    if (onlyAsksForText(remedy) && Object.keys(this.settings.types ?? {}).length === 0) return undefined;
    if (this.trialsLeft-- <= 0) return undefined;
    const result = await tryOn(excerpts, withRemedy(this.settings, remedy), remedy.encoding);
    if (!(result instanceof ConversionError))
      return keepsBulk(result, before) ? result : new ConversionError("input", "most of the table would be lost");
    // The rest of the input may close a quote, or show the order of day and month.
    const isCertain = result instanceof RowRefusal ? result.rowError.kind !== "unfinished" : result.kind === "settings";
    return isCertain || isWhole ? result : undefined;
  }
}
