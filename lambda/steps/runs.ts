// The door for the commands that submit a run, replay one, or ask how one went.

export { type Context, storesOf } from "./context.ts";
export { settingsFor } from "./convert/settings-files.ts";
export { isInput } from "./intake/inputs.ts";
export { advance, enqueue, queuedRuns } from "./intake/queue.ts";
export { type Creation, creationsIn } from "./intake/s3-event.ts";
export { trigger, type Upload, uploadOf } from "./intake/trigger.ts";
export { isCurrentOutput, outputKey } from "./publish/output-metadata.ts";
export { isReportOf, runningReport, storedReport } from "./publish/report-file.ts";
export { platformFailure, thrownFailure } from "./step-error.ts";
export { type Progress, progressOf } from "./work/progress.ts";
export { WorkArea } from "./work/work-area.ts";
