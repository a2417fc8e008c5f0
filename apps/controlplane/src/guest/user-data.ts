import { escapeForYaml } from '@plinth/api-kubernetes';
import { stringify } from 'yaml';
import type { Access } from './access';

export const FENCING_DISK = 'fencingdisk';

const PLACEHOLDER_ID = 'f'.repeat(32);

/** Guest images name their boot entries after a placeholder machine id, and kernel updates would then miss them. */
const RENAME_BOOT_ENTRIES = `for entry in /boot/loader/entries/${PLACEHOLDER_ID}-*; do if [ -e "$entry" ]; then mv "$entry" "$(echo "$entry" | sed "s/${PLACEHOLDER_ID}/$(cat /etc/machine-id)/")"; fi; done`;

const INSTALL_FENCING_KUBECONFIG = [
  'install -d -m 0700 /root/kubeconfig /run/fencing',
  `mount -o ro /dev/disk/by-id/virtio-${FENCING_DISK} /run/fencing`,
  'install -o root -g root -m 0600 /run/fencing/* /root/kubeconfig',
  'umount /run/fencing',
];

/** TripleO picks interfaces by their addresses, and would be misled by those that SLAAC adds. */
const STOP_IPV6_AUTOCONF = [
  "nmcli -t -f DEVICE,TYPE,STATE device | grep -v ':loopback:' | grep ':connected' | cut -d: -f1 | xargs -r -I DEVICE nmcli device modify DEVICE ipv6.method link-local",
  'echo IPV6_AUTOCONF=no >> /etc/sysconfig/network',
];

/** Block YAML in which every text is in double quotes, on one line. */
export const toYaml = (value: unknown): string =>
  escapeForYaml(
    stringify(value, {
      version: '1.1',
      defaultKeyType: 'PLAIN',
      defaultStringType: 'QUOTE_DOUBLE',
      doubleQuotedAsJSON: true,
      lineWidth: 0,
    }),
  );

/** Jinja's three kinds of tag all start with a brace, which YAML can spell without one. */
const hiddenFromJinja = (yaml: string) => yaml.replaceAll('{', '\\x7b');

const logins = ({ authorizedKeys, rootPassword }: Access) => ({
  users: [
    {
      name: 'cloud-admin',
      ssh_authorized_keys: authorizedKeys,
      sudo: 'ALL=(ALL) NOPASSWD:ALL',
      shell: '/bin/bash',
    },
  ],
  // The newer `users` form is unknown to the cloud-init of RHEL 8.4.
  chpasswd: rootPassword === undefined ? undefined : { list: [`root:${rootPassword}`], expire: false },
});

/** One for all the VMs of a set: each fills in its own name. */
export function vmUserData(access: Access, domain: string, isTripleoRole: boolean): string {
  const config = toYaml({
    fqdn: `.${domain}`,
    ...logins(access),
    ...(isTripleoRole && {
      bootcmd: [RENAME_BOOT_ENTRIES, ...INSTALL_FENCING_KUBECONFIG],
      runcmd: STOP_IPV6_AUTOCONF,
    }),
  });
  const template = hiddenFromJinja(config).replace(/^fqdn: "/, '$&{{ v1.local_hostname }}');
  return `## template: jinja\n#cloud-config\n${template}`;
}

export const baremetalUserData = (access: Access, fqdn: string): string =>
  `#cloud-config\n${toYaml({ fqdn, ...logins(access), bootcmd: [RENAME_BOOT_ENTRIES] })}`;
