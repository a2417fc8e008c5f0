// Boots a VirtualMachine in libvirt and QEMU, in the way that KubeVirt's virt-launcher does.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { complete, Pod } from '@plinth/api-kubernetes';
import { chartImageOf, IRONIC_IMAGE, nodeCache } from '@plinth/lab-node';
import XmlBuilder from 'fast-xml-builder';
import { eventually } from './hypervisor';

const iso = (name, label, files) =>
  `genisoimage -quiet -follow-links -J -r -V ${label} -o ${name} -graft-points ${files}`;

/** The command that makes the file of a volume. */
function commandFor({ name, dataVolume, cloudInitNoCloud: cloudInit, secret }) {
  if (dataVolume) return `qemu-img convert -O raw /image/disk.qcow2 ${name}`;
  if (secret) return iso(name, 'cfgdata', `/secrets/${secret.secretName}/*`);
  const files = {
    'user-data': `/secrets/${cloudInit.secretRef.name}/userdata`,
    'network-config': `/secrets/${cloudInit.networkDataSecretRef.name}/networkdata`,
    'meta-data': 'meta-data',
  };
  return iso(
    name,
    'cidata',
    Object.entries(files)
      .map((pair) => pair.join('='))
      .join(' '),
  );
}

function domainXml({ metadata, spec }, bridgeOf) {
  const { domain, networks } = spec.template.spec;
  const devices = {
    disk: domain.devices.disks.map(({ name, disk, serial, bootOrder }, index) => ({
      $type: 'file',
      source: { $file: `/vm/${name}` },
      target: { $dev: `vd${'abcdefgh'[index]}`, $bus: disk.bus },
      serial,
      boot: bootOrder && { $order: bootOrder },
    })),
    interface: domain.devices.interfaces.map(({ name, model }) => ({
      $type: 'bridge',
      source: { $bridge: bridgeOf(networks.find((network) => network.name === name)) },
      model: { $type: model },
    })),
    rng: { $model: 'virtio', backend: { $model: 'random' } },
    serial: { $type: 'file', source: { $path: '/vm/console.log' } },
  };
  return new XmlBuilder({ ignoreAttributes: false, attributeNamePrefix: '$' }).build({
    domain: {
      $type: 'qemu',
      name: metadata.name,
      memory: { $unit: 'GiB', '#text': parseInt(domain.resources.requests.memory) },
      vcpu: domain.cpu.cores,
      os: { type: { $machine: 'q35', '#text': 'hvm' } },
      features: { acpi: '' },
      devices,
    },
  });
}

/** The root disk is the lab's Debian. `bridgeOf` names the node's bridge for one of the VM's networks. */
export async function launch(lab, vm, bridgeOf) {
  const { namespace, name } = vm.metadata;
  const { hostname, volumes } = vm.spec.template.spec;
  const folder = join(lab.folder, name);
  mkdirSync(folder);
  writeFileSync(
    join(folder, 'meta-data'),
    JSON.stringify({ 'instance-id': vm.metadata.uid, 'local-hostname': hostname }),
  );
  writeFileSync(join(folder, 'domain.xml'), domainXml(vm, bridgeOf));

  const secrets = volumes.flatMap(({ secret, cloudInitNoCloud: data }) =>
    data ? [data.secretRef.name, data.networkDataSecretRef.name] : (secret?.secretName ?? []),
  );
  const mounts = [
    ['/vm', { hostPath: { path: folder } }],
    ['/image', { hostPath: { path: nodeCache().debianDisk } }],
    ['/run/vino', { emptyDir: {} }],
    ...secrets.map((secretName) => [`/secrets/${secretName}`, { secret: { secretName } }]),
  ];
  const volumeMounts = mounts.map(([mountPath], index) => ({ name: `v${index}`, mountPath }));
  const command = ['sh', '-ec', volumes.map(commandFor).join('\n')];
  const spec = {
    hostNetwork: true,
    initContainers: [{ name: 'disks', image: IRONIC_IMAGE, workingDir: '/vm', command, volumeMounts }],
    containers: [
      {
        name: 'libvirt',
        image: chartImageOf('vino-libvirt'),
        securityContext: { privileged: true },
        volumeMounts,
      },
    ],
    volumes: mounts.map(([, source], index) => ({ name: `v${index}`, ...source })),
  };
  await lab.client.create(Pod, complete(Pod, { metadata: { namespace, name }, spec }));
  lab.onStop(() => lab.kubectl(['delete', 'pod', '-n', namespace, name]));
  const virsh = (...args) =>
    lab.kubectl(['exec', '-n', namespace, name, '-c', 'libvirt', '--', 'virsh', ...args]);
  await eventually(() => virsh('version'));
  await virsh('create', '/vm/domain.xml');
}
