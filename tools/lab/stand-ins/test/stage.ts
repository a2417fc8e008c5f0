import * as builtIn from '@plinth/api-kubernetes';
import { findCondition, isCurrent } from '@plinth/conditions';
import { isWrite, mentioning, until } from '@plinth/lab';
import { CERT_MANAGER_KINDS, OPENSTACK_KINDS } from '../src';

/**
 * A namespace that enforces the `restricted` Pod Security level, and the moves that tests make in it.
 * `subject` has the `kind` and `name` that moves go to by default, and the `kinds` that the test writes.
 */
export class Stage {
  constructor(lab, namespace, subject, timeoutMs = 40_000) {
    Object.assign(this, {
      lab,
      namespace,
      timeoutMs,
      client: lab.client,
      kind: subject.kind,
      name: subject.name,
    });
    this.kinds = [...subject.kinds, ...Object.values(builtIn), ...OPENSTACK_KINDS, ...CERT_MANAGER_KINDS];
  }

  async create() {
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    await this.client.create(
      builtIn.Namespace,
      builtIn.complete(builtIn.Namespace, { metadata: { name: this.namespace, labels } }),
    );
    return this;
  }

  ref(name) {
    return { namespace: this.namespace, name };
  }

  get(kind, name = this.name) {
    return this.client.get(kind, this.ref(name));
  }

  async list(kind, labels) {
    return (await this.client.list(kind, { namespace: this.namespace, labels })).items;
  }

  async put(...objects) {
    for (const object of objects) {
      await this.client.apply(
        this.kinds.find(({ kind }) => kind === object.kind),
        { ...object, metadata: { ...object.metadata, namespace: this.namespace } },
      );
    }
  }

  patch(kind, name, patch) {
    return this.client.mergePatch(kind, this.ref(name), patch);
  }

  setSpec(spec) {
    return this.patch(this.kind, this.name, { spec });
  }

  setStatus(kind, name, status) {
    return until(async () => this.client.replaceStatus(kind, await this.get(kind, name), status));
  }

  delete(kind, name = this.name) {
    return this.client.delete(kind, this.ref(name));
  }

  /** `kubectl delete --cascade=orphan`, to its end. */
  async orphan(kind, name = this.name) {
    const resource = builtIn.resourceName(kind);
    await this.lab.kubectl([
      'delete',
      resource,
      name,
      '-n',
      this.namespace,
      '--cascade=orphan',
      '--wait=false',
    ]);
    await this.gone(kind, name);
  }

  annotate(kind, name, annotations) {
    return this.patch(kind, name, { metadata: { annotations } });
  }

  /** Creates what a backup holds of these objects: no status, UID or owner. */
  async restore(...objects) {
    for (const { metadata, ...object } of objects) {
      const { name, labels, annotations } = metadata;
      await this.client.create(
        this.kinds.find(({ kind }) => kind === object.kind),
        { ...object, metadata: { ...this.ref(name), labels, annotations }, status: undefined },
      );
    }
  }

  /** Waits until the object's stamp names these kinds, and returns the object. */
  stamped(kind, name, ...kinds) {
    return this.until(kind, name, (live) =>
      expect(Object.keys(JSON.parse(live.metadata.annotations['plinth.internal/state']))).toEqual([
        'uid',
        ...kinds,
      ]),
    );
  }

  eventually(check) {
    return until(check, { timeoutMs: this.timeoutMs });
  }

  until(kind, name, check) {
    return this.eventually(async () => {
      const live = await this.get(kind, name);
      check(live);
      return live;
    });
  }

  gone(kind, name = this.name) {
    return this.until(kind, name, (live) => expect(live).toBeUndefined());
  }

  /** Waits for a condition of the current generation, and checks the status as a whole. */
  says(type, expected, kind = this.kind, name = this.name) {
    return this.until(kind, name, (live) => {
      const conditions = live?.status?.conditions ?? [];
      expect({ ...findCondition(conditions, type), ready: conditions[0]?.message }).toEqual(
        expect.objectContaining(expected),
      );
      expect(isCurrent(live)).toBe(true);
      const [ready, ...rest] = conditions;
      const progress = rest.filter((condition) => ['Reconciling', 'Stalled'].includes(condition.type));
      const allTrue = rest.every((condition) => condition.status === 'True');
      expect([ready.type, ready.status === 'True', progress.length]).toEqual([
        'Ready',
        allTrue,
        allTrue ? 0 : 1,
      ]);
      expect(rest.map((condition) => condition.type)).toEqual(rest.map((condition) => condition.type).sort());
    });
  }

  ready(kind = this.kind, name = this.name) {
    return this.says('Ready', { status: 'True', message: 'Setup complete' }, kind, name);
  }

  /** Waits until the service is ready with other inputs than `before` had. */
  async rolledFrom(before) {
    await this.until(this.kind, this.name, ({ status }) =>
      expect(status.hash.input).not.toBe(before.status.hash.input),
    );
    return this.ready();
  }

  async apiPods() {
    return (await this.list(builtIn.Pod, { service: this.name })).filter(
      ({ metadata }) => metadata.ownerReferences[0].kind === 'ReplicaSet' && !metadata.deletionTimestamp,
    );
  }

  async events(reason) {
    return (await this.list(builtIn.Event)).filter((event) => event.reason === reason);
  }

  writes() {
    return this.lab.audit().filter((request) => isWrite(request) && request.namespace === this.namespace);
  }
}

export const saying = (...parts) => ({ message: expect.stringMatching(mentioning(...parts)) });
