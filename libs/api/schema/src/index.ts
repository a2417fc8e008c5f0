export * from './causes';
export * from './crd';
export * from './defaults';
export * from './fields';
export * from './reference';
export * from './resource';
