import { IpSet, Net, NetAttachment, NetConfig } from '@plinth/api-director';
import { NETWORK_KINDS } from '@plinth/lab-stand-ins';
import { saying, suite } from '@plinth/lab/testing';
import { ipSet, netConfig, shownOn, vmSet } from './fixtures';
import { NetconfigNamespace, useNetconfig } from './setup';

useNetconfig({ ownLab: { crds: ['deploy/crds/netconfig'] } });

test("with only its own CRDs it issues addresses, names what is missing, and goes on as others' APIs appear", async () => {
  const ns = await NetconfigNamespace.create();
  await ns.put(netConfig(ns.bridge), ipSet('Web', 1));
  expect(shownOn(await ns.inState(IpSet, 'web', 'Provisioned'))).toEqual({ 'web-0': '10.0.0.10/24' });
  await ns.inState(
    NetAttachment,
    'main-bridge',
    'Configuring',
    saying('nodenetworkconfigurationpolicies.nmstate.io', 'install kubernetes-nmstate'),
  );
  await ns.inState(Net, 'ctlplane', 'Waiting', saying('install Multus'));
  await ns.inState(NetConfig, 'cloud', 'Configuring', saying('install Multus', 'install kubernetes-nmstate'));

  await suite.lab.install(['deploy/crds/controlplane'], NETWORK_KINDS);
  await ns.put(vmSet('Db', ['db-0']));
  await ns.until(NetConfig, 'cloud', (config) => expect(shownOn(config)['db-0']).toBe('10.0.0.11/24'));
  await ns.settled();
});
