export * from './fields';
export * from './neighbours';
