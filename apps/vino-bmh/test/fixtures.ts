import { secretData } from '@plinth/api-kubernetes';

export const RUNTIME = 'vino-system';
export const PASSWORD = 'p@ss: "w$(ord)"';

/** A network of the second generation on 10.<octet>.0.0/16. */
export const network = (octet = 0, fields = {}) => ({
  name: 'net',
  subnet: `10.${octet}.0.0/16`,
  staticAllocationStart: `10.${octet}.0.10`,
  staticAllocationStop: `10.${octet}.0.250`,
  dhcpAllocationStart: `10.${octet}.4.0`,
  dhcpAllocationStop: `10.${octet}.4.255`,
  macPrefix: `52:54:00:${String(octet).padStart(2, '0')}:00:00`,
  ...fields,
});

/** The same in the first generation: no bridge, slices or MAC prefix. */
export const oldNetwork = (octet = 0, fields = {}) => ({
  name: 'net',
  subnet: `10.${octet}.0.0/16`,
  allocationStart: `10.${octet}.0.10`,
  allocationStop: `10.${octet}.0.250`,
  ...fields,
});

export const port = (name = 'eth0', on = 'net') => ({ name, network: on });

export const set = (fields = {}) => ({
  name: 'worker',
  count: 1,
  networkInterfaces: [port()],
  networkDataTemplate: { name: 'template' },
  ...fields,
});

export const vino = (namespace, name, spec) => ({
  apiVersion: 'airship.airshipit.org/v1',
  kind: 'Vino',
  metadata: { namespace, name },
  spec: { bmcCredentials: { username: 'admin', password: PASSWORD }, nodes: [set()], ...spec },
});

export const ADDRESSES = '{{ range .Interfaces }}{{ .IPAddress }} {{ .MACAddress }};{{ end }}';

export const template = (namespace, text = ADDRESSES, name = 'template') => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace, name },
  data: secretData({ template: text }),
});

export const POD = 'spec: {template: {spec: {containers: [{name: sushy, image: sushy}]}}}';

export const daemonSetTemplate = (text = POD, namespace = RUNTIME, name = 'vino-daemonset-template') => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { namespace, name },
  data: { template: text },
});

export const pool = (name, spec) => ({
  apiVersion: 'airship.airshipit.org/v1',
  kind: 'IPPool',
  metadata: { namespace: RUNTIME, name },
  spec: { ranges: [], allocatedIPs: [], ...spec },
});

export const workers = (count) => ({ nodes: [set({ count })] });
