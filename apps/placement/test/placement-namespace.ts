import { CoreControlPlane, PlacementApi } from '@plinth/api-placement';
import { findCondition, isCurrent } from '@plinth/conditions';
import { ServiceNamespace } from '@plinth/lab-stand-ins/testing';
import { API, SUBJECT } from './fixtures';

/** Its subject is the PlacementAPI, and it adds methods for the control plane. */
export class PlacementNamespace extends ServiceNamespace {
  constructor(lab, namespace, timeoutMs) {
    super(lab, namespace, SUBJECT, timeoutMs);
  }

  /** Waits for a condition of the control plane, whoever keeps the rest of its status. */
  planeSays(type, expected, name = 'cloud') {
    return this.until(CoreControlPlane, name, (live) =>
      expect(findCondition(live?.status?.conditions, type)).toEqual(
        expected && expect.objectContaining(expected),
      ),
    );
  }

  planeReady(name = 'cloud') {
    return this.until(CoreControlPlane, name, (live) => {
      expect(live?.status?.conditions[0]).toMatchObject({
        type: 'Ready',
        status: 'True',
        message: 'Setup complete',
      });
      expect(isCurrent(live)).toBe(true);
    });
  }

  setPlane(spec) {
    return this.patch(CoreControlPlane, 'cloud', { spec });
  }

  /** Disables the section, and deletes its PlacementAPI. */
  async disable() {
    await this.setPlane({ placement: { enabled: false } });
    await this.until(CoreControlPlane, 'cloud', ({ status }) =>
      expect(findCondition(status.conditions, API)?.message ?? 'is in use').toContain('is in use'),
    );
    if (await this.get(PlacementApi)) await this.delete(PlacementApi);
  }

  setTemplate(template) {
    return this.setPlane({ placement: { template } });
  }
}
