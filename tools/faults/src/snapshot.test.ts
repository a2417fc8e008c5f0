import { Net } from '@plinth/api-director';
import { Node } from '@plinth/api-kubernetes';
import { IpPool, VALUES_ANNOTATION } from '@plinth/api-vino';
import { item, netConfig, vino } from '@plinth/lab-workloads';
import { differences, snapshotOf } from './snapshot';

const SLICES = [
  { start: '10.23.8.0', stop: '10.23.8.15' },
  { start: '10.23.8.16', stop: '10.23.8.31' },
];

const snapshot = (items) =>
  snapshotOf(
    items.map(({ object }) => object),
    {},
  );

/** The nodes have the slices in the order of `served`, and show them in the order of `showing`. */
function vinoRun(served, showing = served) {
  const allocatedRanges = served.map((allocatedTo, index) => ({ allocatedTo, ...SLICES[index] }));
  const nodes = showing.map((name, index) => {
    const values = `dhcpAllocationStart: "10.23.8.0"\nrange:\n  start: "${SLICES[index].start}"\n`;
    return item(Node, { name, annotations: { [VALUES_ANNOTATION]: values } });
  });
  const pool = item(IpPool, { name: 'pool' }, { spec: { allocatedIPs: [], allocatedRanges } });
  return snapshot([vino('lab', 1), pool, ...nodes]);
}

function netconfigRun(served) {
  const roleReservations = Object.fromEntries(
    served.map((role, index) => [
      role,
      { reservations: [{ hostname: `${role}-0`, ip: `10.1.1.${index + 1}` }] },
    ]),
  );
  const net = item(Net, { name: 'ctlplane' }, { spec: { allocationStart: '10.1.1.1', roleReservations } });
  return snapshot([netConfig('lab', 1), net]);
}

test('which node got the first DHCP slice makes no difference', () => {
  expect(differences(vinoRun(['a', 'b']), vinoRun(['b', 'a']))).toEqual([]);
});

test('which host got the first address of a network makes no difference', () => {
  expect(differences(netconfigRun(['ceph', 'control']), netconfigRun(['control', 'ceph']))).toEqual([]);
});

test("a node that shows another's slice differs", () => {
  const found = differences(vinoRun(['a', 'b']), vinoRun(['a', 'b'], ['b', 'a']));
  expect(found.map((line) => line.split('.')[0]).sort()).toEqual(['Node/a', 'Node/b']);
});
