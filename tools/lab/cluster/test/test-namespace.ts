import * as builtIn from '@plinth/api-kubernetes';
import { isWrite, until } from '../src';
import { Changes } from './changes';
import { createNamespace } from './suite';

const { Event, Namespace, resourceName, Secret, secretValue } = builtIn;

/** For one wait. Concurrent tests share the processors, so each takes several times as long as it would alone. */
const TIMEOUT_MS = 120_000;

/** The kinds among a module's exports. */
export const kindsIn = (module) => Object.values(module).filter((value) => value?.plural);

/** A namespace for one test, with the requests and waits that tests need. Each app adds its own in a subclass. */
export class TestNamespace {
  /**
   * `kinds` are those that `put` may be given, besides the built-in ones.
   * `name` is the object that a method acts on if it is given no name.
   */
  constructor(lab, namespace, { kinds = [], name, timeoutMs = TIMEOUT_MS } = {}) {
    Object.assign(this, { lab, namespace, name, timeoutMs, client: lab.client });
    this.kinds = [...kinds, ...kindsIn(builtIn)];
  }

  async create(labels) {
    await createNamespace(this.lab, this.namespace, labels);
    return this;
  }

  deleteNamespace() {
    return this.client.delete(Namespace, { name: this.namespace });
  }

  kindOf(object) {
    const kind = this.kinds.find(({ kind }) => kind === object.kind);
    if (!kind) throw new Error(`${object.kind} is not among the kinds of this test`);
    return kind;
  }

  ref(name = this.name) {
    return { namespace: this.namespace, name };
  }

  get(kind, name) {
    return this.client.get(kind, this.ref(name));
  }

  async list(kind, labels) {
    return (await this.client.list(kind, { namespace: this.namespace, labels })).items;
  }

  async names(kind, labels) {
    return (await this.list(kind, labels)).map(({ metadata }) => metadata.name);
  }

  async uids(kind) {
    return Object.fromEntries((await this.list(kind)).map(({ metadata }) => [metadata.name, metadata.uid]));
  }

  async secretText(name, key) {
    return secretValue(await this.get(Secret, name), key);
  }

  /** All of them, or those with this reason. */
  async events(reason) {
    return (await this.list(Event)).filter((event) => !reason || event.reason === reason);
  }

  /** Applies objects, here unless they name a namespace, and gives each the status that it carries. Resolves to the last. */
  async put(...objects) {
    let stored;
    for (const { status, ...manifest } of objects) {
      const kind = this.kindOf(manifest);
      const metadata = { ...(kind.namespaced && { namespace: this.namespace }), ...manifest.metadata };
      stored = await this.client.apply(kind, { ...manifest, metadata });
      if (status)
        await retryConflicts(async () =>
          this.client.replaceStatus(kind, await this.client.get(kind, metadata), status),
        );
    }
    return stored;
  }

  /** Creates what a backup holds of these objects: no status, UID or owner. */
  async restore(...objects) {
    for (const { metadata, ...object } of objects) {
      const { name, labels, annotations } = metadata;
      await this.client.create(this.kindOf(object), {
        ...object,
        metadata: { ...this.ref(name), labels, annotations },
        status: undefined,
      });
    }
  }

  patch(kind, name, patch) {
    return this.client.mergePatch(kind, this.ref(name), patch);
  }

  annotate(kind, name, annotations) {
    return this.patch(kind, name, { metadata: { annotations } });
  }

  /** Changes an object in place, as `kubectl edit` does. */
  edit(kind, name, change) {
    return this.retrying(kind, name, (live) => {
      change(live);
      return this.client.replace(kind, live);
    });
  }

  /** Gives `write` the current object, again after each conflict. */
  retrying(kind, name, write) {
    return retryConflicts(async () => write(await this.get(kind, name)));
  }

  /** Waits for the object if it does not exist yet. */
  setStatus(kind, name, status) {
    return this.eventually(async () => this.client.replaceStatus(kind, await this.get(kind, name), status));
  }

  delete(kind, name) {
    return this.client.delete(kind, this.ref(name));
  }

  /** Deletes an object without letting its finalizers run. The app must not be running, or it puts them back. */
  async destroy(kind, name) {
    await this.patch(kind, name, { metadata: { finalizers: null } });
    await this.delete(kind, name);
  }

  /** Runs `kubectl delete --cascade=orphan`, and waits until the object is gone. */
  async orphan(kind, name = this.name) {
    await this.kubectl('delete', resourceName(kind), name, '--cascade=orphan', '--wait=false');
    await this.gone(kind, name);
  }

  kubectl(...args) {
    return this.lab.kubectl([...args, '-n', this.namespace]);
  }

  /** Repeats `check` until it passes, and returns its result. */
  eventually(check) {
    return until(check, { timeoutMs: this.timeoutMs });
  }

  /** The same, but it repeats only when an object of these kinds has changed here, or the one with this name. */
  onChange(kinds, name, check) {
    let changed;
    return this.eventually(async () => {
      await changed;
      changed = Changes.of(this.lab).next(kinds, { namespace: this.namespace, name });
      return check();
    });
  }

  /** Waits until `check` passes on the object, and returns the object. */
  until(kind, name, check) {
    return this.onChange([kind], name, async () => {
      const live = await this.get(kind, name);
      check(live);
      return live;
    });
  }

  gone(kind, name = this.name) {
    return this.until(kind, name, (live) => expect(live).toBeUndefined());
  }

  /** What the API server has seen the apps write for this test. */
  writes() {
    return this.lab.audit().filter((request) => isWrite(request) && this.isOwnRequest(request));
  }

  isOwnRequest({ namespace }) {
    return namespace === this.namespace;
  }
}

async function retryConflicts(write) {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      if (error.code !== 409) throw error;
    }
  }
}
