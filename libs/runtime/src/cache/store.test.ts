import fc from 'fast-check';
import { Store } from './store';

const object = (name, uid, version) => ({
  metadata: { namespace: 'n', name, uid: `${uid}`, resourceVersion: `${version}` },
});
const held = (store) =>
  store
    .list()
    .map(({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`)
    .sort();

test('however the watch lags, the store shows our own writes, never goes back, and ends as the server is', () => {
  const action = fc.tuple(
    fc.constantFrom(
      'we write',
      'we delete',
      'they write',
      'they delete',
      'event',
      'event',
      'list begins',
      'list ends',
    ),
    fc.constantFrom('a', 'b'),
  );
  fc.assert(
    fc.property(fc.array(action, { maxLength: 40, size: 'max' }), (actions) => {
      const server = new Map();
      const newest = new Map();
      let version = 1;
      let events = [];
      let list = undefined;
      const store = new Store((_before, after) => {
        if (!after) return;
        const { name, resourceVersion } = after.metadata;
        expect(Number(resourceVersion)).toBeGreaterThan(newest.get(name) ?? 0);
        newest.set(name, Number(resourceVersion));
      });
      const finishList = () => {
        store.finishList(list.items, `${list.version}`);
        events = events.filter(([, { metadata }]) => Number(metadata.resourceVersion) > list.version);
        list = undefined;
      };
      const deliver = ([method, changed]) => store[method](changed);

      for (const [what, name] of actions) {
        const live = server.get(name);
        const seen = store.get({ namespace: 'n', name });
        if (what.endsWith('write')) {
          const next = object(name, live?.metadata.uid ?? version, ++version);
          server.set(name, next);
          events.push(['watchChanged', next]);
          if (what === 'we write') store.upsert(next);
          if (what === 'we write') expect(store.get(next.metadata)).toBe(next);
        } else if (
          live &&
          (what === 'they delete' || (what === 'we delete' && seen?.metadata.uid === live.metadata.uid))
        ) {
          server.delete(name);
          events.push(['watchDeleted', object(name, live.metadata.uid, ++version)]);
          if (what === 'we delete') store.markDeleted(seen);
          if (what === 'we delete') newest.set(name, version);
        } else if (what === 'event' && !list && events.length > 0) {
          deliver(events.shift());
        } else if (what === 'list begins' && !list) {
          store.beginList();
          list = { items: [...server.values()], version };
        } else if (what === 'list ends' && list) {
          finishList();
        }
      }
      if (list) finishList();
      events.forEach(deliver);
      expect(held(store)).toEqual(held({ list: () => [...server.values()] }));
    }),
    { numRuns: 3000 },
  );
});

test('a reply that arrives after the watch has reported the deletion does not bring the object back', () => {
  const store = new Store(() => undefined);
  store.watchChanged(object('a', 1, 5));
  store.watchDeleted(object('a', 1, 6));
  store.upsert(object('a', 1, 5));
  expect(held(store)).toEqual([]);
});

test('a list with lower versions, as after a restore of etcd, replaces what was held', () => {
  const store = new Store(() => undefined);
  store.watchChanged(object('a', 1, 50));
  store.upsert(object('b', 2, 51));
  store.beginList();
  store.finishList([object('a', 1, 7)], '9');
  expect([held(store), store.resourceVersion]).toEqual([['a@7'], '9']);
});
