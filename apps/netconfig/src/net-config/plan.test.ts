import { MacAddress, Net } from '@plinth/api-director';
import { isRedundant } from '@plinth/runtime';
import fc from 'fast-check';
import { demandOf, netConfig, network, subnet, vmSet } from '../../test/fixtures';
import { plan } from './plan';
import { report } from './report';

// The plans alone, over any history. Each pass gets the ledgers that the last one stored, and nothing else.

const SUBNETS = ['four', 'six'];
const ROLES = ['A', 'B', 'C'];
const HOSTS = ROLES.flatMap((role) => [0, 1, 2, 3].map((n) => `${role.toLowerCase()}-${n}`));
// Pools of 8 addresses for 12 hosts, each across an address that ends in 0.
const addressAt = {
  four: (n) => `10.0.${(252 + n) >> 8}.${(252 + n) & 255}`,
  six: (n) => `fd00::${(252 + n).toString(16)}`,
};
const range = (name) => ({ allocationStart: addressAt[name](0), allocationEnd: addressAt[name](8) });
const networks = [
  network('Four', subnet('four', 0, { cidr: '10.0.0.0/23', ...range('four') })),
  network('Six', { name: 'six', attachConfiguration: 'main', ipv6: { cidr: 'fd00::/64', ...range('six') } }),
];

class History {
  config = netConfig('br0', { networks, reservations: {}, preserveReservations: true });
  ledgers = [];
  roles = new Map(
    ROLES.map((role) => [role, { hosts: new Set(), subnets: new Set(SUBNETS), hasStatus: true }]),
  );
  /** What each host was last seen with, and so must be seen with again: `host network` to address. */
  promised = new Map();

  /** With `stores`, the process dies after that many of its ledger writes, before it reports. */
  pass(seed, stores = Infinity) {
    this.forgetWhatWasNotOnShow();
    const consumers = [...this.roles].map(([role, { hosts, subnets, hasStatus }]) =>
      vmSet(role, hasStatus ? [...hosts] : undefined, [...subnets]),
    );
    const inputs = {
      config: this.config,
      nets: this.ledgers.filter(Net.is),
      macLedgers: this.ledgers.filter(MacAddress.is),
      attachments: [],
      ipSets: [],
      demand: demandOf(...consumers, ...this.ledgers),
      seed: Uint8Array.of(seed),
    };
    const results = plan(inputs).steps.map((step) => {
      const writes = (step.writes ?? []).filter(
        (write) => write.type !== 'apply' && !isRedundant(write) && stores-- > 0,
      );
      return {
        step,
        outcome: step.outcome,
        stored: writes.map(({ object }) => JSON.parse(JSON.stringify(object))),
      };
    });
    const stored = results.flatMap((result) => result.stored);
    this.ledgers = [
      ...new Map([...this.ledgers, ...stored].map((ledger) => [ledger.metadata.name, ledger])).values(),
    ];
    if (stores === Infinity) this.config = { ...this.config, status: report(inputs, results, new Date(0)) };
    this.check(stores === Infinity);
    return stored;
  }

  hasLedger(slot) {
    return this.ledgers.some(({ spec }) => (spec.nameLower ?? 'datacentre') === slot.split(' ')[1]);
  }

  /** Of a lost ledger, only the addresses that live hosts show can be expected back. */
  forgetWhatWasNotOnShow() {
    const shown = new Map(this.shown());
    for (const [slot, address] of this.promised) {
      if (!this.hasLedger(slot) && !(shown.get(slot) === address && this.wants(slot)))
        this.promised.delete(slot);
    }
  }

  shown() {
    return Object.entries(this.config.status?.hosts ?? {}).flatMap(
      ([host, { ipaddresses, ovnBridgeMacAdresses }]) =>
        Object.entries({ ...ipaddresses, ...ovnBridgeMacAdresses }).map(([name, address]) => [
          `${host} ${name}`,
          address.split('/')[0],
        ]),
    );
  }

  recorded() {
    return this.ledgers.flatMap(({ spec }) =>
      Object.values(spec.roleReservations).flatMap(({ reservations }) =>
        spec.nameLower
          ? reservations.map(({ hostname, ip }) => [`${hostname} ${spec.nameLower}`, ip])
          : Object.entries(reservations).map(([hostname, host]) => [
              `${hostname} datacentre`,
              host.reservations.datacentre,
            ]),
      ),
    );
  }

  wants(slot) {
    const [host, name] = slot.split(' ');
    const { hosts, subnets, hasStatus } = this.roles.get(host[0].toUpperCase());
    return !hasStatus || (hosts.has(host) && (name === 'datacentre' || subnets.has(name)));
  }

  pinOf(slot) {
    const [host, name] = slot.split(' ');
    const { ipReservations, macReservations } = this.config.spec.reservations[host] ?? {};
    return { ...ipReservations, ...macReservations }[name];
  }

  check(hasReported) {
    const recorded = [...this.recorded(), ...this.shown().filter(([slot]) => !this.hasLedger(slot))];
    const ledger = new Map(recorded);
    expect(new Set(recorded.map(([, address]) => address)).size).toBe(recorded.length);
    expect(ledger.size).toBe(recorded.length);

    for (const [slot, address] of this.promised) {
      const mayGo = !this.wants(slot) && !this.config.spec.preserveReservations;
      if (ledger.get(slot) !== address)
        expect([slot, ledger.get(slot)]).toEqual([slot, mayGo ? undefined : (this.pinOf(slot) ?? address)]);
    }
    this.promised = ledger;

    for (const [slot, address] of hasReported ? this.shown() : [])
      expect([slot, ledger.get(slot), this.wants(slot)]).toEqual([slot, address, true]);
  }
}

const toggle = (set, item) => set.delete(item) || set.add(item);
const [host, role, subnetName] = [HOSTS, ROLES, SUBNETS].map((values) => fc.constantFrom(...values));
const pinsOf = ({ config }, hostname) =>
  (config.spec.reservations[hostname] ??= { ipReservations: {}, macReservations: {} });

const MOVES = {
  'add or remove': [8, [host], ({ roles }, name) => toggle(roles.get(name[0].toUpperCase()).hosts, name)],
  relabel: [1, [role, subnetName], ({ roles }, name, onSubnet) => toggle(roles.get(name).subnets, onSubnet)],
  'lose or regain status': [
    1,
    [role],
    ({ roles }, name) => (roles.get(name).hasStatus = !roles.get(name).hasStatus),
  ],
  pin: [
    2,
    [host, subnetName, fc.nat(12)],
    (history, name, onSubnet, n) => (pinsOf(history, name).ipReservations[onSubnet] = addressAt[onSubnet](n)),
  ],
  'pin a MAC': [
    1,
    [host, fc.nat(9)],
    (history, name, n) => (pinsOf(history, name).macReservations.datacentre ??= `fa:16:3a:00:00:0${n}`),
  ],
  'pin a MAC in use': [
    1,
    [host, host],
    (history, name, other) =>
      (pinsOf(history, name).macReservations.datacentre ??=
        history.promised.get(`${other} datacentre`) ?? 'fa:16:3a:00:00:00'),
  ],
  unpin: [2, [], ({ config }) => (config.spec.reservations = {})],
  'flip preserve': [
    1,
    [],
    ({ config }) => (config.spec.preserveReservations = !config.spec.preserveReservations),
  ],
  'lose a ledger': [1, [fc.nat(2)], ({ ledgers }, index) => ledgers.splice(index, 1)],
  'restore without status': [1, [], ({ config }) => delete config.status],
};

const turn = fc.record({
  move: fc.oneof(
    ...Object.entries(MOVES).map(([name, [weight, args]]) => ({
      weight,
      arbitrary: fc.tuple(fc.constant(name), ...args),
    })),
  ),
  // Few seeds, so that passes draw MAC addresses which earlier ones have issued.
  seed: fc.nat(1),
  restartAfter: fc.oneof({ weight: 3, arbitrary: fc.constant(Infinity) }, fc.nat(2)),
});

function play(turns) {
  const history = new History();
  for (const {
    move: [name, ...args],
    seed,
    restartAfter,
  } of turns) {
    MOVES[name][2](history, ...args);
    history.pass(seed, restartAfter);
  }
  return history;
}

const histories = fc.array(turn, { minLength: 10, maxLength: 50, size: 'max' });

test('over any history no IP or MAC is held twice, none moves by itself, and only stored ones show', () => {
  fc.assert(
    fc.property(histories, (turns) => void play(turns)),
    { numRuns: 80 },
  );
});

test('any history settles, with every host served unless the status names a full pool', () => {
  fc.assert(
    fc.property(histories, (turns) => {
      const history = play(turns);
      history.config.spec.reservations = {};
      for (const state of history.roles.values()) state.hasStatus = true;
      history.pass(0);
      history.pass(0);
      expect(history.pass(1)).toEqual([]);

      const unserved = HOSTS.flatMap((name) =>
        [...SUBNETS, 'datacentre'].map((where) => `${name} ${where}`),
      ).filter((slot) => history.wants(slot) && !history.promised.has(slot));
      const fullPools = SUBNETS.filter((name) =>
        history.config.status.provisioningStatus.reason.includes(`subnet ${name} has no address left`),
      );
      expect([...new Set(unserved.map((slot) => slot.split(' ')[1]))].sort()).toEqual(fullPools);
    }),
    { numRuns: 25 },
  );
});
