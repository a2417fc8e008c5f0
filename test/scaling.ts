import { KeystoneApi } from '@plinth/api-keystone';
import { complete, Lease, Namespace } from '@plinth/api-kubernetes';
import { SYSTEM_NAMESPACE, until } from '@plinth/lab';
import { createLogger, Informer, shardOf } from '@plinth/runtime';

/** Who held each of an app's shards from when to when, as its Leases say. */
export async function recordLeaseTerms(lab, app) {
  const all = [];
  const onChange = (_before, { metadata, spec }) => {
    const shard = Number(metadata.name.split('-').at(-1));
    const last = all.findLast((term) => term.shard === shard);
    if (last?.to === Infinity && last.holder === spec.holderIdentity) return;
    const at = Date.parse(spec.holderIdentity ? spec.acquireTime : spec.renewTime);
    if (last?.to === Infinity) last.to = at;
    if (spec.holderIdentity)
      all.push({
        shard,
        holder: spec.holderIdentity,
        pod: spec.holderIdentity.split('_')[0],
        from: at,
        to: Infinity,
      });
  };
  const selection = { namespace: SYSTEM_NAMESPACE, labels: { 'plinth.internal/app': app } };
  const informer = new Informer(Lease, {
    client: lab.client,
    log: createLogger('test', 'silent'),
    selection,
    onChange,
  });
  lab.onStop(() => informer.stop());
  await informer.start();
  return {
    all,
    current: () => [0, 1, 2, 3].map((shard) => ({ ...all.findLast((term) => term.shard === shard) })),
  };
}

/** Edits a KeystoneAPI in two namespaces of each shard, again as soon as its status has caught up. They start no pods. */
export async function startLoad(lab) {
  const candidates = Array.from({ length: 100 }, (_, index) => `load-${index}`);
  const namespaces = [0, 1, 2, 3].flatMap((shard) =>
    candidates.filter((name) => shardOf(name, 4) === shard).slice(0, 2),
  );
  const rounds = new Map(namespaces.map((namespace) => [namespace, 0]));
  let isStopped = false;

  async function edit(namespace) {
    await lab.client.create(Namespace, complete(Namespace, { metadata: { name: namespace } }));
    const ref = { namespace, name: 'keystone' };
    while (!isStopped) {
      const spec = { secret: `absent-${rounds.get(namespace)}`, databaseInstance: 'none' };
      const { generation } = (
        await lab.client.apply(KeystoneApi, complete(KeystoneApi, { metadata: ref, spec }))
      ).metadata;
      await until(
        async () =>
          expect((await lab.client.get(KeystoneApi, ref)).status?.observedGeneration).toBe(generation),
        { timeoutMs: 60_000 },
      );
      rounds.set(namespace, rounds.get(namespace) + 1);
    }
  }
  const running = Promise.all(namespaces.map(edit));

  return {
    namespaces,
    /** Resolves once every namespace has had a whole new edit answered. */
    answered() {
      const before = new Map(rounds);
      return until(() =>
        expect(namespaces.filter((namespace) => rounds.get(namespace) < before.get(namespace) + 2)).toEqual(
          [],
        ),
      );
    },
    stop() {
      isStopped = true;
      return running;
    },
  };
}
