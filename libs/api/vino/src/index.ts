export * from './agent';
export * from './cpu-list';
export * from './hypervisor';
export * from './ip-pool';
export * from './labels';
export * from './vino';
export * from './vnc';
