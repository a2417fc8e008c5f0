// The examples, with the changes that one emulating node needs.
import { readFileSync } from 'node:fs';
import { isRecord } from '@plinth/api-kubernetes';
import { IRONIC_FILES } from '@plinth/lab-node';
import { type Document, parseDocument } from 'yaml';
import { EXAMPLES } from '../examples';

export const UNCHANGED_EXAMPLES = ['netconfig/networks.yaml', 'vino-bmh/network-data.yaml'].map(
  (file) => `${EXAMPLES}/${file}`,
);

/** The NetConfig's control plane network, with its gateway's address for the bridge. */
const CONTROL_PLANE = {
  name: 'ctlplane',
  bridgeName: 'provisioning',
  subnet: '192.0.2.0/24',
  staticAllocationStart: '192.0.2.1',
  staticAllocationStop: '192.0.2.1',
  macPrefix: '52:54:00:24:00:00',
};

function example(file: string, change: (document: Document) => void): object {
  const document = parseDocument(readFileSync(`${EXAMPLES}/${file}`, 'utf8'));
  change(document);
  const manifest: unknown = document.toJS();
  return isRecord(manifest) ? manifest : {};
}

export const labVino = (): object =>
  example('vino-bmh/vino.yaml', (vino) => {
    vino.setIn(['spec', 'accelerator'], 'emulation');
    vino.deleteIn(['spec', 'configuration']);
    vino.setIn(['spec', 'nodes', 0, 'count'], 1);
    vino.addIn(['spec', 'networks'], CONTROL_PLANE);
  });

export const labBaremetalSet = (): object =>
  example('controlplane/computes.yaml', (set) => {
    set.setIn(['spec', 'count'], 1);
    set.setIn(['spec', 'baseImageUrl'], `${IRONIC_FILES}/debian/disk.qcow2`);
  });
