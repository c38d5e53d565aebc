import { stateSchema } from "../deployment/payload.ts";
import { finish } from "../steps/index.ts";
import { handlerOf } from "./handler.ts";

export const handler = handlerOf(stateSchema, finish);
