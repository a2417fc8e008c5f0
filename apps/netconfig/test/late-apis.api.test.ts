import { IpSet, Net, NetAttachment, NetConfig } from '@plinth/api-director';
import { NETWORK_KINDS } from '@plinth/lab-stand-ins';
import { ipSet, netConfig, shownOn, vmSet } from './fixtures';
import { saying, Stage, useLab, world } from './harness';

useLab({ crds: ['deploy/crds/netconfig'], foreignKinds: [] });

test("with only its own CRDs it issues addresses, names what is missing, and goes on as others' APIs appear", async () => {
  const stage = await Stage.create();
  await stage.put(netConfig(stage.bridge), ipSet('Web', 1));
  expect(shownOn(await stage.inState(IpSet, 'web', 'Provisioned'))).toEqual({ 'web-0': '10.0.0.10/24' });
  await stage.inState(
    NetAttachment,
    'main-bridge',
    'Configuring',
    saying('nodenetworkconfigurationpolicies.nmstate.io', 'install kubernetes-nmstate'),
  );
  await stage.inState(Net, 'ctlplane', 'Waiting', saying('install Multus'));
  await stage.inState(
    NetConfig,
    'cloud',
    'Configuring',
    saying('install Multus', 'install kubernetes-nmstate'),
  );

  await world.lab.install(['deploy/crds/controlplane'], NETWORK_KINDS);
  await stage.put(vmSet('Db', ['db-0']));
  await stage.until(NetConfig, 'cloud', (config) => expect(shownOn(config)['db-0']).toBe('10.0.0.11/24'));
  await stage.settled();
});
