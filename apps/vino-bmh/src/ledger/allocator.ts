import { annotationOf, type Node } from '@plinth/api-kubernetes';
import type { BareMetalHost } from '@plinth/api-machines';
import { type PoolEntry, VALUES_ANNOTATION } from '@plinth/api-vino';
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
import { refuse } from '../refusal';
import type { Network } from '../spec/networks';
import type { Book } from './book';
import { identityOf, type Ledger, type Line } from './ledger';
import { holds, openBook } from './open';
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
  /** Until it is, nothing may show it. */
  readonly isStored: boolean;
  readonly isShown: boolean;
  /** It replaces a stored address, which is safe only if the node really does not show that one. */
  readonly isRedrawn: boolean;
}

/** Gives one Vino its addresses out of the ledger. */
export class Allocator {
  readonly #books: ReadonlyMap<Network, Book>;
  readonly #free = new Map<Network, Iterator<Address, undefined>>();
  /** What one node passed over, or took and gave back, may be free for the next. */
  #hasLeftGaps = false;
  #shown: Map<bigint | string, Set<string>> | undefined;

  constructor(
    readonly ledger: Ledger,
    networks: readonly Network[],
    readonly owner: string,
    /** By the node's name. */
    readonly published: ReadonlyMap<string, readonly Published[]>,
  ) {
    this.#books = new Map(networks.map((network) => [network, openBook(ledger, network)]));
    // The first generation recorded no MACs.
    for (const book of new Set(networks.flatMap(({ cidr }) => ledger.booksFor(cidr)))) {
      for (const [index, entry] of book.entries.entries()) {
        if (entry.mac) continue;
        const [source = book] = book.cidr ? ledger.booksFor(book.cidr) : [];
        ledger.replace({ book, index }, { ...entry, mac: this.#issueMac(source) });
      }
    }
  }

  /** All that `task` asks for, or nothing. */
  atomically<T>(task: () => T): T {
    if (this.#hasLeftGaps) this.#free.clear();
    this.#hasLeftGaps = false;
    try {
      return this.ledger.atomically(task);
    } catch (error) {
      this.#hasLeftGaps = true;
      throw error;
    }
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
    this.ledger.add(this.#bookOf(network), network.cidr, {
      ip: shown.ip,
      mac,
      allocatedTo: key,
      owner: this.owner,
      interface: port,
    });
  }

  grant(node: Node, request: Request): Grant {
    const { network, key, port } = request;
    const found = this.ledger.find(network.cidr, key);
    const isShown = (address = '') =>
      address !== '' && (annotationOf(node, VALUES_ANNOTATION) ?? '').includes(address);
    const ours = { allocatedTo: key, owner: this.owner, interface: port };
    let entry: PoolEntry;
    if (found) {
      this.#checkEntry(found, request);
      entry = {
        ...(isShown(found.entry.mac) ? found.entry : this.#withoutClashes(node, found, request)),
        ...ours,
      };
      this.ledger.replace(found, entry);
    } else {
      const book = this.#bookOf(network);
      entry = { ip: this.#issueIp(node, request), mac: this.#issueMac(book), ...ours };
      this.ledger.add(book, network.cidr, entry);
    }
    return {
      ip: entry.ip,
      mac: entry.mac ?? '',
      isStored: this.ledger.isStored(entry),
      isShown: isShown(entry.mac),
      isRedrawn: found !== undefined && (found.entry.ip !== entry.ip || found.entry.mac !== entry.mac),
    };
  }

  #checkEntry({ book, entry }: Line & { entry: PoolEntry }, { key, port }: Request): void {
    if (!parseAddress(entry.ip) || !parseMac(entry.mac ?? ''))
      refuse(`IPPool ${book.name} has an invalid address for ${key}. Correct the entry`);
    // A bridge's entry goes with its node, which has one Vino at a time.
    if (port !== undefined && entry.owner && entry.owner !== this.owner)
      refuse(
        `conflict with Vino ${entry.owner}, which has the address of ${key} in IPPool ${book.name}. Rename a set`,
      );
  }

  /**
   * A version check covers one pool, so two Vinos can store the same address in two pools at once. Each looks again
   * before it shows the address, and draws another if it is not alone.
   */
  #withoutClashes(node: Node, { book, entry }: Line & { entry: PoolEntry }, request: Request): PoolEntry {
    const clashes = (address = '') => this.ledger.holders(identityOf(address)) > 1;
    // The annotation cannot say what is in use if a takeover or a restore left none, or the host has been surplus.
    const isListed =
      request.vm === undefined
        ? annotationOf(node, VALUES_ANNOTATION) !== undefined
        : publishedOn(node).vms.has(request.vm);
    const users = isListed ? [] : request.users;
    const keepsIp = users.length > 0 || !clashes(entry.ip);
    // The first generation used no MACs.
    const keepsMac = users.some(({ spec }) => spec?.bootMACAddress) || !clashes(entry.mac);
    const skip = this.ledger.books.indexOf(book) * REDRAW_GAP;
    return {
      ...entry,
      ip: keepsIp ? entry.ip : this.#issueIp(node, request),
      mac: keepsMac ? entry.mac : this.#issueMac(this.#bookOf(request.network), skip),
    };
  }

  #issueIp(node: Node, { network, key }: Request): string {
    const gateways = (network.spec.routes ?? []).flatMap(({ gateway = '' }) => parseAddress(gateway) ?? []);
    const pool = { range: network.range, excluded: [...unusableAddresses(network.cidr), ...gateways] };
    const candidates = this.#free.get(network) ?? freeAddresses(pool, []);
    this.#free.set(network, candidates);
    for (let address = candidates.next().value; address; address = candidates.next().value) {
      const identity = addressKey(address);
      if (this.ledger.holders(identity) > 0) continue;
      // What the node itself shows and has not recalled, it is about to stop showing.
      if (!this.#isShownElsewhere(identity, node)) return formatAddress(address);
      this.#hasLeftGaps = true;
    }
    return refuse(
      `network "${network.name}": the range ${formatRange(network.range)} is exhausted, so ${key} has no address. ` +
        'Widen the range, or lower a count',
    );
  }

  #issueMac(book: Book, skip = 0): string {
    return this.ledger.issueMac(book, (mac) => this.#shownBy(mac).size > 0, skip);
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

  #bookOf(network: Network): Book {
    return this.#books.get(network) ?? openBook(this.ledger, network);
  }
}
