import { stateSchema } from "../deployment/payload.ts";
import { unpack } from "../steps/index.ts";
import { handlerOf } from "./handler.ts";

export const handler = handlerOf(stateSchema, unpack);
