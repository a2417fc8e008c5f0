import type { KeystoneApi } from '@plinth/api-keystone';
import { type Outcome, problemsIn } from '@plinth/conditions';
import {
  type Configuration,
  invalidSpec,
  joinMounts,
  partOf,
  readValue,
  STEPS,
  type Surroundings,
} from '@plinth/openstack';
import { CREDENTIAL_FOLDER, CREDENTIAL_REVISION, FERNET_FOLDER, keyMounts, REVISION } from '../keys/mounts';
import { ringIn } from '../keys/ring';
import { hiddenLifetimeProblems, keyCountOf, keyCountProblems } from '../keys/schedule';
import { type Domains, renderDomains } from '../ldap/render';
import { planCache, removeCacheFinalizers } from './cache';
import { renderCustomHttpd } from './custom-httpd';
import type { Inputs } from './inputs';
import { busPortsIn, discardBus, planNotifications, secretsIn } from './notifications';
import { extraMounts } from './pods';
import { adminOf, isOlderStyle, NAMES } from './profile';
import { renderRealms } from './realms';
import { SSO_CALLBACK } from './sso-callback';

export interface KeystoneConfiguration extends Configuration {
  /** The administrator's. It is empty while `inputProblems` say why. */
  readonly password: string;
  readonly domains: Domains;
}

const keySecretProblems = (api: KeystoneApi): Outcome[] =>
  passwordFieldsOnKeys(api).map((field) =>
    invalidSpec(field, `Secret ${NAMES.keys} is where the keys go`, 'keep passwords in another'),
  );

/** The fields that name the key Secret as a Secret of passwords. */
export function passwordFieldsOnKeys({ spec }: KeystoneApi): string[] {
  const fields = {
    'spec.secret': spec.secret,
    'spec.externalDatabase.secret': spec.externalDatabase?.secret,
  };
  return Object.entries(fields).flatMap(([field, name]) => (name === NAMES.keys ? field : []));
}

export function configure(inputs: Inputs, surroundings: Surroundings): KeystoneConfiguration {
  const { api, keys } = inputs;
  const { secret, enableSecureRBAC, httpdCustomization, debug } = api.spec;
  const given = readValue(secret, inputs.secret, adminOf(api).passwordKey, 'environment');
  const password = given.value ?? '';
  const { options: cacheOptions, mounts: cacheMounts, ports: cachePorts, ...cache } = planCache(inputs);
  const notifications = planNotifications(inputs);
  const httpd = renderCustomHttpd(inputs, { ...surroundings, notifications });
  const realms = renderRealms(inputs);
  const domains = renderDomains(inputs);
  const enforce = isOlderStyle(api) ? undefined : enableSecureRBAC;
  return {
    password,
    domains,
    sections: {
      ...domains.sections,
      database: { db_max_retries: -1 },
      cache: cacheOptions,
      ...notifications.sections,
      fernet_tokens: { key_repository: FERNET_FOLDER },
      fernet_receipts: { key_repository: FERNET_FOLDER },
      credential: { key_repository: CREDENTIAL_FOLDER },
      oslo_policy: { enforce_new_defaults: enforce, enforce_scope: enforce },
    },
    // Pods follow the keys and their number without a restart.
    liveSections: { fernet_tokens: { max_active_keys: keyCountOf(api) } },
    files: { ...httpd.files, ...realms.files, ...domains.files },
    defaultFiles: SSO_CALLBACK,
    mountPoints: ['fernet-keys', 'credential-keys', 'domains'],
    httpd: {
      processes: httpdCustomization.processNumber,
      files: Object.fromEntries([REVISION, CREDENTIAL_REVISION].map(({ path, file }) => [path, file])),
    },
    specProblems: [...keySecretProblems(api), ...keyCountProblems(api), ...domains.specProblems],
    inputProblems: [
      ...problemsIn(given),
      realms.outcome,
      ...domains.inputProblems,
      ...hiddenLifetimeProblems(inputs.configSecrets),
    ],
    dependencies: [
      ...(notifications.work ? [{ id: 'RabbitMqTransportURLReady', ...notifications.work }] : []),
      { id: 'MemcachedReady', ...cache },
      // Last, since a template may rest on the database and the cache.
      { ...partOf(STEPS.config.id, 'templates'), outcome: httpd.outcome },
    ],
    secrets: [password, ...secretsIn(notifications.url), ...domains.secrets],
    restartOn: [password, inputs.cacheTls?.secret?.data, inputs.mountedContent],
    dials: [...cachePorts, ...domains.ports, ...busPortsIn(notifications.url)],
    mounts: joinMounts(
      keyMounts(Math.max(keyCountOf(api), keys.secret ? ringIn(keys.secret).length : 0)),
      cacheMounts,
    ),
    isSyncAsleep: debug?.dbSync,
    server: {
      mounts: [...extraMounts(api), realms.mounts],
      asleep: debug?.service,
      dropUnused: [...removeCacheFinalizers(inputs, 'unused'), ...discardBus(inputs, 'unused')],
    },
  };
}
