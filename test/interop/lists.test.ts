// Lists as Python's own printers write them, against what Python's own parsers make of the same text.
// LIST_SEEDS=50 tries more tables.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { runCli, workshop } from "../support/outputs.ts";
import { python } from "../support/python.ts";

const { path } = workshop();
const SEEDS = Array.from({ length: Number(process.env.LIST_SEEDS ?? 2) }, (_, seed) => seed);
const TYPES = { ids: "list<int64>", reals: "list<float64>", words: "list<text>", v: "float32[5]" };
const FLAGS = Object.entries(TYPES).flatMap(([name, type]) => ["--type", `${name}=${type}`]);
const ROWS = 150;

beforeAll(() => void vi.stubEnv("PYTHONPATH", "python/src"));
afterAll(() => void vi.unstubAllEnvs());

/** Writes a table, and beside it the values that Python parses from its cells. */
const WRITE = String.raw`
  import ast, csv, io, json, random, sys, tokenize
  import numpy as np
  path, seed, rows = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
  draw = random.Random(seed)
  PIECES = [*"ab ,'\"\\[]{}\t\n\r\x07\x7f/", "ñ", "東", "😀", "\u2028", "NA", "None", "null", "1", "\\n", '", "']
  ELEMENTS = {
      "ids": lambda: draw.choice([draw.randrange(50_000), draw.randrange(-2**63, 2**63), 0]),
      "reals": lambda: draw.choice([draw.gauss(0, 1), draw.gauss(0, 1) * 10.0 ** draw.randint(-300, 300), 2.0, -0.0]),
      "words": lambda: "".join(draw.choices(PIECES, k=draw.choice([0, 1, 3, 3, 8, 40]))),
      "v": lambda: draw.choice([draw.gauss(0, 0.1), float(draw.randrange(9))]),
  }

  def from_numpy(text, name):
      if name == "words":
          strings = tokenize.generate_tokens(io.StringIO(text).readline)
          return [ast.literal_eval(token.string) for token in strings if token.type == tokenize.STRING]
      return list(map(int if name == "ids" else float, text[1:-1].split()))

  def cell(name, is_long):
      if draw.random() < 0.1:
          return "", None
      length = 5 if name == "v" else 3000 if is_long else draw.choice([0, 0, 1, 2, 7, 30])
      values = [ELEMENTS[name]() for _ in range(length)]
      ways = [
          (json.dumps, json.loads),
          (lambda values: json.dumps(values, ensure_ascii=False, separators=",:"), json.loads),
          (repr, ast.literal_eval),
          (lambda values: np.array2string(np.array(values), threshold=sys.maxsize), lambda text: from_numpy(text, name)),
      ]
      if name != "words":
          ways.append((lambda values: repr(tuple(values)), lambda text: list(ast.literal_eval(text))))
      write, parse = draw.choice(ways)
      text = write(values)
      return text, np.float32(parse(text)).tolist() if name == "v" else parse(text)

  table = [[cell(name, row % 60 == 30) for name in ELEMENTS] for row in range(rows)]
  with open(path, "w", newline="") as file:
      writer = csv.writer(file, delimiter="\t", lineterminator="\n")
      writer.writerows([["n", *ELEMENTS], *([n, *(text for text, _ in row)] for n, row in enumerate(table))])
  with open(path + ".json", "w") as file:
      json.dump({name: [row[at][1] for row in table] for at, name in enumerate(ELEMENTS)}, file)
`;

const COMPARE = `
  import json, sys, tsv2h5
  expected = json.load(open(sys.argv[1]))
  for output in sys.argv[2:]:
      got = tsv2h5.open(output).to_arrow().to_pydict()
      for name, cells in expected.items():
          for row, (own, cell) in enumerate(zip(got[name], cells, strict=True)):
              assert repr(own) == repr(cell), (output, name, row, own, cell)
  print(len(sys.argv) - 2, "equal")
`;

async function tableOf(seed: number): Promise<string> {
  const input = path("lists.tsv");
  await python(WRITE, input, `${seed}`, `${ROWS}`);
  return input;
}

/** Replays a table through the bucket's pipeline, with a folder for the bucket. */
async function replay(table: Buffer | string, settings: object) {
  const root = path("buckets");
  const inputs = join(root, "bucket/input");
  await mkdir(inputs, { recursive: true });
  await writeFile(join(inputs, "lists.tsv"), table);
  await writeFile(join(inputs, "tsv2h5.json"), JSON.stringify({ types: TYPES, ...settings }));
  const outcome = await runCli("replay", "s3://bucket/input/lists.tsv", "--root", root, "--json", "-q");
  return { ...outcome, output: join(root, "bucket/output/lists.h5") };
}

test.each(SEEDS)("lists equal what Python parses, at every shard size and in the bucket (seed %i)", async (seed) => {
  const input = await tableOf(seed);
  const outputs: string[] = [];
  const sizes = [97, 1000 + 37 * seed, 20_011].map((size) => ["--shard-size", `${size}`]);
  for (const flags of [[], ...sizes, ["--compact", "--shard-size", "4099"]]) {
    const output = path("lists.h5");
    const { status, stderr } = await runCli("convert", input, "-o", output, "-q", ...FLAGS, ...flags);
    expect(status, stderr).toBe(0);
    outputs.push(output);
  }
  const replayed = await replay(await readFile(input), { shardSize: 30_011, compact: seed % 2 === 1 });
  expect(replayed.status, replayed.stdout + replayed.stderr).toBe(0);
  expect(await python(COMPARE, `${input}.json`, ...outputs, replayed.output)).toBe("6 equal\n");
});

test("a vector of the wrong length in the last row is an error that gives its line", async () => {
  const input = await tableOf(0);
  const sound = await readFile(input, "utf8");
  const table = `${sound}${ROWS}\t[]\t[]\t[]\t[1, 2, 3, 4]\n`;
  const line = sound.split("\n").length;
  const problem = new RegExp(`line (${line}|${line.toLocaleString("en-US")})\\b.*it has 4 elements`);
  await writeFile(input, table);
  for (const flags of [[], ["--shard-size", "97"], ["--shard-size", "20011"]]) {
    const { status, stderr } = await runCli("convert", input, "-o", path("lists.h5"), "-q", ...FLAGS, ...flags);
    expect(status).toBe(1);
    expect(stderr).toMatch(problem);
  }
  const { status, stdout } = await replay(table, { shardSize: 30_011 });
  expect(status).toBe(1);
  expect(stdout).toMatch(problem);
});
