import { taskSchema } from "../deployment/payload.ts";
import { place } from "../steps/index.ts";
import { handlerOf } from "./handler.ts";

export const handler = handlerOf(taskSchema, place);
