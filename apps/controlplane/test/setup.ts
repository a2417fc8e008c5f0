import * as director from '@plinth/api-director';
import { Event } from '@plinth/api-kubernetes';
import { currentState, findCondition, isReady } from '@plinth/conditions';
import { mentioning } from '@plinth/lab';
import {
  baseImage,
  MACHINE_KINDS,
  NETWORK_KINDS,
  SimulatedKubeVirt,
  SimulatedMetal3,
  SimulatedNmstate,
  simulateSriov,
} from '@plinth/lab-stand-ins';
import {
  createNamespace,
  kindsIn,
  nextNamespaceName,
  suite,
  TestNamespace,
  useLab,
} from '@plinth/lab/testing';
import { generatedSecrets, HOSTS, netConfig } from './fixtures';

const KINDS = [...kindsIn(director), ...NETWORK_KINDS, ...MACHINE_KINDS];

export const startControlplane = (options) =>
  suite.lab.startApp('controlplane', { server: suite.kubevirt.proxy.url, ...options });

/** Both bundles run as processes, under their own RBAC. */
export async function startApps() {
  [suite.netconfig, suite.app] = await Promise.all([suite.lab.startApp('netconfig'), startControlplane()]);
}

/** Starts the stand-ins, and neither app. */
export function useControlplaneLab() {
  useLab();
  beforeAll(async () => {
    const { lab } = suite;
    await SimulatedNmstate.start(lab);
    await simulateSriov(lab);
    suite.kubevirt = await SimulatedKubeVirt.start(lab);
    suite.metal3 = await SimulatedMetal3.start(lab);
    await createNamespace(lab, HOSTS);
  });
}

export class ControlplaneNamespace extends TestNamespace {
  static empty(name = nextNamespaceName()) {
    return new ControlplaneNamespace(name).create();
  }

  /** With networks, keys, passwords and a base image. */
  static async withPrerequisites(networks = {}, ...objects) {
    const ns = await ControlplaneNamespace.empty();
    await ns.put(ns.netConfig(networks), ...generatedSecrets(), baseImage({ name: 'base' }), ...objects);
    return ns;
  }

  constructor(namespace) {
    super(suite.lab, namespace, { kinds: KINDS });
  }

  /** Bridges are cluster-wide, so each namespace has its own. */
  netConfig(spec) {
    return netConfig(`br-${this.namespace}`, spec);
  }

  setSpec(kind, name, spec) {
    return this.patch(kind, name, { spec });
  }

  /** Waits until the object reports `Type/Reason` for its current generation, in a message with all of `words`. */
  reports(kind, name, outcome, ...words) {
    return this.until(kind, name, (live) => {
      const { type, reason, message } = currentState(live?.status?.conditions) ?? {};
      expect({ outcome: `${type}/${reason}`, message }).toEqual({
        outcome: expect.stringContaining(outcome),
        message: expect.stringMatching(mentioning(...words)),
      });
      expect(live.status.observedGeneration).toBe(live.metadata.generation);
      expect(isReady(live)).toBe(['Provisioned', 'Empty'].includes(type));
      expect(live.status.provisioningStatus ?? { state: type, reason: message }).toMatchObject({
        state: type,
        reason: message,
      });
    });
  }

  /** Changes specs, and waits until each object has said that the change has to wait. */
  async editWhilePaused(edits) {
    for (const [kind, name, spec] of edits) {
      await this.setSpec(kind, name, spec);
      await this.eventually(async () => {
        const paused = (await this.list(Event)).filter(({ reason }) => reason === 'Paused');
        expect(paused.map(({ involvedObject }) => involvedObject)).toContainEqual(
          expect.objectContaining({ kind: kind.kind, name }),
        );
      });
    }
  }

  provisioned(kind, name) {
    return this.reports(kind, name, 'Provisioned/');
  }
}

export const needsPerson = ({ status }) => findCondition(status.conditions, 'Stalled')?.status === 'True';
