import { caughtSchema } from "../deployment/payload.ts";
import { fail } from "../steps/index.ts";
import { handlerOf } from "./handler.ts";

export const handler = handlerOf(caughtSchema, fail);
