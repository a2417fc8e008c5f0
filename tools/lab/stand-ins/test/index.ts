export * from './fixtures';
export * from './stage';
