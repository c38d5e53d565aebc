import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { convert } from "../../../library/index.ts";
import { verify } from "../../../library/verify/verify.ts";
import { cellsOf, workshop } from "../../support/outputs.ts";

const shop = workshop();

async function read(text, settings = {}) {
  const input = shop.path("in.csv");
  writeFileSync(input, text);
  const { output, diagnostics } = await convert(input, settings);
  await verify([input], output.location);
  return { cells: await cellsOf(output.location), codes: diagnostics.map(({ code }) => code), diagnostics };
}

test("two lone quotes that join a CSV's rows get a warning, whose remedy gives the rows back", async () => {
  const text = 'id,word,n\n1,He,3\n2,",4\n3,Hi,5\n4,",6\n5,x,7\n';
  const { codes, diagnostics } = await read(text);
  expect(codes).toEqual(["quote-joins-lines"]);
  expect((await read(text, diagnostics[0].remedies[0])).cells.word).toEqual(["He", '"', "Hi", '"', "x"]);
  expect((await read(text, { quotes: "csv" })).codes).toEqual([]);
});

test("closing empty rows may have their cells in quotes", async () => {
  expect(await read('id,note\n1,"a""\n,"""\n2,""\n"",""\r\n"",""\n')).toMatchObject({
    cells: { id: [1n, 2n], note: ['a"\n,"', ""] },
    codes: ["closing-empty-rows"],
  });
});

test("a form's questions are its header, however long the answers are", async () => {
  const { cells, codes } = await read(
    "Timestamp,How old are you?,Do you like it? Why or why not?,Any other comments\n" +
      '1/2/2024 10:00:00,18-24,"Yes, it is a great thing and I like it a lot.",None\n' +
      "1/3/2024 10:00:00,25-34,No because it is slow.,\n",
  );
  expect([cells["How old are you?"], codes]).toEqual([["18-24", "25-34"], []]);
});

test("anndata's X takes measurements with a fixed count of significant digits, but not one column of codes", async () => {
  const measured = await read("gene,a,b,c\nx,1.230,12.30,123.0\ny,12.34,1.234,1.200\n", { anndata: true });
  expect(measured).toMatchObject({ cells: { a: [1.23, 12.34], c: [123, 1.2] }, codes: [] });
  const coded = await read("gene,a,b,c\nx,2.1,1.5,3.5\ny,2.10,2.5,4.5\n", { anndata: true });
  expect(coded.cells.a).toEqual(["2.1", "2.10"]);
});
