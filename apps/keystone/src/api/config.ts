import {
  connectionFiles,
  connectionUrl,
  type DatabaseConnection,
  type Files,
  hostOf,
  scriptsFor,
  type Sections,
  servesTls,
  toHttpdConfig,
  toOsloConfig,
  withUsersFiles,
  wsgiScript,
} from '@plinth/openstack';
import { CREDENTIAL_FOLDER, CREDENTIAL_REVISION, FERNET_FOLDER, REVISION } from '../keys/mounts';
import type { Inputs } from './gather';
import { isOlderStyle, KEYSTONE } from './profile';

export interface Settings {
  readonly connection: DatabaseConnection;
  /** Those of the cache and of notifications. */
  readonly sections: Sections;
  /** Those that come from the user's Secrets. */
  readonly files: Files;
}

/** The files of `/etc/keystone`, and the same without the number of token keys. */
export function renderConfig(
  { api, subject, exposures }: Inputs,
  { connection, sections, files }: Settings,
  keyCount: number,
): { files: Files; withoutKeyCount: Files } {
  const { apiTimeout = 60, httpdCustomization, enableSecureRBAC = true } = api.spec;
  const enforce = isOlderStyle(api) ? undefined : enableSecureRBAC;
  const keystoneConf = (max_active_keys?: number) =>
    toOsloConfig({
      DEFAULT: { use_stderr: true },
      database: { connection: connectionUrl(connection), max_retries: -1, db_max_retries: -1 },
      ...sections,
      fernet_tokens: { key_repository: FERNET_FOLDER, max_active_keys },
      fernet_receipts: { key_repository: FERNET_FOLDER },
      credential: { key_repository: CREDENTIAL_FOLDER },
      oslo_policy: { enforce_new_defaults: enforce, enforce_scope: enforce },
    });
  const all = withUsersFiles(subject, {
    ...files,
    'keystone.conf': keystoneConf(keyCount),
    'httpd.conf': toHttpdConfig(KEYSTONE, {
      hosts: exposures.map((exposure) => [exposure.endpoint, hostOf(subject, exposure)]),
      tls: servesTls(api.spec),
      processes: httpdCustomization?.processNumber ?? 3,
      timeoutSeconds: apiTimeout,
      files: Object.fromEntries([REVISION, CREDENTIAL_REVISION].map(({ path, file }) => [path, file])),
    }),
    ...connectionFiles(subject, connection),
  });
  return { files: all, withoutKeyCount: { ...all, 'keystone.conf': keystoneConf() } };
}

export const renderScripts = ({ subject }: Inputs): Files =>
  scriptsFor(subject, wsgiScript('keystone.server.wsgi', 'initialize_public_application'));
