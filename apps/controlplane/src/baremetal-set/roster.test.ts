import { baremetalSet, G, host, MARK } from '../../test/fixtures';
import { rosterOf } from './roster';

const free = (letter) => ({ ...host('p', letter), status: { provisioning: { state: 'available' } } });
const held = (letter, n) =>
  host(
    'p',
    letter,
    { consumerRef: { kind: 'OpenStackBaremetalSet', name: 'compute' } },
    n === undefined ? {} : { [`${G}/osphostname`]: `compute-${n}` },
  );
const marked = (machine) => ({ ...machine, metadata: { ...machine.metadata, ...MARK.metadata } });
const foreign = (letter) =>
  host('p', letter, { consumerRef: { kind: 'OpenStackBaremetalSet', name: 'compute', namespace: 'other' } });

const empty = { hostRef: 'unassigned' };
const chose = (letter) => ({ hostRef: `p-${letter}` });
const had = (letter, annotatedForDeletion) => ({
  ...chose(letter),
  provisioningState: 'provisioned',
  annotatedForDeletion,
});

const SHORT_UP = 'BaremetalSetScaleUpInsufficientHosts';

// prettier-ignore
test.each([
  ['a machine is chosen before it is claimed', 1, [], [free('a'), free('b')], ['0 chosen a']],
  ['the stored choice is claimed, though a machine has come free that sorts first', 1, [chose('b')], [free('a'), free('b')], ['0 claiming b']],
  ["a later host's choice is not given to an earlier one", 2, [empty, chose('a')], [free('a'), free('b')], ['0 chosen b', '1 claiming a']],
  ['a choice that a rival has claimed is made again', 1, [chose('a')], [foreign('a'), free('b')], ['0 chosen b']],
  ['a claim that a crash kept from the status is found', 1, [chose('a')], [held('a', 0), free('b')], ['0 held a']],
  ['hosts without a machine go first, highest first', 2, [empty, had('a'), empty, empty], [marked(held('a', 1))], ['0 empty', '1 held a'], SHORT_UP],
  ['a mark alone unclaims nothing', 1, [had('a', true)], [marked(held('a', 0))], ['0 held a']],
  ['a mark is stored before the machine is unclaimed', 0, [had('a')], [marked(held('a', 0))], ['0 leaving a']],
  ['of too many marks, the first by name count', 1, [had('b', true), had('a', true)], [marked(held('a', 1)), marked(held('b', 0))], ['0 held b', '1 unclaiming a']],
  ['an unclaiming that a crash kept from the status is no loss', 1, [had('a', true), had('b')], [held('b', 1)], ['1 held b']],
  ['a lost machine is not replaced', 2, [had('a')], [free('b')], ['0 lost'], 'BaremetalHostNotFound'],
  ['a lower count gives a lost machine up', 1, [had('a'), had('b')], [held('b', 1)], ['1 held b']],
  ['the status outranks an edited label', 1, [had('a')], [held('a', 7)], ['0 held a']],
  ['without a status, labels name the hosts', 2, undefined, [held('a', 4), free('b')], ['0 chosen b', '4 held a']],
  ['a claimed machine without a hostname stops scaling', 1, undefined, [held('a'), free('b')], [], 'BaremetalHostError'],
].map(([name, ...rest]) => [name, rest]))('%s', (_name, [count, entries, machines, expected, ...reasons]) => {
  const baremetalHosts = entries && Object.fromEntries(entries.map((entry, n) => [`compute-${n}`, entry]));
  const set = { ...baremetalSet('p', count), status: { baremetalHosts } };
  const { slots, problems } = rosterOf({ set, machines, hostNamespace: 'hosts' }, []);
  const brief = ({ hostname, stage, machine }) => `${hostname.slice(8)} ${stage} ${machine?.metadata.name.slice(2) ?? ''}`.trim();
  expect(slots.map(brief)).toEqual(expected);
  expect(problems.map(({ reason }) => reason)).toEqual(reasons);
});

test("a set without a status takes its role's reservations back", () => {
  const { slots } = rosterOf({ set: baremetalSet('p', 1), machines: [free('a')], hostNamespace: 'hosts' }, [
    'compute-5',
  ]);
  expect(slots).toMatchObject([{ hostname: 'compute-5', stage: 'chosen' }]);
});
