import { roleOf } from "../../../core/unpacking.ts";
import type { Deployment } from "../../deployment/deployment.ts";

/** Whether an object in the input bucket is one to convert. The rule is that for a folder on the command line. */
export function isInput({ inputPrefix, settings }: Pick<Deployment, "inputPrefix" | "settings">, key: string): boolean {
  return (
    key.startsWith(inputPrefix) && !key.endsWith("/") && roleOf(key.slice(inputPrefix.length), settings) === "table"
  );
}
