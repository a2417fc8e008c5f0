import { join } from 'node:path';
import { Pod, Secret } from '@plinth/api-kubernetes';
import { PlacementApi } from '@plinth/api-placement';
import { missingFromOurCrd, upstreamFolder } from '@plinth/lab';
import { saying, secret, suite } from '@plinth/lab/testing';
import { AC, addCredential, CONSUMER, FOLLOWING, rotate, uses } from './credential';
import { api } from './fixtures';
import { externalCloudWith, startPlacement, usePlacementLab } from './setup';

usePlacementLab();
beforeAll(async () => void (suite.app = await startPlacement(['--control-plane-mode=off'])));

const held = async (ns) =>
  (await ns.list(Secret))
    .filter(({ metadata }) => metadata.finalizers?.includes(CONSUMER))
    .map(({ metadata }) => metadata.name);
const holds = (ns, ...names) => ns.eventually(async () => expect(await held(ns)).toEqual(names.sort()));
const named = (name) => ({ auth: { applicationCredentialSecret: name } });

test.concurrent('a new PlacementAPI starts on its password, and then follows each rotation', async () => {
  const ns = await externalCloudWith(api(FOLLOWING));
  await ns.says('InputReady', saying('KeystoneApplicationCredential ac-placement does not exist'));
  await addCredential(ns);
  const first = (await ns.ready(...AC)).status;
  await uses(ns, first.secretName);
  const second = await rotate(ns);
  await uses(ns, second.secretName);
  await holds(ns, second.secretName);

  await ns.delete(...AC);
  await ns.says('Ready', saying('deletion waits', CONSUMER), ...AC);
  await ns.setSpec({ auth: null });
  await uses(ns, undefined);
  await ns.gone(...AC);
  expect(ns.cloud.all('application_credentials')).toEqual([]);
});

test.concurrent(
  'a Secret is held until its last pod is gone, and every one is released in the end',
  async () => {
    const secrets = ['a', 'b', 'c'].map((name) => secret(name, { AC_ID: name, AC_SECRET: `${name}-pw-1` }));
    const ns = await externalCloudWith(...secrets, api(named('a')));
    await uses(ns, 'a');
    const [{ metadata: old }] = await ns.apiPods();
    await ns.patch(Pod, old.name, { metadata: { finalizers: ['example.org/draining'] } });

    await suite.kubelet.decide(ns.namespace, ({ metadata }) =>
      metadata.name === old.name || metadata.ownerReferences[0].kind === 'Job' ? 'works' : 'hangs',
    );
    await ns.setSpec(named('b'));
    await holds(ns, 'a', 'b');
    await ns.setSpec(named('c'));
    await holds(ns, 'a', 'b', 'c');

    await suite.kubelet.decide(ns.namespace, () => 'works');
    const { status } = await ns.ready();
    expect([status.applicationCredentialSecret, await held(ns)]).toEqual(['a', ['a', 'b', 'c']]);
    await ns.patch(Pod, old.name, { metadata: { finalizers: null } });
    await uses(ns, 'c');
    await holds(ns, 'c');

    await ns.delete(PlacementApi);
    await ns.gone(PlacementApi);
    expect(await held(ns)).toEqual([]);
  },
);

test.concurrent("the original's finalizer is released from the Secret that its status names", async () => {
  const old = { ...secret('old', { AC_ID: 'old' }), metadata: { name: 'old', finalizers: [CONSUMER] } };
  const paused = { name: 'placement', annotations: { 'plinth.internal/paused': 'true' } };
  const ns = await externalCloudWith(old, { ...api(), metadata: paused });
  await ns.setStatus(PlacementApi, 'placement', { applicationCredentialSecret: 'old' });
  await ns.annotate(PlacementApi, 'placement', { 'plinth.internal/paused': null });
  await uses(ns, undefined);
  expect(await held(ns)).toEqual([]);
});

test.concurrent('a spec cannot both follow a credential and name a Secret', async () => {
  const auth = { ...FOLLOWING.auth, ...named('a').auth };
  await expect(externalCloudWith(api({ auth }))).rejects.toThrow('not both');
});

const folder = upstreamFolder();
(folder ? test : test.skip)("our CRD has every field of nova-operator's (needs PLINTH_UPSTREAM)", () => {
  expect(missingFromOurCrd(join(folder, 'extra/placement.openstack.org_placementapis.yaml'))).toEqual([]);
});
