import { setFlagsFromString } from "node:v8";
import type * as h5wasm from "h5wasm/node";
import { limitOn } from "../job/process-limits.ts";

export type H5wasm = typeof h5wasm;

/** In WebAssembly's pages of 64 KiB. */
const PAGES = { reserved: 2048, usualLimit: 65_536 } as const;

/**
 * V8 reserves addresses for all that a memory may grow to, which for h5wasm is 2 GiB. Where addresses are limited, V8's
 * own limit is therefore lowered while h5wasm loads. A memory that later outgrows its reservation is moved.
 */
async function sparingAddresses<Result>(load: () => Promise<Result>): Promise<Result> {
  if (limitOn("address space") === Infinity) return load();
  setFlagsFromString(`--wasm-max-mem-pages=${PAGES.reserved}`);
  return load().finally(() => setFlagsFromString(`--wasm-max-mem-pages=${PAGES.usualLimit}`));
}

let loading: Promise<H5wasm> | undefined;

/**
 * Loads h5wasm on first use, since that takes a quarter of a second. Makes it throw errors instead of printing them.
 */
export function loadH5wasm(): Promise<H5wasm> {
  loading ??= sparingAddresses(async () => {
    const library = await import("h5wasm/node");
    (await library.ready).activate_throwing_error_handler();
    return library;
  });
  return loading;
}
