export * from './ip-pool';
export * from './labels';
export * from './vino';
