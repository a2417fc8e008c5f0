export { waitForExamples } from './examples';
export * from './play';
export * from './table';
export { NAMESPACE } from './act';
export { HYPERVISORS, RUNTIME_NAMESPACE } from './acts/vino-bmh';
export { applyExamples, EXAMPLES } from './examples';
