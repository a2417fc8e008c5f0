import { DEFAULT_PHYSNET, type MacAddress, type NetConfig } from '@plinth/api-director';
import { annotationOf } from '@plinth/api-kubernetes';
import { listSome, type Outcome, stalled } from '@plinth/conditions';
import type { Physnet } from '../ledger/allocate-macs';
import { macEntriesOf } from '../ledger/mac-ledger';

/** On a NetConfig: the physical networks, separated by commas, whose MAC addresses may be dropped. */
export const RELEASE_PHYSNETS = 'plinth.internal/release-physnets';

export interface PhysnetsInEffect {
  readonly physnets: readonly Physnet[];
  /** Set if they are not those of the spec. */
  readonly heldBack?: Outcome;
}

/** The ledger keeps its physical networks while one that has left the spec has addresses, as that may be a typo. */
export function physnetsInEffect(
  config: NetConfig,
  wanted: readonly Physnet[],
  ledger: MacAddress | undefined,
): PhysnetsInEffect {
  const droppable = (annotationOf(config, RELEASE_PHYSNETS) ?? '').split(',').map((name) => name.trim());
  const used = new Set(macEntriesOf(ledger).flatMap(({ macs }) => [...macs.keys()]));
  const recorded = (ledger?.spec.physNetworks ?? []).map(({ name, macPrefix }) => ({
    name,
    prefix: macPrefix || DEFAULT_PHYSNET.macPrefix,
  }));
  const held = recorded
    .map(({ name }) => name)
    .filter((name) => used.has(name) && !droppable.includes(name))
    .filter((name) => !wanted.some((physnet) => physnet.name === name));
  if (held.length === 0) return { physnets: wanted };
  return {
    physnets: recorded,
    heldBack: stalled(
      'MACError',
      `physical network ${listSome(held)} is no longer in the spec, but hosts have MAC addresses on it, so the change of physNetworks is held back`,
      {
        remedy: `restore the name, or annotate this object with ${RELEASE_PHYSNETS}=${held.join(',')} to drop them`,
        field: 'spec.ovnBridgeMacMappings.physNetworks',
      },
    ),
  };
}
