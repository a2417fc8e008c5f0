// Manifests of any size, for the fault suite and the benchmark.
export * from './compute';
export * from './identity';
export * from './item';
export * from './network';
export * from './vino';
