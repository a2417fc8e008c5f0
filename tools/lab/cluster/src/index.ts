export type { AppProcess } from './app-process';
export { type AuditedRequest, isWrite, SYSTEM_NAMESPACE } from './audit';
export * from './lab';
export * from './proxy';
export * from './until';
export { upstreamFolder } from './upstream';
