// For the benchmark, whose churn is these stories.
export { damage, edit } from './interference';
export { claimsReady } from './promises/readiness';
export { startLab, startStandIns } from './stand-ins';
export { STORIES } from './stories';
export type { Story } from './stories/story';
export { namespaceOfRun, replay, Witness } from './witness';
