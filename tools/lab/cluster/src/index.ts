export type { AppProcess } from './app-process';
export { type AuditedRequest, isWrite, SYSTEM_NAMESPACE } from './audit';
export * from './lab';
export * from './proxy';
export * from './until';
export { upstreamFolder } from './upstream';
export { KUBERNETES_VERSION } from './binaries/releases';
export * from './binaries/tools';
export * from './supervised';
