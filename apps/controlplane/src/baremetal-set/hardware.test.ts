import { baremetalSet, host } from '../../test/fixtures';
import { isCandidate, meetsRequirements } from './hardware';

const GIB = 2 ** 30;
const hardware = {
  cpu: { arch: 'x86_64', count: 8, clockMegahertz: 2399.9 },
  ramMebibytes: 32 * 1024 + 512,
  storage: [{ sizeBytes: 2000 * GIB, rotational: true }, { sizeBytes: 500 * GIB + 1 }],
};
const disk = (gb, ssdReq, exactMatch) => ({ diskReqs: { gbReq: { gb, exactMatch }, ssdReq } });

test.each([
  ['nothing', {}, true],
  ['its architecture', { cpuReqs: { arch: 'x86_64' } }, true],
  ['another architecture', { cpuReqs: { arch: 'ppc64le' } }, false],
  ['fewer processors', { cpuReqs: { countReq: { count: 4 } } }, true],
  ['exactly fewer processors', { cpuReqs: { countReq: { count: 4, exactMatch: true } } }, false],
  ['more processors', { cpuReqs: { countReq: { count: 9 } } }, false],
  ['exactly its truncated clock rate', { cpuReqs: { mhzReq: { mhz: 2399, exactMatch: true } } }, true],
  ['its rounded clock rate', { cpuReqs: { mhzReq: { mhz: 2400 } } }, false],
  ['exactly its whole GiB of memory', { memReqs: { gbReq: { gb: 32, exactMatch: true } } }, true],
  ['more memory', { memReqs: { gbReq: { gb: 33 } } }, false],
  ['an SSD that is listed after a larger HDD', disk(400, { ssd: true }), true],
  ['an SSD as large as only the HDD is', disk(1000, { ssd: true }), false],
  ['a disk of any type, with ssd false', disk(500, { ssd: false }, true), true],
  ['a rotational disk of the size of the SSD', disk(500, { ssd: false, exactMatch: true }, true), false],
  ['an SSD of any size', disk(undefined, { ssd: true }), true],
])('asked for %s', (_what, requirements, expected) => {
  expect(meetsRequirements(hardware, requirements)).toBe(expected);
});

test('a host that was never inspected matches only if nothing is asked', () => {
  expect(meetsRequirements(undefined, { cpuReqs: {}, diskReqs: { ssdReq: { ssd: false } } })).toBe(true);
  expect(meetsRequirements(undefined, { memReqs: { gbReq: { gb: 1 } } })).toBe(false);
  expect(meetsRequirements(undefined, disk(undefined, { ssd: true }))).toBe(false);
});

test.each([
  ['that is available', {}, {}, true],
  ['that is switched on', { online: true }, {}, false],
  ['of another consumer', { consumerRef: { name: 'other' } }, {}, false],
  ['that is being wiped', {}, { provisioning: { state: 'deprovisioning' } }, false],
  ['in error', {}, { operationalStatus: 'error' }, false],
])('a host %s', (_what, spec, status, expected) => {
  const machine = { ...host('pool', 'a', spec), status: { provisioning: { state: 'available' }, ...status } };
  expect(isCandidate(machine, baremetalSet('pool', 1))).toBe(expected);
  expect(isCandidate(machine, baremetalSet('other', 1))).toBe(false);
});
