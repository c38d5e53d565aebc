/** A decoder's WebAssembly, in base64. `npm run build` writes it. */
declare const binary: string;
export default binary;
