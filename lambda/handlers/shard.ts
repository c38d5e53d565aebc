import { taskSchema } from "../deployment/payload.ts";
import { shard } from "../steps/index.ts";
import { handlerOf } from "./handler.ts";

export const handler = handlerOf(taskSchema, shard);
