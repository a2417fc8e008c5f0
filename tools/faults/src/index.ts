// For the benchmark, whose churn is these lifecycles.
export { damage, edit } from './interference';
export { claimsReady } from './invariants/readiness';
export { startLab, startStandIns } from './stand-ins';
export { LIFECYCLES } from './lifecycles';
export type { Lifecycle } from './lifecycles/lifecycle';
export { namespaceOfRun, replay, Recorder } from './recorder';
