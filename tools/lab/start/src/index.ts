export { waitForExamples } from './examples';
export * from './play';
export * from './table';
