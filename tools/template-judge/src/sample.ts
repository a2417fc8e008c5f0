import { go, type Struct } from '@plinth/templating';

const { bool, embedded, field, int, pointer, slice, string, stringMap, strings, struct } = go;

const port = (name: string, mtu?: number, options?: Record<string, string>): Struct =>
  struct('main.Port', [
    field('Name', string(name), 'name'),
    field('MTU', int(mtu), 'mtu,omitempty'),
    field('Options', stringMap(options), 'options,omitempty'),
  ]);

const disk = (size: number, sparse: boolean): Struct =>
  struct('main.Disk', [
    field('SizeGB', int(size), 'sizeGb,omitempty'),
    field('Sparse', bool(sparse), 'sparse'),
  ]);

/** The data of go/sample.go. */
export const sample = (): Struct =>
  struct('main.Sample', [
    field('Name', string('node-Ünï 1')),
    field('Blank', string()),
    field('Count', int(3)),
    field('Zero', int()),
    field('On', bool(true)),
    field('Off', bool()),
    field('Words', strings(['pear', 'Apple', '', 'fig tree'])),
    field('NoWords', strings(undefined)),
    field('Labels', stringMap({ rack: 'r1', b: '2', Z: '<&>', constructor: 'c' })),
    field('NoLabels', stringMap(undefined)),
    field('Ports', slice('main.Port', [port('eth0', 1500, { vlan: '100', bond: '802.3ad' }), port('eth1')])),
    field('Disk', pointer('main.Disk', disk(20, true))),
    field('NoDisk', pointer('main.Disk', undefined)),
    field('Spare', disk(5, false)),
    embedded(struct('main.Base', [field('Role', string('worker'), 'role')])),
  ]);
