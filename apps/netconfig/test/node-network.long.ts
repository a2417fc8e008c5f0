import { NetAttachment, NetConfig } from '@plinth/api-director';
import { applyInOwnKernel } from '@plinth/lab-node';
import { suite } from '@plinth/lab/testing';
import { bondedBridge } from './fixtures';
import { NetconfigNamespace, useNetconfig } from './setup';

useNetconfig();

test('the real nmstate makes two bridges on one bond, and takes each away with its route', async () => {
  const [main, spare] = [bondedBridge('br-cloud', 'bond0', 10), bondedBridge('br-spare', 'bond0', 20)];
  const ns = await NetconfigNamespace.with({ attachConfigurations: { main, spare } });
  await ns.editSpec((spec) => delete spec.attachConfigurations.spare);
  await ns.gone(NetAttachment, 'spare-bridge');
  await ns.delete(NetConfig);
  await ns.gone(NetConfig);

  const [[cloudUp, cloudGone], [spareUp, spareGone]] = ['br-cloud', 'br-spare'].map((name) =>
    suite.nmstate.applied.get(name),
  );
  const [, both, one, none] = await applyInOwnKernel([cloudUp, spareUp, spareGone, cloudGone]);
  expect(both).toEqual({
    links: [
      'bond0',
      'bond0.10 in br-cloud',
      'bond0.20 in br-spare',
      'br-cloud',
      'br-spare',
      'eth1 in bond0',
      'eth2 in bond0',
    ],
    routes: ['10.2.10.0/24', '10.2.20.0/24'],
  });
  expect(one).toEqual({
    links: ['bond0', 'bond0.10 in br-cloud', 'br-cloud', 'eth1 in bond0', 'eth2 in bond0'],
    routes: ['10.2.10.0/24'],
  });
  expect(none).toEqual({ links: ['bond0', 'eth1 in bond0', 'eth2 in bond0'], routes: [] });
}, 600_000);
