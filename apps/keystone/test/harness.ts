import { Lab } from '@plinth/lab';
import {
  OPENSTACK_KINDS,
  SimulatedKeystone,
  SimulatedKubelet,
  SimulatedMariaDb,
  simulateMemcached,
} from '@plinth/lab-stand-ins';
import { Stage } from '@plinth/lab-stand-ins/testing';
import { login, passwords, standalone, SUBJECT } from './fixtures';

const NAMESPACES = Array.from({ length: 80 }, (_, index) => `test-${index}`);
let used = 0;

/** The lab of the test file at hand. It has no node: the kubelet and Keystone are simulated. */
export const world = {};

export const startKeystone = async (...args) =>
  (world.app = await world.lab.startApp('keystone', {
    args: [`--resolve=${world.keystone.resolutions(NAMESPACES)}`, '--log-level=debug', ...args],
  }));

export function useLab({ args = [], ...options } = {}) {
  beforeAll(async () => {
    const lab = (world.lab = await Lab.start({
      crds: ['deploy/crds/keystone'],
      foreignKinds: OPENSTACK_KINDS,
      ...options,
    }));
    world.keystone = await SimulatedKeystone.start(lab);
    world.kubelet = await SimulatedKubelet.start(lab, world.keystone);
    world.mariadb = await SimulatedMariaDb.start(lab);
    await simulateMemcached(lab);
    await startKeystone(...args);
  }, 600_000);

  afterAll(async () => {
    const forbidden = world.lab
      ?.audit()
      .filter(({ code, namespace }) => code === 403 && namespace !== world.deletedNamespace);
    const log = world.app?.output();
    await world.lab?.stop();
    expect(forbidden).toEqual([]);
    expect(log).not.toMatch(/-pw-\d/);
  });
}

/** A new namespace with the database instance `openstack`, and these objects. */
export async function stageWith(...objects) {
  const stage = await new Stage(world.lab, NAMESPACES[used++], SUBJECT).create();
  await world.mariadb.provide(stage.namespace);
  await stage.put(...objects);
  return Object.assign(stage, { cloud: world.keystone.cloud(stage.namespace) });
}

/** One with a KeystoneAPI that is ready, and needs no other operator. */
export async function readyStage(spec = {}, ...objects) {
  const stage = await stageWith(passwords(), login(), standalone(spec), ...objects);
  await stage.ready();
  return stage;
}
