import * as director from '@plinth/api-director';
import { currentState, findCondition } from '@plinth/conditions';
import { NETWORK_KINDS, SimulatedNmstate, simulateSriov } from '@plinth/lab-stand-ins';
import { kindsIn, nextNamespaceName, suite, TestNamespace, useLab } from '@plinth/lab/testing';
import { netConfig } from './fixtures';

const { IpSet, MacAddress, Net, NetAttachment, NetConfig } = director;
export const RECONCILED_KINDS = [Net, MacAddress, NetAttachment, IpSet, NetConfig];

export function useNetconfig({ startApp = true, ownLab } = {}) {
  useLab({ ownLab });
  beforeAll(async () => {
    suite.nmstate = await SimulatedNmstate.start(suite.lab);
    await simulateSriov(suite.lab);
    if (startApp) suite.app = await suite.lab.startApp('netconfig');
  });
}

/** Methods act on the object `cloud` by default. */
export class NetconfigNamespace extends TestNamespace {
  static create() {
    return new NetconfigNamespace(nextNamespaceName()).create();
  }

  /** One with these `consumers`, whose NetConfig is ready. */
  static async with(spec = {}, ...consumers) {
    const ns = await NetconfigNamespace.create();
    await ns.put(...consumers, netConfig(ns.bridge, spec));
    await ns.settled();
    return ns;
  }

  constructor(namespace) {
    super(suite.lab, namespace, { name: 'cloud', kinds: [...kindsIn(director), ...NETWORK_KINDS] });
    // Policies are cluster-wide, so each test has a bridge of its own.
    this.bridge = `br-${namespace}`;
  }

  editSpec(change) {
    return this.edit(NetConfig, 'cloud', ({ spec }) => change(spec));
  }

  /** Waits until the object reports `state` for its current generation. */
  inState(kind, name, state, expected = {}) {
    return this.until(kind, name, (live) => {
      expect(currentState(live?.status?.conditions)).toMatchObject({ type: state, ...expected });
      expectSoundStatus(live);
    });
  }

  /** Waits until every object is ready and the app has nothing left to do, and returns the NetConfig. */
  settled(...apps) {
    return this.onChange(RECONCILED_KINDS, undefined, async () => {
      const before = await this.snapshot();
      for (const object of before) {
        expect({ name: object.metadata.name, ...findCondition(object.status?.conditions, 'Ready') }).toEqual(
          expect.objectContaining({ status: 'True' }),
        );
        expectSoundStatus(object);
      }
      for (const app of apps.length > 0 ? apps : [suite.app]) await app.idle();
      expect(await this.snapshot()).toEqual(before);
      return before.find((object) => NetConfig.is(object) && object.metadata.name === 'cloud');
    });
  }

  async snapshot() {
    return (await Promise.all(RECONCILED_KINDS.map((kind) => this.list(kind)))).flat();
  }

  isOwnRequest(request) {
    return super.isOwnRequest(request) || request.name === this.bridge;
  }
}

/** What holds for every status, whatever its state. */
export function expectSoundStatus({ metadata, status }) {
  const types = status.conditions.map(({ type }) => type);
  const readiness = status.conditions
    .slice(types.indexOf('Ready'))
    .map(({ type, status }) => `${type}=${status}`);
  const [state, ...otherTrueStates] = status.conditions
    .slice(0, types.indexOf('Ready'))
    .filter(({ status }) => status === 'True');
  const isReadyState = ['Configured', 'Created', 'Provisioned'].includes(state.type);

  expect(status.observedGeneration).toBe(metadata.generation);
  expect(new Set(types).size).toBe(types.length);
  expect(otherTrueStates).toEqual([]);
  expect(status.currentState ?? status.provisioningStatus?.state ?? state.type).toBe(state.type);
  expect(readiness.join()).toMatch(
    isReadyState ? /^Ready=True$/ : /^Ready=False,(Reconciling|Stalled)=True$/,
  );
}
