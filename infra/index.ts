export type { Settings } from "../core/job/settings.ts";
export { Tsv2h5Pipeline } from "./pipeline.ts";
export type { Tsv2h5PipelineProps } from "./props.ts";
