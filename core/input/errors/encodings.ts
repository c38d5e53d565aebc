// The advice for text that is not UTF-8. It shows what an encoding makes of the line, since only the user can tell.
import { type Advice, give } from "../../job/advice.ts";
import { excerpt } from "../../job/text.ts";
import { decoded } from "../bytes/unpack.ts";

/** What spreadsheets save on Windows and on the Mac. Each reads any bytes. */
const CANDIDATES = ["windows-1252", "macintosh"];
/** A letter other than a capital inside a word, or a mark that text often has. */
const LIKELY = /(?!\p{ASCII})(\p{Ll}|(?<!\p{Ll})\p{Lu}|[‘’“”–—…€£°µ²³§±×\u00a0])/gu;

/** Names the candidates under which the bytes read most like text. */
export async function encodingAdvice(bytes: Buffer): Promise<Advice[]> {
  const readings = await Promise.all(
    CANDIDATES.map(async (encoding) => {
      const text = await decoded(bytes, encoding);
      return { encoding, text, score: text.match(LIKELY)?.length ?? 0 };
    }),
  );
  const best = Math.max(...readings.map(({ score }) => score));
  return readings
    .filter(({ score }) => score === best)
    .map(({ encoding, text }) => give`${{ encoding }} if it should read ${excerpt(text)}`);
}
