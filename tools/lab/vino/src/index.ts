export * from './nodes';
export * from './restart';
