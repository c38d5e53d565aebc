// Chooses the character that is stored for a NUL. Readers turn it back, so the table must have none of its own.
import { NUL_SYMBOL } from "../../input/names.ts";
import { give, refusal } from "../../job/advice.ts";
import type { Plan } from "../plan/plan.ts";
import type { ConfirmedShard } from "./confirmed.ts";
import { total } from "./confirmed.ts";

/** After the first come two that Unicode reserves for a program's own use. */
const SYMBOLS = [NUL_SYMBOL, "\ufdd0", "\ufdd1"];

/** Returns the next symbol to try, if the one that the shards used will not do. */
export function betterNulSymbol(
  { nulSymbol = NUL_SYMBOL }: Plan,
  confirmed: readonly ConfirmedShard[],
): string | undefined {
  if (total(confirmed, "nuls") === 0 || !confirmed.some(({ report }) => report.hasNulSymbol)) return undefined;
  const next = SYMBOLS[SYMBOLS.indexOf(nulSymbol) + 1];
  if (next !== undefined) return next;
  throw refusal("limit", "the text has NULs, and also each character that could be stored for them", [
    give`${{ strings: "packed" }} to store the NULs themselves`,
  ]);
}
