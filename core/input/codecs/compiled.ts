export const compile = (base64: string): WebAssembly.Module => new WebAssembly.Module(Buffer.from(base64, "base64"));
