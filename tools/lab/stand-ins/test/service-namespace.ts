import { Deployment, Pod, Secret } from '@plinth/api-kubernetes';
import { findCondition, isCurrent } from '@plinth/conditions';
import { TestNamespace, valuesOf } from '@plinth/lab/testing';
import { CERT_MANAGER_KINDS, OPENSTACK_KINDS } from '../src';

/** The namespace of an OpenStack service. It enforces the `restricted` Pod Security level. */
export class ServiceNamespace extends TestNamespace {
  /** `subject` has the `kind` and `name` that methods act on by default, and the `kinds` that the test writes. */
  constructor(lab, namespace, { kind, name, kinds }, timeoutMs) {
    super(lab, namespace, { name, timeoutMs, kinds: [...kinds, ...OPENSTACK_KINDS, ...CERT_MANAGER_KINDS] });
    this.kind = kind;
  }

  create() {
    return super.create({ 'pod-security.kubernetes.io/enforce': 'restricted' });
  }

  setSpec(spec) {
    return this.patch(this.kind, this.name, { spec });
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

  /** The files that the Deployment gives new pods, in the volume `config-data` or `scripts`. */
  async files(volume = 'config-data', deployment = this.name) {
    const { volumes } = (await this.get(Deployment, deployment)).spec.template.spec;
    return valuesOf(await this.get(Secret, volumes.find(({ name }) => name === volume).secret.secretName));
  }

  async apiPods() {
    return (await this.list(Pod, { service: this.name })).filter(
      ({ metadata }) => metadata.ownerReferences[0].kind === 'ReplicaSet' && !metadata.deletionTimestamp,
    );
  }
}
