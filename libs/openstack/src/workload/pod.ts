import {
  type Container,
  type EnvVar,
  type PodSpec,
  unexpanded,
  type Volume,
  type VolumeMount,
} from '@plinth/api-kubernetes';
import { ENDPOINTS } from '@plinth/api-openstack';
import { itemsOf, type Revision } from '../config/revision';
import { serviceAccountName } from '../rbac';
import type { Subject } from '../service/subject';
import { CA_BUNDLE_KEY } from '../tls';

export const PATHS = {
  scripts: '/usr/local/bin/container-scripts',
  databaseOptions: '/etc/my.cnf',
  caBundle: `/etc/pki/ca-trust/extracted/pem/${CA_BUNDLE_KEY}`,
  /** The live mount of a Secret with a certificate. */
  certificate: (name: string) => `/var/lib/config-data/tls/${name}`,
  /** The last certificate and key from there that belonged together, in one file. */
  checkedCertificate: (name: string) => `/run/plinth/tls/${name}.pem`,
};

/** Where an API pod has its metrics, and says what it finds of its neighbours. */
export const MONITOR_PORT = 9464;

export const CONFIG_VOLUME = 'config-data';

/** Readable by the pod's group, and by nobody else. */
export const SECRET_MODE = 0o440;

export interface Mounts {
  readonly volumes: readonly Volume[];
  readonly mounts: readonly VolumeMount[];
}

export const joinMounts = (...all: readonly Mounts[]): Mounts => ({
  volumes: all.flatMap(({ volumes }) => volumes),
  mounts: all.flatMap(({ mounts }) => mounts),
});

export const mounted = (volume: Volume, ...places: Omit<VolumeMount, 'name'>[]): Mounts => ({
  volumes: [volume],
  mounts: places.map((place) => ({ name: volume.name, readOnly: true, ...place })),
});

export const secretVolume = (
  name: string,
  secretName: string,
  items?: { key: string; path: string }[],
): Volume => ({
  name,
  secret: { secretName, defaultMode: SECRET_MODE, items },
});

/** What every container of the service has: its configuration, the launcher, the CA bundle and room to write. */
export function commonMounts(subject: Subject, { config, scripts }: Revision): Mounts {
  const { name } = subject.profile;
  const bundle = subject.owner.spec.tls?.caBundleSecretName;
  return joinMounts(
    mounted(
      secretVolume(CONFIG_VOLUME, config.name, itemsOf(subject, config)),
      { mountPath: `/etc/${name}` },
      { mountPath: PATHS.databaseOptions, subPath: 'my.cnf' },
    ),
    mounted(secretVolume('scripts', scripts.name), { mountPath: PATHS.scripts }),
    mounted({ name: 'tmp', emptyDir: {} }, { mountPath: '/tmp', readOnly: undefined }),
    mounted(
      { name: 'plinth-state', emptyDir: { medium: 'Memory' } },
      { mountPath: '/run/plinth', readOnly: undefined },
    ),
    ...(bundle
      ? [
          mounted(secretVolume('combined-ca-bundle', bundle), {
            mountPath: PATHS.caBundle,
            subPath: CA_BUNDLE_KEY,
          }),
        ]
      : []),
  );
}

export const certificateMounts = ({ owner }: Subject): Mounts =>
  joinMounts(
    ...ENDPOINTS.flatMap((endpoint) => {
      const secretName = owner.spec.tls?.api?.[endpoint]?.secretName;
      return secretName
        ? [
            mounted(secretVolume(`${endpoint}-tls-certs`, secretName), {
              mountPath: PATHS.certificate(endpoint),
            }),
          ]
        : [];
    }),
  );

export const environment = (values: Readonly<Record<string, string>>): EnvVar[] =>
  Object.entries(values).map(([name, value]) => ({ name, value: unexpanded(value) }));

/** For Jobs. The configuration makes the API wait for its database without end, but a Job has to fail to report the cause. */
export function limitedRetries(section: string): EnvVar[] {
  const prefix = `OS_${section.toUpperCase()}__`;
  return environment({ [`${prefix}MAX_RETRIES`]: '2', [`${prefix}RETRY_INTERVAL`]: '2' });
}

/** A container refuses to start if its image turns out to have another release, as when a tag has moved. */
export const expectedRelease = (release: number | undefined): EnvVar[] =>
  release === undefined ? [] : environment({ PLINTH_RELEASE: String(release) });

export const launch = ({ profile }: Subject, ...args: readonly string[]): string[] => [
  '/bin/sh',
  `${PATHS.scripts}/launch.sh`,
  profile.name,
  ...args.map(unexpanded),
];

export const SLEEP = ['/bin/sh', '-c', 'trap exit TERM; while sleep 1; do :; done'];

/** A pod of one container that passes the `restricted` Pod Security level, with a read-only root. */
export function podSpec(subject: Subject, container: Container, { volumes, mounts }: Mounts): PodSpec {
  const { uid } = subject.profile;
  const { nodeSelector = {}, tolerations, priorityClassName, imagePullSecrets } = subject.owner.spec;
  return {
    serviceAccountName: serviceAccountName(subject),
    automountServiceAccountToken: false,
    // A Service named like the service would set variables that its tools read.
    enableServiceLinks: false,
    nodeSelector: Object.keys(nodeSelector).length > 0 ? nodeSelector : undefined,
    tolerations,
    priorityClassName: priorityClassName || undefined,
    imagePullSecrets,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: uid,
      runAsGroup: uid,
      fsGroup: uid,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    volumes: [...volumes],
    containers: [
      {
        ...container,
        env: [{ name: 'HOME', value: '/tmp' }, { name: 'LANG', value: 'C.UTF-8' }, ...(container.env ?? [])],
        volumeMounts: [...mounts],
        // The end of the log becomes the cause in our conditions.
        terminationMessagePolicy: 'FallbackToLogsOnError',
        securityContext: {
          allowPrivilegeEscalation: false,
          readOnlyRootFilesystem: true,
          capabilities: { drop: ['ALL'] },
        },
      },
    ],
  };
}
