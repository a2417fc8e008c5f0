import { finalizersOf, type KubeObject, nameOf, Namespace, Secret } from '@plinth/api-kubernetes';
import { VirtualMachine } from '@plinth/api-machines';
import { NodePolicy } from '@plinth/api-node-network';
import { Certificate } from '@plinth/api-openstack';
import { until } from '@plinth/lab';
import { HYPERVISORS } from '@plinth/lab-start';
import { hasCode, ifFound, messageOf } from '@plinth/runtime';
import { backupOf, type Batch, NODES } from './backup';
import { inventoryOf, changesBetween, isIrreplaceable, lossesIn } from './inventory';
import { type Cloud, kindOf, NAMESPACES } from './cloud';
import type { Verdict } from './typo';

/** Long enough for an app to act on what has arrived. */
const PAUSE_MS = 400;

/** Leaves an empty cluster, with no teardown run. Keystone's database is outside it, and stays. */
async function loseCluster(cloud: Cloud): Promise<void> {
  const { client } = cloud.lab;
  await cloud.stopApps();
  for (const name of NAMESPACES) await client.delete(Namespace, { name });
  for (const { metadata } of cloud.objects().filter(NodePolicy.is)) await client.delete(NodePolicy, metadata);
  for (const [name] of HYPERVISORS) await cloud.standIns.nodes.remove(name);
  await until(
    async () => {
      for (const object of cloud.objects().filter((each) => finalizersOf(each).length > 0))
        await ifFound(client.mergePatch(kindOf(object), object.metadata, { metadata: { finalizers: null } }));
      for (const name of NAMESPACES)
        if (await client.get(Namespace, { name })) throw new Error(`the namespace ${name} does not go`);
    },
    { timeoutMs: 180_000 },
  );
}

/** Skips an object that exists, as Velero does, and then resolves to undefined. */
const create = ({ lab }: Cloud, object: KubeObject) =>
  lab.client.create(kindOf(object), object).catch((error: unknown) => {
    if (!hasCode(error, 409)) throw error;
    return undefined;
  });

/** A VM that is run by hand comes back stopped. */
async function startVms(cloud: Cloud): Promise<void> {
  for (const { metadata, status } of cloud.objects().filter(VirtualMachine.is))
    if (!status?.created && !status?.stateChangeRequests?.length)
      await cloud.standIns.kubevirt.request(metadata, 'Start');
}

/** cert-manager fills the Secret of a restored CA Certificate by itself. */
const isCaOf = (restored: readonly KubeObject[], { metadata }: Secret): boolean =>
  restored.filter(Certificate.is).some(({ spec }) => spec.isCA && spec.secretName === metadata.name);

/** Does as the manual says: replaces a CA's Secret once a status asks for its earlier key, and not before. */
async function putCasBack(cloud: Cloud, skipped: Set<Secret>): Promise<void> {
  const statuses = JSON.stringify(cloud.objects().map(({ status }) => status));
  for (const secret of skipped) {
    if (!statuses.includes(`CA ${secret.metadata.name} with the key`)) continue;
    await cloud.lab.client.mergePatch(Secret, secret.metadata, { data: secret.data });
    skipped.delete(secret);
  }
}

/** Saves the cloud, loses it, and restores it in the given order while the apps run. */
export async function tryRestore(cloud: Cloud, order: (backup: KubeObject[]) => Batch[]): Promise<Verdict> {
  const before = cloud.objects();
  await loseCluster(cloud);
  await cloud.furnish();
  await cloud.startApps();

  const start = cloud.history.length;
  const restored: KubeObject[] = [];
  const replaced: string[] = [];
  const skippedCas = new Set<Secret>();
  for (const batch of order(backupOf(before))) {
    if (batch === NODES) await cloud.addNodes();
    for (const object of batch === NODES ? [] : batch) {
      const stored = await create(cloud, object);
      if (stored) restored.push(stored);
      else if (Secret.is(object) && isCaOf(restored, object)) skippedCas.add(object);
      else if (isIrreplaceable(object))
        replaced.push(`${nameOf(object)} was made before the backup's arrived`);
    }
    await cloud.rest(PAUSE_MS, 5000);
  }
  const stuck = await cloud
    .converge(async () => {
      await startVms(cloud);
      await putCasBack(cloud, skippedCas);
    })
    .then(
      () => [],
      (error: unknown) => [messageOf(error)],
    );
  return {
    injections: restored.length,
    problems: [
      ...stuck,
      ...replaced,
      ...lossesIn(restored, cloud.history.slice(start)),
      ...changesBetween(inventoryOf(before), inventoryOf(cloud.objects())),
    ],
  };
}
