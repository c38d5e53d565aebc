import type * as h5wasm from "h5wasm/node";

export type H5wasm = typeof h5wasm;

let loading: Promise<H5wasm> | undefined;

/**
 * Loads h5wasm on first use, since that takes a quarter of a second. Makes it throw errors instead of printing them.
 */
export function loadH5wasm(): Promise<H5wasm> {
  loading ??= import("h5wasm/node").then(async (library) => {
    (await library.ready).activate_throwing_error_handler();
    return library;
  });
  return loading;
}
