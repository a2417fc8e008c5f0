// The states of a host, as baremetal-operator 0.11 steps through them.
import { isTerminating } from '@plinth/api-kubernetes';
import { type BareMetalHost, provisioningStateOf } from '@plinth/api-machines';
import type { IronicNode } from './ironic';

export type Step =
  | { readonly kind: 'wait' | 'deploy' | 'inspected' | 'endMaintenance' | 'delete' }
  | { readonly kind: 'enter'; readonly state: string }
  /** `failure` is what went wrong before, which this step tries again. */
  | { readonly kind: 'move' | 'power'; readonly target: string; readonly failure?: string };

const WAIT: Step = { kind: 'wait' };
const enter = (state: string): Step => ({ kind: 'enter', state });
const move = (target: string, failure?: string): Step => ({ kind: 'move', target, failure });

const POWERING_OFF = 'powering off before delete';

/** Undefined if the power is as wanted. */
function power(node: IronicNode, isOn: boolean, off = 'soft power off'): Step | undefined {
  if (node.target_power_state ?? node.target_provision_state) return WAIT;
  if (node.power_state === (isOn ? 'power on' : 'power off')) return undefined;
  const failure = node.last_error && 'power management error';
  return { kind: 'power', target: isOn ? 'power on' : failure ? 'power off' : off, failure };
}

/** Undefined once the node has been cleaned. */
function makeAvailable(node: IronicNode): Step | undefined {
  switch (node.provision_state) {
    case 'available':
      return undefined;
    case 'manageable':
      return move('provide');
    case 'clean failed':
      return node.maintenance ? { kind: 'endMaintenance' } : move('manage', 'provisioning error');
    case 'active':
    case 'wait call-back':
      return move('deleted');
    case 'deploy failed':
    case 'error':
      return move('deleted', 'provisioning error');
    default:
      return WAIT;
  }
}

function inspect(node: IronicNode): Step {
  if (node.provision_state === 'inspect failed') return move('manage', 'inspection error');
  if (node.provision_state !== 'manageable') return WAIT;
  return node.inspection_finished_at ? { kind: 'inspected' } : move('inspect');
}

function provision(node: IronicNode): Step {
  if (node.provision_state === 'active') return enter('provisioned');
  if (node.provision_state === 'wait call-back') return WAIT;
  return makeAvailable(node) ?? { kind: 'deploy' };
}

export function nextStep(host: BareMetalHost, node: IronicNode): Step {
  const { online = false, image } = host.spec ?? {};
  const state = provisioningStateOf(host);
  const written = host.status?.provisioning?.image?.url;
  const isDeleted = isTerminating(host);
  const isCancelled = isDeleted || !image?.url || (Boolean(written) && written !== image.url);
  if (node.reservation) return WAIT;
  switch (state) {
    case '':
    case 'registering':
      if (isDeleted) return enter('deleting');
      if (node.provision_state === 'manageable') return enter('inspecting');
      return node.provision_state === 'enroll'
        ? move('manage', node.last_error && 'registration error')
        : WAIT;
    case 'inspecting':
      return isDeleted ? enter('deleting') : inspect(node);
    case 'available':
      if (isDeleted) return enter(POWERING_OFF);
      return online && image?.url ? enter('provisioning') : (power(node, online) ?? WAIT);
    case 'provisioning':
      return isCancelled ? enter('deprovisioning') : provision(node);
    case 'provisioned':
      return isCancelled ? enter('deprovisioning') : (power(node, online) ?? WAIT);
    case 'deprovisioning':
      return makeAvailable(node) ?? enter(isDeleted ? POWERING_OFF : 'available');
    case POWERING_OFF:
      return power(node, false, 'power off') ?? enter('deleting');
    default:
      return { kind: 'delete' };
  }
}
