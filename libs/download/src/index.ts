// Fetching a URL that a user chose, from a pod on a node's own network.
export * from './client';
export * from './size';
