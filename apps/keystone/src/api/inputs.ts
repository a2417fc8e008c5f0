import type { KeystoneApiWithDefaults } from '@plinth/api-keystone';
import type { ConfigMap, CronJob, Job, KubeObject, Secret } from '@plinth/api-kubernetes';
import type { Memcached, Route, TransportUrl } from '@plinth/api-openstack';
import type { NamedSecret, ServiceInputs } from '@plinth/openstack';
import type { KeyInputs } from '../keys/gather';

/** What Keystone reads beside what every service does. */
export interface KeystoneInputs {
  readonly keys: KeyInputs;
  readonly caches: readonly Memcached[];
  /** The Secret of the cache's CA and client certificate, if it has one. */
  readonly cacheTls: NamedSecret | undefined;
  readonly ldapSecrets: readonly NamedSecret[];
  readonly domainsJob: Job | undefined;
  /** What the Secrets and ConfigMaps of `extraMounts` hold. */
  readonly mountedContent: readonly unknown[];
  readonly route: Route | undefined;
  readonly hasRoutes: boolean;
  readonly bootstrap: Job | undefined;
  readonly credentialJob: Job | undefined;
  readonly cronJob: CronJob | undefined;
  readonly httpdSecret: Secret | undefined;
  readonly realmSecret: Secret | undefined;
  readonly clouds: ConfigMap | undefined;
  readonly cloudsSecret: Secret | undefined;
  readonly bus: {
    readonly transport: TransportUrl | undefined;
    readonly secretName: string;
    readonly secret: Secret | undefined;
    /** The Secrets of the current login and of earlier ones. */
    readonly logins: readonly Secret[];
    readonly hasOperator: boolean;
  };
  /** The KeystoneServices and KeystoneEndpoints. They are read only during deletion, which waits for them. */
  readonly dependants: readonly KubeObject[];
}

export type Inputs = ServiceInputs<KeystoneApiWithDefaults> & KeystoneInputs;
