import { expect, test } from "vitest";
import { MiB } from "../../core/job/limits.ts";
import { costOfFiles, estimate, idleCost } from "../../lambda/deployment/cost.ts";

const SPEEDS = { shard: 100e6, place: 200e6 };

test("one gigabyte comes to what the prices give when worked by hand", () => {
  // Five shards of 0.5 + (10 + 2300 / 78) / 5 s, five place tasks of 0.5 + (5 + 2600 / 78) / 5 s, four other
  // invocations that the run waits for, and 14 states.
  const { shards, placeTasks, seconds, dollars } = estimate(1e9, {}, SPEEDS);
  expect([shards, placeTasks]).toEqual([5, 5]);
  expect(seconds).toBeCloseTo(8.397 + 8.167 + 2 + 0.7, 2);
  // Lambda, 22 transitions, 52 + 160 PUTs and 138 GETs.
  expect(dollars).toBeCloseTo(0.002283 + 0.00055 + 0.00106 + 0.000055, 5);
});

test("files share the six metrics of each hour in which they end", () => {
  const metricsOf = (files: number, size: number) =>
    costOfFiles(Array.from({ length: files }, () => size)) - files * estimate(size).dollars;
  const hour = (6 * 0.3) / 730;
  expect(metricsOf(0, 0)).toBe(0);
  expect(metricsOf(100, 0)).toBeCloseTo(hour, 8);
  // Four at a time, at 3.6 s each, these take two and a half hours.
  expect(metricsOf(10_000, 0)).toBeCloseTo(3 * hour, 8);
  // One file that takes hours still ends in only one of them.
  expect(metricsOf(1, 1e13)).toBeCloseTo(hour, 8);
});

test("more tasks at once shorten a run and cost the same", () => {
  const [few, many] = [estimate(100e9, { concurrency: 10 }), estimate(100e9, { concurrency: 1000 })];
  expect(many.seconds).toBeLessThan(few.seconds / 20);
  expect(many.dollars).toBe(few.dollars);
});

test("an empty file is still one run, which waits for six invocations and twelve states", () => {
  expect(estimate(0)).toMatchObject({ shards: 1, seconds: expect.closeTo(3.6) });
});

test("the forty-first shard brings two Distributed Maps, of seven seconds each", () => {
  const secondsOf = (shards: number) => estimate((shards * 256 * MiB) / 1.3 - 1, { concurrency: 100 }).seconds;
  expect(secondsOf(41) - secondsOf(40)).toBeCloseTo(2 * (7 - 0.05));
});

test("a fan-out is no quicker than its tasks can be started", () => {
  // 4,843 shards at 100 a second, then 1,000 place tasks of 0.5 + 5 + 2600 / 78 s, two Maps, and 2.6 s besides.
  expect(estimate(1e12, { concurrency: 10_000 }, SPEEDS).seconds).toBeCloseTo(48.43 + 38.83 + 14 + 2.6, 1);
});

test("an idle month comes to what the prices give when worked by hand", () => {
  // 8,760 sweeps: 0.0018 for calls, 0.0584 for their time, 0.219 for PUTs and listings, and 0.0105 for GETs.
  expect(idleCost()).toEqual({
    sweep: expect.closeTo(0.2897, 3),
    metrics: 0.6,
    alarms: expect.closeTo(1.9),
    dashboard: 3,
  });
});
