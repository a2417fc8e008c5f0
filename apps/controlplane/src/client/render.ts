import type { Client } from '@plinth/api-director';
import {
  type Container,
  type EnvVar,
  type PodSpec,
  unexpanded,
  type Volume,
  type VolumeMount,
} from '@plinth/api-kubernetes';
import type { Account } from '../common/account';
import { type Dns, podDns } from '../guest/dns';
import { INIT_SCRIPT_PATH, SCRIPTS_CONFIG_MAP } from './scripts';

/** Its one right matters on OpenShift alone, which otherwise refuses the pod's fixed user id. */
export const CLIENT_ACCOUNT: Account = {
  name: 'osp-director-operator-openstackclient',
  rules: [
    {
      apiGroups: ['security.openshift.io'],
      resources: ['securitycontextconstraints'],
      resourceNames: ['anyuid'],
      verbs: ['use'],
    },
  ],
};

/** The size of each PersistentVolumeClaim `<client>-<key>`. */
export const VOLUME_SIZES = { hosts: '1G', 'cloud-admin': '4G', 'kolla-src': '1G' };

export const IDM_KEYS = {
  IPA_SERVER: 'IdMServer',
  IPA_SERVER_USER: 'IdMAdminUser',
  IPA_SERVER_PASSWORD: 'IdMAdminPassword',
  IPA_REALM: 'IdMRealm',
};

const KOLLA_CONFIG = '/var/lib/kolla/config_files/config.json';

const literal = (name: string, value: string): EnvVar => ({ name, value: unexpanded(value) });

const fromSecret = (name: string, secret: string, key: string, optional?: true): EnvVar => ({
  name,
  valueFrom: { secretKeyRef: { name: secret, key, optional } },
});

/** `gitSecret` is the spec's, if that exists. */
export function renderPodSpec(
  client: Client,
  image: string,
  dns: Dns,
  gitSecret: string | undefined,
): PodSpec {
  const { name } = client.metadata;
  const { cloudName, runUID, runGID, deploymentSSHSecret, idmSecret, caConfigMap } = client.spec;
  const script = (subPath: string, mountPath: string): VolumeMount => ({
    name: 'scripts',
    subPath,
    mountPath,
    readOnly: true,
  });
  const container = (
    containerName: string,
    env: readonly EnvVar[],
    mounts: readonly VolumeMount[],
  ): Container => ({
    name: containerName,
    image,
    imagePullPolicy: 'Always',
    env: [
      literal('KOLLA_CONFIG_STRATEGY', 'COPY_ALWAYS'),
      ...(cloudName ? [literal('OS_CLOUD', cloudName)] : []),
      literal('FQDN', `${name}.${dns.domain}`),
      ...(gitSecret ? [fromSecret('GIT_URL', gitSecret, 'git_url', true)] : []),
      ...env,
    ],
    volumeMounts: [
      { name: 'cloud-admin', mountPath: '/home/cloud-admin' },
      { name: 'kolla-src', mountPath: '/var/lib/kolla/src' },
      { name: 'root-ssh', mountPath: '/root/.ssh' },
      ...mounts,
    ],
  });

  const filesOf = (secret: string | undefined, paths: Record<string, string>) =>
    secret
      ? [
          {
            secret: {
              name: secret,
              optional: true,
              items: Object.entries(paths).map(([key, path]) => ({ key, path })),
            },
          },
        ]
      : [];
  const sshFiles = [
    ...filesOf(deploymentSSHSecret, { identity: 'id_rsa', authorized_keys: 'id_rsa.pub', config: 'config' }),
    ...filesOf(gitSecret, { git_ssh_identity: 'git_id_rsa' }),
  ];
  const initOnly: Volume[] = [
    ...(sshFiles.length > 0
      ? [{ name: 'ssh-config', projected: { defaultMode: 0o600, sources: sshFiles } }]
      : []),
    ...(caConfigMap ? [{ name: 'ca-certs', configMap: { name: caConfigMap } }] : []),
  ];
  const idm = idmSecret
    ? [
        ...Object.entries(IDM_KEYS).map(([variable, key]) => fromSecret(variable, idmSecret, key)),
        literal('IPA_DOMAIN', dns.domain),
      ]
    : [];

  return {
    serviceAccountName: CLIENT_ACCOUNT.name,
    // No fsGroup: it would make the SSH keys group-readable, and ssh then refuses them.
    securityContext: { runAsUser: runUID, runAsGroup: runGID },
    terminationGracePeriodSeconds: 0,
    ...podDns(dns),
    initContainers: [
      container('init-0', idm, [
        script('kolla_config_init.json', KOLLA_CONFIG),
        script('init.sh', INIT_SCRIPT_PATH),
        { name: 'hosts', mountPath: '/mnt/etc' },
        ...initOnly.map((volume) => ({
          name: volume.name,
          mountPath: `/mnt/${volume.name}`,
          readOnly: true,
        })),
      ]),
    ],
    containers: [
      container(
        'openstackclient',
        [],
        [
          script('kolla_config.json', KOLLA_CONFIG),
          ...['hosts', 'hostname'].map((file) => ({
            name: 'hosts',
            subPath: file,
            mountPath: `/etc/${file}`,
          })),
        ],
      ),
    ],
    volumes: [
      ...Object.keys(VOLUME_SIZES).map((key) => ({
        name: key,
        persistentVolumeClaim: { claimName: `${name}-${key}` },
      })),
      { name: 'root-ssh', emptyDir: {} },
      { name: 'scripts', configMap: { name: SCRIPTS_CONFIG_MAP, defaultMode: 0o755 } },
      ...initOnly,
    ],
  };
}
