export * from './crd';
export * from './fields';
export * from './reference';
export * from './resource';
