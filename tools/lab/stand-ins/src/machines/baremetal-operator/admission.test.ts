import { refusalsOf } from './admission';

const bmc = (address) => ({ bmc: { address, credentialsName: 'login' } });
const host = (spec = {}, status = {}, name = 'worker-0') => ({
  metadata: { namespace: 'metal', name },
  spec: {
    online: false,
    bootMACAddress: '52:54:00:00:00:01',
    ...bmc('redfish+https://10.0.0.1:8002/x'),
    ...spec,
  },
  status,
});

test.each([
  {},
  bmc('redfish-virtualmedia+https://[2001:db8::1]:8002/x'),
  { ...bmc('bmc.example.org:623'), bootMACAddress: undefined },
  { rootDeviceHints: { deviceName: '/dev/disk/by-path/pci-0' } },
  { image: { url: 'http://images/a', checksum: 'http://images/a.md5sum' }, userData: { name: 'a' } },
])('a host with %j is admitted', (spec) => {
  expect(refusalsOf(host(spec))).toEqual([]);
});

test.each([
  [bmc('redfish+ftp://10.0.0.1/x'), 'no BMC type'],
  [bmc('redfish://under_score/x'), 'no valid host'],
  [{ bootMACAddress: undefined }, 'needs bootMACAddress'],
  [{ bootMACAddress: '52:54:00' }, 'no MAC address'],
  [{ rootDeviceHints: { deviceName: 'vda' } }, 'root device'],
  [{ rootDeviceHints: { deviceName: '/dev/disk/by-id/a' } }, 'root device'],
  [{ image: { url: 'host.qcow2', checksum: 'a' } }, 'no URL'],
  [{ image: { url: 'http://images/a' } }, 'no checksum'],
  [{ networkData: { name: 'a', namespace: 'other' } }, 'another namespace'],
])('a host with %j is refused', (spec, cause) => {
  expect(refusalsOf(host(spec))).toEqual([expect.stringContaining(cause)]);
});

test('a UUID is refused as a name', () => {
  expect(refusalsOf(host({}, {}, '0b0e6d5c-1d0f-4a43-9c56-2f1d5f3a7e11'))).toHaveLength(1);
});

test.each([
  [bmc('redfish://10.0.0.2/x'), { provisioning: { state: 'registering' } }, 0],
  [bmc('redfish://10.0.0.2/x'), { operationalStatus: 'detached' }, 0],
  [bmc('redfish://10.0.0.2/x'), { provisioning: { state: 'available' } }, 1],
  [bmc('redfish://10.0.0.2/x'), {}, 1],
  [{ bootMACAddress: '52:54:00:00:00:02' }, { operationalStatus: 'detached' }, 1],
  [{ externallyProvisioned: true }, {}, 1],
])('the change %j with the status %j has %d refusals', (spec, status, count) => {
  expect(refusalsOf(host(spec, status), host({}, status))).toHaveLength(count);
});
