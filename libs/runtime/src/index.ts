// What an app is made of.
export * from './plan/adoption';
export * from './plan/app';
export * from './plan/children';
export * from './plan/controller';
export * from './plan/inherited';
export { isMarker, isOwnerless, markerLabels, markerRef } from './plan/marker';
export * from './plan/permissions';
export { type Additions, PRUNING_ANNOTATIONS } from './plan/pruning';
export * from './plan/reader';
export * from './plan/restore';
export * from './plan/sliced';
export * from './plan/step';
export * from './plan/use';
export * from './plan/write';
export { runApp, runApps, version } from './process/run-app';
export { startApp } from './process/start-app';
export { withoutSecrets } from './redact';
export { shardOf } from './leader-election/assignment';
export { flagsOf, parseSettings, UsageError } from './process/settings';
export { PAUSE_ANNOTATION } from './reconcile/reconciler';

// For programs that talk to a cluster themselves.
export { backoffMs, pause } from './backoff';
export { Informer } from './cache/informer';
export { ApiClient } from './client/api-client';
export { Connection } from './client/connection';
export { kubeConfigFromEnvironment, kubeConfigFromFile, kubeConfigFromFiles } from './client/kubeconfig';
export { ApiError, hasCode, ifFound, messageOf } from './client/errors';
export { type RequestGuard, Transport } from './client/transport';
export { createLogger, LOG_LEVELS } from './process/log';
export { serve } from './process/server';

// For running the same loop on something other than a cluster.
export { type Io, Reconciler } from './reconcile/reconciler';
export { ownedPart } from './write/managed-fields';
export type { Written } from './write/writer';
