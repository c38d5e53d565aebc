// The door to verifying, for the command line.
export { verifyEach } from "./each.ts";
