import { annotationOf, type Node } from '@plinth/api-kubernetes';
import type { BareMetalHost } from '@plinth/api-machines';
import { type PoolEntry, VALUES_ANNOTATION } from '@plinth/api-vino';
import { type Outcome, type Result, stalled } from '@plinth/conditions';
import {
  type Address,
  addressKey,
  formatAddress,
  formatRange,
  freeAddresses,
  parseAddress,
  unusableAddresses,
} from '@plinth/ipam';
import { parseMac } from '@plinth/mac';
import type { Network } from '../spec/networks';
import { identityOf, type Ledger, type Line } from './ledger';
import { holds, openPool } from './open';
import type { PoolDraft } from './pool-draft';
import { type Published, publishedOn, type Shown } from './published';

/** Two pools that drew the same MAC both draw again, this far apart for each place between them. */
const REDRAW_GAP = 256;

/** One address that a node needs. */
export interface Request {
  readonly network: Network;
  readonly key: string;
  /** The VM and its interface. A bridge has neither. */
  readonly vm?: string;
  readonly port?: string;
  /** Where the node's annotation would show it. */
  readonly shownAs: string;
  /** The existing hosts that would be using it. */
  readonly users: readonly BareMetalHost[];
}

export interface Grant extends Shown {
  /** Whether the API server has it. Until then, no node or host may show it. */
  readonly isStored: boolean;
  readonly isShown: boolean;
  /** It replaces a stored address, which is safe only if the node really does not show that one. */
  readonly isRedrawn: boolean;
}

/** Gives one Vino its addresses out of the ledger. */
export class Allocator {
  readonly #drafts: ReadonlyMap<Network, PoolDraft>;
  readonly #free = new Map<Network, Iterator<Address, undefined>>();
  /** Set when a node has skipped or given back addresses, so that the search starts again for the next node. */
  #hasLeftGaps = false;
  #shown: Map<bigint | string, Set<string>> | undefined;
  /** The name of the node for which each IP is reserved. */
  readonly #reserved = new Map<bigint | string, string>();

  private constructor(
    readonly ledger: Ledger,
    drafts: ReadonlyMap<Network, PoolDraft>,
    readonly owner: string,
    /** By the node's name. */
    readonly published: ReadonlyMap<string, readonly Published[]>,
  ) {
    this.#drafts = drafts;
  }

  /** Prepares the pool of each network. */
  static open(
    ledger: Ledger,
    networks: readonly Network[],
    owner: string,
    published: Allocator['published'],
  ): Result<Allocator> {
    const drafts = new Map<Network, PoolDraft>();
    for (const network of networks) {
      const draft = openPool(ledger, network);
      if (draft.problem) return draft;
      drafts.set(network, draft.value);
    }
    const allocator = new Allocator(ledger, drafts, owner, published);
    // The first generation recorded no MACs.
    for (const draft of new Set(networks.flatMap(({ cidr }) => ledger.draftsFor(cidr)))) {
      for (const [index, entry] of draft.entries.entries()) {
        if (entry.mac) continue;
        const [source = draft] = draft.cidr ? ledger.draftsFor(draft.cidr) : [];
        const mac = allocator.#issueMac(source);
        if (mac.problem) return mac;
        ledger.replace({ draft, index }, { ...entry, mac: mac.value });
      }
    }
    return { value: allocator };
  }

  /** Grants all that `task` asks for, or nothing if it ends in a problem. */
  atomically<T>(task: () => Result<T>): Result<T> {
    if (this.#hasLeftGaps) this.#free.clear();
    this.#hasLeftGaps = false;
    const result = this.ledger.atomically(task);
    if (result.problem) this.#hasLeftGaps = true;
    return result;
  }

  /** No other node is given this IP as a new one, so that it can still be recalled when this node's turn comes. */
  reserve({ metadata }: Node, ip: string): void {
    this.#reserved.set(identityOf(ip), metadata.name);
  }

  /**
   * Puts back an entry that the ledger has lost and the node or a host still shows, or that was freed while the pod
   * still has the VM `defined` with it. It comes before any new address.
   */
  recall(node: Node, request: Request, defined: Published | undefined): void {
    const { network, key, port, shownAs } = request;
    if (this.ledger.find(network.cidr, key)) return;
    const isFree = ({ ip }: Shown) => holds(network.cidr, ip) && this.ledger.holders(identityOf(ip)) === 0;
    const isUnclaimed = ({ ip, mac }: Shown) =>
      this.ledger.holders(identityOf(mac)) === 0 && !this.#isShownElsewhere(identityOf(ip), node);
    const former = defined?.addresses.get(shownAs);
    const shown = [
      ...(this.published.get(node.metadata.name) ?? []).flatMap(
        ({ addresses }) => addresses.get(shownAs) ?? [],
      ),
      ...(former && isUnclaimed(former) ? [former] : []),
    ].find(isFree);
    const mac = shown && parseMac(shown.mac);
    if (!mac) return;
    this.ledger.add(this.#draftOf(network), network.cidr, {
      ip: shown.ip,
      mac,
      allocatedTo: key,
      owner: this.owner,
      interface: port,
    });
  }

  grant(node: Node, request: Request): Result<Grant> {
    const { network, key, port } = request;
    const found = this.ledger.find(network.cidr, key);
    const isShown = (address = '') =>
      address !== '' && (annotationOf(node, VALUES_ANNOTATION) ?? '').includes(address);
    const problem = found && this.#entryProblem(found, request);
    if (problem) return { problem };

    const kept =
      found && (isShown(found.entry.mac) ? found.entry : this.#withoutClashes(node, found.entry, request));
    const draft = this.#draftOf(network);
    const ip = kept?.ip ? { value: kept.ip } : this.#issueIp(node, request);
    if (ip.problem) return ip;
    const skip = found ? this.ledger.drafts.indexOf(found.draft) * REDRAW_GAP : 0;
    const mac = kept?.mac ? { value: kept.mac } : this.#issueMac(draft, skip);
    if (mac.problem) return mac;

    const entry = {
      ...found?.entry,
      ip: ip.value,
      mac: mac.value,
      allocatedTo: key,
      owner: this.owner,
      interface: port,
    };
    if (found) this.ledger.replace(found, entry);
    else this.ledger.add(draft, network.cidr, entry);
    return {
      value: {
        ip: entry.ip,
        mac: entry.mac,
        isStored: this.ledger.isStored(entry),
        isShown: isShown(entry.mac),
        isRedrawn: found !== undefined && (found.entry.ip !== entry.ip || found.entry.mac !== entry.mac),
      },
    };
  }

  #entryProblem({ draft, entry }: Line & { entry: PoolEntry }, { key, port }: Request): Outcome | undefined {
    const { awaited } = draft;
    if (!parseAddress(entry.ip) || !parseMac(entry.mac ?? ''))
      return stalled('InvalidPool', `IPPool ${draft.name} has an invalid address for ${key}`, {
        remedy: 'correct the entry',
        awaited,
      });
    // A bridge's entry goes with its node, which has one Vino at a time.
    if (port === undefined || !entry.owner || entry.owner === this.owner) return undefined;
    const cause = `conflict with Vino ${entry.owner}, which has the address of ${key} in IPPool ${draft.name}`;
    return stalled('NameConflict', cause, { remedy: 'rename a set', field: 'spec.nodes', awaited });
  }

  /**
   * A version check covers one pool, so two Vinos can store the same address in two pools at once. Each looks again
   * before it shows the address, and draws another if it is not alone. Gives the addresses that stay.
   */
  #withoutClashes(node: Node, entry: PoolEntry, request: Request): Partial<Shown> {
    const clashes = (address = '') => this.ledger.holders(identityOf(address)) > 1;
    // The node's annotation may not list a host that exists: after a takeover or a restore, or if the host was surplus.
    const isListed =
      request.vm === undefined
        ? annotationOf(node, VALUES_ANNOTATION) !== undefined
        : publishedOn(node).vms.has(request.vm);
    const users = isListed ? [] : request.users;
    const keepsIp = users.length > 0 || !clashes(entry.ip);
    // The first generation used no MACs.
    const keepsMac = users.some(({ spec }) => spec?.bootMACAddress) || !clashes(entry.mac);
    return { ip: keepsIp ? entry.ip : undefined, mac: keepsMac ? entry.mac : undefined };
  }

  #issueIp(node: Node, { network, key }: Request): Result<string> {
    const gateways = (network.spec.routes ?? []).flatMap(({ gateway = '' }) => parseAddress(gateway) ?? []);
    const pool = { range: network.range, excluded: [...unusableAddresses(network.cidr), ...gateways] };
    const candidates = this.#free.get(network) ?? freeAddresses(pool, []);
    this.#free.set(network, candidates);
    for (let address = candidates.next().value; address; address = candidates.next().value) {
      const identity = addressKey(address);
      if (this.ledger.holders(identity) > 0) continue;
      const isReserved = (this.#reserved.get(identity) ?? node.metadata.name) !== node.metadata.name;
      // An address that only this node shows is free: it was not recalled, so this plan removes it from the node.
      if (!isReserved && !this.#isShownElsewhere(identity, node)) return { value: formatAddress(address) };
      this.#hasLeftGaps = true;
    }
    const cause = `network "${network.name}": the range ${formatRange(network.range)} is exhausted, so ${key} has no address`;
    return {
      problem: stalled('RangeExhausted', cause, {
        remedy: 'widen the range, or lower a count',
        field: network.path,
      }),
    };
  }

  #issueMac(draft: PoolDraft, skip = 0): Result<string> {
    return this.ledger.issueMac(draft, (mac) => this.#shownBy(mac).size > 0, skip);
  }

  #isShownElsewhere(identity: bigint | string, { metadata }: Node): boolean {
    return [...this.#shownBy(identity)].some((name) => name !== metadata.name);
  }

  /** The names of the nodes. */
  #shownBy(identity: bigint | string): ReadonlySet<string> {
    if (!this.#shown) {
      this.#shown = new Map();
      for (const [node, copies] of this.published)
        for (const { ip, mac } of copies.flatMap(({ addresses }) => [...addresses.values()]))
          for (const shown of [identityOf(ip), identityOf(mac)])
            this.#shown.set(shown, (this.#shown.get(shown) ?? new Set<string>()).add(node));
    }
    return this.#shown.get(identity) ?? new Set();
  }

  #draftOf(network: Network): PoolDraft {
    const draft = this.#drafts.get(network);
    if (!draft) throw new Error(`the pool of network "${network.name}" has not been opened`);
    return draft;
  }
}
