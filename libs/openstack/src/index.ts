// A service's controller, and what its hooks are given.
export * from './service/define';
export * from './service/hooks';
export * from './service/inputs';
export * from './service/serving';
export * from './service/steps';
export * from './service/subject';
export * from './service/uses';
export type { DefaultImages } from './release/image';
export { overrideProblems } from './service/check-spec';
export type { ServiceState } from './service/restore';
export type { ServiceFacts } from './service/status';
export { removeSharedFinalizers } from './service/teardown';

// Whether a service serves.
export { type Check, NOT_CHECKED, type Skipped } from './health/check';
export { servingGauges } from './health/gauges';
export { textsIn } from './health/judge';
export * from './health/monitor';
export type { Findings } from './health/probe';
export * from './health/serving';

// A section of a control plane.
export * from './control-plane/children';
export * from './control-plane/gather';
export * from './control-plane/inputs';
export * from './control-plane/plan';
export * from './control-plane/restore';
export * from './control-plane/status';
export * from './control-plane/steps';
export type { SectionManifest } from './control-plane/render';
export { isEnabled, type Section } from './control-plane/section';

// Conditions in the originals' words.
export * from './conditions';
export * from './outcomes';
export * from './texts';
export * from './unplanned';

// Parts for a service's own steps.
export * from './all';
export * from './exposure';
export * from './finalizers';
export * from './passwords';
export { type NamedSecret, snippetsIn } from './config/custom';
export { keyOf } from './config/revision';
export { ALLOW_NEW_SCHEMA } from './release/course';
export { customConfigOf, type Files } from './config/files';
export { CUSTOM_HTTPD_PREFIX } from './config/httpd';
export { NOT_IN_OSLO_VALUE, readOsloOption, type Sections, toOsloConfig } from './config/oslo';
export { connectionUrl } from './database/connection';
export { portsOf } from './network/policy';
export { discardRoute } from './network/route';
export { certificatesIn } from './pem';
export { POD_RULE } from './rbac';
export { credentialStatus } from './registration/credential';
export type { JobSetting } from './release/jobs';
export { recordIn } from './release/record';
export { admission } from './routes';
export { CA_BUNDLE_KEY, checkCaBundle, pemProblem, servesTls, type TlsSource } from './tls';
export { batchTemplate, cancelJob, planJob } from './workload/job';
export { gatherMountedContent } from './workload/mounted-content';
export {
  CONFIG_VOLUME,
  environment,
  joinMounts,
  mounted,
  type Mounts,
  PATHS,
  SECRET_MODE,
  secretVolume,
} from './workload/pod';
