export * from './api';
export * from './application-credential';
export * from './catalog';
