import {
  connectionFiles,
  connectionUrl,
  type DatabaseConnection,
  type Files,
  hostOf,
  scriptsFor,
  servesTls,
  toHttpdConfig,
  toOsloConfig,
  withUsersFiles,
  wsgiScript,
} from '@plinth/openstack';
import type { Inputs } from './gather';
import { authtokenOptions, type Login } from './identity';
import { PLACEMENT } from './profile';

export const DATABASE_SECTION = 'placement_database';

/** The files of `/etc/placement`. */
export function renderConfig(inputs: Inputs, connection: DatabaseConnection, login: Login): Files {
  const { api, subject, exposures } = inputs;
  return withUsersFiles(subject, {
    'placement.conf': toOsloConfig({
      DEFAULT: { use_stderr: true },
      [DATABASE_SECTION]: { connection: connectionUrl(connection), max_retries: -1 },
      api: { auth_strategy: 'keystone' },
      oslo_policy: { policy_file: '/etc/placement/policy.yaml' },
      keystone_authtoken: authtokenOptions(inputs, login),
    }),
    'httpd.conf': toHttpdConfig(PLACEMENT, {
      hosts: exposures.map((exposure) => [exposure.endpoint, hostOf(subject, exposure)]),
      tls: servesTls(api.spec),
      processes: 3,
      timeoutSeconds: api.spec.apiTimeout ?? 60,
    }),
    ...connectionFiles(subject, connection),
  });
}

export const renderScripts = ({ subject }: Inputs): Files =>
  scriptsFor(subject, wsgiScript('placement.wsgi', 'init_application'));
