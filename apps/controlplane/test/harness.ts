import { EventEmitter, once } from 'node:events';
import * as director from '@plinth/api-director';
import * as kubernetes from '@plinth/api-kubernetes';
import { currentState, findCondition, isReady } from '@plinth/conditions';
import { isWrite, Lab, mentioning, until } from '@plinth/lab';
import {
  baseImage,
  MACHINE_KINDS,
  NETWORK_KINDS,
  SimulatedKubeVirt,
  SimulatedMetal3,
  SimulatedNmstate,
} from '@plinth/lab-stand-ins';
import { createLogger, Informer } from '@plinth/runtime';
import { generatedSecrets, HOSTS, netConfig, object } from './fixtures';

const { Event, Namespace, Secret, secretValue } = kubernetes;
const FOREIGN_KINDS = [...NETWORK_KINDS, ...MACHINE_KINDS];
const KINDS = [
  ...Object.values({ ...director, ...kubernetes }).filter((value) => value.plural),
  ...FOREIGN_KINDS,
];
export const kindOf = ({ kind }) => KINDS.find((candidate) => candidate.kind === kind);

/** RSA keys take an unpredictable time, and the stories of a file share the processors. */
const PATIENCE_MS = 120_000;
jest.setTimeout(2 * PATIENCE_MS);

/** The lab of the test file at hand, and the requests that tests have had refused on purpose. */
export const world = { refusals: [] };

export const startControlplane = (options) =>
  world.lab.startApp('controlplane', { server: world.kubevirt.proxy.url, ...options });

/** Both bundles run as processes, under their own RBAC. */
export async function startApps() {
  [world.netconfig, world.app] = await Promise.all([world.lab.startApp('netconfig'), startControlplane()]);
}

/** Gives the file a cluster of its own. */
export function useLab() {
  beforeAll(async () => {
    const lab = (world.lab = await Lab.start({
      crds: ['deploy/crds/netconfig', 'deploy/crds/controlplane'],
      foreignKinds: FOREIGN_KINDS,
    }));
    await SimulatedNmstate.start(lab);
    world.kubevirt = await SimulatedKubeVirt.start(lab);
    world.metal3 = await SimulatedMetal3.start(lab);
    await lab.client.create(Namespace, object(Namespace, HOSTS));
  }, 600_000);

  afterAll(async () => {
    // A namespace that is being deleted refuses new objects with 403 too.
    const forbidden = world.lab
      ?.audit()
      .filter(({ code, namespace }) => code === 403 && !deleted.has(namespace));
    await world.lab?.stop();
    expect(forbidden).toMatchObject(world.refusals);
  });
}

/** Every write of the apps so far, Leases aside. */
export const writes = () =>
  world.lab.audit().filter((request) => isWrite(request) && request.resource !== 'leases');

const changes = new EventEmitter().setMaxListeners(0);
const watched = new Set();
const keyOf = (kind, { namespace, name }) => [kind.kind, kind.namespaced && namespace, name].join('/');

/** Resolves when the object may have changed. Polling in its place would keep the API server busier than the apps do. */
function nextChange(kind, ref) {
  if (!watched.has(kind)) {
    watched.add(kind);
    const informer = new Informer(kind, {
      client: world.lab.client,
      log: createLogger('tests', 'silent'),
      onChange: (before, after) => changes.emit(keyOf(kind, (after ?? before).metadata)),
    });
    world.lab.onStop(() => informer.stop());
    void informer.start();
  }
  // A watch that has just begun never tells of an object that went before it.
  return once(changes, keyOf(kind, ref), { signal: AbortSignal.timeout(3000) }).catch(() => undefined);
}

const deleted = new Set();
let stages = 0;

/** A namespace for one test, and the moves that tests make in it. */
export class Stage {
  static async empty(name = `test-${++stages}`) {
    await world.lab.client.create(Namespace, object(Namespace, name));
    return new Stage(name);
  }

  /** With networks, keys, passwords and a base image. */
  static async furnished(networks = {}, ...objects) {
    const stage = await Stage.empty();
    await stage.put(
      stage.netConfig(networks),
      ...generatedSecrets(),
      baseImage({ name: 'base' }),
      ...objects,
    );
    return stage;
  }

  constructor(namespace, api = world.lab.client) {
    Object.assign(this, { namespace, api });
  }

  /** Bridges are cluster-wide, so each stage has its own. */
  netConfig(spec) {
    return netConfig(`br-${this.namespace}`, spec);
  }

  ref(name) {
    return { namespace: this.namespace, name };
  }

  get(kind, name) {
    return this.api.get(kind, this.ref(name));
  }

  async list(kind, labels) {
    return (await this.api.list(kind, { namespace: this.namespace, labels })).items;
  }

  async names(kind, labels) {
    return (await this.list(kind, labels)).map(({ metadata }) => metadata.name);
  }

  async uids(kind) {
    return Object.fromEntries((await this.list(kind)).map(({ metadata }) => [metadata.name, metadata.uid]));
  }

  async secretText(name, key) {
    return secretValue(await this.get(Secret, name), key);
  }

  /** Creates or replaces objects, and gives each the status that it carries. Resolves to the last. */
  async put(...objects) {
    let stored;
    for (const { status, ...manifest } of objects) {
      const kind = kindOf(manifest);
      stored = await this.api.apply(kind, {
        ...manifest,
        metadata: { namespace: this.namespace, ...manifest.metadata },
      });
      if (status)
        await until(async () =>
          this.api.replaceStatus(kind, await this.api.get(kind, stored.metadata), status),
        );
    }
    return stored;
  }

  patch(kind, name, patch) {
    return this.api.mergePatch(kind, this.ref(name), patch);
  }

  respec(kind, name, spec) {
    return this.patch(kind, name, { spec });
  }

  delete(kind, name) {
    return this.api.delete(kind, this.ref(name));
  }

  deleteNamespace() {
    deleted.add(this.namespace);
    return this.api.delete(Namespace, { name: this.namespace });
  }

  /** Waits until `check` passes on the object, and returns the object. */
  until(kind, name, check) {
    let changed;
    const look = async () => {
      await changed;
      changed = nextChange(kind, this.ref(name));
      const live = await this.get(kind, name);
      check(live);
      return live;
    };
    return until(look, { timeoutMs: PATIENCE_MS });
  }

  gone(kind, name) {
    return this.until(kind, name, (live) => expect(live).toBeUndefined());
  }

  /** Waits until the object reports `Type/Reason` for its current generation, in a message with all of `words`. */
  reports(kind, name, outcome, ...words) {
    return this.until(kind, name, (live) => {
      const { type, reason, message } = currentState(live?.status?.conditions) ?? {};
      expect({ outcome: `${type}/${reason}`, message }).toEqual({
        outcome: expect.stringContaining(outcome),
        message: expect.stringMatching(mentioning(...words)),
      });
      expect(live.status.observedGeneration).toBe(live.metadata.generation);
      expect(isReady(live)).toBe(['Provisioned', 'Empty'].includes(type));
      expect(live.status.provisioningStatus ?? { state: type, reason: message }).toMatchObject({
        state: type,
        reason: message,
      });
    });
  }

  /** Changes specs, and waits until each object has said that the change has to wait. */
  async editWhilePaused(edits) {
    for (const [kind, name, spec] of edits) {
      await this.respec(kind, name, spec);
      await until(async () => {
        const paused = (await this.list(Event)).filter(({ reason }) => reason === 'Paused');
        expect(paused.map(({ involvedObject }) => involvedObject)).toContainEqual(
          expect.objectContaining({ kind: kind.kind, name }),
        );
      });
    }
  }

  provisioned(kind, name) {
    return this.reports(kind, name, 'Provisioned/');
  }
}

export const needsPerson = ({ status }) => findCondition(status.conditions, 'Stalled')?.status === 'True';
