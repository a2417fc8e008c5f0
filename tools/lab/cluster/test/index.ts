// The harness of all tests that run on an API server.
export * from './fixtures';
export * from './suite';
export * from './test-namespace';
