import * as director from '@plinth/api-director';
import { Namespace } from '@plinth/api-kubernetes';
import { currentState, findCondition } from '@plinth/conditions';
import { isWrite, Lab, mentioning, until } from '@plinth/lab';
import { NETWORK_KINDS, SimulatedNmstate } from '@plinth/lab-stand-ins';
import { netConfig } from './fixtures';

const { IpSet, MacAddress, Net, NetAttachment, NetConfig } = director;
export const RECONCILED_KINDS = [Net, MacAddress, NetAttachment, IpSet, NetConfig];
const KINDS = [...Object.values(director).filter((value) => value.plural), ...NETWORK_KINDS];
const kindOf = ({ kind }) => KINDS.find((candidate) => candidate.kind === kind);

/** The lab of the test file at hand. */
export const world = { lab: undefined, nmstate: undefined, app: undefined, restartedAt: undefined };

/** Gives the file a cluster of its own, with netconfig's bundle running under its own RBAC. */
export function useLab({ startApp = true, ...options } = {}) {
  beforeAll(async () => {
    world.lab = await Lab.start({ crds: ['deploy/crds'], foreignKinds: NETWORK_KINDS, ...options });
    world.nmstate = await SimulatedNmstate.start(world.lab);
    if (startApp) world.app = await world.lab.startApp('netconfig');
  }, 600_000);

  afterAll(async () => {
    // A namespace that is being deleted refuses new objects with 403 too, and so does a
    // restarted API server until it has loaded the roles.
    const forbidden = world.lab
      ?.audit()
      .slice(0, world.restartedAt)
      .filter(({ code, namespace }) => code === 403 && !deletedNamespaces.has(namespace));
    await world.lab?.stop();
    expect(forbidden).toEqual([]);
  });
}

const deletedNamespaces = new Set();
let stages = 0;

/** A namespace for one test, and the moves that tests make in it. */
export class Stage {
  static async create() {
    const stage = new Stage(`test-${++stages}`);
    await stage.api.create(Namespace, {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: stage.namespace },
    });
    return stage;
  }

  /** A stage whose NetConfig `cloud` is ready, and whose `consumers` have been put in. */
  static async with(spec = {}, ...consumers) {
    const stage = await Stage.create();
    await stage.put(...consumers, netConfig(stage.bridge, spec));
    await stage.settled();
    return stage;
  }

  constructor(namespace) {
    this.namespace = namespace;
    // Policies are cluster-wide, so each test has a bridge of its own.
    this.bridge = `br-${namespace}`;
    this.api = world.lab.client;
  }

  ref(name) {
    return { namespace: this.namespace, name };
  }

  get(kind, name = 'cloud') {
    return this.api.get(kind, this.ref(name));
  }

  async list(kind) {
    return (await this.api.list(kind, { namespace: this.namespace })).items;
  }

  async names(kind) {
    return (await this.list(kind)).map(({ metadata }) => metadata.name);
  }

  /** Creates or replaces objects, and gives each the status that it carries. */
  async put(...objects) {
    for (const { status, ...object } of objects) {
      const kind = kindOf(object);
      await this.api.apply(kind, { ...object, metadata: { namespace: this.namespace, ...object.metadata } });
      if (status)
        await this.retrying(kind, object.metadata.name, (live) => this.api.replaceStatus(kind, live, status));
    }
  }

  patch(kind, name, patch) {
    return this.api.mergePatch(kind, this.ref(name), patch);
  }

  /** Changes an object in place, as `kubectl edit` does. */
  edit(kind, name, change) {
    return this.retrying(kind, name, (live) => {
      change(live);
      return this.api.replace(kind, live);
    });
  }

  editSpec(change) {
    return this.edit(NetConfig, 'cloud', ({ spec }) => change(spec));
  }

  async retrying(kind, name, write) {
    for (;;) {
      try {
        return await write(await this.get(kind, name));
      } catch (error) {
        if (error.code !== 409) throw error;
      }
    }
  }

  delete(kind, name = 'cloud') {
    return this.api.delete(kind, this.ref(name));
  }

  /** Deletes an object without letting its finalizers run. The app must not be running, or it puts them back. */
  async destroy(kind, name) {
    await this.patch(kind, name, { metadata: { finalizers: null } });
    await this.delete(kind, name);
  }

  deleteNamespace() {
    deletedNamespaces.add(this.namespace);
    return this.api.delete(Namespace, { name: this.namespace });
  }

  /** Waits until `check` passes on the object, and returns the object. */
  until(kind, name, check) {
    return until(async () => {
      const live = await this.get(kind, name);
      check(live);
      return live;
    });
  }

  gone(kind, name = 'cloud') {
    return this.until(kind, name, (live) => expect(live).toBeUndefined());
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
    return until(async () => {
      const before = await this.snapshot();
      for (const object of before) {
        expect({ name: object.metadata.name, ...findCondition(object.status?.conditions, 'Ready') }).toEqual(
          expect.objectContaining({ status: 'True' }),
        );
        expectSoundStatus(object);
      }
      for (const app of apps.length > 0 ? apps : [world.app]) await app.idle();
      expect(await this.snapshot()).toEqual(before);
      return before.find((object) => NetConfig.is(object) && object.metadata.name === 'cloud');
    });
  }

  async snapshot() {
    return (await Promise.all(RECONCILED_KINDS.map((kind) => this.list(kind)))).flat();
  }

  /** What the API server has seen the app write here, and to this stage's bridge. */
  writes() {
    return world.lab
      .audit()
      .filter(
        (request) =>
          isWrite(request) && (request.namespace === this.namespace || request.name === this.bridge),
      );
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

export const saying = (...parts) => ({ message: expect.stringMatching(mentioning(...parts)) });
