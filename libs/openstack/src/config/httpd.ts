import type { Endpoint } from '@plinth/api-openstack';
import type { Profile } from '../service/subject';
import { MONITOR_PORT, PATHS } from '../workload/pod';

/** Each virtual host includes the files of the service's folder whose names start so. */
export const CUSTOM_HTTPD_PREFIX = 'httpd_custom_';

export interface HttpdSettings {
  /** The host name of each endpoint's Service. The first is the default. */
  readonly hosts: readonly (readonly [Endpoint, string])[];
  readonly tls: boolean;
  readonly processes: number;
  readonly timeoutSeconds: number;
  /** Files to serve as they are, by URL path. */
  readonly files?: Readonly<Record<string, string>>;
}

/** Everything in it is a number, a name of a Kubernetes object, or a constant, so nothing needs escaping. */
export function toHttpdConfig(
  { name, port }: Profile,
  { hosts, tls, processes, timeoutSeconds, files = {} }: HttpdSettings,
): string {
  const virtualHost = ([endpoint, host]: readonly [Endpoint, string]) => [
    '',
    `<VirtualHost *:${port}>`,
    ...[
      `ServerName ${host}`,
      `ServerAlias ${host}.*`,
      `TimeOut ${timeoutSeconds}`,
      ...(tls ? ['SSLEngine on', `SSLCertificateFile ${PATHS.checkedCertificate(endpoint)}`] : []),
      ...Object.entries(files).map(([path, file]) => `Alias ${path} ${file}`),
      `WSGIDaemonProcess ${endpoint} processes=${processes} threads=1 display-name=${name}-${endpoint} home=/tmp lang=C.UTF-8 locale=C.UTF-8`,
      // Naming both groups loads the service as Apache starts, and not on the first request.
      `WSGIScriptAlias / ${PATHS.scripts}/${name}.wsgi process-group=${endpoint} application-group=%{GLOBAL}`,
      'WSGIPassAuthorization On',
      `IncludeOptional /etc/${name}/${CUSTOM_HTTPD_PREFIX}*`,
      'IncludeOptional /etc/httpd/conf_custom/*.conf',
    ].map((line) => `  ${line}`),
    '</VirtualHost>',
  ];
  return [
    '# The launcher writes this from what it finds in the image.',
    'Include /tmp/image.conf',
    `ServerName ${name}`,
    'ServerTokens Prod',
    'TraceEnable off',
    'DefaultRuntimeDir /tmp',
    'PidFile /tmp/httpd.pid',
    'WSGISocketPrefix /tmp/wsgi',
    'WSGIRestrictEmbedded On',
    `Listen ${port}`,
    '# A client that kept its connection would stay on a pod that is stopping, and be cut off.',
    'KeepAlive Off',
    'ErrorLog /dev/stderr',
    'CustomLog /dev/stderr "%h %t \\"%r\\" %>s %b %D \\"%{X-Forwarded-For}i\\""',
    ...(tls ? ['SSLProtocol all -SSLv3 -TLSv1 -TLSv1.1'] : []),
    ...hosts.flatMap(virtualHost),
    '',
    `Listen ${MONITOR_PORT}`,
    `<VirtualHost *:${MONITOR_PORT}>`,
    '  CustomLog /dev/null -',
    `  WSGIDaemonProcess monitor threads=4 display-name=${name}-monitor home=/tmp lang=C.UTF-8 locale=C.UTF-8`,
    `  WSGIScriptAlias / ${PATHS.scripts}/monitor.wsgi process-group=monitor application-group=%{GLOBAL}`,
    '</VirtualHost>',
    '',
  ].join('\n');
}
