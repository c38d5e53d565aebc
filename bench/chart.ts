import { formatBytes } from "../core/job/text.ts";
import { CASES, definitionOf } from "./cases.ts";
import { PEERS, peerTitle, type Results, secondsOf } from "./results.ts";

const [WIDTH, MARGIN, TOP, BOTTOM] = [760, 20, 52, 26];
const [BAR_LEFT, LONGEST_BAR, BAR_HEIGHT, BAR_STEP, GROUP_GAP] = [290, 405, 13, 16, 14];

const STYLE = `text { font: 12px system-ui, sans-serif; fill: #57606a }
.title, .shape, text.ours { fill: #1f2328; font-weight: 600 } .title { font-size: 15px } .note { font-size: 11px }
rect.page { fill: #fff } rect.peer { fill: #afb8c1 } rect.ours { fill: #0969da }`;

const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const label = (kind: string, x: number, y: number, text: string, anchor = "start") =>
  `<text class="${kind}" x="${Math.round(x)}" y="${y}" text-anchor="${anchor}">${escaped(text)}</text>`;

/** A bar for each program's speed on each shape, as SVG. */
export function chartOf({ shapes, machine }: Results): string | undefined {
  const groups = CASES.flatMap((shape) => {
    const result = shapes?.[shape];
    if (result === undefined) return [];
    const peers = PEERS.map((peer) => ({ name: peerTitle(peer), kind: "peer", runs: result.against[peer]?.theirs }));
    const bars = [{ name: "tsv2h5", kind: "ours", runs: result.ours }, ...peers].flatMap(({ runs, ...bar }) =>
      runs ? [{ ...bar, speed: result.bytes / 1e6 / secondsOf(runs) }] : [],
    );
    return [{ title: definitionOf(shape).title, bytes: result.bytes, bars }];
  });
  if (groups.length === 0) return undefined;
  const fastest = Math.max(...groups.flatMap(({ bars }) => bars.map(({ speed }) => speed)));
  const title = "Converting TSV, in MB of text a second (longer is faster)";
  const marks = [label("title", MARGIN, 30, title)];
  let y = TOP;
  for (const group of groups) {
    marks.push(
      label("shape", MARGIN, y + 11, group.title),
      label("note", MARGIN, y + 11 + BAR_STEP, formatBytes(group.bytes)),
    );
    for (const { name, kind, speed } of group.bars) {
      const length = (speed / fastest) * LONGEST_BAR;
      marks.push(
        label(kind, BAR_LEFT - 8, y + 11, name, "end"),
        `<rect class="${kind}" x="${BAR_LEFT}" y="${y}" width="${length.toFixed(1)}" height="${BAR_HEIGHT}" rx="2"/>`,
        label(kind, BAR_LEFT + length + 6, y + 11, Math.round(speed).toLocaleString("en-US")),
      );
      y += BAR_STEP;
    }
    y += GROUP_GAP;
  }
  const height = y + BOTTOM;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">`,
    `<title>${title}</title>`,
    `<style>${STYLE}</style>`,
    `<rect class="page" width="${WIDTH}" height="${height}" rx="6"/>`,
    ...marks,
    label("note", MARGIN, y + 10, `Whole processes. ${machine?.hardware ?? ""}`),
    "</svg>\n",
  ].join("\n");
}
