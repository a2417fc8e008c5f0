export * from './api';
export * from './control-plane';
export * from './version';
