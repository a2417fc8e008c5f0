import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { type Lab, until } from '@plinth/lab';
import { IRONIC_IMAGE, nodeCache } from '../layout';
import { importOnce } from '../node';
import { writeFiles } from '../write-files';
import { HTTP_PORT, IRONIC_URL, ironicConf, STATE } from './ironic-settings';

const folderOf = (lab: Lab) => join(lab.folder, 'ironic');

/** The CA by which Ironic checks a BMC's certificate, from its next connection on. */
export const trustBmcCa = (lab: Lab, ca: string): void => writeFiles(folderOf(lab), { 'bmc-ca.crt': ca });

/** Runs Ironic and its web server on the node's network, as the pod `ironic` of the namespace `default`. */
export async function startIronic(lab: Lab, signal?: AbortSignal): Promise<void> {
  const { ramdisk, debianDisk, busyboxDisk } = nodeCache();
  for (const name of ['http', 'tftp']) mkdirSync(join(folderOf(lab), name), { recursive: true });
  writeFiles(folderOf(lab), { 'ironic.conf': ironicConf() });
  trustBmcCa(lab, rootCertificates.join('\n'));
  await importOnce(IRONIC_IMAGE);

  const served = { ramdisk, debian: debianDisk, busybox: busyboxDisk };
  const container = (name: string, script: string) => ({
    name,
    image: IRONIC_IMAGE,
    command: ['sh', '-c', script],
    workingDir: STATE,
    volumeMounts: [
      { name: 'state', mountPath: STATE },
      ...Object.keys(served).map((each) => ({
        name: each,
        mountPath: `${STATE}/http/${each}`,
        readOnly: true,
      })),
    ],
  });
  const spec = {
    hostNetwork: true,
    automountServiceAccountToken: false,
    initContainers: [container('schema', 'ironic-dbsync --config-file=ironic.conf create_schema')],
    containers: [
      container('ironic', `exec ironic --config-file=${STATE}/ironic.conf`),
      container('files', `exec busybox httpd -f -p ${HTTP_PORT} -h http`),
    ],
    volumes: Object.entries({ state: folderOf(lab), ...served }).map(([name, path]) => ({
      name,
      hostPath: { path },
    })),
  };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { namespace: 'default', name: 'ironic' }, spec };
  // The namespace's service account may not exist yet.
  await until(() => lab.kubectl(['create', '-f', '-'], [pod]), { signal });
  await until(
    async () => {
      const drivers = await (await fetch(`${IRONIC_URL}/v1/drivers`)).text();
      if (!drivers.includes('redfish')) throw new Error(`Ironic has no Redfish driver yet: ${drivers}`);
    },
    { timeoutMs: 300_000, signal },
  );
}
