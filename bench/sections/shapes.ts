import { rm } from "node:fs/promises";
import { type CaseInput, caseInput } from "../cases.ts";
import { type Contender, compareOutputs, runAndKeep, takeTurns, tsv2h5 } from "../measure.ts";
import { type Peer, peerTitle, type Results, type Run, type ShapeResult } from "../results.ts";
import { say, scratch, script } from "../workspace.ts";
import type { Plan } from "./plan.ts";

/** One run cannot say which peer is the fastest when their times are within this factor, so all of those get paired runs. */
const TOO_CLOSE_TO_TELL = 1.25;

function peerContender(peer: Peer, { told, path }: CaseInput): Contender {
  const output = scratch(peer === "duckdb" ? "theirs.parquet" : "theirs.h5");
  return { label: peerTitle(peer), command: ["python3", script(`with_${peer}`), told, path, output], output };
}

async function measureShape(input: CaseInput, plan: Plan): Promise<ShapeResult> {
  const ours = tsv2h5(input, input.flags);
  const against: ShapeResult["against"] = {};

  // Every peer runs once, and has its output compared with ours.
  const first = await runAndKeep(ours);
  const trials: { peer: Peer; run: Run }[] = [];
  // Parquet has no matrices.
  for (const peer of plan.peers.filter((name) => name !== "duckdb" || !input.flags.includes("--matrix"))) {
    const contender = peerContender(peer, input);
    trials.push({ peer, run: await runAndKeep(contender) });
    await compareOutputs(ours.output, contender.output);
    await rm(contender.output);
  }
  await rm(ours.output);

  const shortest = Math.min(...trials.map(({ run }) => run.seconds));
  const rivals = trials.filter(({ run }) => run.seconds <= shortest * TOO_CLOSE_TO_TELL).map(({ peer }) => peer);
  const copy = scratch("copy");
  const cp = { label: "cp", command: ["cp", "--reflink=never", input.path, copy], output: copy };
  const [ourRuns = [first], ...rivalRuns] = await takeTurns(
    [ours, ...rivals.map((peer) => peerContender(peer, input))],
    plan.runs,
  );
  // Only the least of many times says much about `cp`. Copying a compressed file says nothing about its text.
  const isPlain = input.fileBytes === input.bytes;
  const [besideCopies = [], copies] = isPlain ? await takeTurns([ours, cp], 2 * plan.runs - 1) : [];

  const typical = ourRuns.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(ourRuns.length / 2)] ?? first;
  for (const { peer, run } of trials) {
    const theirs = rivalRuns[rivals.indexOf(peer)];
    against[peer] = theirs ? { ours: ourRuns, theirs } : { ours: [typical], theirs: [run] };
  }
  return {
    rows: input.rows,
    bytes: input.bytes,
    ours: ourRuns,
    against: { ...against, ...(copies && { cp: { ours: besideCopies, theirs: copies } }) },
  };
}

export async function* shapes(plan: Plan, earlier: Results): AsyncGenerator<Results> {
  const measured = { ...earlier.shapes };
  for (const shape of plan.shapes) {
    const input = await caseInput(shape, plan.size, plan.file);
    if (input === undefined) continue;
    say(shape);
    measured[shape] = await measureShape(input, plan);
    yield { shapes: measured };
  }
}
