import { type Attach, attachTypeOf, bridgeNameOf } from '@plinth/api-director';
import { isLabelValue, isObjectName } from '@plinth/api-kubernetes';
import { invalidField, type Outcome } from '@plinth/conditions';
import { NAME_RULE } from '../common/names';

/** What is wrong with an attach configuration that stands at `path`. */
export function attachProblems(configuration: Attach, path: string): Outcome[] {
  if (attachTypeOf(configuration) === 'sriov') return [];
  const bridge = bridgeNameOf(configuration);
  const field = `${path}.nodeNetworkConfigurationPolicy.desiredState.interfaces`;
  if (!bridge)
    return [invalidField(field, 'no entry has both a name and a bridge', 'add one, or set an SR-IOV port')];
  return isObjectName(bridge) && isLabelValue(bridge)
    ? []
    : [invalidField(field, `the bridge "${bridge}" also names its policy, so it takes ${NAME_RULE}`)];
}
