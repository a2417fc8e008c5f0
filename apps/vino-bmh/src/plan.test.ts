import { isLabelValue, isObjectName } from '@plinth/api-kubernetes';
import { GATEWAY_LABEL, HOLDER_ANNOTATION, NAME_LABEL, NAMESPACE_LABEL } from '@plinth/api-vino';
import {
  daemonSetTemplate,
  network,
  oldNetwork,
  PASSWORD,
  POD,
  pool,
  port,
  set,
  template,
  vino,
} from '../test/fixtures';
import {
  built,
  byName,
  deleted,
  edited,
  given,
  ledgerOf,
  messagesOf,
  networkDataOf,
  node,
  pod,
  problemsOf,
  recorded,
  started,
  valuesOn,
  writesOf,
  written,
} from '../test/plans';
import { planInSlices } from './plan';
import { planTeardown } from './teardown';

const HOST = 'ns-v-a-worker-0';
const withNetwork = (fields) => ({ networks: [network(0, fields)] });
const withSet = (fields) => ({ nodes: [set(fields)] });
const aged = (object, second) => ({
  ...object,
  metadata: { ...object.metadata, creationTimestamp: `2030-01-01T00:00:0${second}Z` },
});

describe('an invalid Vino is told why, and writes nothing', () => {
  const existing = (spec) => ({ pools: [pool('old', { subnet: '10.0.0.0/16', ...spec })] });

  test.each(
    [
      [withNetwork({ subnet: '10.0.0.0' }), 'subnet "10.0.0.0" is not a CIDR'],
      [
        withNetwork({ staticAllocationStart: '10.0.0.300' }),
        'staticAllocationStart "10.0.0.300" is not an IP address',
      ],
      [
        withNetwork({ staticAllocationStop: '10.0.0.9' }),
        'staticAllocationStop 10.0.0.9 does not come after',
      ],
      [
        withNetwork({ staticAllocationStop: '10.1.0.0' }),
        'range 10.0.0.10-10.1.0.0 is not inside subnet 10.0.0.0/16',
      ],
      [
        withNetwork({ dhcpAllocationStop: '10.1.0.0' }),
        'dhcpAllocation range 10.0.4.0-10.1.0.0 is not inside',
      ],
      [withNetwork({ staticAllocationStop: '10.0.4.0' }), 'overlaps the DHCP range 10.0.4.0-10.0.4.255'],
      [withNetwork({ instanceSubnetBitStep: 9 }), 'into 0 slices'],
      [withNetwork({ instanceSubnetBitStep: 1, dhcpAllocationStop: '10.0.255.255' }), 'into 32256 slices'],
      [withNetwork({ macPrefix: '52:54:00' }), 'macPrefix "52:54:00" is not a whole MAC address'],
      [{ networks: [{ name: 'net', subnet: '10.0.0.0/16' }] }, 'no staticAllocationStart'],
      [{ networks: [network(0), network(1)] }, 'two networks are called "net"'],
      [
        { networks: [network(), oldNetwork(0, { name: 'b', subnet: '10.0.0.0/24' })] },
        'partly overlaps that of network "net"',
      ],
      [
        withSet({ networkInterfaces: [port('eth0', 'constructor')] }),
        'is on network "constructor", which spec.networks lacks',
      ],
      [withSet({ networkInterfaces: [port(), port()] }), 'are called "eth0"'],
      [withSet({ bootInterfaceName: 'pxe' }), 'bootInterfaceName "pxe" is none of its interfaces'],
      [withSet({ name: 'Big_VM' }), 'set "Big_VM": its name becomes part'],
      [withSet({ bmhLabels: { 'a b': 'c' } }), '"a b: c" is not a valid label'],
      [{ nodeSelector: { matchLabels: { role: 'a b' } } }, 'nodeSelector: "role: a b" is not a valid label'],
      [withSet({ count: -1 }), 'count -1 is negative'],
      [withSet({ count: 2 ** 53 }), 'VMs on each node, and the limit is 256'],
      [withSet({ diskDrives: [{ options: { sizeGb: 'big' } }] }), 'diskDrives must be'],
      [{ nodes: [set(), set()] }, 'two sets are called "worker"'],
      [
        withSet({ count: 256 }),
        '2048 hosts, and the limit is 2000',
        { nodes: [...'abcdefgh'].map((name) => node(name)) },
      ],
      [
        {},
        'macPrefix 52:54:00:00:00:00 differs from 02:00:00:00:00:00',
        existing({ macPrefix: '02:00:00:00:00:00' }),
      ],
      [{}, 'partly overlaps 10.0.0.0/8 of IPPool old', existing({ subnet: '10.0.0.0/8' })],
      [
        {},
        'overlaps the DHCP slice 10.0.0.0-10.0.0.15',
        existing({ allocatedRanges: [{ start: '10.0.0.0', stop: '10.0.0.15', allocatedTo: '' }] }),
      ],
      [
        {},
        'holds 10.0.4.9, which other has',
        existing({ allocatedIPs: [{ ip: '10.0.4.9', allocatedTo: 'other' }] }),
      ],
      [
        {},
        'overlaps the static range 10.0.3.1-10.0.4.9 of IPPool old',
        existing({ ranges: [{ start: '10.0.3.1', stop: '10.0.4.9' }] }),
      ],
      [
        {
          networks: [
            oldNetwork(0, { name: 'b', allocationStart: '10.0.4.1', allocationStop: '10.0.4.9' }),
            network(0, { macPrefix: undefined }),
          ],
        },
        'overlaps the static range 10.0.4.1-10.0.4.9',
      ],
      [
        { ...withNetwork({ routes: Array(5000).fill({}) }), ...withSet({ count: 200 }) },
        'values over all 200 hosts, and the limit is 1000000',
      ],
    ].map(([spec, message, others]) => ({ spec, message, others })),
  )('$message', ({ spec, message, others }) => {
    expect(problemsOf(given(spec, others))).toEqual([expect.stringContaining(message)]);
    expect(writesOf(given(spec, others))).toEqual([]);
  });
});

describe('nodes', () => {
  test('a pod that is not scheduled counts for nothing, and two pods on a node count once', () => {
    const inputs = built(
      given(
        {},
        { nodes: [node('a'), node('b')], pods: [pod(undefined), pod(''), pod('a', false), pod('a')] },
      ),
    );
    expect(Object.keys(ledgerOf(inputs))).toEqual(['a', `${HOST}/net`]);
    expect([...inputs.hosts.keys()]).toEqual([HOST]);
  });

  test('a node is annotated before its pod is ready, and gets hosts only after', () => {
    const inputs = built(given({}, { pods: [pod('a', false)] }));
    expect(valuesOn(inputs.nodes[0]).domains).toHaveLength(1);
    expect([...inputs.hosts.keys(), ...inputs.secrets.keys()]).toEqual(['ns-v-credentials']);
  });

  test('a missing pod removes nothing', () => {
    const inputs = { ...built(given()), pods: [] };
    expect(writesOf(inputs).filter(({ type }) => type !== 'apply')).toEqual([]);
    expect(messagesOf(inputs)).toContain('the pod on node a is missing');
  });

  test('the annotation has what the builder reads, and the password only for VNC', () => {
    const spec = {
      pxeBootImageHost: 'pxe',
      configuration: { cpuExclude: '0-1', redfishCredentialSecret: { name: 'ignored' } },
      networks: [network(0, { type: '', routes: [{ gateway: '$vinobridge', netmask: '' }] })],
      nodes: [
        set({ networkInterfaces: [{ ...port(), mtu: 0, options: { on: 'no', '<<': 'x' } }] }),
        set({ name: 'vnc', enableVNC: true, networkInterfaces: [] }),
      ],
    };
    const mac = '52:54:00:00:00:01';
    const values = valuesOn(built(given(spec)).nodes[0]);
    expect(Object.keys(values)).toEqual(Object.keys(values).sort());
    expect(values).toEqual({
      pxeBootImageHost: 'pxe',
      configuration: { cpuExclude: '0-1' },
      nodeCount: 1,
      networks: [
        network(0, {
          routes: [{ gateway: '10.0.0.10' }],
          bridgeIP: '10.0.0.10',
          bridgeMAC: '52:54:00:00:00:00',
          range: { start: '10.0.4.0', stop: '10.0.4.15' },
        }),
      ],
      domains: [
        {
          name: 'worker-0',
          role: 'worker',
          bootMACAddress: mac,
          interfaces: [
            {
              ...port(),
              options: { on: 'no', '<<': 'x' },
              ipAddress: '10.0.0.11',
              netMask: '255.255.0.0',
              macAddress: mac,
            },
          ],
        },
        { name: 'vnc-0', role: 'vnc', enableVNC: true, vncPassword: PASSWORD },
      ],
    });
  });

  describe.each(['$vinobridge', '$vino.nodebridgegw'])('the gateway %s', (gateway) => {
    const text = '{{ range .Networks }}{{ range .Routes }}{{ .Gateway }}{{ end }}{{ end }}';
    const nodes = [node('a'), node('b', { labels: { [GATEWAY_LABEL]: '10.0.9.9' } })];

    test("is each node's own bridge", () => {
      const inputs = built(given(withNetwork({ routes: [{ gateway }] }), { nodes, text }));
      expect([networkDataOf(inputs), networkDataOf(inputs, 'ns-v-b-worker-0')]).toEqual([
        '10.0.0.10',
        '10.0.0.12',
      ]);
      expect(inputs.vino.spec.networks[0].routes).toEqual([{ gateway }]);
    });

    test("is the labeler's label where there is no bridge address, and a node without it waits", () => {
      const inputs = built(given({ networks: [oldNetwork(0, { routes: [{ gateway }] })] }, { nodes, text }));
      expect([networkDataOf(inputs), networkDataOf(inputs, 'ns-v-b-worker-0')]).toEqual([
        undefined,
        '10.0.9.9',
      ]);
      expect(messagesOf(inputs)).toContain(`waiting for node a to get the label ${GATEWAY_LABEL}`);
    });
  });

  test('a node without an InternalIP is named, and holds up no other', () => {
    const inputs = built(given({}, { nodes: [node('a', { address: '' }), node('b')] }));
    expect(problemsOf(inputs)).toEqual([expect.stringContaining('node a has no InternalIP')]);
    expect([...inputs.hosts.keys()]).toEqual(['ns-v-b-worker-0']);
  });
});

describe('hosts', () => {
  const hostOf = (spec = {}, others = {}) => built(given(spec, others)).hosts.get(HOST);
  const twoPorts = [port(), port('eth1')];

  test('a second-generation host', () => {
    expect(hostOf().spec).toEqual({
      online: false,
      bmc: {
        address: 'redfish+http://192.0.2.1:8000/redfish/v1/Systems/worker-0',
        credentialsName: `${HOST}-credentials`,
        disableCertificateVerification: true,
      },
      bootMACAddress: '52:54:00:00:00:01',
      rootDeviceHints: { deviceName: '/dev/vda' },
      networkData: { name: `${HOST}-network-data`, namespace: 'vino-system' },
    });
  });

  test('a first-generation host shares its credentials, and has no default root device', () => {
    const { hosts, secrets } = built(given({ vmBridge: 'br0' }));
    expect(hosts.get(HOST).spec.bmc.credentialsName).toBe('ns-v-credentials');
    expect(hosts.get(HOST).spec.rootDeviceHints).toBeUndefined();
    expect([...secrets.keys()]).toEqual([`${HOST}-network-data`, 'ns-v-credentials']);
  });

  test('a host keeps the name of its credentials when its Vino changes generation', () => {
    expect(
      written(edited(built(given({ vmBridge: 'br0' })), { vmBridge: undefined }), 'BareMetalHost')[0].spec.bmc
        .credentialsName,
    ).toBe('ns-v-credentials');
  });

  test('an IPv6 BMC address has brackets', () => {
    expect(hostOf({}, { nodes: [node('a', { address: 'fd00::5' })] }).spec.bmc.address).toBe(
      'redfish+http://[fd00::5]:8000/redfish/v1/Systems/worker-0',
    );
  });

  test('a host boots from the interface that is named, else from the first, and never from another later', () => {
    expect(
      hostOf(withSet({ networkInterfaces: twoPorts, bootInterfaceName: 'eth1' })).spec.bootMACAddress,
    ).toBe('52:54:00:00:00:02');
    const inputs = built(given(withSet({ networkInterfaces: twoPorts })));
    expect(inputs.hosts.get(HOST).spec.bootMACAddress).toBe('52:54:00:00:00:01');
    const changed = edited(inputs, withSet({ networkInterfaces: twoPorts, bootInterfaceName: 'eth1' }));
    expect(written(changed, 'BareMetalHost')).toEqual([]);
    expect(messagesOf(changed)).toContain('keeps the boot MAC 52:54:00:00:00:01');
  });

  test("labels are the node's, then the flavour's, then the set's, and one that the node lacks is left out", () => {
    const spec = {
      nodeLabelKeysToCopy: ['x', 'y', 'z', 'absent'],
      ...withSet({ labels: { vmFlavor: { y: 'flavor', z: 'flavor' } }, bmhLabels: { z: 'set' } }),
    };
    expect(
      hostOf(spec, { nodes: [node('a', { labels: { x: 'node', y: 'node', z: 'node', other: 'node' } })] })
        .metadata.labels,
    ).toEqual({
      x: 'node',
      y: 'flavor',
      z: 'set',
      [NAME_LABEL]: 'v',
      [NAMESPACE_LABEL]: 'ns',
    });
  });

  test('without a template a host has no network data, and loses what it had', () => {
    const inputs = edited(built(given()), withSet({ networkDataTemplate: undefined }));
    expect(written(inputs, 'BareMetalHost')[0].spec).not.toHaveProperty('networkData');
    expect(deleted(inputs)).toEqual([`${HOST}-network-data`]);
  });

  test("a consumer's network data stays, though only its namespace differs from ours", () => {
    const inputs = built(given());
    const networkData = { name: `${HOST}-network-data`, namespace: 'users' };
    Object.assign(inputs.hosts.get(HOST).spec, { networkData, consumerRef: { name: 'user' } });
    expect(written(inputs, 'BareMetalHost')).toEqual([]);
  });

  test('long names are cut, stay distinct, and are the same each time; one that just fits is untouched', () => {
    const long = vino('ns', `${'v'.repeat(150)}.${'w'.repeat(77)}.x`, {
      networks: [network()],
      ...withSet({ count: 2 }),
    });
    const { hosts, secrets } = built(given({}, { vino: long }));
    expect(hosts.size).toBe(2);
    expect([...hosts.keys(), ...secrets.keys()].filter((name) => !isObjectName(name))).toEqual([]);
    expect(isLabelValue([...hosts.values()][0].metadata.labels[NAME_LABEL])).toBe(true);
    expect([...hosts.keys()].map((name) => name.slice(-12))).toMatchInlineSnapshot(`
     [
       "w-410d1db9c9",
       "w-ffc68e5fd5",
     ]
    `);

    const nodeName = 'n'.repeat(240 - 'ns-v--worker-0'.length);
    expect([...built(given({}, { nodes: [node(nodeName)] })).hosts.keys()]).toEqual([
      `ns-v-${nodeName}-worker-0`,
    ]);
  });

  test('a hundred hosts take one write of the pool, and one of each Secret', () => {
    const inputs = given({ vmBridge: 'br0', ...withSet({ count: 100 }) });
    expect(written(inputs, 'IPPool')).toHaveLength(1);
    const names = written(recorded(inputs), 'Secret').map(({ metadata }) => metadata.name);
    expect([names.length, new Set(names).size]).toEqual([101, 101]);
  });

  test('the plan pauses for each host that it renders, so that other Vinos are served meanwhile', () => {
    const pauses = (count) =>
      [...planInSlices(recorded(given({ vmBridge: 'br0', ...withSet({ count }) })))].length;
    expect(pauses(100) - pauses(1)).toBeGreaterThanOrEqual(99);
  });
});

describe('network-data templates', () => {
  test.each([
    ['{{ env "HOME" }}', 'cannot be parsed: line 1, column 4: function "env" is not available'],
    ['{{ expandenv "$HOME" }}', 'function "expandenv" is not available'],
    ['{{ getHostByName "localhost" }}', 'function "getHostByName" is not available'],
    [
      '{{ if eq .Name "worker-1" }}\n{{ .Nope }}{{ end }}',
      'cannot be rendered for host ns-v-a-worker-1: line 2, column 4',
    ],
    ['{{ fail .VNCPassword }}', 'fail: [redacted]'],
    ['{{ fail (print (repeat 284 "x") .VNCPassword) }}', 'x[redacted]'],
    ['{{ range 200000 }}{{ end }}', 'steps are needed for all the hosts of a Vino'],
  ])('%s is reported, and nothing is given out, changed or removed', (text, message) => {
    const before = started(built(given({ nodes: [set(), set({ name: 'old' })] })));
    const inputs = { ...edited(before, withSet({ count: 20 })), networkTemplates: [template('ns', text)] };
    expect(problemsOf(inputs)).toEqual([expect.stringContaining(message)]);
    expect(writesOf(inputs).map(({ object }) => object.metadata.name)).toEqual(['ns-v-credentials', 'ns-v']);
  });

  test("a Vino's templates share one limit of size", () => {
    const names = ['one', 'two'];
    const nodes = names.map((name) => set({ name, networkDataTemplate: { name } }));
    const networkTemplates = names.map((name) => template('ns', 'a'.repeat(200_000), name));
    expect(problemsOf(given({ nodes }, { networkTemplates }))).toEqual([
      expect.stringMatching(/Secret ns\/two.* 262144 bytes in all/),
    ]);
  });

  test.each([
    [undefined, true],
    ['ns', true],
    ['vino-system', true],
    ['default', true],
    ['kube-system', false],
  ])('one in namespace %s may be used: %s', (namespace, isAllowed) => {
    const spec = {
      ...withSet({ networkDataTemplate: { name: 'template', namespace } }),
      daemonSetOptions: { namespacedName: { name: 'pods', namespace } },
    };
    const refusals = ['ConfigMap kube-system/pods', 'Secret kube-system/template'].map((name) =>
      expect.stringContaining(`${name} is in a namespace that this Vino may not read`),
    );
    expect(problemsOf(given(spec, { networkTemplates: [template(namespace ?? 'ns')] }))).toEqual(
      isAllowed ? [] : refusals,
    );
  });

  test.each([{}, { vmBridge: 'br0' }])("both generations' names work in a Vino with %j", (generation) => {
    const text = `{{ .BMHName }} {{ .Name }} {{ .BuilderDomain.Role }} {{ .Generated.MACAddresses.eth0 }}
{{ with .Node }}{{ .NodeLabel.VMFlavor }} {{ .BMHLabels }} {{ .EnableVNC }} {{ if .DiskDrives }}?{{ end }}{{ end }}
{{ with index .Networks 0 }}{{ .AllocationStart }} {{ .StaticAllocationStart }} {{ .Network.SubNet }} {{ .BridgeIP }} {{ .Range.Stop }}{{ end }}
{{ (index .Interfaces 0).NetworkInterface.NetworkName }}`;
    expect(
      networkDataOf(
        built(given({ ...generation, ...withNetwork({ allocationStart: '10.0.9.1' }) }, { text })),
      ),
    ).toBe(
      `${HOST} worker-0 worker 52:54:00:00:00:01\nmap[] map[] false \n10.0.0.10 10.0.0.10 10.0.0.0/16 10.0.0.10 10.0.4.15\nnet`,
    );
  });

  test.each([
    [
      { path: '/a', options: { sizeGb: 5 } },
      '{{ .Node.DiskDrives.Path }} {{ .Node.DiskDrives.Options.SizeGB }}',
      '/a 5',
    ],
    [
      [{ path: '/a' }, { path: '/b' }],
      '{{ range .Node.DiskDrives }}{{ .Path }}{{ if .Options }}?{{ end }}{{ end }}',
      '/a/b',
    ],
  ])('diskDrives keeps the shape %j', (diskDrives, text, output) => {
    expect(networkDataOf(built(given(withSet({ diskDrives }), { text })))).toBe(output);
  });
});

describe('the DaemonSet', () => {
  const ours = { [NAME_LABEL]: 'v', [NAMESPACE_LABEL]: 'ns' };
  const from = (text, spec = {}, others = {}) =>
    written(given(spec, { daemonSetTemplate: daemonSetTemplate(text), ...others }), 'DaemonSet')[0].spec;
  const credential = (name, key) => ({
    name,
    valueFrom: { secretKeyRef: { name: 'ns-v-credentials', key } },
  });
  const BUSY = `
metadata: {creationTimestamp: null}
spec:
  template:
    spec:
      nodeSelector: {from: template}
      initContainers: [{name: init}]
      containers:
        - name: libvirt
          image: old
          env: [{name: BASIC_AUTH_PASSWORD, value: old}, {name: PORT, value: 8000}]
      volumes: [{name: scripts, configMap: {name: scripts, defaultMode: 0555}}]`;

  test('a template without selector or labels gets them, and keeps its nodeSelector unless the Vino has one', () => {
    expect(from(BUSY)).toMatchObject({
      selector: { matchLabels: ours },
      template: { metadata: { labels: ours }, spec: { nodeSelector: { from: 'template' } } },
    });
    expect(from(BUSY, { nodeSelector: { matchLabels: { a: 'b' } } }).template.spec.nodeSelector).toEqual({
      a: 'b',
    });
  });

  test('containers get the credentials by reference, and in the first generation the spec and the bridge', () => {
    expect(from(BUSY, { vmBridge: 'br$(X)' }).template.spec).toMatchObject({
      containers: [
        {
          env: [
            credential('BASIC_AUTH_PASSWORD', 'password'),
            { name: 'PORT', value: '8000' },
            { name: 'VM_BRIDGE_INTERFACE', value: 'br$$(X)' },
            credential('BASIC_AUTH_USERNAME', 'username'),
          ],
          volumeMounts: [
            { name: 'vino-spec', mountPath: '/vino/spec', subPath: 'vino-spec', readOnly: true },
          ],
        },
      ],
      volumes: [{ configMap: { defaultMode: 0o555 } }, { name: 'vino-spec', configMap: { name: 'ns-v' } }],
    });
    expect(from(BUSY).template.spec.initContainers).toEqual([{ name: 'init' }]);
    expect(from(BUSY).template.spec.volumes).toHaveLength(1);
  });

  test("a Vino's images count only in a template that asks for them", () => {
    const spec = { daemonSetOptions: { libvirtImage: 'new' } };
    const asking = BUSY.replace(
      'creationTimestamp: null',
      'annotations: {plinth.internal/images-from-vino: true}',
    );
    expect([BUSY, asking].map((text) => from(text, spec).template.spec.containers[0].image)).toEqual([
      'old',
      'new',
    ]);
  });

  test('is not ready while a pod that it counts has not been seen, since that node has no hosts yet', () => {
    const status = {
      observedGeneration: 1,
      desiredNumberScheduled: 2,
      numberReady: 2,
      updatedNumberScheduled: 2,
    };
    const daemonSets = byName([{ metadata: { name: 'ns-v', generation: 1 }, status }]);
    const inputs = built(given({}, { nodes: [node('a'), node('b')], daemonSets }));
    expect(messagesOf(inputs).trim()).toBe('');
    expect(
      messagesOf(built(given({}, { nodes: [node('a'), node('b')], pods: [pod('a')], daemonSets }))),
    ).toContain('1 of 2 pods ready');
  });

  test.each(['\r\n', '\r'])(
    'a template with a byte-order mark and the line ending %j reads the same',
    (ending) => {
      expect(from(`\ufeff${BUSY.replaceAll('\n', ending)}`)).toEqual(from(BUSY));
    },
  );

  test('a template may use aliases and merges', () => {
    const text = 'spec: {template: {spec: {containers: [&a {name: a, image: i}, {<<: *a, name: b}]}}}';
    expect(from(text).template.spec.containers).toMatchObject([
      { name: 'a', image: 'i' },
      { name: 'b', image: 'i' },
    ]);
  });

  test.each([
    ['are too many', `x: [${'&a 1, *a, '.repeat(5001)}]`, 'more than 10000 anchors and aliases'],
    ['make it too long', `a: &a ${'x'.repeat(20_000)}\nb: &b [*a, *a]\nc: [*b, *b]`, 'its aliases expand'],
  ])('a template whose aliases %s is refused', (_, text, cause) => {
    expect(problemsOf(given({}, { daemonSetTemplate: daemonSetTemplate(`${text}\n${POD}`) }))).toEqual([
      expect.stringContaining(cause),
    ]);
  });

  test('a selector, which cannot change, is kept', () => {
    const selector = { matchLabels: { role: 'old', ...ours } };
    const live = {
      metadata: { name: 'ns-v' },
      spec: { selector, template: { metadata: { labels: selector.matchLabels } } },
    };
    expect(from(BUSY, {}, { daemonSets: byName([live]) })).toMatchObject({
      selector,
      template: { metadata: { labels: selector.matchLabels } },
    });
  });

  test.each([
    ['spec: [', 'not valid YAML'],
    ['a: &a [*a]', 'its aliases expand without end'],
    ['', 'not a DaemonSet'],
    ['spec: {template: {spec: {nodeSelector: a=b, containers: [{}]}}}', 'nodeSelector: labels must be a map'],
    ['spec: {template: {spec: {containers: [null]}}}', 'not a DaemonSet'],
    ['spec: {template: {spec: {containers: [{env: 1}]}}}', 'not a DaemonSet'],
  ])('the template %j is refused, and no host is removed meanwhile', (text, message) => {
    const inputs = {
      ...edited(built(given()), { nodes: [], nodeSelector: { matchLabels: {} } }),
      daemonSetTemplate: daemonSetTemplate(text),
    };
    expect(problemsOf(inputs)).toEqual([expect.stringContaining(message)]);
    expect([...written(inputs, 'DaemonSet'), ...deleted(inputs)]).toEqual([]);
  });
});

describe('two Vinos', () => {
  const everywhere = { nodeSelector: { matchLabels: {} }, networks: [network()] };

  test('the younger of two with one name neither writes nor, when deleted, removes anything', () => {
    const older = aged(vino('a-b', 'c', everywhere), 1);
    const { hosts, secrets, nodes, pools } = built(
      given({}, { vino: older, networkTemplates: [template('a-b')] }),
    );
    for (const object of [...hosts.values(), ...secrets.values()]) delete object.metadata.labels;
    const inputs = given(
      {},
      { vino: aged(vino('a', 'b-c', everywhere), 2), otherVinos: [older], hosts, secrets, nodes, pools },
    );
    expect(problemsOf(inputs)).toEqual([expect.stringContaining('conflict with Vino a-b/c')]);
    expect([...writesOf(inputs), ...writesOf(inputs, planTeardown)]).toEqual([]);
  });

  test('the older takes a node only once the younger has left it', () => {
    const nodes = [node('a', { annotations: { [HOLDER_ANNOTATION]: 'ns/young' } })];
    const inputs = given(
      {},
      {
        vino: aged(vino('ns', 'v', everywhere), 1),
        otherVinos: [aged(vino('ns', 'young', everywhere), 2)],
        nodes,
      },
    );
    expect(messagesOf(inputs)).toContain('waiting for Vino ns/young to leave node a');
    expect(built(inputs).hosts.size).toBe(0);
    expect(built({ ...inputs, nodes: [node('a')] }).hosts.size).toBe(1);
  });

  test('a conflict removes no host that the spec still wants, and does not hold up a lower count', () => {
    const nodes = [node('a', { labels: { contested: 'yes' } }), node('b')];
    const before = built(
      given({}, { vino: aged(vino('ns', 'v', { ...everywhere, ...withSet({ count: 2 }) }), 2), nodes }),
    );
    const otherVinos = [aged(vino('ns', 'old', { nodeSelector: { matchLabels: { contested: 'yes' } } }), 1)];
    const inputs = { ...edited(before, withSet({ count: 1 })), otherVinos };
    expect(problemsOf(inputs)[0]).toContain('conflict with the older Vino ns/old, which also selects node a');
    expect(deleted(inputs)).toEqual(['ns-v-a-worker-1', 'ns-v-b-worker-1']);
    expect([...written(inputs, 'DaemonSet'), ...written(inputs, 'IPPool')]).toEqual([]);
  });

  test("a host that is another Vino's, by a coincidence of names, is left alone", () => {
    const theirs = {
      kind: 'BareMetalHost',
      metadata: { name: HOST, labels: { [NAME_LABEL]: 'v-a', [NAMESPACE_LABEL]: 'ns' } },
    };
    const inputs = recorded(given({}, { hosts: byName([theirs]) }));
    expect(problemsOf(inputs)).toEqual([
      expect.stringContaining(`conflict with Vino ns/v-a, which has BareMetalHost ${HOST}`),
    ]);
    expect([...written(inputs, 'BareMetalHost'), ...deleted(inputs, planTeardown)]).toEqual([]);
  });
});
