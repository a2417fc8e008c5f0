import { HttpRoute } from '@plinth/api-openstack';
import { Lab } from '@plinth/lab';
import {
  CERT_MANAGER_KINDS,
  OPENSTACK_KINDS,
  SimulatedKeystone,
  SimulatedKubelet,
  SimulatedMariaDb,
} from '@plinth/lab-stand-ins';
import { keystone, passwords } from './fixtures';
import { PlacementStage } from './stage';

export const OUR_CRDS = ['deploy/crds/placement', 'deploy/optional-crds'];

const NAMESPACES = Array.from({ length: 60 }, (_, index) => `test-${index}`);
let used = 0;

/** The lab of the test file at hand. It has no node: the kubelet and Keystone's API are simulated. */
export const world = { apps: [], deletedNamespaces: [] };

export async function startPlacement(args = [], options = {}) {
  const app = await world.lab.startApp('placement', {
    args: ['--log-level=debug', '--default-image=placement:1', ...args],
    ...options,
  });
  world.apps.push(app);
  return app;
}

export function useLab({
  crds = OUR_CRDS,
  foreignKinds = [...OPENSTACK_KINDS, ...CERT_MANAGER_KINDS, HttpRoute],
} = {}) {
  beforeAll(async () => {
    const lab = (world.lab = await Lab.start({ crds: ['deploy/crds/keystone', ...crds], foreignKinds }));
    world.keystone = await SimulatedKeystone.start(lab);
    world.kubelet = await SimulatedKubelet.start(lab, world.keystone);
    world.mariadb = await SimulatedMariaDb.start(lab);
    await lab.startApp('keystone', { args: [`--resolve=${world.keystone.resolutions(NAMESPACES)}`] });
  }, 600_000);

  afterAll(async () => {
    const forbidden = world.lab
      ?.audit()
      .filter(({ code, namespace }) => code === 403 && !world.deletedNamespaces.includes(namespace));
    const log = world.apps.map((app) => app.output()).join('');
    await world.lab?.stop();
    expect(forbidden).toEqual([]);
    expect(log).not.toMatch(/-pw-\d|PRIVATE KEY/);
  });
}

/** A new namespace with the database instance `openstack`, and these objects. */
export async function stageWith(...objects) {
  const stage = await new PlacementStage(world.lab, NAMESPACES[used++], 60_000).create();
  await world.mariadb.provide(stage.namespace);
  await stage.put(...objects);
  const cloud = world.keystone.cloud(stage.namespace);
  const catalog = () =>
    Object.fromEntries(cloud.all('endpoints').map((endpoint) => [endpoint.interface, endpoint.url]));
  return Object.assign(stage, { cloud, catalog });
}

/** One that has a Keystone too. */
export const cloudWith = (...objects) => stageWith(passwords(), keystone(), ...objects);
