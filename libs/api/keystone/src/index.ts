export * from './api';
export * from './catalog';
