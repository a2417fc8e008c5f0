import { createLogger, Informer } from '@plinth/runtime';

/** A watch that has just begun does not report an object that was deleted before it. */
const LONGEST_WAIT_MS = 1000;

/** Lets tests wait on watches. Polling would keep the API server busier than the apps do. */
export class Changes {
  static byLab = new WeakMap();

  static of(lab) {
    if (!this.byLab.has(lab)) this.byLab.set(lab, new Changes(lab));
    return this.byLab.get(lab);
  }

  watched = new Set();
  listeners = new Set();

  constructor(lab) {
    this.lab = lab;
  }

  /** Resolves when such an object may have changed. Without a `name`, any in the namespace counts. */
  next(kinds, { namespace, name }) {
    for (const kind of kinds) this.watch(kind);
    return new Promise((resolve) => {
      const finish = () => {
        this.listeners.delete(listener);
        clearTimeout(timer);
        resolve();
      };
      const listener = (kind, metadata) => {
        const isHere = !kind.namespaced || metadata.namespace === namespace;
        if (kinds.includes(kind) && isHere && (name ?? metadata.name) === metadata.name) finish();
      };
      const timer = setTimeout(finish, LONGEST_WAIT_MS).unref();
      this.listeners.add(listener);
    });
  }

  watch(kind) {
    if (this.watched.has(kind)) return;
    this.watched.add(kind);
    const informer = new Informer(kind, {
      client: this.lab.client,
      log: createLogger('tests', 'silent'),
      onChange: (before, after) => {
        for (const listener of this.listeners) listener(kind, (after ?? before).metadata);
      },
    });
    this.lab.onStop(() => informer.stop());
    void informer.start();
  }
}
